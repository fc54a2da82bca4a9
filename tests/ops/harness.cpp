#include <ops/harness.hpp>

#include <algorithm>

namespace weft::test {

testing::AssertionResult all_close(const reference::Array& actual, const reference::Array& expected, double tolerance) {
  if (actual.shape != expected.shape) {
    return testing::AssertionFailure() << "the shape is " << testing::PrintToString(actual.shape) << ", not "
                                       << testing::PrintToString(expected.shape);
  }
  reference::Real scale = 0;
  for (const auto value : expected.values) scale = std::isfinite(value) ? std::max(scale, std::abs(value)) : scale;
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    const auto got = actual.values[i], wanted = expected.values[i];
    if (got == wanted || (std::isnan(got) && std::isnan(wanted)) || std::abs(got - wanted) <= tolerance * scale)
      continue;
    return testing::AssertionFailure() << "element " << i << " is " << got << ", not " << wanted;
  }
  return testing::AssertionSuccess();
}

}  // namespace weft::test
