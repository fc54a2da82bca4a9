// Programs that sum across rows. Fused, they read X once; as BLAS calls, twice.
#include "peers.hpp"
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>

namespace weft::bench {
namespace {

constexpr auto weighted_product = fuse([](auto X, auto w, auto v) { return matmul(transpose(X), w * matmul(X, v)); });

constexpr auto multinomial_hessian = fuse([](auto X, auto P, auto V) {
  auto Q = P * matmul(X, V);
  return matmul(transpose(X), Q - P * row_sum(Q));
});

}  // namespace

/// Checks a result R = transpose(X) G against plain loops through a random U: <U, R> must equal <X U, G>.
/// Row i of G is P_i * (X V)_i, less P_i times its sum if `centred`.
bool is_right(bool centred, const Matrix<double>& x, const Matrix<double>& p, const Matrix<double>& v,
              const Matrix<double>& result) {
  const Index m = x.extent_int(0), n = x.extent_int(1), k = p.extent_int(1);
  const auto u = randomised(Matrix<double>("u", n, k), 5);
  double expected = 0, actual = 0;
  Kokkos::parallel_reduce(
      "expected", Rows(0, m),
      KOKKOS_LAMBDA(Index i, double& total) {
        double q_sum = 0, weighted_xu = 0;
        for (Index c = 0; c < k; ++c) {
          double xu = 0, xv = 0;
          for (Index j = 0; j < n; ++j) {
            xu += x(i, j) * u(j, c);
            xv += x(i, j) * v(j, c);
          }
          total += xu * p(i, c) * xv;
          q_sum += p(i, c) * xv;
          weighted_xu += p(i, c) * xu;
        }
        if (centred) total -= weighted_xu * q_sum;
      },
      expected);
  Kokkos::parallel_reduce(
      "actual", Rows(0, n * k), KOKKOS_LAMBDA(Index e, double& total) { total += u.data()[e] * result.data()[e]; },
      actual);
  return std::abs(actual - expected) <= 1e-9 * std::abs(expected);
}

namespace {

template <bool Multinomial>
void across_rows(benchmark::State& state) {
  const Index n = state.range(0), k = Multinomial ? state.range(1) : 1, m = elements<double> / n;
  const auto x = randomised(Matrix<double>("X", m, n), 2), p = randomised(Matrix<double>("P", m, k), 3),
             v = randomised(Matrix<double>("V", n, k), 4);
  const Matrix<double> result("result", n, k);
  const auto flat = [](const Matrix<double>& a) { return Vector<double>(a.data(), a.size()); };

  Work program, peer;
  if constexpr (Multinomial) {
    program = [&] { multinomial_hessian(into(result), x, p, v); };
    peer = unfused_multinomial_hessian(x, p, v, result);
  } else {
    program = [&] { weighted_product(into(result), x, flat(p), flat(v)); };
    peer = unfused_weighted_product(x, flat(p), flat(v), flat(result));
  }
  for (const Work& work : {program, peer}) {
    if (!work) continue;
    Kokkos::deep_copy(result, 0);
    work();
    if (!is_right(Multinomial, x, p, v, result)) return state.SkipWithError("wrong result");
  }
  measure(state, static_cast<double>((x.size() + p.size()) * sizeof(double)), program, peer);
}

BENCHMARK_TEMPLATE(across_rows, false)
    ->Name("weighted_product")
    ->Arg(10)
    ->Arg(64)
    ->Arg(100)
    ->Arg(256)
    ->Arg(1000)
    ->Arg(4096)
    ->Apply(configure);
BENCHMARK_TEMPLATE(across_rows, true)
    ->Name("multinomial_hessian")
    ->Args({100, 4})
    ->Args({1000, 4})
    ->Args({100, 8})
    ->Args({65, 10})
    ->Args({785, 10})
    ->Args({100, 64})
    ->Args({1000, 64})
    ->Args({1000, 256})
    ->Apply(configure);

}  // namespace
}  // namespace weft::bench
