// The programs of `column`, which has a driver in C++ and one in Fortran.
#pragma once

#include <weft/weft.hpp>

#include <tuple>

inline constexpr weft::Axis up{1};

/// Temperatures from 250 K to 300 K, which jump halfway up.
inline constexpr auto start = weft::fuse([](auto T) {
  auto warmth = 1.0 * row_index(T) / weft::extent(T, 0);
  return where(2 * position(T, up) < weft::extent(T, 1), 280 + 20 * warmth, 250);
});

/// A step of backward Euler, in units where it and the spacing are 1. Nothing passes the ground or the top.
inline constexpr auto step = weft::fuse("column::step", [](auto T, auto temperatures, auto diffusivities, auto scale) {
  auto k = scale * interp(T, temperatures, diffusivities);
  auto below = where(position(T, up) == 0, 0, (k + shift(k, 1, up, weft::edge)) / 2);
  auto above = shift(below, -1, up, 0.0);
  return solve_tridiagonal(-below, 1 + below + above, -above, T);
});

inline constexpr auto misfit = weft::fuse([](auto scale, auto T, auto temperatures, auto diffusivities, auto observed) {
  auto miss = step(T, temperatures, diffusivities, scale) - observed;
  return mean(miss * miss);
});

/// The heat, which the steps conserve, and the greatest difference within a column, which they reduce.
inline constexpr auto summary = weft::fuse([](auto T) { return std::tuple{mean(T), max(row_max(T) - row_min(T))}; });
