// Norms, variances and losses on the data that the textbook formulas get wrong. Each machine's test file instantiates
// them.
#pragma once

#include <ops/harness.hpp>

#include <cmath>
#include <limits>
#include <vector>

namespace weft::test {

/// The greatest error in each row of `actual`, over the greatest magnitude that is expected there, is at most `ulps`.
/// So a row of zeros must be exact.
template <class T, int Rank, class Space>
testing::AssertionResult rows_close(const Tensor<T, Rank, Space>& actual, const reference::Array& expected,
                                    double ulps) {
  const reference::Array got = values_of(actual), size = row_max(abs(expected));
  for (std::size_t e = 0; e < expected.values.size(); ++e) {
    const auto wanted = expected.values[e], value = got.values.at(e);
    const auto allowed = ulps * std::numeric_limits<T>::epsilon() * size.values[e / expected.cols()];
    const bool underflows = wanted != 0 && std::abs(value - wanted) < std::numeric_limits<T>::min();
    if (value == static_cast<T>(wanted) || std::abs(value - wanted) <= allowed || underflows) continue;
    return testing::AssertionFailure() << "element " << e << " of rows of " << expected.cols() << " is " << value
                                       << ", not " << wanted;
  }
  return testing::AssertionSuccess();
}

/// Ordinary rows, among rows that are constant, nearly so, huge or tiny. Long doubles hold their differences exactly.
template <class T>
Values<2> hard_rows(Index cols) {
  using Limits = std::numeric_limits<T>;
  const T root = std::sqrt(Limits::max()), ulp = std::nextafter(T{16000}, T{17000}) - 16000;
  const std::vector<std::pair<T, T>> centres_and_spreads = {{0, 1},
                                                            {static_cast<T>(15000.3), 0},
                                                            {static_cast<T>(0.1), 0},
                                                            {0, 0},
                                                            {3, 2},
                                                            {Limits::max(), 0},
                                                            {-root * root / 7, 0},
                                                            {1 / root / 30000, 0},
                                                            {static_cast<T>(15000.3), 3 * ulp},
                                                            {0, root},
                                                            {0, 1},
                                                            {root, 4 * root},
                                                            {Limits::max() / 2, Limits::max() / 2},
                                                            {0, Limits::max()},
                                                            {0, 1 / root / 30000},
                                                            {0, 64 * Limits::denorm_min()},
                                                            {-1, 1}};
  auto x = matrix(std::ssize(centres_and_spreads), cols, 7);
  for (std::size_t e = 0; e < x.values.size(); ++e) {
    const auto [centre, spread] = centres_and_spreads[e / cols];
    x.values[e] = static_cast<T>(centre + spread * x.values[e]);
  }
  return x;
}

inline reference::Array centred(const reference::Array& x) {
  const reference::Array shifted = x - columns(x, 0, 1);
  return shifted - row_mean(shifted);
}

/// Widths for each kind of schedule, and on a GPU for groups within a warp, of a team and of a cluster.
template <class On>
std::vector<Index> accuracy_widths() {
  if (std::is_same_v<On, Gpu> && !has_gpu) return {2, 37, 1000};
  return {2, 7, 37, 1000, 4096, 20001, 50257, 140001};
}

template <class T, class On>
void check_norms() {
  constexpr auto program = [](auto x, auto epsilon) {
    return std::tuple{weft::layer_norm(x, epsilon), weft::rms_norm(x, epsilon), row_var(x)};
  };
  for (const Index n : accuracy_widths<On>()) {
    const auto x = hard_rows<T>(n);
    const auto d = centred(x), variance = row_mean(d * d);
    for (const Layout layout : {Layout::row_major, Layout::column_major}) {
      const auto X = tensor<T, typename On::Space>(x, layout);
      const auto [layer, rms, spread] = On::run(program, X, 1e-5);
      EXPECT_TRUE(rows_close(layer, d * rsqrt(variance + 1e-5), 40));
      EXPECT_TRUE(rows_close(rms, x * rsqrt(row_mean(x * x) + 1e-5), 40));
      EXPECT_TRUE(rows_close(spread, variance, 80));

      const auto tiny = X.slice(Range{14, 17}, all);
      const auto [bare_layer, bare_rms, unused] = On::run(program, tiny, 0.0);
      const auto last_rows = [](const reference::Array& a) { return transpose(columns(transpose(a), 14, 17)); };
      EXPECT_TRUE(rows_close(bare_layer, last_rows(d * rsqrt(variance)), 40));
      EXPECT_TRUE(rows_close(bare_rms, last_rows(x * rsqrt(row_mean(x * x))), 40));
    }
  }
}

template <class T, class On>
void check_variances_across() {
  for (const Index n : {2, 1000}) {
    const auto x = hard_rows<T>(n);
    const auto d = centred(x);
    const auto X = tensor<T, typename On::Space>(Values<2>(transpose(x)));
    const auto [across, total] = On::run(
        [](auto a, auto b) {
          return std::tuple{col_var(a), var(b)};
        },
        X, X.slice(all, 9));
    const auto variance = row_mean(d * d);
    EXPECT_TRUE(rows_close(transpose(across), variance, 80));
    EXPECT_TRUE(rows_close(total, variance.values[9], 80));
  }
}

/// In every other row, one element is so far ahead that the others vanish beside it in a sum.
template <class T, class On>
void check_losses() {
  constexpr auto program = [](auto x, auto label, auto target) {
    return std::tuple{weft::logsumexp(x), weft::cross_entropy(x, label), weft::cross_entropy(x, target),
                      weft::log_softmax(x)};
  };
  for (const Index n : accuracy_widths<On>()) {
    const Index m = 11;
    auto x = matrix(m, n, 3, -3, 0);
    const auto row = row_index(x);
    const auto leads =
        col_index(x) == apply(row, static_cast<double>(n), [](auto i, auto k) { return std::fmod(i, k); });
    x = Values<2>(where(
        leads, 0, reference::cast<T>(x - 6 * row * apply(row, 2, [](auto i, auto k) { return std::fmod(i, k); }))));
    x.values[2 * n + (2 + 1) % n] = 0;  // a tie
    const auto loss = apply(row_sum(where(leads, 0, exp(x))), 0, [](auto rest, auto) { return std::log1p(rest); });
    const auto labels = Values<1>({{m}, row_argmax(leads).values});
    for (const Layout layout : {Layout::row_major, Layout::column_major}) {
      using Space = typename On::Space;
      const auto [total, by_label, by_target, logs] =
          On::run(program, tensor<T, Space>(x, layout), tensor<std::int64_t, Space>(labels),
                  tensor<T, Space>(Values<2>(leads), layout));
      for (const auto& each : {total, by_label, by_target}) EXPECT_TRUE(rows_close(each, loss, 60));
      const auto at_lead = row_sum(where(leads, values_of(logs), 0));
      EXPECT_TRUE(all_close(at_lead / loss, 0 * loss - 1, 60 * std::numeric_limits<T>::epsilon())) << n;
      EXPECT_TRUE(rows_close(logs, x - loss, 60));
    }
  }
}

}  // namespace weft::test
