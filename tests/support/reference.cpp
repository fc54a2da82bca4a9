#include <support/reference.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>

namespace reference {
namespace {

using Line = std::vector<Real>;
using std::int64_t;

Array tabulate(int rank, int64_t rows, int64_t cols, const std::function<Real(int64_t, int64_t)>& f) {
  std::vector<Real> values;
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < cols; ++j) values.push_back(f(i, j));
  }
  return {rank == 2 ? Shape{rows, cols} : rank == 1 ? Shape{rows * cols} : Shape{}, values};
}

int64_t broadcast(int64_t a, int64_t b) {
  if (a != b && a != 1 && b != 1) throw std::logic_error("reference: the test's shapes do not broadcast");
  return a == 1 ? b : a;
}

Array along(const Array& x, Real (*f)(const Line&)) {
  return tabulate(x.rank(), x.rows(), 1, [&](int64_t i, int64_t) {
    return f(Line(x.values.begin() + i * x.cols(), x.values.begin() + (i + 1) * x.cols()));
  });
}

Array across(const Array& x, Real (*f)(const Line&)) { return transpose(along(transpose(x), f)); }

Array running(Array x, const std::function<Real(Real, Real)>& f) {
  for (std::size_t e = 0; e < x.values.size(); ++e) {
    if (e % x.cols() != 0) x.values[e] = f(x.values[e - 1], x.values[e]);
  }
  return x;
}

Real sum_of(const Line& x) { return std::accumulate(x.begin(), x.end(), Real{0}); }
Real prod_of(const Line& x) { return std::accumulate(x.begin(), x.end(), Real{1}, std::multiplies<>()); }
Real mean_of(const Line& x) { return sum_of(x) / static_cast<Real>(x.size()); }

Real var_of(const Line& x) {
  const Real centre = mean_of(x);
  Line squares;
  for (const Real value : x) squares.push_back((value - centre) * (value - centre));
  return mean_of(squares);
}

template <int Sign>
Real arg_extreme(const Line& x) {
  std::size_t best = 0;
  for (std::size_t i = 1; i < x.size() && !std::isnan(x[best]); ++i) {
    if (std::isnan(x[i]) || Sign * x[i] > Sign * x[best]) best = i;
  }
  return static_cast<Real>(best);
}

template <int Sign>
Real extreme(const Line& x) {
  return x.at(static_cast<std::size_t>(arg_extreme<Sign>(x)));
}

}  // namespace

Array::Array(Shape extents, std::vector<Real> elements) : shape(std::move(extents)), values(std::move(elements)) {
  if (std::cmp_not_equal(values.size(), rows() * cols())) throw std::logic_error("reference: wrong number of values");
}

Real Array::operator()(int64_t i, int64_t j) const {
  return values.at((rows() == 1 ? 0 : i * cols()) + (cols() == 1 ? 0 : j));
}

Array random(const Shape& shape, unsigned seed, double low, double high) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(low, high);
  std::vector<Real> values(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
  for (Real& value : values) value = static_cast<float>(uniform(engine));
  return {shape, values};
}

Array apply(const Array& a, const Array& b, const std::function<Real(Real, Real)>& f) {
  return tabulate(std::max(a.rank(), b.rank()), broadcast(a.rows(), b.rows()), broadcast(a.cols(), b.cols()),
                  [&](int64_t i, int64_t j) { return f(a(i, j), b(i, j)); });
}

Array operator+(const Array& a, const Array& b) { return apply(a, b, std::plus<>()); }
Array operator-(const Array& a, const Array& b) { return apply(a, b, std::minus<>()); }
Array operator*(const Array& a, const Array& b) { return apply(a, b, std::multiplies<>()); }
Array operator/(const Array& a, const Array& b) { return apply(a, b, std::divides<>()); }
Array operator<=(const Array& a, const Array& b) { return apply(a, b, std::less_equal<>()); }
Array operator>(const Array& a, const Array& b) { return apply(a, b, std::greater<>()); }
Array operator==(const Array& a, const Array& b) { return apply(a, b, std::equal_to<>()); }
Array operator>=(const Array& a, const Array& b) { return b <= a; }
Array operator!=(const Array& a, const Array& b) { return 1 - (a == b); }
Array operator&(const Array& a, const Array& b) {
  return apply(a, b, [](Real x, Real y) { return static_cast<int64_t>(x) & static_cast<int64_t>(y); });
}
Array logical_xor(const Array& a, const Array& b) { return (a == 0) != (b == 0); }
Array minimum(const Array& a, const Array& b) { return 0 - maximum(0 - a, 0 - b); }
Array maximum(const Array& a, const Array& b) {
  return apply(a, b, [](Real x, Real y) { return extreme<1>({x, y}); });
}
Array where(const Array& condition, const Array& a, const Array& b) {
  const Array all = condition + a + b;
  return tabulate(all.rank(), all.rows(), all.cols(),
                  [&](int64_t i, int64_t j) { return condition(i, j) != 0 ? a(i, j) : b(i, j); });
}
Array exp(const Array& x) {
  return apply(x, 0, [](Real v, Real) { return std::exp(v); });
}
Array log(const Array& x) {
  return apply(x, 0, [](Real v, Real) { return std::log(v); });
}
Array sqrt(const Array& x) {
  return apply(x, 0, [](Real v, Real) { return std::sqrt(v); });
}
Array rsqrt(const Array& x) { return 1 / sqrt(x); }
Array sigmoid(const Array& x) { return 1 / (1 + exp(0 - x)); }
Array sign(const Array& x) { return (x > 0) - (0 > x); }
Array abs(const Array& x) {
  return apply(x, 0, [](Real v, Real) { return std::abs(v); });
}
Array round(const Array& x) {
  return apply(x, 0, [](Real v, Real) { return std::nearbyint(v); });
}
Array floor(const Array& x) {
  return apply(x, 0, [](Real v, Real) { return std::floor(v); });
}

