#include <weft/core/detail/mark.hpp>

#include <weft/core/error.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

namespace weft::detail {

/// Those that match form a tree, as in union-find. The lower is hung from the higher, so no chain grows long.
struct Mark::Partition {
  std::shared_ptr<Ranks> ranks;
  std::shared_ptr<Partition> parent{};
  int height = 0;
};

Mark::Mark(Ranks& ranks, int axis)
    : partition_(std::make_shared<Partition>(Partition{ranks.shared_from_this()})), axis_(axis) {}

Ranks* Mark::ranks() const { return partition_ ? partition_->ranks.get() : nullptr; }

Mark Mark::on_axis(int axis) const {
  if (!partition_ || axis < 0) return {};
  Mark moved = *this;
  moved.axis_ = axis;
  return moved;
}

Mark Mark::recut(int axis) const { return partition_ && axis >= 0 ? Mark(*ranks(), axis) : Mark(); }

const std::shared_ptr<Mark::Partition>& Mark::representative() const {
  const std::shared_ptr<Partition>* top = &partition_;
  while ((*top)->parent) top = &(*top)->parent;
  return *top;
}

bool Mark::matches(const Mark& other) const {
  return partition_ && other.partition_ && representative() == other.representative();
}

void Mark::match(const Mark& other) const {
  std::shared_ptr<Partition> higher = representative(), lower = other.representative();
  if (higher == lower) return;
  if (higher->height < lower->height) std::swap(higher, lower);
  if (higher->height == lower->height) ++higher->height;
  lower->parent = higher;
}

Ranks* common_ranks(std::span<const Mark> marks) {
  Ranks* common = nullptr;
  for (const Mark& mark : marks) {
    if (mark && common != nullptr && mark.ranks() != common)
      throw Error("weft::distributed: the arguments of one call must have one communicator");
    if (mark) common = mark.ranks();
  }
  return common;
}

void require_unmarked(const char* operation, const Mark& mark) {
  if (mark)
    throw Error(std::string(operation) + " cannot take a distributed array; for this rank's block, use .local()");
}

namespace {

[[noreturn]] void refuse_lost_axis(const char* operation, const Array& block, const Array& view) {
  throw ShapeError(std::string(operation) + ": " + label_and_shape(block) + " is distributed, and " + shape_text(view) +
                   " does not keep that axis; for this rank's block, use .local()");
}

}  // namespace

// The rule does not look at the number of rows, so that the ranks decide alike.
Mark reshaped_mark(const Mark& mark, const Array& block, const Array& view) {
  if (!mark) return {};
  const int cut = mark.axis();
  const auto row_size = [cut](const Array& x) {
    return std::accumulate(x.extents.begin() + cut + 1, x.extents.begin() + x.rank, Index{1}, std::multiplies());
  };
  const bool keeps_rows_apart = view.rank > cut &&
                                std::equal(block.extents.begin(), block.extents.begin() + cut, view.extents.begin()) &&
                                (row_size(view) == 0 ? row_size(block) : row_size(block) % row_size(view)) == 0;
  if (!keeps_rows_apart) refuse_lost_axis("weft::Tensor::reshape", block, view);
  return mark.recut(cut);
}

Mark broadcast_mark(const Mark& mark, const Array& block, const Array& view) {
  if (!mark) return {};
  const int cut = mark.axis() + view.rank - block.rank;
  if (view.extents[cut] != block.extents[mark.axis()]) refuse_lost_axis("weft::Tensor::broadcast_to", block, view);
  return mark.on_axis(cut);
}

void require_same_cut(const char* operation, const Mark& mark, const Array& block, const Mark& other_mark,
                      const Array& other) {
  const int cut = mark.axis();
  const char* fault = nullptr;
  if (!mark != !other_mark) {
    fault = "only one of them is distributed";
  } else if (cut != other_mark.axis()) {
    fault = "they are distributed along different axes";
  } else if (mark && block.extents[cut] != other.extents[cut]) {
    fault = "this rank holds different numbers of their rows";
  }
  if (fault != nullptr) {
    throw ShapeError(std::string(operation) + ": " + label_and_shape(block) + " meets " + label_and_shape(other) +
                     ", but " + fault + "; for this rank's block, use .local()");
  }
}

}  // namespace weft::detail
