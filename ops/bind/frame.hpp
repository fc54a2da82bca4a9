// What a kernel is told at run time.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/sparse/pattern.hpp>
#include <weft/ops/bind/region.hpp>
#include <weft/ops/plan/plan.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace weft::detail {

inline constexpr int outer_rank = max_rank - 2;

/// A number for each axis before the rows that could not be merged into them. It is no std::array, which a kernel
/// cannot index.
struct OuterAxes {
  Index at[outer_rank];

  WEFT_INLINE Index& operator[](int axis) { return at[axis]; }
  WEFT_INLINE const Index& operator[](int axis) const { return at[axis]; }
  WEFT_INLINE Index product() const { return at[0] * at[1] * at[2] * at[3]; }
};

/// What a reduction or a scan does in one launch over split rows.
enum class Duty : std::uint8_t {
  whole,     // the rows are not split
  offers,    // each segment leaves its partial result
  combines,  // one group merges those of a row
  takes,     // each segment goes on from what they came to
  resumes,   // as takes, in a scan that starts from what other ranks came to
  chains,    // the first three at once
};

/// Where one step reads or writes, and over which extents. An extent of 1 has stride 0, which is all that
/// broadcasting needs. A step that reduces or accumulates has its operand's extents, and one of no rows is left out.
///
/// Kept values and partial results are private to a group: `data` is group 0's. Those of an outer product are `depth`
/// lines, `row_stride` apart. A reduction or scan of split rows has `depth` segments, and
/// once it no longer sweeps them, the `cols` of the whole row. A scatter has `depth` copies of its `col_stride` bins,
/// `row_stride` bytes apart.
struct MatrixBinding {
  std::byte* data = nullptr;
  Index rows = 1, cols = 1, depth = 1;
  Index row_stride = 0, col_stride = 0;
  /// The bits of a host scalar; an index's first value; a slice's first column; the width of the first operand of a
  /// join or a take; where partial results, staged rows or a side matrix lie on chip; where a tile, a scatter's updates
  /// or the states of segments, lie in scratch; the sparse entry from which a CPU asks for nothing ahead.
  Index number = 0;
  bool dense = true;        // every row can be accessed in whole packs
  bool staged = false;      // short rows go together: a warp's stores, a CPU's strip in scratch, or its sparse sums
  bool by_sectors = false;  // of each column, a team stores the sectors that begin in its own rows
  bool uncached = false;    // a CPU stores its whole packs past the cache
  bool shared = false;      // no group has its own: of a kept value for a GEMM, or the partial lines of split rows
  bool is_loaded = false;   // an address leads to what a load reads too
  bool down = false;        // neighbouring lanes of a tile on chip take neighbouring rows of it
  Duty part = Duty::whole;
};

/// The column that an index names among `width`, or -1. Indices may be unchecked, in the passes of a guard.
WEFT_INLINE Index column_named(Index index, Index width) {
  return index < -width || index >= width ? -1 : index < 0 ? index + width : index;
}

/// What only passes with outer axes or sparse rows need. The offset of a sparse row is its number.
struct Binding : MatrixBinding {
  OuterAxes outer{1, 1, 1, 1}, outer_strides{};
  Pattern pattern{};

  Index all_rows() const { return outer.product() * rows; }
};

/// How the groups of a launch share sparse rows: by the entries that `offsets` counts, with `row_weight` more for each
/// row. Without offsets, evenly.
struct Balance {
  enum Takes : std::uint8_t { all_rows, short_rows, listed_rows };

  Integers offsets, long_rows;
  Index long_row_count = 0, row_weight = 0;
  Takes takes = all_rows;
};

/// The threads in a team of several groups.
inline constexpr int shared_team_size = 128;

/// The most rows that the streaming schedule takes through a step together, on a CPU and on a GPU.
inline constexpr int max_batch = 16, max_gpu_batch = 64;

/// The longest piece of a column in a strip of the abreast schedule.
inline constexpr int max_piece_bytes = 4096;

/// The private memory of all the groups of a launch, unless one alone needs more.
inline constexpr Index max_private_bytes = Index{1} << 29;

