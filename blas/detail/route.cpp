#include <weft/blas/detail/route.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

namespace {

bool is_contiguous_call(const Call& call) { return call.x_stride == 1 && call.y_stride == 1; }

/// Whether Kokkos Kernels has a routine for the call that gives the right values.
bool kokkos_kernels_is_right(const Stream& stream, const Call& call) {
  if (!kokkos_kernels::runs_on(stream) || call.tensor_scalar || call.distributed) return false;
  if (call.x_stride <= 0 || call.y_stride <= 0 || call.length == 0) return false;
  const bool complex = holds_complex(call.type);
  if (call.length > kokkos_kernels::max_length / (complex ? 2 : 1)) return false;

  // It can take contiguous complex vectors as real ones. Its complex product with a real turns infinity into NaN.
  const bool as_reals = !complex || is_contiguous_call(call);
  const bool scales = call.complex_arithmetic ? call.aligned && !call.real_scalar : as_reals;
  switch (call.routine) {
    case Routine::dot:
      return call.type == ElementType::float64;
    case Routine::dotc:
      return !is_single(call.type) && call.aligned;
    case Routine::asum:
      return !is_single(call.type) && as_reals;
    case Routine::swap:
      return as_reals;
    case Routine::scal:
      return scales && !call.zero_scalar;
    case Routine::axpy:
      return scales;
    case Routine::axpby:  // It rounds otherwise than weft's kernel, which a call in a parallel region takes.
      return scales && !stream.on_host();
    default:
      return false;
  }
}

/// Whether it was then also measured to keep up with weft's kernel.
bool kokkos_kernels_is_fast(const Stream& stream, const Call& call, bool is_short) {
  const Routine routine = call.routine;
  const bool contiguous = is_contiguous_call(call);
  if (stream.on_host()) {
    return !is_short && !call.complex_arithmetic && outputs_of(routine) == 1;
  }
  if (is_short) return false;
  if (routine == Routine::asum || routine == Routine::swap) return !contiguous;
  return !(contiguous && is_single(call.type) && !call.complex_arithmetic);
}

}  // namespace

const char* name_of(Routine routine) {
  static constexpr const char* names[] = {
      "weft::blas::dot",  "weft::blas::dotc",  "weft::blas::dsdot", "weft::blas::sdsdot", "weft::blas::nrm2",
      "weft::blas::asum", "weft::blas::iamax", "weft::blas::iamin", "weft::blas::rotg",   "weft::blas::rotmg",
      "weft::blas::copy", "weft::blas::scal",  "weft::blas::axpy",  "weft::blas::axpby",  "weft::blas::swap",
      "weft::blas::rot",  "weft::blas::rotm"};
  return names[static_cast<int>(routine)];
}

Route choose_route(const Stream& stream, const Call& call) {
  const Index bytes = call.length * (is_single(call.type) ? 4 : 8) * (holds_complex(call.type) ? 2 : 1);
  const bool is_short = bytes <= (stream.on_host() ? short_bytes_on_host : short_bytes_on_gpu);
  if (call.repeats_output) return Route::sequential;
  if (kokkos_kernels_is_fast(stream, call, is_short) && kokkos_kernels_is_right(stream, call))
    return Route::kokkos_kernels;
  return is_short && stream.on_host() ? Route::calling_thread : Route::parallel;
}

}  // namespace weft::detail::level1
