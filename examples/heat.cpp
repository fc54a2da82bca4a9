// Diffusion in a periodic cube, whose planes are shared between the ranks. A step is one program and one pass.
#include "arguments.hpp"
#include "mode.hpp"
#include "world.hpp"

#include <weft/weft.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using weft::Axis, weft::Index, weft::into;

/// The diffusivity times the time step, over the square of the spacing. Above 1/6 the steps would be unstable.
constexpr double rate = 0.125;

/// One period of a sine on each axis of `u`.
constexpr auto wave = weft::fuse([](auto u) {
  const auto on = [&](int axis) { return sin(2 * std::numbers::pi * position(u, Axis{axis}) / weft::extent(u, axis)); };
  return on(0) * on(1) * on(2);
});

constexpr auto step = weft::fuse("heat::step", [](auto u) {
  const auto curvature = [&](Axis axis) { return roll(u, 1, axis) - 2 * u + roll(u, -1, axis); };
  return u + rate * (curvature(Axis{0}) + curvature(Axis{1}) + curvature(Axis{2}));
});

constexpr auto distance_from_wave = weft::fuse([](auto u, auto height) { return max(abs(u - height * wave(u))); });

/// What is left of that wave after so many steps, and what the differential equation leaves in the same time.
std::pair<double, double> heights(Index n, Index steps) {
  const double angle = 2 * std::numbers::pi / static_cast<double>(n), count = static_cast<double>(steps);
  return {std::pow(1 - 6 * rate * (1 - std::cos(angle)), count), std::exp(-3 * rate * angle * angle * count)};
}

void save(const std::string& path, const weft::Tensor<double, 3>& own, Index n) {
  const std::vector<double> all = world::all_values(weft::to_vector(own));
  if (world::part().index == 0) weft::save_npy(path, weft::wrap(all.data(), {n, n, n}));
}

constexpr const char* usage = R"(usage: heat [--cells N] [--steps N] [--reproducible] [--output FILE.npy]

Lets a sine wave diffuse in a periodic cube, and checks it against its exact decay.

  --cells         on each edge of the cube (64)
  --steps         of time (100)
  --reproducible  give the same bits on any threads, ranks and hardware
  --output        save the temperatures at the end
  --help          show this
)";

void run(std::vector<std::string> words) {
  const Index n = positive_integer(take_option(words, "--cells").value_or("64"), "--cells", 16);
  const Index steps = positive_integer(take_option(words, "--steps").value_or("100"), "--steps");
  const auto output = take_option(words, "--output");
  const Mode call(words);
  if (!words.empty()) throw std::invalid_argument("unexpected '" + words[0] + "'\n" + usage);
  if (output && !output->ends_with(".npy")) throw std::invalid_argument("--output must name a .npy file");

  const weft::Range planes = world::part().of(n);
  auto u = call(wave, world::rows(weft::Tensor<double, 3>("u", planes.end - planes.begin, n, n)));
  auto next = u.clone();
  auto reported = std::chrono::steady_clock::now();
  for (Index done = 1; done <= steps; ++done) {
    call(step, into(next), u);
    std::swap(u, next);
    if (std::chrono::steady_clock::now() - reported < std::chrono::seconds(2)) continue;
    reported = std::chrono::steady_clock::now();
    std::printf("step %lld of %lld\n", static_cast<long long>(done), static_cast<long long>(steps));
    std::fflush(stdout);
  }

  const auto [height, continuous] = heights(n, steps);
  const double error = call(distance_from_wave, u, height).item();
  std::printf("height %.12g (%.12g without a grid)  error %.3g\n", height, continuous, error);
  if (!(error <= 1e-14 + 1e-16 * static_cast<double>(steps))) throw std::runtime_error("that is more than rounding");
  if (output) save(*output, u, n);
}

}  // namespace

int main(int argc, char** argv) { return run_example("heat", usage, argc, argv, run); }