struct Domain {
  Index rows = 0;              // on all axes together
  Index wide = 0, narrow = 0;  // the widths, when all steps agree on them
  Index shortfall = 0;    // the elements that the last row lacks, when the rows were recut; or the last segment of each
  Index group_bytes = 0;  // the distance between two groups' private memory
  std::byte* tiles = nullptr;  // group 0's private memory, for the abreast schedule
  int batch = 1;               // the rows that streaming takes through a step together; a GPU's kernel may take fewer
  int strip = 1;               // the blocks of rows that the abreast schedule takes through a step together
  int tile_rows = 0;           // unless 0, those on chip, or of a plane that a CPU's stencil takes before the next
  int strip_bits = 0;          // the logarithm of the bundles in a strip, or of the rows on chip
  int inner_bits = 0;          // and of those that neighbouring threads take before they turn to the outer axes
  int ahead = 0;               // unless 0, a kernel asks the row or segment that many further on into the cache
  bool resumes = false;        // the partial results already hold those of earlier rows
  bool stores_apart = false;   // the results differ in shape, so no sweep can serve them all
  bool runs_on = false;        // a thread takes its row through all steps in one sweep
  bool in_place = false;       // a store overwrites what a load reads
  bool pairs_tiles = false;    // each tile of a square is followed by its mirror image

  // What is left of the axes once they have been merged into the rows wherever the strides allow.
  Index matrix_rows = rows;
  OuterAxes outer{1, 1, 1, 1};

  // Of split rows. `wide` is then the width of a segment.
  Index segments = 1;
  std::byte* shared = nullptr;  // what they tell each other
  bool chains = false;

  // Of totals in layers. Rows a multiple of `layers` apart lie in the same one, and those a multiple of `period` apart
  // share a partial result. If each layer is one row, there are none, and the kernel writes the results.
  Index layers = 0, period = 0;
  bool finishes_layers = false;

  Balance balance{};

  WEFT_INLINE bool has_outer_axes() const { return matrix_rows != rows; }
};

/// The elements from one column of a strip to the next, in scratch. A line between long ones keeps them apart in the
/// cache's sets.
constexpr Index strip_pitch(Index rows, int element_size) {
  return rows + (rows * element_size >= Index{8} * cache_line ? cache_line / element_size : 0);
}

/// A row of the domain, in a pass with up to that many outer axes.
template <int Outer>
struct RowAt;

template <>
struct RowAt<0> {
  Index row = 0;

  RowAt() = default;
  WEFT_INLINE RowAt(const Domain&, Index number) : row(number) {}
  /// The `own` row of the matrix with that number.
  WEFT_INLINE RowAt(const Domain&, Index /*matrix*/, Index own) : row(own) {}

  /// Goes to the same row of the next matrix, or else to that of the first and gives false.
  WEFT_INLINE bool step_outer(const Domain&) { return false; }

  WEFT_INLINE Index offset_in(const MatrixBinding& b) const { return row * b.row_stride; }

  /// Results of one pass can differ in their number of rows. With `Repeats`, a value of one row serves them all.
  template <bool Repeats>
  WEFT_INLINE bool lies_in(const MatrixBinding& b) const {
    return row < b.rows || (Repeats && b.rows == 1);
  }
};

template <int Outer>
struct RowAt : RowAt<0> {
  static constexpr int slowest = outer_rank - Outer;

  bool has_outer_axes = false;
  OuterAxes place{};

  RowAt() = default;
  WEFT_INLINE RowAt(const Domain& domain, Index number)
      : RowAt<0>(domain, number), has_outer_axes(domain.has_outer_axes()) {
    if (!has_outer_axes) return;
    const Index matrix = number / domain.matrix_rows;
    *this = {domain, matrix, number - matrix * domain.matrix_rows};
  }

  WEFT_INLINE RowAt(const Domain& domain, Index matrix, Index own) : RowAt<0>(domain, own), has_outer_axes(true) {
    WEFT_UNROLL
    for (int axis = outer_rank - 1; axis >= slowest; --axis) {
      const Index extent = domain.outer[axis], above = axis == slowest || matrix < extent ? 0 : matrix / extent;
      place[axis] = matrix - above * extent;
      matrix = above;
    }
  }

  WEFT_INLINE bool step_outer(const Domain& domain) {
    WEFT_UNROLL
    for (int axis = outer_rank - 1; axis >= slowest; --axis) {
      if (++place[axis] < domain.outer[axis]) return true;
      place[axis] = 0;
    }
    return false;
  }

  WEFT_INLINE Index offset_in(const Binding& b) const {
    Index offset = row * b.row_stride;
    WEFT_UNROLL
    for (int axis = slowest; axis < outer_rank; ++axis)
      offset += has_outer_axes ? place[axis] * b.outer_strides[axis] : 0;
    return offset;
  }

