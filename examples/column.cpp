// Implicit diffusion up and down the columns of a model, on the column-major Views that such a model owns. A step looks
// up the diffusivities, sets up a tridiagonal system for each column and solves it, in one kernel. Its gradient then
// fits the diffusivity to data.
#include "column.hpp"
#include "arguments.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using weft::Index, weft::into;
using Field = Kokkos::View<double**, Kokkos::LayoutLeft>;  // by column and level
using Table = weft::Tensor<double, 1>;

/// Finds from two states the scale of the diffusivities that led from one to the other, by Newton's method on the root
/// of the misfit.
void fit(const Field& before, const Field& after, const Table& temperatures, const Table& diffusivities) {
  double scale = 0.1;
  for (int iteration = 0; iteration < 50; ++iteration) {
    const auto [value, slope] = weft::value_and_grad<0>(misfit)(scale, before, temperatures, diffusivities, after);
    if (value.item() < 1e-22) {
      std::printf("fitted scale %.9f in %d iterations\n", scale, iteration);
      return;
    }
    scale -= 2 * value.item() / slope.item();
  }
  throw std::runtime_error("the fit did not converge");
}

constexpr const char* usage = R"(usage: column [--columns N] [--levels N] [--steps N]

Mixes the temperature in each column of an atmosphere, with a diffusivity from a table. It also takes the first step
for data, and finds the table's scale of 1 again from a guess of 0.1.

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

  const Table temperatures("temperatures", {240, 260, 275, 290, 310});
  const Table diffusivities("diffusivities", {0.5, 1, 4, 9, 12});
  Field T("T", static_cast<std::size_t>(columns), static_cast<std::size_t>(levels)), next("next", T.layout());
  start(into(T), T);
  const double heat = std::get<0>(summary(T)).item();
  for (Index done = 0; done < steps; ++done) {
    step(into(next), T, temperatures, diffusivities, 1.0);
    if (done == 0 && levels > 1) fit(T, next, temperatures, diffusivities);
    std::swap(T, next);
  }

  const auto [average, contrast] = summary(T);
  std::printf("mean %.9f K  greatest contrast %.9f K\n", average.item(), contrast.item());
  if (!(std::abs(average.item() - heat) <= 1e-11 * static_cast<double>(steps)))
    throw std::runtime_error("heat was lost");
}

}  // namespace

int main(int argc, char** argv) { return run_example("column", usage, argc, argv, run); }
