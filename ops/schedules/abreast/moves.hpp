// How the operands of a strip come to be column-major. Those that are stay where they lie, and others go through
// scratch.
#pragma once

#include <weft/backends/plane.hpp>
#include <weft/ops/schedules/abreast/strip.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace abreast {

/// Moves `count` rows, fewer than N, to scratch, or with `Back` from there.
template <bool Back, int N, class T>
[[gnu::noinline]] WEFT_CPU_KERNEL void move_last_rows(Columns<T> scratch, Columns<T> rows, Index row_stride, int count,
                                                      Index width) {
  for (Index j = 0; j < width; ++j) {
    T *const pack = scratch.data + j * scratch.step, *const column = rows.data + j * rows.step;
    Back ? scatter(column, row_stride, count, load_pack<N>(pack))
         : store_pack(pack, gather<N>(column, row_stride, count));
  }
}

/// Brings the rows of a load into scratch, or takes those of a store out, unless they lie in place.
template <class I, class S>
void move_rows(S& s) {
  constexpr bool stores = I::action == Action::store;
  constexpr int size = sizeof(typename I::Element);
  const MatrixBinding& b = binding<I>(s);
  const auto own = cell<I::id>(s.columns);
  if (s.last_count < S::pack)
    return move_last_rows<stores, S::pack>(own, {memory_of<I>(s), b.col_stride}, b.row_stride, s.last_count,
                                           width<I>(s));
  if (!b.staged) return;
  const Plane<std::byte> memory{reinterpret_cast<std::byte*>(memory_of<I>(s)), b.row_stride * size,
                                b.col_stride * size},
      scratch{reinterpret_cast<std::byte*>(own.data), size, own.step * size};
  const Plane<std::byte> from = stores ? scratch : memory;
  copy_plane(stores ? memory : scratch, {from.data, from.row_step, from.col_step}, Index{s.blocks} * S::pack,
             width<I>(s), size, b.uncached);
}

/// The next strip, or where the cache could not hold that, a later column of this one. An operand that should not be
/// prefetched has one line of scratch in that place, which is quicker than a test.
template <class I, class S>
Columns<typename I::Element> choose_ahead(const S& s) {
  const MatrixBinding& b = binding<I>(s);
  const Index rows = Index{s.blocks} * S::pack;
  const bool by_rows = b.staged && b.row_stride != 1;
  if (b.uncached || (s.frame.ahead == 0 && (by_rows || S::Steps::prefetchers > 1))) return {scratch_of<I>(s), 0};
  if (s.frame.ahead == 0) return {memory_of<I>(s) + (S::most_blocks / s.blocks + 1) * b.col_stride, b.col_stride};
  return {memory_of<I>(s, s.blocks), by_rows ? rows : b.col_stride};
}

/// Finds where step I has the strip that begins `at` that row, and loads it if need be.
template <class I, class S>
void begin_strip([[maybe_unused]] S& s, [[maybe_unused]] const RowAt<S::Steps::outer_axes>& at) {
  if constexpr (I::action <= Action::index || I::action == Action::store || I::has_layers)
    s.offsets[I::slot] = at.offset_in(s.frame.bindings[I::slot]);
  if constexpr (I::moves_row || (I::kept && I::width != Width::one)) {
    const MatrixBinding& b = binding<I>(s);
    const bool is_whole = I::moves_row ? b.staged : varies<I>;
    auto& own = cell<I::id>(s.columns);
    own = {scratch_of<I>(s), strip_pitch(Index{is_whole ? s.frame.strip : 1} * S::pack, sizeof *own.data)};
    if constexpr (I::moves_row) {
      if (!b.staged && s.last_count == S::pack) own = {memory_of<I>(s), b.col_stride};
      if constexpr (I::width == Width::wide) cell<I::id>(s.aheads) = choose_ahead<I>(s);
      if constexpr (I::action == Action::load) move_rows<I>(s);
    }
  }
}

/// Stores one column of a block for step I, which keeps or stores it.
template <class I, class S>
void put(S& s, Index column, Index block, const ValueIn<I, S>& value) {
  auto* const to = place_of<I>(s, column, block);
  if constexpr (I::action == Action::store && stores_uncached<typename I::Element, S::pack>) {
    if (binding<I>(s).uncached && !binding<I>(s).staged && s.last_count == S::pack) return store_uncached(to, value);
  }
  store_pack(to, value);
}

}  // namespace abreast
}  // namespace WEFT_SIMD
}  // namespace weft::detail
