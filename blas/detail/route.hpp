// The one place that decides who computes a call. docs/blas.md has the same table, with the reasons.
#pragma once

#include <weft/backends/stream.hpp>

namespace weft::detail::level1 {

enum class Route {
  kokkos_kernels,  ///< Kokkos Kernels, and whatever vendor's library is beneath it.
  parallel,        ///< weft's own kernel.
  sequential,      ///< weft's own kernel, one element after another.
};

enum class Routine { dot, nrm2, axpy, scal };

enum class Alpha { ordinary, zero, on_device };

/// The facts about a call that bear on its route.
struct Call {
  Routine routine;
  bool single_precision;
  Index length;
  Index x_stride = 1;  ///< Of the vector that is only read, if there is one.
  Index y_stride = 1;  ///< Of the vector that is written, or the second that is read.
  Alpha alpha = Alpha::ordinary;
};

Route choose_route(const Stream& stream, const Call& call);

}  // namespace weft::detail::level1
