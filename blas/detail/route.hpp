// The one place that decides who computes a call. docs/blas.md has the same table, with the reasons.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/core/detail/element_type.hpp>

namespace weft::detail::level1 {

/// In order of the number of vectors that they write.
enum class Routine {
  // clang-format off
  dot, dotc, dsdot, sdsdot, nrm2, asum, iamax, iamin, rotg, rotmg,
  copy, scal, axpy, axpby,
  swap, rot, rotm,
  // clang-format on
};

constexpr int outputs_of(Routine routine) { return routine >= Routine::swap ? 2 : routine >= Routine::copy ? 1 : 0; }

/// For labels and messages: "weft::blas::dot".
const char* name_of(Routine routine);

enum class Route {
  kokkos_kernels,  ///< Kokkos Kernels, and whatever vendor's library is beneath it.
  parallel,        ///< weft's own kernel.
  calling_thread,  ///< The same with no launch, on the host.
  sequential,      ///< The same, one element after another.
};

/// The facts about a call that bear on its route.
struct Call {
  Routine routine;
  ElementType type;
  Index length;
  Index x_stride = 1;
  Index y_stride = 1;
  bool aligned = true;          ///< To the size of an element, as Kokkos::complex must be.
  bool repeats_output = false;  ///< An output has stride 0.
  bool distributed = false;     ///< The partial result must be combined with those of other ranks.
  bool reproducible = false;
  bool returns_number = false;      ///< The host waits for the result.
  bool complex_arithmetic = false;  ///< The scalars are taken as complex.
  bool tensor_scalar = false;       ///< A scalar is in a tensor. The flags below are about the other scalars.
  bool zero_scalar = false;         ///< One is zero.
  bool real_scalar = false;         ///< One has no imaginary part.
};

/// Up to these sizes of vector, what counts is the time to start the work.
inline constexpr Index short_bytes_on_host = Index{128} << 10;
inline constexpr Index short_bytes_on_gpu = Index{1} << 20;

/// Beyond this, only the speed of memory counts.
inline constexpr Index huge_bytes_on_gpu = Index{64} << 20;

/// A parallel reduction gives each thread or team at least this much of a vector.
inline constexpr Index least_chunk_bytes = Index{32} << 10;

/// Who gets a call that Kokkos Kernels would get right.
enum class Routing { by_speed, kokkos_kernels, own };

/// Starts as WEFT_BLAS says, or throws Error. Benchmarks and tests change it between calls.
Routing& routing();

Route choose_route(const Stream& stream, const Call& call);

}  // namespace weft::detail::level1
