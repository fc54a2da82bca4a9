#include <weft/core/detail/operand.hpp>

#include <weft/core/error.hpp>

#include <string>

namespace weft::detail {

const Array& checked_raw_array(const char* type, const Array& array) {
  const auto subject = [&] { return std::string("weft: a ") + type + " of shape " + shape_text(array); };
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.extents[axis] < 0) throw ShapeError(subject() + " has a negative extent");
  }
  if (array.data == nullptr && array.size() > 0) throw Error(subject() + " has a null pointer for its elements");
  return array;
}

}  // namespace weft::detail
