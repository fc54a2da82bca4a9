#include <weft/core/detail/dual.hpp>

#include <weft/backends/event.hpp>
#include <weft/core/assign.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/error.hpp>

#include <string>

namespace weft::detail {
namespace {

/// Kokkos rounds the size of a View's allocation up to a multiple of this.
constexpr std::size_t allocation_step = 8;

bool fills_allocation(const DualSide& side) {
  return side.array.data == side.allocation.data() &&
         side.allocation.size() < side.array.byte_count() + allocation_step;
}

bool is_unmanaged(const DualSides& sides) { return sides.device.allocation.empty() && sides.host.allocation.empty(); }

/// Whether its flags may stand for other elements too, as those of a subview do. Only an allocation can rule that out.
bool is_part(const DualSides& sides) {
  const auto has_more = [](const DualSide& side) { return !side.allocation.empty() && !fills_allocation(side); };
  return sides.device.array.data != sides.host.array.data &&
         (is_unmanaged(sides) || has_more(sides.device) || has_more(sides.host));
}

// Kokkos's own sync refuses const elements, and strided Views in two memory spaces.
void copy_to_device(const Stream& given, DualSides sides) {
  DualSide &to = sides.device, &from = sides.host;
  if (to.array.data == from.array.data) return;
  if (fills_allocation(to) && fills_allocation(from) && to.allocation.size() == from.allocation.size() &&
      to.array.strides == from.array.strides) {
    // With the spare bytes, since a subview that lacks only those cannot be told from the whole.
    for (DualSide* side : {&to, &from}) side->array = {side->array.data, 1, 1, {std::ssize(side->allocation)}, {1}};
  }
  const Stream& stream = reaches(given, to.kind) ? given : sides.instance;
  refuse_capture(stream, "syncs a DualView");
  assign_array("weft", stream, {to.array, ElementType::opaque, to.kind}, {from.array, ElementType::opaque, from.kind});
  // The flags will tell every instance that the device side is ready, and the host that it may write again.
  wait_for(stream);
}

}  // namespace

void require_markable(const char* operation, const DualLink& dual) {
  if (!is_stale(dual)) return;
  const DualSides sides = dual.calls->sides(dual.object);
  if (!is_part(sides) || sides.device.array.size() == 0) return;
  throw Error(std::string(operation) + ": the DualView " + label_and_shape(sides.device.array) +
              (is_unmanaged(sides) ? " is unmanaged, so it may be" : " is") +
              " part of a larger one that is modified on the host, and writing it would lose the changes to the "
              "rest. Call sync_device() on the whole first");
}

void acquire_dual(const DualLink& dual, const Stream& stream, bool writes) {
  if (!dual) return;
  if (is_stale(dual)) {
    if (writes) require_markable("weft", dual);
    const DualSides sides = dual.calls->sides(dual.object);
    copy_to_device(stream, sides);
    if (!is_part(sides)) dual.calls->mark_synced(dual.object);
  }
  if (writes) dual.calls->mark_modified(dual.object);
}

}  // namespace weft::detail
