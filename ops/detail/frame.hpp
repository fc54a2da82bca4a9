// What a kernel is told at run time.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/lanes.hpp>
#include <weft/backends/stream.hpp>
#include <weft/ops/detail/plan.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::detail {

/// Where one step reads or writes, and over which extents. An extent of 1 has stride 0, which is all that
/// broadcasting needs. A step that reduces or accumulates has its operand's extents.
///
/// Kept values and partial results are private to a group: `data` is group 0's. Those of an outer product are `depth`
/// lines, `row_stride` apart.
struct Binding {
  std::byte* data = nullptr;
  Index rows = 1, cols = 1, depth = 1;
  Index row_stride = 0, col_stride = 0;
  std::uint64_t bits = 0;  // a host scalar
  bool dense = true;       // every row can be accessed in whole packs

  template <class T>
  WEFT_INLINE T* row(Index i) const {
    return reinterpret_cast<T*>(data) + i * row_stride;
  }
};

/// The most rows that the streaming schedule takes through a step together.
inline constexpr int max_batch = 16;

struct Domain {
  Index rows = 0;
  Index wide = 0, narrow = 0;  // the widths, when all steps agree on them
  Index shortfall = 0;         // the elements that the last row lacks, when the rows were recut
  Index group_bytes = 0;       // the distance between two groups' private memory
  int batch = 1;
};

template <int Slots>
struct Frame : Domain {
  Binding bindings[Slots];

  /// The private memory of `group` for the step at `slot`.
  template <class T>
  WEFT_INLINE T* own(int slot, Index group) const {
    return reinterpret_cast<T*>(bindings[slot].data + group * group_bytes);
  }
};

/// The shape of a register-resident kernel: a lane holds `steps` packs of `pack` elements of each wide value, and one
/// of up to `narrow` elements of each narrow one. A tile of no steps stands for the streaming schedule.
struct Tile {
  int pack = 1, steps = 0, narrow = 1;
  int max_lanes = 1;
  int threads_per_processor = 0;  // as many as its registers are sure to allow
  bool loops = false;             // a fixed grid strides over the rows

  constexpr bool is_resident() const { return steps > 0; }
};

/// One compiled way to run a pass.
struct Kernel {
  Tile tile;
  void (*launch)(const Stream&, const Grid&, const Domain&, std::span<const Binding>) = nullptr;
};

/// A program with its kernels for one target.
struct Executable {
  Program program;
  std::span<const std::span<const Kernel>> kernels;  // for each pass; the last of each is the streaming one
  bool is_gpu = false;
  int (*processors)(const Stream&) = nullptr;
};

}  // namespace weft::detail
