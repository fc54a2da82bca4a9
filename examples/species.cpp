// weft inside an existing Kokkos code. The code owns a column-major View of species fractions and a stream, and advects
// the fractions with a scheme that overshoots at fronts. After each step, one weft call repairs them in place.
#include "arguments.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

using Exec = Kokkos::DefaultExecutionSpace;
using Fractions = Kokkos::View<double**, Kokkos::LayoutLeft>;  // cell, species

/// Clips each cell's fractions to [0, 1], and scales them to add up to 1.
constexpr auto renormalise = weft::fuse([](auto Y) {
  auto clipped = clamp(Y, 0, 1);
  return clipped / row_sum(clipped);
});

/// Each species starts alone in its own stretch of a ring of cells.
void initialise(const Exec& stream, const Fractions& Y) {
  const int cells = Y.extent_int(0), species = Y.extent_int(1);
  Kokkos::parallel_for(
      "initialise", Kokkos::RangePolicy<Exec>(stream, 0, cells), KOKKOS_LAMBDA(int i) {
        for (int s = 0; s < species; ++s) Y(i, s) = static_cast<long long>(i) * species / cells == s ? 1 : 0;
      });
}

/// One Lax-Wendroff step at a Courant number of 1/2.
void advect(const Exec& stream, const Fractions& Y, const Fractions& next) {
  const int cells = Y.extent_int(0), species = Y.extent_int(1);
  Kokkos::parallel_for(
      "advect", Kokkos::RangePolicy<Exec>(stream, 0, cells), KOKKOS_LAMBDA(int i) {
        const int left = i == 0 ? cells - 1 : i - 1, right = i == cells - 1 ? 0 : i + 1;
        for (int s = 0; s < species; ++s) next(i, s) = 0.375 * Y(left, s) + 0.75 * Y(i, s) - 0.125 * Y(right, s);
      });
}

/// The code's own stream. Kokkos 3 has no portable way to make one.
Exec new_stream() {
#if KOKKOS_VERSION >= 40000
  return Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
#else
  return {};
#endif
}

void simulate(int cells, weft::Index steps) {
  const Exec stream = new_stream();
  Fractions Y("Y", cells, 9), next("next", cells, 9);
  Kokkos::fence();
  initialise(stream, Y);
  for (weft::Index step = 0; step < steps; ++step) {
    advect(stream, Y, next);
    renormalise(stream, weft::into(next), next);  // No copy and no wait: it is one more kernel on the stream.
    std::swap(Y, next);
  }

  constexpr auto summary = weft::fuse([](auto F) { return std::tuple{min(F), max(abs(row_sum(F) - 1)), sum(F * F)}; });
  const auto [least, excess, squares] = summary(stream, Y);
  std::printf("least fraction %g\nworst sum off by %.1e\npurity %#.12g\n", least.item(), excess.item(),
              squares.item() / cells);
}

constexpr const char* usage = R"(usage: species [CELLS STEPS]

Advects nine species round a ring of cells (1000) for some steps (100), and keeps their fractions valid.
)";

int main(int argc, char** argv) {
  return run_example("species", usage, argc, argv, [](const std::vector<std::string>& words) {
    if (words.empty()) return simulate(1000, 100);
    if (words.size() != 2) throw std::invalid_argument(std::string("expected two numbers or none\n") + usage);
    simulate(static_cast<int>(positive_integer(words[0], "CELLS", 27)), positive_integer(words[1], "STEPS"));
  });
}
