// The price of the same bits everywhere: each reproducible program and routine beside its plain self.
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <tuple>

namespace weft::bench {
namespace {

template <class T>
Tensor<T, 1> random_vector(Index size, std::uint64_t seed) {
  return wrap(random_view<Vector<T>>("vector", seed, size));
}

template <class T>
Tensor<T, 2> random_matrix(Index cols) {
  return wrap(random_view<Matrix<T>>("matrix", 1, elements<T> / cols, cols));
}

/// Some of the first elements of a result.
template <class T, int Rank>
std::vector<T> sample(const Tensor<T, Rank>& x) {
  if constexpr (Rank > 1)
    return sample(x.slice(0, all));
  else
    return to_vector(x);
}

template <class T>
bool are_near(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(a, b, [](T x, T y) { return std::abs(x - y) <= 1e-3F * (1 + std::abs(y)); });
}

/// The program moves `passes` times the bytes of its first argument.
template <class T, int Rank>
void beside_plain(benchmark::State& state, int passes, auto program, const Tensor<T, Rank>& x, const auto&... more) {
  const auto result = program(x, more...);
  const auto expected = sample(result);
  measure(
      state, static_cast<double>(passes * x.size()) * sizeof(T),
      [&] { reproducible(program)(into(result), x, more...); }, {{"plain", [&] { program(into(result), x, more...); }}},
      [&] { assign(result, 0); }, [&] { return are_near(sample(result), expected); });
}

constexpr auto total = fuse([](auto x) { return sum(x); });
constexpr auto column_sums = fuse([](auto x) { return col_sum(x); });
constexpr auto row_softmax = fuse([](auto x) { return softmax(x); });
constexpr auto row_norm = fuse([](auto x) { return layer_norm(x); });
constexpr auto running_sums = fuse([](auto x) { return cumsum(x); });
constexpr auto weighted_product = fuse([](auto X, auto w, auto v) { return matmul(transpose(X), w * matmul(X, v)); });
constexpr auto laplacian = [](auto u) {
  return roll(u, 1, Axis{0}) + roll(u, -1, Axis{0}) + roll(u, 1, Axis{1}) + roll(u, -1, Axis{1}) - 4 * u;
};
constexpr auto diffusion = fuse([](auto u) { return u + 0.125 * laplacian(u); });

template <const auto& Program, class T, int Passes>
void on_rows(benchmark::State& state) {
  beside_plain(state, Passes, Program, random_matrix<T>(state.range(0)));
}

template <class T>
void on_vector(benchmark::State& state) {
  beside_plain(state, 1, total, random_vector<T>(elements<T>, 1));
}

void two_products(benchmark::State& state) {
  const auto X = random_matrix<double>(state.range(0));
  beside_plain(state, 1, weighted_product, X, random_vector<double>(X.extent(0), 2),
               random_vector<double>(X.extent(1), 3));
}

/// `routine(x, y, how...)` gives a number, and moves `passes` times the bytes of x.
template <class T>
void level1(benchmark::State& state, int passes, auto routine) {
  const auto x = random_vector<T>(elements<T>, 1), y = random_vector<T>(elements<T>, 2);
  const auto reset = [&] { assign(y.slice(Range{0, 1}), 1); };
  reset();
  const T expected = routine(x, y);
  T result = 0;
  measure(
      state, static_cast<double>(passes * x.size()) * sizeof(T), [&] { result = routine(x, y, reproducibly); },
      {{"plain", [&] { result = routine(x, y); }}}, reset, [&] { return are_near<T>({result}, {expected}); });
}

template <class T>
void dot(benchmark::State& state) {
  level1<T>(state, 2, [](auto x, auto y, auto... how) { return blas::dot(how..., x, y); });
}

void nrm2(benchmark::State& state) {
  level1<double>(state, 1, [](auto x, auto, auto... how) { return blas::nrm2(how..., x); });
}

void axpy(benchmark::State& state) {
  level1<double>(state, 3, [](auto x, auto y, auto... how) {
    blas::axpy(how..., 0.5, x, y);
    return to_vector(y.slice(Range{0, 1}))[0];
  });
}

const bool added = [] {
  add("reproducible/sum/double", on_vector<double>, {});
  add("reproducible/sum/float", on_vector<float>, {});
  add("reproducible/dot/double", dot<double>, {});
  add("reproducible/dot/float", dot<float>, {});
  add("reproducible/nrm2/double", nrm2, {});
  add("reproducible/axpy/double", axpy, {});
  add("reproducible/col_sum/double", on_rows<column_sums, double, 1>, {{100}, {4096}});
  add("reproducible/softmax/float", on_rows<row_softmax, float, 2>, {{1024}});
  add("reproducible/layer_norm/double", on_rows<row_norm, double, 2>, {{1024}});
  add("reproducible/cumsum/double", on_rows<running_sums, double, 2>, {{1024}});
  add("reproducible/diffusion/double", on_rows<diffusion, double, 2>, {{8192}});
  add("reproducible/weighted_product/double", two_products, {{100}, {1024}});
  return true;
}();

}  // namespace
}  // namespace weft::bench
