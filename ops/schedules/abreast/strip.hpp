// The state of the abreast schedule in one thread: a strip of rows, and how it finds a step's values for those.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/functions/loop_body.hpp>
#include <weft/ops/plan/code.hpp>

#include <algorithm>
#include <type_traits>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace abreast {

/// A column-major matrix whose rows are those of the strip.
template <class T>
struct Columns {
  T* data;
  Index step;
};

/// Whether step I differs from one block to the next.
template <class I>
inline constexpr bool varies = I::by_row || I::action > Action::map;

template <class I>
inline constexpr bool is_single = I::width == Width::one&& I::action < Action::total&& I::action != Action::side;

/// The values of width one lie on the stack, so a pass with very many has short strips.
template <int N, class Facts, class... I>
constexpr int blocks_that_fit(const Code<Facts, I...>*) {
  constexpr int stack_bytes = 1 << 17;
  const int each = (1 + ... + (is_single<I> && varies<I> ? int{sizeof(Pack<typename I::Element, N>)} : 0));
  return std::clamp(stack_bytes / each, 1, max_piece_bytes / simd_bytes);
}

/// A block is N rows, one in each element of a pack. A strip is some whole blocks, or one that lacks rows. In that, the
/// first row stands in for those.
template <class PassCode, int N>
struct Strip {
  using Steps = PassCode;
  static constexpr int pack = N, most_blocks = blocks_that_fit<N>(static_cast<const PassCode*>(nullptr));

  template <class I>
  using Value = Pack<typename I::Element, N>;
  template <class I>
  using Singles = Value<I>[is_single<I> && varies<I> ? most_blocks : 1];
  template <class I>
  using Matrix = Columns<typename I::Element>;
  template <class I>
  using Doubts = bool[PassCode::template is_doubt<I::id> ? most_blocks : 1];

  // NOLINTNEXTLINE(*-member-init): clearing the values would cost a small call more than its work.
  Strip(const FrameOf<PassCode>& pass_frame, const SingleLane& own)
      : frame(pass_frame), group(own.group()), tiles(frame.tiles + group * frame.group_bytes) {}

  const FrameOf<PassCode> frame;  // a copy, so that no store can change it, and its fields stay in registers
  Index group;
  std::byte* tiles;
  Index first_row = 0, period_origin = 0;
  int blocks = 1, last_count = N;
  Index offsets[PassCode::slots]{};                    // of the first row, in each operand
  typename PassCode::template Each<Matrix> columns{};  // of the wide and narrow values that are loaded, kept or stored
  typename PassCode::template Each<Matrix> aheads{};   // what is asked into the cache meanwhile
  typename PassCode::template Each<Doubts> doubts{};   // whether one holds in any row of a block
  typename PassCode::template Each<HoldsAnywhere> in_doubt{};  // and of the strip
  typename PassCode::template Each<Singles> singles;
};

template <class S, int Id>
using At = typename S::Steps::template At<Id>;
template <class S, class I, int Position>
using Input = At<S, input<I, Position>>;
template <class I, class S>
using ValueIn = Pack<typename I::Element, S::pack>;

template <class I, class S>
const MatrixBinding& binding(const S& s) {
  return s.frame.bindings[I::slot];
}

template <class I, class S>
Index width(const S& s) {
  return I::width == Width::wide ? s.frame.wide : I::width == Width::narrow ? s.frame.narrow : 1;
}

template <class I, class S>
auto* scratch_of(const S& s) {
  return reinterpret_cast<typename I::Element*>(s.tiles + binding<I>(s).number);
}

/// Where a load or a store has the first row of that block.
template <class I, class S>
auto* memory_of(const S& s, Index block = 0) {
  const MatrixBinding& b = binding<I>(s);
  return reinterpret_cast<typename I::Element*>(b.data) + (s.offsets[I::slot] + block * S::pack * b.row_stride);
}

template <class I, class S>
auto* place_of(S& s, Index column, Index block) {
  const auto& matrix = cell<I::id>(s.columns);
  return matrix.data + column * matrix.step + (varies<I> ? block * S::pack : 0);
}

template <int Id, class S>
auto& single(S& s, Index block) {
  return cell<Id>(s.singles)[varies<At<S, Id>> ? block : 0];
}

