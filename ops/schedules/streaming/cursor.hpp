// The state of the streaming schedule in one lane, and how it finds a step's value at a place in the current row.
#pragma once

#include <weft/backends/binned_line.hpp>
#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/rolled.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/functions/loop_body.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/functions/sparse.hpp>
#include <weft/ops/plan/code.hpp>
#include <weft/ops/schedules/streaming/trends.hpp>

#include <algorithm>
#include <type_traits>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

using math::AddProduct;

/// Packs in flight, and independent accumulators.
inline constexpr int unroll = 4;

/// The packs that a lane of a GPU scans at once. Teams that are chained wait for each other once for that many.
inline constexpr int scan_ways = 8;

/// The entries of a sparse row that a lane loaded last, from position `first`.
template <class T>
struct Held {
  Index first = -1;
  unsigned columns[unroll];  // They index partial results on chip.
  T values[unroll];
};

/// Dense stretches of a row go in packs of N.
template <class PassCode, LaneGroup Lanes, int N>
struct Cursor {
  using Steps = PassCode;
  static constexpr int pack = N;
  static constexpr bool on_cpu = std::is_same_v<Lanes, SingleLane>,
                        side_by_side = !on_cpu && std::is_base_of_v<OneLane, Lanes>;
  static constexpr int kept_stride = side_by_side ? thread_team_size : 1;
  // Many fetches keep enough loads in flight, and each takes a GPU's compiler long.
  static constexpr bool unrolls = !PassCode::is_long && (on_cpu || PassCode::fetch_count <= 4);
  // Tails and strided rows go in part-filled packs on a CPU. On a GPU, single elements keep their accesses coalesced.
  static constexpr int rest_size = on_cpu ? N : 1;

  /// A value for each row of a batch or for all of them, or a total's one state.
  template <class I>
  using Scalars =
      std::conditional_t<I::action == Action::total, StateOf<I>[1],
                         typename I::Element[on_cpu && I::width == Width::one && I::by_row ? max_batch : 1]>;

  template <class I>
  using Row = typename I::Element*;

  const FrameOf<PassCode>& frame;
  Lanes& lanes;
  RowAt<PassCode::outer_axes> at{};
  Index row = 0, segment = 0;  // of split rows
  Index ticket = -1;           // the first lane's: the segment that it has been given for next
  Index partial = 0;           // of totals in layers: a CPU's number for that of the batch's first row
  int in_batch = 0;
  bool idle = false;  // it only keeps the other groups of its warp company, sees no entries, and gives no results
  typename PassCode::template Each<Scalars> scalars{};
  typename PassCode::template Each<HoldsAnywhere> doubts{};
  typename PassCode::template Each<Row> rows{};  // for a sweep over a Steady place; see find_rows()

  // On a GPU, the step that adds the entries of a short row to its partial results finds them still in registers.
  static constexpr int held_pattern = on_cpu ? -1 : PassCode::added_pattern;
  using HeldLoad = typename PassCode::template At<std::max(held_pattern, 0)>;
  std::conditional_t<(held_pattern >= 0), Held<typename HeldLoad::Element>, bool> held{};

  WEFT_INLINE int batch() const { return on_cpu ? frame.batch : 1; }

  /// A launch over split rows counts segments. Those of one place in all rows follow one another, as they do in the
  /// memory of a column-major matrix.
  WEFT_INLINE void move_to(Index number) {
    if constexpr (PassCode::can_be_split) {
      if (frame.segments > 1) segment = frame.rows == 1 ? number : number / frame.rows;
      row = number -= segment * frame.rows;
    }
    at = {frame, number};
  }

  /// The wide columns before the current segment.
  WEFT_INLINE Index skipped() const { return PassCode::can_be_split ? segment * frame.wide : 0; }

  /// Where step I has the current row or segment.
  template <class I>
  WEFT_INLINE Index offset_of() const {
    const auto& b = frame.bindings[I::slot];
    return at.offset_in(b) + (I::width == Width::wide ? skipped() * b.col_stride : 0);
  }
};

template <class C, int Id>
using At = typename C::Steps::template At<Id>;

/// The instruction that is operand `Position` of I.
template <class C, class I, int Position>
using Input = At<C, input<I, Position>>;

