#include <weft/core/detail/mark.hpp>

#include <weft/core/error.hpp>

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
    throw Error(std::string(operation) + " cannot index a distributed array; for this rank's block, use .local()");
}

}  // namespace weft::detail
