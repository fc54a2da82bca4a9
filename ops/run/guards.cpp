#include <weft/ops/run/guards.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <string>

namespace weft::detail {

bool needs_guards(const Program& program, const Shapes& shapes) {
  return std::ranges::any_of(program.guards, [&](const Guard& guard) {
    return !guard.positions_of.exists() ||
           shapes[guard.positions_of].cols() > shapes[guard.of.edge][guard.indexed_axis()];
  });
}

void enforce_guards(const Program& program, const Places& places, const Stream& stream) {
  const auto fetch = [&](Edge extreme) {
    Index value = 0;
    copy_bytes(stream, own_memory(stream), reinterpret_cast<std::byte*>(&value), places.nodes[extreme.node].data,
               sizeof value);
    wait_for(stream);
    return value;
  };
  for (const Guard& guard : program.guards) {
    const Index least = fetch(guard.least), greatest = fetch(guard.greatest),
                cols = places.shapes[guard.of.edge][guard.indexed_axis()];
    if (least >= (guard.wraps ? -cols : 0) && greatest < cols) continue;
    throw RangeError(std::string("weft::fuse: ") + guard.operation + " of " + places.shapes.describe(guard.of) +
                     ": the index " + std::to_string(greatest >= cols ? greatest : least) +
                     (guard.axis == no_axis
                          ? " names no column"
                          : " is outside axis " + std::to_string(guard.axis - (max_rank - guard.of.rank))));
  }
}

}  // namespace weft::detail