/// The step to whose memory a scan or a carry goes.
template <class C, class I>
using WrittenBy = At<C, (I::reducer >= 0 ? I::reducer : I::id)>;

template <class I>
inline constexpr bool reads_memory =
    I::action == Action::load || I::kept || std::is_same_v<typename I::Function, Fetch>;

template <class I, int Position>
using SweepOf = std::conditional_t<Position == 0, typename I::Sweep, typename I::SecondSweep>;

/// Where a sweep is: at `count` columns from `column`, in the `Way`th of its unrolled packs or else in the rest. At a
/// `Steady` place, the cursor has the rows of all that is read, and the displacements.
template <int Size, int Way = unroll, bool Steady = false>
struct Place {
  static constexpr int size = Size, way = Way, pattern = -1;
  static constexpr bool dense = Way < unroll, is_held = false, steady = Steady;
  template <class I>
  using Value = Pack<typename I::Element, Size>;
  Index column;
  int count = Size;
};

template <int Id, class C>
WEFT_INLINE auto& scalar(C& c) {
  return cell<Id>(c.scalars)[std::extent_v<typename C::template Scalars<At<C, Id>>> == 1 ? 0 : c.in_batch];
}

/// Whether the current row can do without step I. On a GPU, so must those that go in step with it.
template <class I, class C>
WEFT_INLINE bool skips([[maybe_unused]] C& c) {
  if constexpr (I::only_if < 0 || !I::by_row) {
    return false;
  } else {
    return !(C::on_cpu ? scalar<I::only_if>(c) : cell<I::only_if>(c.doubts));
  }
}

template <class I, class C>
WEFT_INLINE const auto& binding(const C& c) {
  return c.frame.bindings[I::slot];
}

/// The wide columns that the current row or segment has fewer than the others.
template <class C>
WEFT_INLINE Index shortfall(const C& c) {
  const bool is_last = C::Steps::can_be_split && c.frame.segments > 1
                           ? c.segment == c.frame.segments - 1
                           : C::Steps::foldable && c.at.row == c.frame.rows - 1;
  return is_last ? c.frame.shortfall : 0;
}

template <class I, class C>
WEFT_INLINE Index width(const C& c) {
  using Swept = At<C, (I::action == Action::reduce ? input<I, 0> : I::id)>;
  return binding<I>(c).cols - (Swept::width == Width::narrow ? 0 : shortfall(c));
}

/// Whether step I would only repeat here what it does in the row's first segment.
template <class I, class C>
WEFT_INLINE bool repeats(const C& c) {
  return I::width != Width::wide && C::Steps::can_be_split && c.segment > 0;
}

template <class I, class C>
WEFT_INLINE auto* row_of(const C& c) {
  using T = typename I::Element;
  if constexpr (I::kept && C::side_by_side) return c.frame.template own<T>(I::slot, c.lanes.team()) + c.lanes.rank();
  if (I::kept && !binding<I>(c).shared)
    return c.frame.template own<T>(I::slot, c.lanes.group()) + c.in_batch * binding<I>(c).row_stride;
  return reinterpret_cast<T*>(binding<I>(c).data) + c.template offset_of<I>();
}

template <class I, class C>
WEFT_INLINE auto* partial_of(const C& c) {
  if (I::action != Action::total && C::Steps::can_be_split && binding<I>(c).shared)
    return reinterpret_cast<StateOf<I>*>(binding<I>(c).data) + c.skipped();
  return c.frame.template own<StateOf<I>>(I::slot, c.lanes.group());
}

/// Where the partial results of a sum across rows grow. A GPU keeps those of sparse rows on chip until the end, one set
/// for each team.
template <class I, class C>
WEFT_INLINE auto* lines_of(const C& c) {
  if constexpr (I::pattern >= 0 && !C::on_cpu) {
    return reinterpret_cast<StateOf<I>*>(c.lanes.on_chip() + binding<I>(c).number);
  } else {
    return partial_of<I>(c);
  }
}

/// The positions of the entries in the current row of the sparse load I.
template <class I, class C>
WEFT_INLINE Share entries_of(const C& c) {
  const Index row = c.at.offset_in(binding<I>(c));
  return {binding<I>(c).pattern.offsets[row], binding<I>(c).pattern.offsets[!C::on_cpu && c.idle ? row : row + 1]};
}

