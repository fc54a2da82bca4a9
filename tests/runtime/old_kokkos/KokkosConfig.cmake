# Stands for the last Kokkos that is too old for weft on a GPU.
set(Kokkos_VERSION 4.0.0)
set(Kokkos_DEVICES CUDA SERIAL)