  template <bool Repeats>
  WEFT_INLINE bool lies_in(const Binding& b) const {
    bool inside = RowAt<0>::lies_in<Repeats>(b);
    WEFT_UNROLL
    for (int axis = slowest; axis < outer_rank; ++axis) {
      inside &= !has_outer_axes || place[axis] < b.outer[axis] || (Repeats && b.outer[axis] == 1);
    }
    return inside;
  }
};

/// The bytes of a pass's functors.
template <int Size>
struct FunctorBytes {
  alignas(functor_alignment) std::byte bytes[Size]{};

  WEFT_INLINE const std::byte* functors() const { return bytes; }
};

template <>
struct FunctorBytes<0> {
  WEFT_INLINE static const std::byte* functors() { return nullptr; }
};

template <int Slots, bool Full, int FunctorSize>
struct Frame : Domain, FunctorBytes<FunctorSize> {
  static constexpr int functor_size = FunctorSize;

  std::conditional_t<Full, Binding, MatrixBinding> bindings[Slots];

  /// The private memory of `group` for the step at `slot`.
  template <class T>
  WEFT_INLINE T* own(int slot, Index group) const {
    return reinterpret_cast<T*>(bindings[slot].data + group * group_bytes);
  }
};

template <class PassCode>
using FrameOf = Frame<PassCode::slots, PassCode::has_outer_axes || PassCode::sparse, PassCode::functor_size>;

/// The shape of a register-resident kernel: a lane holds `steps` packs of `pack` elements of each wide value, and a
/// narrow one has up to `narrow` elements. Other kernels have no steps, and need only the pack and the limits.
struct Tile {
  int pack = 1, steps = 0, narrow = 1;
  int in_flight = 0;  // the packs that a lane sweeps at once, in a kernel without steps
  int max_lanes = 1;
  int threads_per_processor = 0;  // as many as its registers are sure to allow
  bool loops = false;             // a fixed grid strides over the rows
  bool by_warps = false;          // products go through the matrix instruction of a warp
  bool in_stretches = false;      // for contiguous rows that fill half of the tile, on whole warps
  bool in_clusters = false;       // it is compiled for those too
  bool repeats = false;           // a load may have one column, for all
  int min_lanes = 1;

  constexpr bool operator==(const Tile&) const = default;

  /// The hardware as far as this kernel can use it.
  constexpr Hardware share_of(Hardware hardware) const {
    if (!in_clusters) hardware.clusters = {};
    return hardware;
  }

  constexpr bool can_stage() const { return pack == 1 && narrow == 1 && steps <= 16 && !in_stretches; }
  /// Whether it suits column-major rows of some length, and so can prefetch columns and store them by sectors.
  constexpr bool knows_columns() const { return pack == 1 && steps >= 8 && !loops && !in_stretches; }
  /// Side matrices leave registers for few rows in flight, so a group loads its next row while it works on this one.
  constexpr bool loads_ahead() const { return narrow > 1 && narrow <= 8 && pack * steps <= 8; }
  /// Whether the groups of a warp have one set of partial results between them.
  constexpr bool merges_warps() const { return by_warps || narrow == 1; }
  /// What one side matrix takes on chip.
  constexpr int side_bytes() const { return by_warps ? block_lanes * pack * steps * narrow * 8 : 0; }
  /// The columns that the threads of a multiprocessor hold together.
  constexpr Index held_by_processor() const { return Index{threads_per_processor} * pack * steps; }
  constexpr bool holds_rows() const { return steps > 0; }
};

/// One compiled way to run a pass.
struct Kernel {
  Tile tile;
  std::uint64_t schedule = 0;  // the hash of its name
  void (*launch)(const Stream&, const Grid&, const Domain&, std::span<const Binding>,
                 std::span<const std::byte> functors) = nullptr;
  unsigned uncached_types = 0;  // a bit for each Type whose packs it can store past a CPU's cache

  constexpr bool can_bypass_cache(Type type) const {
    return (uncached_types >> static_cast<int>(stored(type)) & 1) != 0;
  }
};

/// A program with its kernels for one target.
struct Executable {
  Program program;
  std::span<const std::span<const Kernel>> kernels;  // for each pass
  bool is_gpu = false;
  Hardware (*hardware)(const Stream&) = nullptr;
  const Executable* by_columns = nullptr;  // the same program, without partial results for sums across sparse rows
  const Executable* with_folds = nullptr;  // the same, if some of its checks ask for those
};

}  // namespace weft::detail
