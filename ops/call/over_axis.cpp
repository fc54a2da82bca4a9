#include <weft/ops/call/over_axis.hpp>

#include <algorithm>
#include <string>

namespace weft::detail {

int checked_axis(const char* operation, const Array& array, Axis axis, bool needs_elements) {
  const auto message = [&](const char* problem) {
    return std::string(operation) + ": " + label_and_shape(array) + problem + std::to_string(axis.number);
  };
  if (axis.number < -array.rank || axis.number >= array.rank) throw RangeError(message(" has no axis "));
  const int number = static_cast<int>(axis.number < 0 ? axis.number + array.rank : axis.number);
  if (needs_elements && array.extents[number] == 0) throw ShapeError(message(" has no elements on axis "));
  return number;
}

Array with_axis_last(Array array, int axis) {
  for (Dimensions* axes : {&array.extents, &array.strides})
    std::rotate(axes->begin() + axis, axes->begin() + axis + 1, axes->begin() + array.rank);
  return array;
}

}  // namespace weft::detail
