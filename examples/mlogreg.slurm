#!/usr/bin/env bash
# One rank for each GPU. This script has not been run under Slurm: adapt the sizes and modules to your site.
#
#   sbatch examples/mlogreg.slurm DATA.npy
#
#SBATCH --job-name=weft-mlogreg
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=00:10:00
set -euo pipefail

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK OMP_PROC_BIND=spread OMP_PLACES=cores
# Every rank sees all GPUs of its node, so MPI can copy between them, and Kokkos picks one by the rank on the node.
export KOKKOS_MAP_DEVICE_ID_BY=mpi_rank

srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit build/cuda/examples/mlogreg "$1" --output weights.npy