Array row_sum(const Array& x) { return along(x, sum_of); }
Array row_prod(const Array& x) { return along(x, prod_of); }
Array row_mean(const Array& x) { return along(x, mean_of); }
Array row_var(const Array& x) { return along(x, var_of); }
Array row_min(const Array& x) { return along(x, extreme<-1>); }
Array row_max(const Array& x) { return along(x, extreme<1>); }
Array row_argmin(const Array& x) { return along(x, arg_extreme<-1>); }
Array row_argmax(const Array& x) { return along(x, arg_extreme<1>); }
Array row_any(const Array& x) {
  return along(x, [](const Line& row) -> Real { return std::any_of(row.begin(), row.end(), std::identity()); });
}
Array row_all(const Array& x) {
  return along(x, [](const Line& row) -> Real { return std::all_of(row.begin(), row.end(), std::identity()); });
}
Array cumsum(const Array& x) { return running(x, std::plus<>()); }
Array cummin(const Array& x) { return 0 - cummax(0 - x); }
Array cummax(const Array& x) {
  return running(x, [](Real a, Real b) { return extreme<1>({a, b}); });
}
Array col_sum(const Array& x) { return across(x, sum_of); }
Array col_mean(const Array& x) { return across(x, mean_of); }
Array col_var(const Array& x) { return across(x, var_of); }
Array col_min(const Array& x) { return across(x, extreme<-1>); }
Array col_max(const Array& x) { return across(x, extreme<1>); }
Array sum(const Array& x) { return sum_of(x.values); }
Array mean(const Array& x) { return mean_of(x.values); }
Array var(const Array& x) { return var_of(x.values); }
Array min(const Array& x) { return extreme<-1>(x.values); }
Array max(const Array& x) { return extreme<1>(x.values); }

Array argmax(const Array& x) { return static_cast<Real>(std::ranges::max_element(x.values) - x.values.begin()); }

Array matmul(const Array& a, const Array& b) {
  const Array right = b.rank() == 1 ? per_row(b) : b;
  if (a.cols() != right.rows()) throw std::logic_error("reference: the test's inner extents differ");
  return tabulate(a.rank() + b.rank() - 2, a.rows(), right.cols(), [&](int64_t i, int64_t j) {
    Real total = 0;
    for (int64_t l = 0; l < a.cols(); ++l) total += a(i, l) * right(l, j);
    return total;
  });
}

Array transpose(const Array& x) {
  return x.rank() < 2 ? x : tabulate(2, x.cols(), x.rows(), [&](int64_t i, int64_t j) { return x(j, i); });
}
Array per_row(const Array& y) { return {{y.cols(), 1}, y.values}; }
Array per_col(const Array& y) { return {{1, y.cols()}, y.values}; }
Array row_index(const Array& x) {
  return tabulate(x.rank(), x.rows(), x.cols(), [](int64_t i, int64_t) { return static_cast<Real>(i); });
}
Array col_index(const Array& x) {
  return tabulate(x.rank(), x.rows(), x.cols(), [](int64_t, int64_t j) { return static_cast<Real>(j); });
}
Array columns(const Array& x, const Array& first, const Array& last) {
  const auto begin = static_cast<int64_t>(first.values[0]), end = static_cast<int64_t>(last.values[0]);
  return tabulate(x.rank(), x.rows(), end - begin, [&](int64_t i, int64_t j) { return x(i, begin + j); });
}
Array take_along_row(const Array& x, const Array& indices) {
  return tabulate(x.rank(), x.rows(), indices.cols(), [&](int64_t i, int64_t j) {
    return x(i, (static_cast<int64_t>(indices(i, j)) + x.cols()) % x.cols());
  });
}
Array hstack(const Array& a, const Array& b, const Array& c) {
  return tabulate(a.rank(), a.rows(), a.cols() + b.cols() + c.cols(), [&](int64_t i, int64_t j) {
    return j < a.cols() ? a(i, j) : j < a.cols() + b.cols() ? b(i, j - a.cols()) : c(i, j - a.cols() - b.cols());
  });
}

}  // namespace reference
