#include <reproducible/outcomes.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

namespace weft::test::same_bits {

testing::AssertionResult are_same(const Outcomes& a, const Outcomes& b) {
  if (a.size() != b.size()) return testing::AssertionFailure() << a.size() << " results against " << b.size();
  std::string differences;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const std::string &x = a[i].bytes, &y = b[i].bytes;
    if (x != y)
      differences +=
          a[i].name + " differs from byte " + std::to_string(std::ranges::mismatch(x, y).in1 - x.begin()) + "; ";
  }
  return differences.empty() ? testing::AssertionSuccess() : testing::AssertionFailure() << differences;
}

Values<2> ragged(Index rows, Index cols, unsigned seed, int spread) {
  std::mt19937_64 random(seed);
  std::vector<reference::Real> values(rows * cols);
  for (auto& value : values) {
    const auto digits = static_cast<double>(static_cast<std::int64_t>(random()) >> 11);
    value = std::ldexp(digits, static_cast<int>(random() % (2 * spread + 1)) - spread - 52);
  }
  return matrix_of(rows, cols, std::move(values));
}

Values<1> ragged(Index size, unsigned seed, int spread) {
  return Values<1>({{size}, ragged(1, size, seed, spread).values});
}

Values<2> with_special_values(Values<2> values) {
  const reference::Real special[] = {0x1p-140, 0x1p-1060, 0x1.8p100, -0x1.3p1023, inf, -inf, nan, -nan, 1, -1};
  const Index cols = values.cols();
  for (Index i = 0; i < values.rows() && cols > 0; ++i) {
    reference::Real* const row = &values.values[i * cols];
    for (Index j = 0; j < cols && i % 7 == 1; ++j) row[j] = (i + j) % 3 == 0 ? -0.0 : 0.0;
    if (i % 3 == 2) row[i % std::min<Index>(cols, 3)] = special[i / 3 % std::size(special)];
  }
  return values;
}

}  // namespace weft::test::same_bits
