// The bytes of a storage that an access touches.
#pragma once

#include <weft/backends/interval.hpp>
#include <weft/core/detail/array.hpp>

#include <cstddef>
#include <span>

namespace weft::detail {

/// Runs of bytes of one length, on a grid or from a list. They come in any order, and may repeat.
class Footprint {
 public:
  /// Of an array that has a storage and is not empty.
  explicit Footprint(const Array& array);

  /// Of some elements of such a vector. `indices` is not empty, and must outlive the footprint.
  Footprint(const Array& vector, std::span<const Index> indices);

  /// From the first byte to the last.
  Interval span() const { return span_; }
  Index run_count() const;

  /// Whether it takes in bytes between the elements.
  bool padded() const { return padded_; }

  /// Takes in gaps shorter than `gap` bytes while there are more than `runs` runs.
  Footprint coarsened(Index runs, Index gap) const;

  bool is_grid() const { return indices_.empty(); }
  bool same_grid(const Footprint& other) const;

  template <class F>
  void for_each_run(const F& f) const {
    const auto visit = [&](Index begin) {
      f(Interval{static_cast<std::size_t>(begin), static_cast<std::size_t>(begin + run_)});
    };
    for (const Index i : indices_) visit(origin_ + i * steps_[0]);
    if (!indices_.empty()) return;

    Dimensions position{};
    for (Index begin = origin_;;) {
      visit(begin);
      int axis = first_axis_;
      for (; axis < axes_ && ++position[axis] == counts_[axis]; ++axis) {
        begin -= (counts_[axis] - 1) * steps_[axis];
        position[axis] = 0;
      }
      if (axis == axes_) return;
      begin += steps_[axis];
    }
  }

 private:
  void absorb_first_axis();

  Interval span_;
  Index origin_;
  Index run_;
  int first_axis_ = 0;  // Those before it have become part of the run.
  int axes_ = 0;
  Dimensions counts_{};
  Dimensions steps_{};  // In bytes. On a grid they are positive and increase.
  std::span<const Index> indices_;
  bool padded_ = false;
};

}  // namespace weft::detail
