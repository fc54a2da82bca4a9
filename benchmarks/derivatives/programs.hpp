// Losses, and their values and gradients as one would write them by hand. peers.py has the same losses.
#pragma once

#include <weft/weft.hpp>

#include <tuple>

namespace weft::bench::derivatives {

inline constexpr auto logistic = fuse([](auto X, auto y, auto w) { return sum(logaddexp(0, -y * matmul(X, w))); });

inline constexpr auto logistic_by_hand = fuse([](auto X, auto y, auto w) {
  return std::tuple{logistic(X, y, w), matmul(-y * sigmoid(-y * matmul(X, w)), X)};
});

/// The labels are reals, so that no call waits to check them.
inline constexpr auto multinomial = fuse([](auto X, auto y, auto W) {
  auto Z = matmul(X, W);
  return sum(cross_entropy(Z, col_index(Z) == per_row(y)));
});

inline constexpr auto multinomial_by_hand = fuse([](auto X, auto y, auto W) {
  auto Z = matmul(X, W);
  return std::tuple{multinomial(X, y, W), matmul(transpose(X), softmax(Z) - (col_index(Z) == per_row(y)))};
});

inline constexpr auto normed = fuse([](auto target, auto x, auto gain, auto bias) {
  auto miss = layer_norm(x, gain, bias) - target;
  return sum(miss * miss);
});

inline constexpr auto normed_by_hand = fuse([](auto target, auto x, auto gain, auto bias) {
  auto y = layer_norm(x), miss = y * gain + bias - target, dy = 2 * miss * gain;
  auto dx = (dy - row_mean(dy) - y * row_mean(dy * y)) * rsqrt(row_var(x) + 1e-5);
  return std::tuple{sum(miss * miss), dx, sum(2 * miss * y, Axis{0}), sum(2 * miss, Axis{0})};
});

inline constexpr auto network = fuse([](auto X, auto Y, auto W1, auto b1, auto W2) {
  auto miss = matmul(tanh(matmul(X, W1) + b1), W2) - Y;
  return sum(miss * miss);
});

inline constexpr auto network_by_hand = fuse([](auto X, auto Y, auto W1, auto b1, auto W2) {
  auto H = tanh(matmul(X, W1) + b1), miss = matmul(H, W2) - Y;
  auto dH = matmul(2 * miss, transpose(W2)) * (1 - H * H);
  return std::tuple{sum(miss * miss), matmul(transpose(X), dH), sum(dH, Axis{0}), matmul(transpose(H), 2 * miss)};
});

/// Of Ginzburg and Landau, on a periodic grid.
inline constexpr auto energy = fuse([](auto u) {
  auto down = roll(u, -1, Axis{0}) - u, right = roll(u, -1, Axis{1}) - u, well = u * u - 1;
  return sum(down * down + right * right + well * well);
});

inline constexpr auto energy_by_hand = fuse([](auto u) {
  auto around = roll(u, 1, Axis{0}) + roll(u, -1, Axis{0}) + roll(u, 1, Axis{1}) + roll(u, -1, Axis{1});
  return std::tuple{energy(u), 2 * (4 * u - around) + 4 * u * (u * u - 1)};
});

inline constexpr auto solved = fuse([](auto lower, auto upper, auto diagonal, auto rhs) {
  auto x = solve_tridiagonal(lower, diagonal, upper, rhs);
  return sum(x * x);
});

inline constexpr auto solved_by_hand = fuse([](auto lower, auto upper, auto diagonal, auto rhs) {
  constexpr Axis up{1};
  auto x = solve_tridiagonal(lower, diagonal, upper, rhs);
  auto adjoint = solve_tridiagonal(shift(upper, 1, up, edge), diagonal, shift(lower, -1, up, edge), 2 * x);
  return std::tuple{sum(x * x), -adjoint * x, adjoint};
});

}  // namespace weft::bench::derivatives
