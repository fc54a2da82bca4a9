// Checks the indices of a call, which lie on the device.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/ops/bind/places.hpp>

namespace weft::detail {

/// False if the shapes alone show that every guard holds.
bool needs_guards(const Program& program, const Shapes& shapes);

/// Waits for the guard passes, and throws RangeError if an index is out of range.
void enforce_guards(const Program& program, const Places& places, const Stream& stream);

}  // namespace weft::detail
