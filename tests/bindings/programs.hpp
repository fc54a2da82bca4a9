#pragma once

#include <weft/weft.hpp>

#include <tuple>

/// It is reproducible, so that each language must give the bits of C++ in any layout.
inline constexpr auto standardised =
    weft::reproducible([](auto x, auto epsilon) { return (x - row_mean(x)) * rsqrt(row_var(x) + epsilon); });

inline constexpr auto misfit = weft::fuse("test::misfit", [](auto w, auto b, auto X) {
  auto miss = matmul(X, w) + b;
  return sum(miss * miss);
});
