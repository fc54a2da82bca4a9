#include <weft/core/detail/storage/footprint.hpp>

#include <weft/core/detail/storage/storage.hpp>

#include <algorithm>
#include <cstdlib>

namespace weft::detail {

Footprint::Footprint(const Array& array) : origin_(array.data - array.storage->data()), run_(array.element_size) {
  const Span reach = span_of(array);
  span_ = {static_cast<std::size_t>(origin_ + reach.begin), static_cast<std::size_t>(origin_ + reach.end)};
  origin_ += reach.begin;
  for (int axis = 0; axis < array.rank; ++axis) {
    if (array.extents[axis] == 1 || array.strides[axis] == 0) continue;
    const Index step = std::abs(array.strides[axis]) * array.element_size;
    int place = axes_++;
    for (; place > 0 && steps_[place - 1] > step; --place) {
      steps_[place] = steps_[place - 1];
      counts_[place] = counts_[place - 1];
    }
    steps_[place] = step;
    counts_[place] = array.extents[axis];
  }
  while (first_axis_ < axes_ && steps_[first_axis_] <= run_) absorb_first_axis();
}

Footprint::Footprint(const Array& vector, std::span<const Index> indices)
    : origin_(vector.data - vector.storage->data()),
      run_(vector.element_size),
      steps_{vector.strides[0] * vector.element_size},
      indices_(indices) {
  const auto [least, most] = std::minmax_element(indices.begin(), indices.end());
  const Index one_end = origin_ + *least * steps_[0];
  const Index other_end = origin_ + *most * steps_[0];
  span_ = {static_cast<std::size_t>(std::min(one_end, other_end)),
           static_cast<std::size_t>(std::max(one_end, other_end) + run_)};
}

Index Footprint::run_count() const {
  Index count = indices_.empty() ? 1 : std::ssize(indices_);
  for (int axis = first_axis_; axis < axes_; ++axis) count *= counts_[axis];
  return count;
}

Footprint Footprint::coarsened(Index runs, Index gap) const {
  Footprint result = *this;
  while (result.first_axis_ < axes_ && result.run_count() > runs && steps_[result.first_axis_] - result.run_ < gap) {
    result.absorb_first_axis();
    result.padded_ = true;
  }
  return result;
}

bool Footprint::same_grid(const Footprint& other) const {
  return is_grid() && other.is_grid() && span_ == other.span_ && run_ == other.run_ && counts_ == other.counts_ &&
         steps_ == other.steps_;
}

void Footprint::absorb_first_axis() {
  run_ += (counts_[first_axis_] - 1) * steps_[first_axis_];
  ++first_axis_;
}

}  // namespace weft::detail
