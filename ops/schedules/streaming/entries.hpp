// Sweeps over the stored entries of a sparse row, and the steps that are made of them. No two entries of a row share a
// column, so lanes add to a line of partial results without meeting.
#pragma once

#include <weft/ops/schedules/streaming/cursor.hpp>

#include <utility>

namespace weft::detail::streaming {

/// A Place at an entry of the matrix that instruction `Pattern` loads.
template <int Pattern, int Turn>
struct Entry : Place<1> {
  static constexpr int pattern = Pattern, turn = Turn;
  Index position;
};

/// Visits several entries, all of which are loaded before any is used.
template <class I, class C, class Body, int... Turn>
WEFT_INLINE void visit_entries(C& c, Integers columns, Index first, int step, Body& body, Ids<Turn...>) {
  using First = Entry<I::pattern, 0>;
  const First places[] = {{{columns[first + Turn * step]}, first + Turn * step}...};
  const typename I::Element values[] = {value_for<I>(c, places[Turn], typename I::Sweep{})[0]...};
  (body(Entry<I::pattern, Turn>{{places[Turn].column}, places[Turn].position}, values[Turn]), ...);
}

/// Calls body(place, value) for every `step`th entry from the `first`, in a row of that `width`.
template <class I, class C, class Body>
WEFT_INLINE void sweep_entries(C& c, Index width, int first, int step, Body body) {
  using X = At<C, I::pattern>;
  const Pattern& pattern = binding<X>(c).pattern;
  const auto [begin, end] = entries_of<X>(c);
  const auto visit = [&](Index column, Index position) {
    const Entry<I::pattern, 0> place{{column}, position};
    body(place, value_for<I>(c, place, typename I::Sweep{})[0]);
  };
  if (binding<X>(c).cols != width) [[unlikely]] {  // One column broadcasts.
    WEFT_ROLLED
    for (Index column = first; column < width && begin < end; column += step) visit(column, begin);
    return;
  }
  Index e = begin + first;
  WEFT_ROLLED
  for (; e + (unroll - 1) * step < end; e += unroll * step)
    visit_entries<I>(c, pattern.columns, e, step, body, std::make_integer_sequence<int, unroll>{});
  WEFT_ROLLED
  for (; e < end; e += step) {
    // A warp has only one short row in flight, so those that follow are asked into the cache meanwhile.
    if constexpr (!C::on_cpu && I::prefetches) {
      prefetch(reinterpret_cast<const typename X::Element*>(binding<X>(c).data) + e + 256);
      prefetch(pattern.columns.data + (e + 256) * pattern.columns.element_size());
    }
    visit(pattern.columns[e], e);
  }
}

/// The same for this lane's share.
template <class I, class C, class Body>
WEFT_INLINE void sweep_entries(C& c, Index width, Body body) {
  sweep_entries<I>(c, width, c.lanes.lane(), c.lanes.size(), body);
}

/// This lane's part of the reduction I.
template <class I, class C>
WEFT_INLINE auto reduce_entries(C& c) {
  using State = LongState<typename I::Element>;
  constexpr int ways = C::on_cpu ? unroll : 1;
  const typename I::Function merge;
  State states[ways];
  WEFT_UNROLL
  for (State& state : states) state = identity<I, State>(c);
  sweep_entries<I>(c, width<I>(c), [&]<class P>(P, auto value) {
    states[P::turn % ways] = merge.accumulate(states[P::turn % ways], value);
  });
  WEFT_UNROLL
  for (int way = 1; way < ways; ++way) states[0] = merge(states[0], states[way]);
  return states[0];
}

template <class T, class C>
WEFT_INLINE void clear(C& c, T* row, Index cols) {
  for (Index j = c.lanes.lane(); j < cols; j += c.lanes.size()) row[j] = T{};
  c.lanes.sync();
}

template <class I, class C>
WEFT_INLINE void expand(C& c) {
  auto* const row = row_of<I>(c);
  clear(c, row, width<I>(c));
  sweep_entries<I>(c, width<I>(c), [&](auto place, auto value) { row[place.column] = value; });
}

/// A sparse row times a dense side matrix, a few of its columns to a sweep.
template <class I, class C>
WEFT_INLINE void multiply_entries(C& c) {
  using T = typename I::Element;
  using State = LongState<T>;
  constexpr int size = C::on_cpu ? simd_bytes / static_cast<int>(sizeof(State)) : 4;
  const auto& side = binding<Input<C, I, 1>>(c);
  for (Index first = 0; first < side.cols; first += size) {
    const T* const columns = reinterpret_cast<const T*>(side.data) + first * side.col_stride;
    const int count = side.cols - first < size ? static_cast<int>(side.cols - first) : size;
    auto sums = broadcast<size>(State{0});
    sweep_entries<I>(c, side.rows, [&](auto place, T value) {
      const T* const from = columns + place.column * side.row_stride;
      const auto factors =
          C::on_cpu ? gather<size>(from, side.col_stride, count) : gather_elements<size>(from, side.col_stride, count);
      sums =
          map_vectors<State>(AddProduct(), sums, broadcast<size>(static_cast<State>(value)), convert<State>(factors));
    });
    WEFT_UNROLL
    for (int i = 0; i < size; ++i) {
      if (i >= count) break;
      const State sum = c.lanes.reduce(sums[i], Sum{});
      if (c.lanes.lane() == 0) row_of<I>(c)[first + i] = static_cast<T>(sum);
    }
  }
}

/// Any row times a sparse side matrix: each element in turn adds a multiple of one of its rows.
template <class I, class C>
WEFT_INLINE void multiply_by_sparse(C& c) {
  using T = typename I::Element;
  using Side = Input<C, I, 1>;
  const auto& side = binding<Side>(c);
  T* const row = row_of<I>(c);
  clear(c, row, side.cols);
  const auto add_row = [&](auto place, T factor) {
    const Index end = side.pattern.offsets[place.column + 1];
    for (Index e = side.pattern.offsets[place.column] + c.lanes.lane(); e < end; e += c.lanes.size()) {
      T& sum = row[side.pattern.columns[e]];
      sum = AddProduct()(sum, factor, static_cast<T>(reinterpret_cast<const typename Side::Element*>(side.data)[e]));
    }
    c.lanes.sync();
  };
  if constexpr (I::pattern >= 0) {
    sweep_entries<I>(c, side.rows, 0, 1, add_row);
  } else {
    for (Index j = 0; j < side.rows; ++j) add_row(Place<1>{j}, element<I, 0>(c, j));
  }
}

/// A sum across sparse rows. A column's partial results lie side by side.
template <class I, class C>
WEFT_INLINE void accumulate_entries(C& c) {
  using State = LongState<typename I::Element>;
  State* const lines = lines_of<I>(c);
  sweep_entries<I>(c, width<I>(c), [&](auto place, auto value) {
    if constexpr (I::action == Action::across) {
      lines[place.column] = I::Function::accumulate(lines[place.column], value);
    } else {
      const Index depth = binding<I>(c).depth;
      State* const sums = lines + place.column * depth;
      for (Index i = 0; i < depth; ++i)
        sums[i] =
            AddProduct()(sums[i], static_cast<State>(value), static_cast<State>(element_of<Input<C, I, 1>>(c, i)));
    }
  });
}

}  // namespace weft::detail::streaming
