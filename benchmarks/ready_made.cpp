// The ready-made operators, whose kernels are in the library.
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <numeric>

namespace weft::bench {
namespace {

enum class Operator { log_softmax, logsumexp, cross_entropy, layer_norm, rms_norm, normalize };

/// The first element of the result for that row, whose label is 0.
double first_result(Operator op, const std::vector<double>& x) {
  const auto sum_of = [&](auto term) { return std::transform_reduce(x.begin(), x.end(), 0.0, std::plus<>{}, term); };
  const auto n = static_cast<double>(x.size());
  const double log_sum = std::log(sum_of([](double a) { return std::exp(a); }));
  const double mean = sum_of([](double a) { return a; }) / n, squares = sum_of([](double a) { return a * a; });
  switch (op) {
    case Operator::log_softmax:
      return x[0] - log_sum;
    case Operator::logsumexp:
      return log_sum;
    case Operator::cross_entropy:
      return log_sum - x[0];
    case Operator::layer_norm:
      return (x[0] - mean) / std::sqrt(squares / n - mean * mean + 1e-5);
    case Operator::rms_norm:
      return x[0] / std::sqrt(squares / n + 1e-5);
    default:
      return x[0] / std::sqrt(squares);
  }
}

template <Operator Op, class T>
void ready_made(benchmark::State& state) {
  constexpr bool reduces = Op == Operator::logsumexp || Op == Operator::cross_entropy;
  const Index n = state.range(0), m = elements<T> / n;
  const auto x = random_view<Matrix<T>>("x", 1, m, n), y = random_view<Matrix<T>>("y", 2, m, reduces ? 1 : n);
  const Vector<std::int64_t> labels("labels", Op == Operator::cross_entropy ? m : 0);
  const Work program = [&] {
    if constexpr (Op == Operator::log_softmax) weft::log_softmax(into(y), x);
    if constexpr (Op == Operator::logsumexp) weft::logsumexp(into(y), x);
    if constexpr (Op == Operator::cross_entropy) weft::cross_entropy(into(y), x, labels);
    if constexpr (Op == Operator::layer_norm) weft::layer_norm(into(y), x);
    if constexpr (Op == Operator::rms_norm) weft::rms_norm(into(y), x);
    if constexpr (Op == Operator::normalize) weft::normalize(into(y), x);
  };
  const auto is_right = [&] {
    const auto row = [](const Matrix<T>& a, Index i) { return to_vector<double>(Kokkos::subview(a, i, Kokkos::ALL)); };
    for (const Index i : {Index{0}, m / 3, m - 1}) {
      if (!(std::abs(row(y, i)[0] - first_result(Op, row(x, i))) < (sizeof(T) == 4 ? 1e-5 : 1e-11))) return false;
    }
    return true;
  };
  const auto bytes = static_cast<double>((x.size() + y.size()) * sizeof(T) + labels.size() * sizeof(std::int64_t));
  measure(
      state, bytes, program, {}, [&] { randomised(y, 2); }, is_right);
}

template <Operator Op>
void add_operator(const std::string& name) {
  add("ready_made/" + name + "/float", ready_made<Op, float>, {{8}, {128}, {1000}, {4096}, {50257}});
  add("ready_made/" + name + "/double", ready_made<Op, double>, {{16}, {2048}});
}

const bool has_ready_made = [] {
  add_operator<Operator::log_softmax>("log_softmax");
  add_operator<Operator::logsumexp>("logsumexp");
  add_operator<Operator::cross_entropy>("cross_entropy");
  add_operator<Operator::layer_norm>("layer_norm");
  add_operator<Operator::rms_norm>("rms_norm");
  add_operator<Operator::normalize>("normalize");
  return true;
}();

}  // namespace
}  // namespace weft::bench
