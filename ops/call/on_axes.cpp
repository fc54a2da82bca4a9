#include <weft/ops/call/on_axes.hpp>

#include <string>

namespace weft::detail {

AxisSet checked_axes(const char* operation, const Array& array, std::span<const Index> numbers, int rank) {
  AxisSet axes = 0;
  for (const Index number : numbers) {
    const int axis = axis_named(number, rank);
    if (axis == no_axis || contains(axes, axis)) {
      throw RangeError(std::string(operation) + ": " + label_and_shape(array) +
                       (axis != no_axis     ? " is given axis "
                        : rank > array.rank ? " can have no axis "
                                            : " has no axis ") +
                       std::to_string(number) + (axis != no_axis ? " twice" : ""));
    }
    axes |= only(axis);
  }
  return axes;
}

}  // namespace weft::detail