/// Calls `body(block)` for those that need step I, `among` some.
template <class I, class S, class Body>
void for_each_block(S& s, Body body, Share among = {0, INT32_MAX}) {
  WEFT_NO_UNROLL
  for (Index block = among.first, end = std::min<Index>(varies<I> ? s.blocks : 1, among.last); block < end; ++block) {
    if constexpr (I::only_if >= 0 && varies<I>) {
      if (!cell<I::only_if>(s.doubts)[block]) continue;
    }
    body(block);
  }
}

template <int Id, class S, class Values>
auto operand(S& s, [[maybe_unused]] Index block, [[maybe_unused]] Values& values) {
  if constexpr (At<S, Id>::width == Width::one) {
    return single<Id>(s, block);
  } else {
    return cell<Id>(values);
  }
}

template <class I, class S, class Values, int... In>
ValueIn<I, S> compute_from(S& s, [[maybe_unused]] Index block, Values& values, Ids<In...>) {
  return Compute<I>::of(s.frame.functors() + I::bits, operand<In>(s, block, values)...);
}

template <class I, class S, class Values>
ValueIn<I, S> evaluate(S& s, [[maybe_unused]] Index column, [[maybe_unused]] Index block, Values& values) {
  constexpr int n = S::pack;
  if constexpr (I::computes && !I::kept) {
    return compute_from<I>(s, block, values, typename I::Inputs{});
  } else if constexpr (I::action == Action::index) {
    const MatrixBinding& b = binding<I>(s);
    const auto positions =
        iota<n>(b.number + s.offsets[I::slot] + block * n * b.row_stride + column * b.col_stride, b.row_stride);
    return s.last_count == n ? positions : without_junk(s.last_count, positions);
  } else if constexpr (I::action == Action::load && !I::by_row) {
    return broadcast<n>(
        reinterpret_cast<const typename I::Element*>(binding<I>(s).data)[column * binding<I>(s).col_stride]);
  } else if constexpr (I::action == Action::load && I::width == Width::one) {
    return gather<n>(memory_of<I>(s, block), binding<I>(s).row_stride, s.last_count);
  } else {
    return load_pack<n>(place_of<I>(s, column, block));
  }
}

/// The sweeps that prefetch each take their part of an operand.
template <class I, int Part, class S>
void prefetch_for([[maybe_unused]] S& s, [[maybe_unused]] Index column, [[maybe_unused]] Index block) {
  if constexpr (I::width == Width::wide && I::moves_row) {
    constexpr unsigned parts = S::Steps::prefetchers;
    const auto turn = static_cast<std::size_t>(Part * s.frame.wide + column);
    const auto& ahead = cell<I::id>(s.aheads);
    prefetch(ahead.data + static_cast<Index>(turn / parts) * ahead.step +
             (turn % parts * s.blocks + block) * S::pack / parts);
  }
}

/// Spread over the longest sweeps, the requests for what comes next overlap with their arithmetic.
template <class I, class S, int... Id>
void prefetch_in([[maybe_unused]] S& s, [[maybe_unused]] Index column, [[maybe_unused]] Index block, Ids<Id...>) {
  if constexpr (I::prefetches)
    (prefetch_for<At<S, Id>, S::Steps::template prefetchers_before<I::id>>(s, column, block), ...);
}

template <class I, class S, int... Swept>
auto value_from(S& s, [[maybe_unused]] Index column, Index block, Ids<Swept...>) {
  Cells<S::template Value, At<S, Swept>...> values;
  ((cell<Swept>(values) = evaluate<At<S, Swept>>(s, column, block, values)), ...);
  if constexpr (I::computes) {
    return compute_from<I>(s, block, values, typename I::Inputs{});
  } else {
    return operand<input<I, 0>>(s, block, values);
  }
}

/// In one column of a block, the value that I keeps, or else its first operand.
template <class I, class S>
auto value_for(S& s, Index column, Index block) {
  prefetch_in<I>(s, column, block, typename S::Steps::All{});
  return value_from<I>(s, column, block, typename I::Sweep{});
}

}  // namespace abreast
}  // namespace WEFT_SIMD
}  // namespace weft::detail
