// Sums of doubles with no rounding, as a reference.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace weft::test {

/// A number in fixed point, wide enough for every finite double.
class ExactSum {
 public:
  void add(double x) {
    int exponent = 0;
    auto digits = static_cast<std::int64_t>(std::ldexp(std::frexp(x, &exponent), 53));
    for (int place = exponent - 53 + lowest; digits != 0; ++place, digits /= 2) bits_[place] += digits % 2;
  }

  /// How far that is from `x`, to the precision of a long double.
  long double distance_to(double x) const {
    ExactSum difference = *this;
    difference.add(-x);
    return std::fabs(difference.value());
  }

  /// Carries upwards until each bit is -1, 0 or 1. Summed from the top, those cancel exactly.
  long double value() const {
    auto bits = bits_;
    for (std::size_t place = 0; place + 1 < bits.size(); ++place) bits[place + 1] += bits[place] / 2, bits[place] %= 2;
    long double sum = 0;
    for (int place = static_cast<int>(bits.size()) - 1; place >= 0; --place)
      sum += std::ldexp(static_cast<long double>(bits[place]), place - lowest);
    return sum;
  }

 private:
  static constexpr int lowest = 1074 + 53;

  std::array<std::int64_t, lowest + 1024 + 64> bits_{};
};

/// Whether `sum` is within the bound that the docs state.
template <class Terms>
bool is_within_bound(double sum, const Terms& terms) {
  ExactSum exact;
  long double largest = 0;
  for (const double term : terms) exact.add(term), largest = std::max<long double>(largest, std::fabs(term));
  return exact.distance_to(sum) <=
         0x1p-52L * std::fabs(exact.value()) + 0x1p-80L * largest * static_cast<long double>(terms.size());
}

}  // namespace weft::test
