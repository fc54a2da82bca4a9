#include <weft/blas/detail/route.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/arguments.hpp>
#include <weft/core/error.hpp>

#include <cstdlib>
#include <string>

namespace weft::detail::level1 {

namespace {

bool is_contiguous_call(const Call& call) { return call.x_stride == 1 && call.y_stride == 1; }

/// Whether Kokkos Kernels has a routine for the call that gives the right values, and waits for no more than it may.
bool kokkos_kernels_is_right(const Stream& stream, const Call& call) {
  if (!kokkos_kernels::runs_on(stream) || call.x_stride <= 0 || call.y_stride <= 0 || call.length == 0) return false;
  const bool complex = holds_complex(call.type), single = is_single(call.type);
  if (call.length > kokkos_kernels::max_length / (complex ? 2 : 1)) return false;

  // It can take contiguous complex vectors as real ones. Its complex product with a real turns infinity into NaN.
  const bool as_reals = !complex || is_contiguous_call(call);
  const bool scales = !call.tensor_scalar && (call.complex_arithmetic ? call.aligned && !call.real_scalar : as_reals);
  const int version = kokkos_kernels::version();
  const bool multiplies = !single || version >= 40500;  // Until then it rounds each product to float.
  switch (call.routine) {
    case Routine::dot:
    case Routine::dsdot:
    case Routine::sdsdot:
      return multiplies && !complex;
    case Routine::dotc:
      return multiplies && call.aligned;
    case Routine::nrm2:  // Squares of doubles may overflow, which the host must see and a CPU might trap.
      return multiplies && as_reals && (single || (call.returns_number && !call.distributed && !stream.on_host()));
    case Routine::asum:
      return !single && as_reals;
    case Routine::scal:
      return scales && !call.zero_scalar;
    case Routine::axpy:  // Before 4.3 it multiplies y by 1.
      return scales && (!call.complex_arithmetic || version >= 40300);
    case Routine::axpby:
      return scales;
    case Routine::swap:
    case Routine::rot:
      return version >= 40100 && as_reals && !call.complex_arithmetic;
    case Routine::rotm:  // Its own kernel fences every stream.
      return !stream.on_host() && kokkos_kernels::has_vendor_blas(stream) && is_contiguous_call(call);
    default:
      return false;
  }
}

/// Whether it was then also measured to take at most 5% longer than weft's kernel, on a GPU.
bool kokkos_kernels_is_fast_on_gpu(const Call& call, Index bytes) {
  const bool contiguous = is_contiguous_call(call), single = is_single(call.type), complex = holds_complex(call.type);
  const bool is_short = bytes <= short_bytes_on_gpu, is_huge = bytes > huge_bytes_on_gpu;
  switch (call.routine) {
    case Routine::dot:
    case Routine::dotc:
    case Routine::dsdot:
    case Routine::sdsdot:  // All but a real double take another kernel to finish.
      return single || complex ? is_huge && (complex || !contiguous) : !is_short;
    case Routine::nrm2:
      return !single && !is_short && !(contiguous && is_huge);
    case Routine::asum:
      return !is_short;
    case Routine::rot:
      return is_huge && !contiguous;
    case Routine::rotm:
      return false;
    default:
      if (!contiguous || bytes <= 4 * short_bytes_on_gpu) return true;
      if (call.routine == Routine::swap || (single && !call.complex_arithmetic)) return false;
      return !(call.routine == Routine::scal && is_huge && (single || !call.complex_arithmetic));
  }
}

/// The same on a CPU.
bool kokkos_kernels_is_fast_on_host(const Call& call, Index bytes) {
  if (bytes <= short_bytes_on_host) return false;
  const bool contiguous = is_contiguous_call(call);
  const bool strided_complex_double = !contiguous && call.type == ElementType::complex128;
  switch (call.routine) {
    case Routine::dotc:
      return strided_complex_double;
    case Routine::scal:
      return contiguous && !call.complex_arithmetic;
    case Routine::axpy:
      return !call.complex_arithmetic || strided_complex_double;
    case Routine::axpby:
      return !call.complex_arithmetic || !contiguous;
    default:
      return false;
  }
}

bool kokkos_kernels_is_fast(const Stream& stream, const Call& call, Index bytes) {
  return stream.on_host() ? kokkos_kernels_is_fast_on_host(call, bytes) : kokkos_kernels_is_fast_on_gpu(call, bytes);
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

Routing& routing() {
  static Routing chosen = [] {
    const char* const variable = std::getenv("WEFT_BLAS");
    const std::string value = variable != nullptr ? variable : "";
    if (value.empty() || value == "auto") return Routing::by_speed;
    if (value == "kokkos-kernels") return Routing::kokkos_kernels;
    throw Error("weft: WEFT_BLAS is \"" + value + R"(", but must be "auto" or "kokkos-kernels")");
  }();
  return chosen;
}

Route choose_route(const Stream& stream, const Call& call) {
  const Index bytes = call.length * (is_single(call.type) ? 4 : 8) * (holds_complex(call.type) ? 2 : 1);
  if (call.repeats_output) return Route::sequential;
  const bool wanted = routing() == Routing::by_speed ? kokkos_kernels_is_fast(stream, call, bytes)
                                                     : routing() == Routing::kokkos_kernels;
  if (wanted && !call.reproducible && kokkos_kernels_is_right(stream, call)) return Route::kokkos_kernels;
  return bytes <= short_bytes_on_host && stream.on_host() ? Route::calling_thread : Route::parallel;
}

}  // namespace weft::detail::level1
