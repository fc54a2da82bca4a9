// Implicit diffusion up and down the columns of a model, on the column-major Views that such a model owns. A step looks
// up the diffusivities, sets up a tridiagonal system for each column and solves it, in one kernel.
#include "arguments.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using weft::Axis, weft::Index, weft::into;
using Field = Kokkos::View<double**, Kokkos::LayoutLeft>;  // by column and level

constexpr Axis up{1};

/// Temperatures from 250 K to 300 K, which jump halfway up.
constexpr auto start = weft::fuse([](auto T) {
  auto warmth = 1.0 * row_index(T) / weft::extent(T, 0);
  return where(2 * position(T, up) < weft::extent(T, 1), 280 + 20 * warmth, 250);
});

/// A step of backward Euler, in units where it and the spacing are 1. Nothing passes the ground or the top.
constexpr auto step = weft::fuse("column::step", [](auto T, auto temperatures, auto diffusivities) {
  auto k = interp(T, temperatures, diffusivities);
  auto below = where(position(T, up) == 0, 0, (k + shift(k, 1, up, weft::edge)) / 2);
  auto above = shift(below, -1, up, 0.0);
  return solve_tridiagonal(-below, 1 + below + above, -above, T);
});

/// The heat, which the steps conserve, and the greatest difference within a column, which they reduce.
constexpr auto summary = weft::fuse([](auto T) { return std::tuple{mean(T), max(row_max(T) - row_min(T))}; });

constexpr const char* usage = R"(usage: column [--columns N] [--levels N] [--steps N]

Mixes the temperature in each column of an atmosphere, with a diffusivity from a table.

  --columns  side by side (1000)
  --levels   in each (72)
  --steps    of time (100)
  --help     show this
)";

void run(std::vector<std::string> words) {
  const Index columns = positive_integer(take_option(words, "--columns").value_or("1000"), "--columns", 30);
  const Index levels = positive_integer(take_option(words, "--levels").value_or("72"), "--levels", 20);
  const Index steps = positive_integer(take_option(words, "--steps").value_or("100"), "--steps");
  if (!words.empty()) throw std::invalid_argument("unexpected '" + words[0] + "'\n" + usage);

  const weft::Tensor<double, 1> temperatures("temperatures", {240, 260, 275, 290, 310});
  const weft::Tensor<double, 1> diffusivities("diffusivities", {0.5, 1, 4, 9, 12});
  Field T("T", static_cast<std::size_t>(columns), static_cast<std::size_t>(levels)), next("next", T.layout());
  start(into(T), T);
  const double heat = std::get<0>(summary(T)).item();
  for (Index done = 0; done < steps; ++done) {
    step(into(next), T, temperatures, diffusivities);
    std::swap(T, next);
  }

  const auto [average, contrast] = summary(T);
  std::printf("mean %.9f K  greatest contrast %.9f K\n", average.item(), contrast.item());
  if (!(std::abs(average.item() - heat) <= 1e-11 * static_cast<double>(steps)))
    throw std::runtime_error("heat was lost");
}

}  // namespace

int main(int argc, char** argv) { return run_example("column", usage, argc, argv, run); }
