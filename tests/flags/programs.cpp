#include "programs.hpp"

#include <weft/weft.hpp>

#include <initializer_list>
#include <tuple>

namespace weft::test {
namespace {

template <class T, class... Tensors>
Results<T> named(std::initializer_list<const char*> names, const std::tuple<Tensors...>& tensors) {
  Results<T> results;
  const auto* name = names.begin();
  const auto add = [&](const auto& values) { results[*name++] = {values.begin(), values.end()}; };
  std::apply([&](const auto&... each) { (add(to_vector(each)), ...); }, tensors);
  return results;
}

constexpr auto elementwise = fuse([](auto a, auto b) {
  return std::tuple{exp(a),
                    sigmoid(a),
                    rsqrt(a),
                    a / b,
                    a + 0x1p60 - 0x1p60,
                    a - a + b * 0,
                    maximum(a, b),
                    where(isnan(a), 0, a),
                    where(isnan(log(a)), 1, b),
                    where(a < b, a, where(a >= b, b, 7)),
                    where(a == a && a != b, a, 7),
                    sign(a),
                    where(cast<int>(a) > 2, a, 7),
                    tanh(a),
                    log(a),
                    pow(a, b),
                    sin(a),
                    floor(a)};
});

constexpr auto on_rows = fuse([](auto x) {
  return std::tuple{row_max(x), row_sum(where(col_index(x) == row_argmin(x), x, 0)), weft::logsumexp(x),
                    weft::layer_norm(x), weft::rms_norm(x)};
});

constexpr auto of_complex = fuse([](auto z) { return std::tuple{sqrt(z), tanh(z), 1 / z, where(isnan(z), 0, z)}; });

}  // namespace

template <class T>
Results<T> elementwise_results(const std::vector<T>& a, const std::vector<T>& b) {
  return named<T>({"exp", "sigmoid", "rsqrt", "divide", "absorb", "cancel", "maximum", "isnan", "isnan_of_log", "less",
                   "equal", "sign", "cast", "tanh", "log", "pow", "sin", "floor"},
                  elementwise(Buffer<T>("a", a), Buffer<T>("b", b)));
}

template Results<float> elementwise_results(const std::vector<float>&, const std::vector<float>&);
template Results<double> elementwise_results(const std::vector<double>&, const std::vector<double>&);

Results<float> row_results(const std::vector<float>& x, int cols) {
  const Tensor<float, 2> matrix("x", std::ssize(x) / cols, cols);
  assign(matrix.reshape(matrix.size()), Buffer<float>("x", x));
  return named<float>({"max", "min", "logsumexp", "layer_norm", "rms_norm"}, on_rows(matrix));
}

Results<std::complex<double>> complex_results(const std::vector<std::complex<double>>& z) {
  return named<std::complex<double>>({"sqrt", "tanh", "reciprocal", "isnan"},
                                     of_complex(Buffer<std::complex<double>>("z", z)));
}

}  // namespace weft::test
