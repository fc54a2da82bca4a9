// A plain, eager, serial NumPy in long double. It has weft's vocabulary and shares none of its code, so one generic
// lambda is both a program under test and its own reference.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace reference {

using Real = long double;
using Shape = std::vector<std::int64_t>;

/// Rank 0 to 2, row-major.
struct Array {
  Array(Real value = 0) : values{value} {}
  Array(Shape extents, std::vector<Real> elements);

  int rank() const { return static_cast<int>(shape.size()); }
  std::int64_t rows() const { return rank() == 2 ? shape[0] : 1; }
  std::int64_t cols() const { return rank() > 0 ? shape.back() : 1; }
  /// With broadcasting.
  Real operator()(std::int64_t i, std::int64_t j) const;

  Shape shape;
  std::vector<Real> values;
};

/// Seeded values in [low, high) that a float holds exactly.
Array random(const Shape& shape, unsigned seed, double low = -1, double high = 1);

Array apply(const Array& a, const Array& b, const std::function<Real(Real, Real)>& f);

Array operator+(const Array& a, const Array& b);
Array operator-(const Array& a, const Array& b);
Array operator*(const Array& a, const Array& b);
Array operator/(const Array& a, const Array& b);
Array operator<=(const Array& a, const Array& b);
Array operator>(const Array& a, const Array& b);
Array operator==(const Array& a, const Array& b);
Array operator>=(const Array& a, const Array& b);
Array operator!=(const Array& a, const Array& b);
Array operator&(const Array& a, const Array& b);
Array logical_xor(const Array& a, const Array& b);
Array minimum(const Array& a, const Array& b);
Array maximum(const Array& a, const Array& b);
Array where(const Array& condition, const Array& a, const Array& b);
Array exp(const Array& x);
Array log(const Array& x);
Array sqrt(const Array& x);
Array rsqrt(const Array& x);
Array sigmoid(const Array& x);
Array abs(const Array& x);
Array sign(const Array& x);
Array round(const Array& x);
Array floor(const Array& x);

template <class T>
Array cast(const Array& x) {
  return apply(x, 0, [](Real value, Real) { return static_cast<T>(value); });
}

Array row_sum(const Array& x);
Array row_prod(const Array& x);
Array row_mean(const Array& x);
Array row_var(const Array& x);
Array row_min(const Array& x);
Array row_max(const Array& x);
Array row_argmin(const Array& x);
Array row_argmax(const Array& x);
Array row_any(const Array& x);
Array row_all(const Array& x);
Array cumsum(const Array& x);
Array cummin(const Array& x);
Array cummax(const Array& x);
Array col_sum(const Array& x);
Array col_mean(const Array& x);
Array col_var(const Array& x);
Array col_min(const Array& x);
Array col_max(const Array& x);
Array sum(const Array& x);
Array mean(const Array& x);
Array var(const Array& x);
Array min(const Array& x);
Array max(const Array& x);
Array argmax(const Array& x);

Array matmul(const Array& a, const Array& b);
Array transpose(const Array& x);
Array per_row(const Array& y);
Array per_col(const Array& y);
Array row_index(const Array& x);
Array col_index(const Array& x);
Array columns(const Array& x, const Array& first, const Array& last);
Array take_along_row(const Array& x, const Array& indices);
Array hstack(const Array& a, const Array& b, const Array& c = Array({1, 0}, {}));

}  // namespace reference