/// Unless a sum across the rows goes over them again, entries should not push what they index out of the cache.
template <class C, class T>
WEFT_INLINE T read_entry(const T* address) {
  return C::Steps::sums_entries_across ? *address : load_once(address);
}

/// The position of the entry that the sparse load I has in that column of the current row, or -1.
template <class I, class C>
WEFT_INLINE Index find_entry(const C& c, Index column) {
  const auto& x = binding<I>(c);
  const auto [begin, end] = entries_of<I>(c);
  column *= x.col_stride;
  const Index e = first_reached(begin, end, [&](Index i) { return x.pattern.columns[i] >= column; });
  return e < end && x.pattern.columns[e] == column ? e : -1;
}

/// An element of the sparse load I. It takes a search, unless the sweep is over I's own entries.
template <class I, class C, class P>
WEFT_INLINE typename I::Element sparse_element(const C& c, P place) {
  const auto& x = binding<I>(c);
  const auto* const values = reinterpret_cast<const typename I::Element*>(x.data);
  if constexpr (P::pattern == I::id && P::is_held) {
    return place.value;
  } else if constexpr (P::pattern == I::id) {
    return read_entry<C>(values + place.position);
  } else {
    const Index e = find_entry<I>(c, place.column);
    return e >= 0 ? values[e] : typename I::Element{};
  }
}

/// The terms of a binned product, which are exact for floats.
template <class T, int N>
WEFT_INLINE Pack<double, N> products_in_double(const Pack<T, N>& x, const Pack<T, N>& y) {
  return map_vectors<double>([](auto a, auto b) { return math::rounded_product(a, b); }, convert<double>(x),
                             convert<double>(y));
}

/// The state of nothing, for the reduction of step `Reducer`.
template <class Reducer, class State, class C>
WEFT_INLINE State identity(C& c) {
  if constexpr (Reducer::action == Action::reduce && input<Reducer, 1> >= 0) {
    return scalar<input<Reducer, 1>>(c);
  } else {
    return Reducer::Function::template init<State>();
  }
}

template <class C, class I>
using TrendOf = Trend<typename C::Steps, I::id>;

/// For a fetch that reads as a load does.
template <class I, class C>
WEFT_INLINE Index bytes_between(const C& c) {
  return binding<At<C, TrendOf<C, I>::fetch_source>>(c).col_stride;
}

/// The element in that column of a short row, whose columns lie not too many bytes apart.
template <class T>
WEFT_INLINE T* marched_to(T* row, Index column, Index bytes) {
  return element_at(row, static_cast<int>(column), static_cast<int>(bytes));
}

template <class I, class C>
WEFT_INLINE auto* marched_to(C& c, Index column) {
  return marched_to(cell<I::id>(c.rows), column, binding<I>(c).col_stride * Index{sizeof(typename I::Element)});
}

template <class C, class P>
concept IsSteadyPlace = C::Steps::fetches &&(P::steady || (C::on_cpu && P::dense));

/// Whether a sweep knows step I at such a place without its operands.
template <class I, class C, class P>
inline constexpr bool is_settled = false;
template <class I, class C, class P>
requires IsSteadyPlace<C, P>
inline constexpr bool is_settled<I, C, P> = TrendOf<C, I>::fetch_source >= 0 || TrendOf<C, I>::is_steady;

template <class T, class P>
WEFT_INLINE auto read(const T* row, Index stride, P place) {
  if constexpr (P::dense) {
    return load_pack<P::size>(row + place.column);
  } else {
    return gather<P::size>(row + place.column * stride, stride, place.count);
  }
}

template <int Id, int Size, class C, class Values>
WEFT_INLINE auto operand(C& c, Values& values) {
  if constexpr (At<C, Id>::width == Width::one) {
    return broadcast<Size>(scalar<Id>(c));
  } else {
    return static_cast<Cell<Id, Pack<typename At<C, Id>::Element, Size>>&>(values).value;
  }
}

template <class I, int Size, class C, class Values, int... In>
WEFT_INLINE auto compute_from(C& c, Values& values, Ids<In...>) {
  return Compute<I>::of(c.frame.functors() + I::bits, operand<In, Size>(c, values)...);
}

