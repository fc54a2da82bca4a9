// Follows a recipe one element at a time, in integers. It shares no code with weft.
#pragma once

#include <ops/random/recipe.hpp>

#include <optional>
#include <vector>

namespace weft::test::random {

using Place = std::array<std::int64_t, rank>;

/// Row-major.
struct Dense {
  Place shape{1, 1, 1, 1};
  std::vector<std::int64_t> values{};

  /// With broadcasting.
  std::int64_t operator()(const Place& place) const;
};

/// Thrown for a value with so many elements, or so large a sum, that the case is better left out.
struct TooLarge {};

struct Outcome {
  std::array<Dense, results> values;
  /// An element was picked from a row that has none. Only running the program shows that, so the outputs must fit.
  bool has_bad_index = false;
};

/// Nothing where NumPy would refuse the shapes.
std::optional<Outcome> evaluate(const Recipe& recipe, const std::array<Dense, arguments>& given);

}  // namespace weft::test::random
