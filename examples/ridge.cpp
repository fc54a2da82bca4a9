// Ridge regression on a sparse matrix, by conjugate gradients. A step is one program that reads the matrix once, and
// its scalars never leave the device.
#include "arguments.hpp"
#include "files.hpp"
#include "world.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using weft::into;

/// The residual of (AᵀA + I) x = Aᵀ1 at x = 0, and its squared norm.
constexpr auto start = weft::fuse([](auto A) { return std::tuple{col_sum(A), sum(col_sum(A) * col_sum(A))}; });

/// Gives the next x, residual r, direction p and squared norm of r. Once r is zero, it changes nothing.
constexpr auto step = weft::fuse([](auto A, auto x, auto r, auto p, auto norm) {
  auto q = matmul(transpose(A), matmul(A, p)) + p;
  auto alpha = where(norm == 0, 0, norm / sum(p * q));
  auto next = r - alpha * q;
  auto next_norm = sum(next * next);
  return std::tuple{x + alpha * p, next, next + where(norm == 0, 0, next_norm / norm) * p, next_norm};
});

constexpr auto objective = weft::fuse([](auto A, auto x) {
  auto error = matmul(A, x) - 1;
  return (sum(error * error) + sum(x * x)) / 2;
});

weft::Tensor<double, 1> solve(const weft::CsrMatrix<double>& own_rows) {
  const auto A = world::rows(own_rows);
  weft::Tensor<double, 1> x("x", own_rows.extent(1)), r("r", own_rows.extent(1));
  const weft::Tensor<double, 0> norm("norm");
  start(into(r, norm), A);
  const auto p = r.clone();

  constexpr int steps_between_looks = 10, most_steps = 100000;
  for (int steps = 0; steps <= most_steps; steps += steps_between_looks) {
    const double value = objective(A, x).item(), squared_residual = norm.item();
    if (!std::isfinite(value + squared_residual))
      throw std::runtime_error("the matrix has entries that are not finite, or too large to square");
    std::printf("step %4d  residual %.3g\n", steps, std::sqrt(squared_residual));
    // No eigenvalue is below 1, so the objective is within half the squared residual of its minimum.
    if (squared_residual <= 1e-16 * value) {
      std::printf("objective %#.12g\n", value);
      return x;
    }
    for (int i = 0; i < steps_between_looks; ++i) step(into(x, r, p, norm), A, x, r, p, norm);
  }
  throw std::runtime_error("no convergence in " + std::to_string(most_steps) + " steps");
}

constexpr const char* usage = R"(usage: ridge FILE [--output FILE]

Minimises |Ax - 1|^2 / 2 + |x|^2 / 2 by conjugate gradients.

  FILE       the matrix A, as .mtx, .npy or .csv
  --output   save x as .csv, .npy or .mtx
  --help     show this
)";

void run(std::vector<std::string> words) {
  const Output output(words);
  if (words.size() != 1) throw std::invalid_argument(std::string("expected one file\n") + usage);
  output.save(solve(load_own_sparse_rows(words[0])));
}

}  // namespace

int main(int argc, char** argv) { return run_example("ridge", usage, argc, argv, run); }
