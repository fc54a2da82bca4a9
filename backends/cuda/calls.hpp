// Calls of CUDA's runtime, or of HIP's, which is the same under other names.
#pragma once

#include <weft/backends/spaces.hpp>

#include <stdexcept>
#include <string>

/// WEFT_API(SetDevice) is cudaSetDevice or hipSetDevice, and exec.WEFT_API(_stream)() an instance's stream.
#if defined(KOKKOS_ENABLE_CUDA)
#define WEFT_API(name) cuda##name
#elif defined(KOKKOS_ENABLE_HIP)
#define WEFT_API(name) hip##name
#endif

#ifdef WEFT_API

/// Calls that function, and checks its status.
#define WEFT_CALL(name, ...) ::weft::detail::check_status(WEFT_API(name)(__VA_ARGS__), #name)

namespace weft::detail {

/// Throws if a call failed. As in Kokkos, a fault of the device itself is a plain std::runtime_error.
inline void check_status(WEFT_API(Error_t) status, const char* call) {
  if (status == WEFT_API(Success)) return;
  throw std::runtime_error(std::string("weft: ") + GpuSpace::name() + "'s " + call +
                           " failed: " + WEFT_API(GetErrorString)(status));
}

}  // namespace weft::detail

#endif
