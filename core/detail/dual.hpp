// Keeps the two sides of a Kokkos::DualView in step. Operations work on its device side.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/array.hpp>

#include <cstddef>
#include <span>

namespace weft::detail {

struct DualSide {
  Array array;
  MemoryKind kind;
  std::span<std::byte> allocation;  // Empty for an unmanaged View.
};

struct DualSides {
  DualSide device;
  DualSide host;
  Stream instance;  // The default one for the device side.
};

/// All that weft does with a DualView, whatever its type. Each takes DualLink::object.
struct DualCalls {
  bool (*is_stale)(const std::byte*);
  DualSides (*sides)(const std::byte*);
  void (*mark_synced)(const std::byte*);
  void (*mark_modified)(const std::byte*);
};

/// Whether the host has changes that the device side lacks.
inline bool is_stale(const DualLink& dual) { return dual && dual.calls->is_stale(dual.object); }

/// Throws Error for a stale part of a larger DualView. The two share their flags, so to mark the part as modified on
/// the device would drop the host's changes to the rest.
void require_markable(const char* operation, const DualLink& dual);

/// Brings the device side up to date, and waits if that takes a copy. With `writes`, marks it as modified. It syncs
/// even before an overwrite, which may be of a slice, or of an output that a failed call never writes.
void acquire_dual(const DualLink& dual, const Stream& stream, bool writes);

}  // namespace weft::detail
