// Failed checks in functions that kernels may call too.
#pragma once

#include <weft/backends/compiler.hpp>

#include <Kokkos_Core.hpp>

/// Makes the call, which throws. A GPU cannot throw, so there it aborts the kernel with the message.
/// WEFT_ON_HOST is whether the code at hand is being compiled for the host.
#ifdef WEFT_DEVICE_CODE
#define WEFT_FAIL(message, ...) Kokkos::abort(message)
#define WEFT_ON_HOST false
#else
#define WEFT_FAIL(message, ...) __VA_ARGS__
#define WEFT_ON_HOST true
#endif
