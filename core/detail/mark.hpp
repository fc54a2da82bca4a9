// What tells a rank's block of a distributed array from a whole array.
#pragma once

#include <weft/backends/ranks.hpp>
#include <weft/core/detail/array.hpp>

#include <memory>
#include <span>

namespace weft::detail {

/// The axis that is cut between the ranks, and how. A replicated array has an empty mark.
class Mark {
 public:
  Mark() = default;

  /// For rows of which nothing is known yet.
  explicit Mark(Ranks& ranks, int axis = 0);

  explicit operator bool() const { return partition_ != nullptr; }

  /// Null and -1 if the mark is empty.
  Ranks* ranks() const;
  int axis() const { return axis_; }

  /// For the same rows as another axis of another array. A negative one gives an empty mark.
  Mark on_axis(int axis) const;

  /// The same for other rows, which the ranks have not compared with these.
  Mark recut(int axis) const;

  /// Whether both are known to hold equally many rows on every rank, so that no rank need ask the others. That is so
  /// for an argument and its results, and once the ranks have compared the two.
  bool matches(const Mark& other) const;

  /// Records such a comparison. Every rank must, or none.
  void match(const Mark& other) const;

 private:
  struct Partition;

  const std::shared_ptr<Partition>& representative() const;

  std::shared_ptr<Partition> partition_;
  int axis_ = -1;
};

/// Null if all are empty. Throws Error if they have several communicators.
Ranks* common_ranks(std::span<const Mark> marks);

/// Throws Error if there is a mark, for an operation that would take the block for the whole.
void require_unmarked(const char* operation, const Mark& mark);

/// The marks of the views that Tensor::reshape and Tensor::broadcast_to have made of a block. They throw ShapeError if
/// no axis of the view can be told to be the distributed one.
Mark reshaped_mark(const Mark& mark, const Array& block, const Array& view);
Mark broadcast_mark(const Mark& mark, const Array& block, const Array& view);

/// Throws ShapeError unless two blocks with these marks, of which one may be empty, hold the same part of their arrays.
void require_same_cut(const char* operation, const Mark& mark, const Array& block, const Mark& other_mark,
                      const Array& other);

}  // namespace weft::detail
