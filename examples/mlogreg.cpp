// Multinomial logistic regression by Newton-CG. It minimises
//
//     f(W) = sum over samples of the cross entropy of softmax(x W)  +  |W|^2 / 2
//
// and reads X once for each gradient and once for each Hessian product.
#include "arguments.hpp"
#include "dataset.hpp"
#include "files.hpp"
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
using weft::blas::axpy, weft::blas::dot, weft::blas::nrm2, weft::blas::scal;
using Matrix = weft::Tensor<double, 2>;
using Vector = weft::Tensor<double, 1>;

/// Zero mean and unit variance in each column. A constant column becomes 0.
constexpr auto standardise = weft::fuse([](auto X) {
  auto U = X / maximum(col_max(X), -col_min(X));  // whose squares neither overflow nor vanish
  return where(col_max(X) > col_min(X), (U - col_mean(U)) / sqrt(col_var(U)), 0);
});

/// The cross entropy, its gradient, and the class probabilities.
constexpr auto cross_entropy = weft::fuse([](auto X, auto y, auto W) {
  auto scores = matmul(X, W);
  auto Z = scores - row_max(scores);
  auto Y = col_index(Z) == per_row(y);
  auto partition = row_sum(exp(Z));
  auto P = exp(Z) / partition;
  return std::tuple{sum(log(partition) - row_sum(Y * Z)), matmul(transpose(X), P - Y), P};
});

/// The Hessian of the cross entropy, times V.
constexpr auto hessian_product = weft::fuse([](auto X, auto P, auto V) {
  auto Q = P * matmul(X, V);
  return matmul(transpose(X), Q - P * row_sum(Q));
});

constexpr auto count_correct = weft::fuse([](auto P, auto y) { return sum(row_argmax(P) == per_row(y)); });

/// Weights are matrices to the programs above, and vectors to BLAS.
class Problem {
 public:
  Problem(Matrix features, Vector labels, Index classes)
      : X_(std::move(features)), y_(std::move(labels)), P_("P", X_.extent(0), classes) {}

  Vector zeros(const char* label) const { return Vector(label, X_.extent(1) * P_.extent(1)); }

  /// Gives f(w) and its gradient. The Hessian and the predictions are then those at w.
  double evaluate(const Vector& w, const Vector& gradient) {
    cross_entropy(into(loss_, as_matrix(gradient), P_), rows(X_), rows(y_), as_matrix(w));
    axpy(1.0, w, gradient);
    return loss_.item() + dot(w, w) / 2;
  }

  void multiply_by_hessian(const Vector& v, const Vector& product) const {
    hessian_product(into(as_matrix(product)), rows(X_), rows(P_), as_matrix(v));
    axpy(1.0, v, product);
  }

  Index correct() const { return count_correct(rows(P_), rows(y_)).item(); }

 private:
  Matrix as_matrix(const Vector& w) const { return w.reshape(X_.extent(1), P_.extent(1)); }

  Matrix X_;
  Vector y_;
  Matrix P_;
  weft::Tensor<double, 0> loss_{"loss"};
};

/// Solves H d = g by conjugate gradients until the residual is within `tolerance`. Gives d and the number of steps.
std::tuple<Vector, int> solve(const Problem& problem, const Vector& g, double tolerance) {
  const Vector d = problem.zeros("d"), Hp = problem.zeros("Hp"), r = g.clone(), p = g.clone();
  int steps = 0;
  for (double rr = dot(r, r); std::sqrt(rr) > tolerance && steps < 1000; ++steps) {
    problem.multiply_by_hessian(p, Hp);
    const double alpha = rr / dot(p, Hp);
    axpy(alpha, p, d);
    axpy(-alpha, Hp, r);
    const double next = dot(r, r);
    scal(next / rr, p);
    axpy(1.0, r, p);
    rr = next;
  }
  return {d, steps};
}

/// Gives the minimum of f, and moves w there.
double minimise(Problem& problem, const Vector& w) {
  const Vector g = problem.zeros("g");
  double f = problem.evaluate(w, g);
  const double first_norm = nrm2(g);
  for (int iteration = 1; iteration <= 200; ++iteration) {
    // The Hessian is at least the identity, so f is within |g|^2 / 2 of its minimum.
    const double norm = nrm2(g);
    if (norm * norm <= 1e-14 * f) return f;
    const auto [d, steps] = solve(problem, g, std::min(0.5, std::sqrt(norm / first_norm)) * norm);

    // Take the whole step, then go back by halves until f has fallen enough, allowing for its rounding error.
    const double before = f, slope = dot(g, d);
    double t = 1;
    axpy(-t, d, w);
    while ((f = problem.evaluate(w, g)) > before - 1e-4 * t * slope + 1e-13 * before && t > 1e-10) {
      t /= 2;
      axpy(t, d, w);
    }
    std::printf("iteration %3d  f %#.12g  |g| %.2e  cg steps %3d  step %g\n", iteration, f, nrm2(g), steps, t);
  }
  throw std::runtime_error("no convergence in 200 iterations");
}

/// Gives the weights.
Matrix train(const Dataset& data) {
  // The table becomes X in place: its labels move out, and their column takes the ones.
  const Matrix& X = data.table;
  const Index last = X.extent(1) - 1;
  const Vector y = X.slice(all, last).clone();
  standardise(into(X), rows(X));
  weft::assign(X.slice(all, last), 1);

  Problem problem(X, y, data.classes);
  const Vector w = problem.zeros("w");
  std::printf("objective %#.12g\n", minimise(problem, w));
  std::printf("correct %s of %s\n", std::to_string(problem.correct()).c_str(), std::to_string(data.all_rows).c_str());
  return w.reshape(X.extent(1), data.classes);
}

constexpr const char* usage = R"(usage: mlogreg FILE [--output FILE]
       mlogreg --synthetic ROWS COLS CLASSES [--output FILE]

Trains multinomial logistic regression by Newton-CG, on standardised features with an L2 penalty.

  FILE          .csv, .npy or .mtx, with one sample a row and its integer label last
  --synthetic   make up ROWS samples of COLS features instead
  --output      save the weights as .csv, .npy or .mtx: a column a class, a row a feature, and the intercepts last
  --help        show this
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
    output.save(train(dataset_from(words)));
  });
}
