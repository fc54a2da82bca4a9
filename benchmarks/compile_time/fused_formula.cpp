// All of weft's headers, and one long formula.
#include "formula.hpp"

#include <weft/weft.hpp>

inline constexpr auto fused_formula = weft::fuse([](auto t, auto p) { return formula(t, p); });

void apply(const Kokkos::View<double**>& y, const Kokkos::View<const double**>& t,
           const Kokkos::View<const double**>& p) {
  fused_formula(weft::into(y), t, p);
}
