#include <weft/blas/detail/route.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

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
  if (call.repeats_output) return Route::sequential;
  if (stream.on_host() && bytes <= short_bytes) return Route::calling_thread;
  return Route::parallel;
}

}  // namespace weft::detail::level1
