// Real numbers as NumPy writes them, whatever the locale.
#pragma once

#include <weft/core/detail/element_type.hpp>

#include <string>
#include <vector>

namespace weft::detail {

/// Texts of one width, with their points lined up, for values that came from elements of `type`.
/// Each has the fewest digits that tell it from its neighbours in that type, but at most 8 after the point.
std::vector<std::string> aligned_reals(const std::vector<double>& values, ElementType type, bool plus_sign);

/// One value by itself, with all the digits that it needs. A whole number has no point.
std::string lone_real(double value, ElementType type, bool plus_sign);

}  // namespace weft::detail