/// Beyond the row's end, a pack repeats its first element. So no function sees a value that is not in the data.
template <class I, class C, class P, class Values>
WEFT_INLINE auto evaluate(C& c, P place, Values& values) {
  if constexpr (I::action == Action::index) {
    const auto& index = binding<I>(c);
    const Index first = index.number + c.template offset_of<I>() + place.column * index.col_stride;
    return without_junk(place.count, iota<P::size>(first, index.col_stride));
  } else if constexpr (I::action == Action::load && I::pattern >= 0) {
    return broadcast<1>(sparse_element<I>(c, place));
  } else if constexpr (std::is_same_v<typename I::Function, IsStored>) {
    return broadcast<1>(P::pattern == input<I, 0> || find_entry<Input<C, I, 0>>(c, place.column) >= 0);
  } else if constexpr (I::computes && !I::kept && !is_settled<I, C, P>) {
    return compute_from<I, P::size>(c, values, typename I::Inputs{});
  } else if constexpr (!reads_memory<I>) {
    return broadcast<P::size>(scalar<I::id>(c));
  } else if constexpr (C::on_cpu && P::dense) {
    return read(cell<I::id>(c.rows), 1, place);
  } else if constexpr (P::steady && I::computes) {
    return broadcast<1>(load_constant(marched_to(cell<I::id>(c.rows), place.column, bytes_between<I>(c))));
  } else if constexpr (P::steady) {
    return load_pack<1>(marched_to<I>(c, place.column));
  } else {
    return read(row_of<I>(c), binding<I>(c).col_stride, place);
  }
}

template <int Size, class C, class Values, int... In>
WEFT_INLINE auto all_operands(C& c, Values& values, Ids<In...>) {
  return numbered(operand<In, Size>(c, values)...);
}

/// The value that I keeps, all operands of a scatter or a joint store, or else the operand at that position, from the
/// `values` of its sweep at one place.
template <class I, int Position, class C, class P, class Values>
WEFT_INLINE auto value_from(C& c, P, Values& values) {
  if constexpr (I::computes) {
    return compute_from<I, P::size>(c, values, typename I::Inputs{});
  } else if constexpr (I::action == Action::scatter || I::is_joint) {
    return all_operands<P::size>(c, values, typename I::Inputs{});
  } else {
    return operand<input<I, Position>, P::size>(c, values);
  }
}

/// Gives I its value in a sweep. A long pass has one of these for each step, so it goes the shortest way.
template <class I, class C, class P, class Values, int... In>
WEFT_INLINE void fill(C& c, P place, Values& values, Ids<In...>) {
  auto& own = static_cast<Cell<I::id, Pack<typename I::Element, P::size>>&>(values).value;
  if constexpr (I::computes && !I::kept && !std::is_same_v<typename I::Function, IsStored> && !IsSteadyPlace<C, P>) {
    own = Compute<I>::of(c.frame.functors() + I::bits, operand<In, P::size>(c, values)...);
  } else {
    own = evaluate<I>(c, place, values);
  }
}

/// The values of a sweep at one place. Every function that takes them has their type in its name, so that is short.
template <class C, class P, int Id, int Position, class Sweep = SweepOf<At<C, Id>, Position>>
struct SweptCells;
template <class C, class P, int Id, int Position, int... Swept>
struct SweptCells<C, P, Id, Position, Ids<Swept...>> : std::type_identity<Cells<P::template Value, At<C, Swept>...>> {};
template <class C, class P, int Id, int Position>
struct SweptValues : SweptCells<C, P, Id, Position>::type {};

template <class I, int Position = 0, class C, class P, int... Swept>
WEFT_INLINE auto value_for(C& c, P place, Ids<Swept...>) {
  SweptValues<C, P, I::id, I::is_joint ? 1 : Position> values;
  (fill<At<C, Swept>>(c, place, values, typename At<C, Swept>::Inputs{}), ...);
  return value_from<I, Position>(c, place, values);
}

/// Any one element of that operand's row.
template <class I, int Position, class C>
WEFT_INLINE auto element(C& c, Index column) {
  return value_for<I, Position>(c, Place<1>{column}, SweepOf<I, Position>{})[0];
}

/// One element of a value that is loaded or kept.
template <class I, class C>
WEFT_INLINE auto element_of(C& c, Index column) {
  return evaluate<I>(c, Place<1>{column}, c.scalars)[0];
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
