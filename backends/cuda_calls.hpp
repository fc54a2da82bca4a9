// What the files that call the CUDA runtime have in common.
#pragma once

#include <Kokkos_Core.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <stdexcept>
#include <string>

namespace weft::detail {

/// Throws if a call failed. As in Kokkos, a fault of the device itself is a plain std::runtime_error.
inline void check_cuda(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string("weft: ") + call + " failed: " + cudaGetErrorString(status));
}

/// Makes a device current, which none is yet on a thread that the application started.
inline void select_device(int device) { check_cuda(cudaSetDevice(device), "cudaSetDevice"); }

}  // namespace weft::detail

#endif
