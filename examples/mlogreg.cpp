// Multinomial logistic regression by Newton-CG. It minimises
//
//     f(W) = sum over samples of the cross entropy of softmax(x W)  +  |W|^2 / 2
//
// The gradient and the Hessian product are derived from that, and each reads X once.
#include "arguments.hpp"
#include "dataset.hpp"
#include "files.hpp"
#include "mode.hpp"
#include "world.hpp"

#include <weft/weft.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using weft::all, weft::Index, weft::into, world::rows;
using Matrix = weft::Tensor<double, 2>;
using Vector = weft::Tensor<double, 1>;

/// Zero mean and unit variance in each column. A constant column becomes 0.
constexpr auto standardise = weft::fuse([](auto X) {
  auto U = X / maximum(col_max(X), -col_min(X));  // whose squares neither overflow nor vanish
  return where(col_max(X) > col_min(X), (U - col_mean(U)) / sqrt(col_var(U)), 0);
});

constexpr auto objective = weft::fuse([](auto W, auto X, auto y) {
  auto scores = matmul(X, W);
  auto of_label = sum(scores * (col_index(scores) == per_row(y)), weft::Axis{1});
  return sum(logsumexp(scores) - of_label) + sum(W * W) / 2;
});

constexpr auto count_correct =
    weft::fuse([](auto W, auto X, auto y) { return sum(row_argmax(matmul(X, W)) == per_row(y)); });

/// Weights are matrices to the programs above, and vectors to BLAS.
struct Problem {
  Mode run;
  Matrix X;
  Vector y;
  Index classes;
  weft::Tensor<double, 0> f{"f"};

  Vector zeros(const char* label) const { return Vector(label, X.extent(1) * classes); }
  Matrix matrix(const Vector& w) const { return w.reshape(X.extent(1), classes); }

  double norm(const Vector& v) const { return std::sqrt(run.dot(v, v)); }

  /// Gives f(w), and writes its gradient.
  double evaluate(const Vector& w, const Vector& gradient) const {
    run(weft::value_and_grad<0>(objective), into(f, matrix(gradient)), matrix(w), rows(X), rows(y));
    return f.item();
  }

  void multiply_by_hessian(const Vector& w, const Vector& v, const Vector& product) const {
    run(weft::jvp<0>(weft::grad<0>(objective)), into(matrix(product)), matrix(w), rows(X), rows(y),
        weft::along(matrix(v)));
  }
};

/// Solves H(w) d = g by conjugate gradients until the residual is within `tolerance`. Gives d and the number of steps.
std::tuple<Vector, int> solve(const Problem& problem, const Vector& w, const Vector& g, double tolerance) {
  const Vector d = problem.zeros("d"), Hp = problem.zeros("Hp"), r = g.clone(), p = g.clone();
  int steps = 0;
  for (double rr = problem.run.dot(r, r); std::sqrt(rr) > tolerance && steps < 1000; ++steps) {
    problem.multiply_by_hessian(w, p, Hp);
    const double alpha = rr / problem.run.dot(p, Hp);
    problem.run.axpy(alpha, p, d);
    problem.run.axpy(-alpha, Hp, r);
    const double next = problem.run.dot(r, r);
    weft::blas::scal(next / rr, p);
    problem.run.axpy(1.0, r, p);
    rr = next;
  }
  return {d, steps};
}

/// Gives the minimum of f, and moves w there.
double minimise(const Problem& problem, const Vector& w) {
  const Vector g = problem.zeros("g");
  double f = problem.evaluate(w, g);
  const double first_norm = problem.norm(g);
  for (int iteration = 1; iteration <= 200; ++iteration) {
    // The Hessian is at least the identity, so f is within |g|^2 / 2 of its minimum.
    const double norm = problem.norm(g);
    if (norm * norm <= 1e-14 * f) return f;
    const auto [d, steps] = solve(problem, w, g, std::min(0.5, std::sqrt(norm / first_norm)) * norm);

    // Take the whole step, then go back by halves until f has fallen enough, allowing for its rounding error.
    const double before = f, slope = problem.run.dot(g, d);
    double t = 1;
    problem.run.axpy(-t, d, w);
    while ((f = problem.evaluate(w, g)) > before - 1e-4 * t * slope + 1e-13 * before && t > 1e-10) {
      t /= 2;
      problem.run.axpy(t, d, w);
    }
    std::printf("iteration %3d  f %#.12g  |g| %.2e  cg steps %3d  step %g\n", iteration, f, problem.norm(g), steps, t);
  }
  throw std::runtime_error("no convergence in 200 iterations");
}

/// Gives the weights.
Matrix train(const Dataset& data, Mode run) {
  // The table becomes X in place: its labels move out, and their column takes the ones.
  const Matrix& X = data.table;
  const Index last = X.extent(1) - 1;
  const Vector y = X.slice(all, last).clone();
  run(standardise, into(X), rows(X));
  weft::assign(X.slice(all, last), 1);

  const Problem problem{run, X, y, data.classes};
  const Vector w = problem.zeros("w");
  std::printf("objective %#.12g\n", minimise(problem, w));
  const Index correct = run(count_correct, problem.matrix(w), rows(X), rows(y)).item();
  std::printf("correct %s of %s\n", std::to_string(correct).c_str(), std::to_string(data.all_rows).c_str());
  return problem.matrix(w);
}

constexpr const char* usage = R"(usage: mlogreg FILE [--reproducible] [--output FILE]
       mlogreg --synthetic ROWS COLS CLASSES [--reproducible] [--output FILE]

Trains multinomial logistic regression by Newton-CG, on standardised features with an L2 penalty.

  FILE            .csv, .npy or .mtx, with one sample a row and its integer label last
  --synthetic     make up ROWS samples of COLS features instead
  --reproducible  give the same bits on any threads, ranks and hardware
  --output        save the weights as .csv, .npy or .mtx: a column a class, a row a feature, and the intercepts last
  --help          show this
)";

Dataset dataset_from(const std::vector<std::string>& words) {
  if (words.size() == 1 && !words[0].starts_with("--")) return load_dataset(words[0]);
  if (words.size() == 4 && words[0] == "--synthetic") {
    return synthetic_dataset(positive_integer(words[1], "ROWS"), positive_integer(words[2], "COLS"),
                             positive_integer(words[3], "CLASSES"));
  }
  throw std::invalid_argument(std::string("expected a file, or --synthetic and three sizes\n") + usage);
}

}  // namespace

int main(int argc, char** argv) {
  return run_example("mlogreg", usage, argc, argv, [](std::vector<std::string> words) {
    const Output output(words);
    const Mode mode(words);
    output.save(train(dataset_from(words), mode));
  });
}
