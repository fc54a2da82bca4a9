// Keeps a loop as it is written, on a GPU too.
#pragma once

#include <weft/backends/compiler.hpp>

/// For a loop that is unrolled by hand. nvcc would unroll it again, into so many registers that few threads fit.
#ifdef WEFT_DEVICE_CODE
#define WEFT_ROLLED _Pragma("unroll 1")
#else
#define WEFT_ROLLED WEFT_NO_UNROLL
#endif
