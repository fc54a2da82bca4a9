// Programs whose rows are independent. At best they run at the speed of a copy.
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <limits>

namespace weft::bench {
namespace {

constexpr auto softmax = fuse([](auto x) {
  auto e = exp(x - row_max(x));
  return e / row_sum(e);
});

constexpr auto layer_norm =
    fuse([](auto x, auto gain, auto bias) { return (x - row_mean(x)) * rsqrt(row_var(x) + 1e-5) * gain + bias; });

}  // namespace

/// Counts the elements of `y` that plain loops in double do not bear out, in every 61st row from the last.
template <class T>
Index count_wrong(bool is_softmax, const Matrix<T>& x, const Vector<T>& gain, const Vector<T>& bias,
                  const Matrix<T>& y) {
  const Index m = x.extent(0), n = x.extent(1);
  const double tolerance = 100 * std::numeric_limits<T>::epsilon();
  Index wrong = 0;
  Kokkos::parallel_reduce(
      "check", Rows(0, (m + 60) / 61),
      KOKKOS_LAMBDA(Index sample, Index & count) {
        const Index i = m - 1 - 61 * sample;
        double exponentials = 0, mean = 0, variance = 0;
        for (Index j = 0; j < n; ++j) {
          exponentials += std::exp(double{x(i, j)});
          mean += x(i, j) / static_cast<double>(n);
        }
        for (Index j = 0; j < n; ++j) variance += (x(i, j) - mean) * (x(i, j) - mean) / static_cast<double>(n);
        for (Index j = 0; j < n; ++j) {
          const double expected = is_softmax ? std::exp(double{x(i, j)}) / exponentials
                                             : (x(i, j) - mean) / std::sqrt(variance + 1e-5) * gain(j) + bias(j);
          const double scale = is_softmax ? 10 * expected : 10;
          count += std::abs(y(i, j) - expected) <= tolerance * scale ? 0 : 1;
        }
      },
      wrong);
  return wrong;
}

namespace {

template <class T, bool IsSoftmax, bool ReadyMade = false>
void row_local(benchmark::State& state) {
  const Index n = state.range(0), m = elements<T> / n;
  const auto x = randomised(Matrix<T>("x", m, n), 2);
  const auto gain = randomised(Vector<T>("gain", n), 3), bias = randomised(Vector<T>("bias", n), 4);
  const Matrix<T> y("y", m, n);
  const Work program = [&] {
    if constexpr (ReadyMade) {
      IsSoftmax ? weft::softmax(into(y), x) : weft::layer_norm(into(y), x, gain, bias);
    } else if constexpr (IsSoftmax) {
      softmax(into(y), x);
    } else {
      layer_norm(into(y), x, gain, bias);
    }
  };
  program();
  if (count_wrong(IsSoftmax, x, gain, bias, y) > 0) return state.SkipWithError("wrong result");
  measure(state, 2.0 * static_cast<double>(x.size() * sizeof(T)), program);
}

void float_widths(benchmark::internal::Benchmark* benchmark) {
  for (const int n : {8,    32,   33,   36,   64,   100,  127,   128,   257,   260,   512,   1000,
                      1001, 2049, 4096, 4099, 8192, 8193, 12000, 16383, 16384, 32768, 50257, 262144}) {
    benchmark->Arg(n);
  }
  configure(benchmark);
}

void few_widths(benchmark::internal::Benchmark* benchmark) {
  for (const int n : {32, 128, 1001, 4096, 16384}) benchmark->Arg(n);
  configure(benchmark);
}

void double_widths(benchmark::internal::Benchmark* benchmark) {
  for (const int n : {16, 64, 500, 2048, 8192}) benchmark->Arg(n);
  configure(benchmark);
}

BENCHMARK_TEMPLATE(row_local, float, true)->Name("softmax/float")->Apply(float_widths);
BENCHMARK_TEMPLATE(row_local, float, false)->Name("layer_norm/float")->Apply(float_widths);
BENCHMARK_TEMPLATE(row_local, float, true, true)->Name("ready_made/softmax")->Apply(few_widths);
BENCHMARK_TEMPLATE(row_local, float, false, true)->Name("ready_made/layer_norm")->Apply(few_widths);
BENCHMARK_TEMPLATE(row_local, double, true)->Name("softmax/double")->Apply(double_widths);
BENCHMARK_TEMPLATE(row_local, double, false)->Name("layer_norm/double")->Apply(double_widths);

}  // namespace
}  // namespace weft::bench
