// Sweeps over the stored entries of a sparse row, and the steps that are made of them. No two entries of a row share a
// column, so lanes add to a line of partial results without meeting.
#pragma once

#include <weft/ops/schedules/streaming/cursor.hpp>

#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// A Place at an entry of the matrix that instruction `Pattern` loads.
template <int Pattern, int Turn>
struct Entry : Place<1> {
  static constexpr int pattern = Pattern, turn = Turn;
  Index position;
};

/// One whose value is at hand.
template <class X>
struct HeldEntry : Entry<X::id, 0> {
  static constexpr bool is_held = true;
  typename X::Element value;
};

/// Several entries, `step` apart, all of which are loaded before any is used. With `Clips`, those from `end` on repeat
/// the first.
template <class I, bool Clips>
struct Entries {
  Entry<I::pattern, 0> places[unroll];
  typename I::Element values[unroll];

  template <class C>
  WEFT_INLINE void load(C& c, Index first, int step, Index end) {
    using X = At<C, I::pattern>;
    const auto& x = binding<X>(c);
    WEFT_UNROLL
    for (int i = 0; i < unroll; ++i)
      places[i].position = Clips && first + Index{i} * step >= end ? first : first + Index{i} * step;
    const auto read_columns = [&](const auto* columns) {
      WEFT_UNROLL
      for (auto& place : places) place.column = read_entry<C>(columns + place.position);
    };
    x.pattern.columns.wide ? read_columns(reinterpret_cast<const std::int64_t*>(x.pattern.columns.data))
                           : read_columns(reinterpret_cast<const std::int32_t*>(x.pattern.columns.data));
    if constexpr (I::pattern == C::held_pattern) {
      c.held.first = step == c.lanes.size() ? first : -1;
      WEFT_UNROLL
      for (int i = 0; i < unroll; ++i) {
        c.held.columns[i] = static_cast<unsigned>(places[i].column);
        c.held.values[i] = sparse_element<X>(c, places[i]);
      }
      evaluate_held(c);
    } else {
      WEFT_UNROLL
      for (int i = 0; i < unroll; ++i) values[i] = value_for<I>(c, places[i], typename I::Sweep{})[0];
    }
    // Partial results on chip leave room for few rows in flight, so those that follow are asked into the cache
    // meanwhile.
    if constexpr (!C::on_cpu && I::prefetches && C::Steps::sums_entries_across) {
      const Index ahead = first + Index{unroll - 1} * c.lanes.lane() + 256;
      prefetch(reinterpret_cast<const typename X::Element*>(x.data) + ahead);
      prefetch(x.pattern.columns.data + ahead * x.pattern.columns.element_size());
    }
  }

  /// Like load(), for the entries that the lane holds. It leaves the positions as they are.
  template <class C>
  WEFT_INLINE void take_held(C& c) {
    WEFT_UNROLL
    for (int i = 0; i < unroll; ++i) places[i].column = c.held.columns[i];
    evaluate_held(c);
  }

  template <class C>
  WEFT_INLINE void evaluate_held(C& c) {
    WEFT_UNROLL
    for (int i = 0; i < unroll; ++i) {
      HeldEntry<At<C, I::pattern>> entry{};
      entry.column = places[i].column;
      entry.value = c.held.values[i];
      values[i] = value_for<I>(c, entry, typename I::Sweep{})[0];
    }
  }

  template <class Body, int... Turn>
  WEFT_INLINE void visit(Body& body, Index first, Ids<Turn...>) const {
    ((Clips && Turn > 0 && places[Turn].position == first
          ? void()
          : body(Entry<I::pattern, Turn>{{places[Turn].column}, places[Turn].position}, values[Turn])),
     ...);
  }
};

/// A CPU asks for what an entry's column indexes this many entries before it gets there.
inline constexpr Index entries_ahead = 64;

template <class I, class C>
WEFT_INLINE void ask_for_operand([[maybe_unused]] const C& c, [[maybe_unused]] Index column) {
  if constexpr (I::action == Action::load && I::width == Width::wide && !I::by_row && I::pattern < 0)
    prefetch(row_of<I>(c) + column * binding<I>(c).col_stride);
}

/// Asks for what step I will read and add to at the `Count` entries from `position`.
template <class I, int Count, class C, int... Swept>
WEFT_INLINE void ask_for_entries(const C& c, Index position, Ids<Swept...>) {
  WEFT_UNROLL
  for (int i = 0; i < Count; ++i) {
    [[maybe_unused]] const Index column = binding<At<C, I::pattern>>(c).pattern.columns[position + i];
    (ask_for_operand<At<C, Swept>>(c, column), ...);
    if constexpr (I::action == Action::across || I::action == Action::outer) {
      prefetch(lines_of<I>(c) + column * binding<I>(c).depth);
    } else if constexpr (I::action == Action::product) {
      using Side = Input<C, I, 1>;
      if constexpr (Side::pattern < 0)
        prefetch(reinterpret_cast<const typename I::Element*>(binding<Side>(c).data) +
                 column * binding<Side>(c).row_stride);
    }
  }
}

/// Calls body(place, value) for every `step`th entry from the `first`, in a row of that `width`.
template <class I, class C, class Body>
WEFT_INLINE void sweep_entries(C& c, Index width, int first, int step, Body body) {
  using X = At<C, I::pattern>;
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
  [[maybe_unused]] const Index asks_until = binding<X>(c).number;
  Index e = begin + first;
  WEFT_ROLLED
  for (; e + Index{C::on_cpu ? unroll - 1 : 0} * step < end; e += Index{unroll} * step) {
    if constexpr (C::on_cpu) {
      if (e < asks_until) ask_for_entries<I, unroll>(c, e + entries_ahead, typename I::Sweep{});
    }
    Entries<I, !C::on_cpu> entries;
    entries.load(c, e, step, end);
    entries.visit(body, e, std::make_integer_sequence<int, unroll>{});
  }
  if constexpr (C::on_cpu) {
    WEFT_ROLLED
    for (; e < end; e += step) {
      if (e < asks_until) ask_for_entries<I, 1>(c, e + entries_ahead, typename I::Sweep{});
      visit(binding<X>(c).pattern.columns[e], e);
    }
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
  using State = StateOf<I>;
  constexpr int ways = C::on_cpu && !IsBinned<I> ? unroll : 1;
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

/// The reduction I of each row in a CPU's batch. For rows of a few entries, finding each anew would cost as much as
/// those.
template <class I, class C>
WEFT_INLINE void reduce_short_rows(C& c, Index first, int count) {
  using State = StateOf<I>;
  using X = At<C, I::pattern>;
  constexpr Index ahead = 512;
  const Pattern& pattern = binding<X>(c).pattern;
  const auto* const values = reinterpret_cast<const typename X::Element*>(binding<X>(c).data);
  const auto reduce_all = [&](const auto* columns) {
    Index e = pattern.offsets[first];
    WEFT_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      c.in_batch = i;
      c.move_to(first + i);
      prefetch(values + e + ahead), prefetch(columns + e + ahead);
      State state = identity<I, State>(c);
      WEFT_NO_UNROLL
      for (const Index end = pattern.offsets[first + i + 1]; e < end; ++e)
        state = I::Function::accumulate(state,
                                        value_for<I>(c, Entry<I::pattern, 0>{{columns[e]}, e}, typename I::Sweep{})[0]);
      scalar<I::id>(c) = static_cast<typename I::Element>(I::Function::finish(state, width<I>(c)));
    }
  };
  pattern.columns.wide ? reduce_all(reinterpret_cast<const std::int64_t*>(pattern.columns.data))
                       : reduce_all(reinterpret_cast<const std::int32_t*>(pattern.columns.data));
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

/// A sparse row times a dense side matrix, a few of its columns to a sweep. The lanes share the entries, or if there
/// are enough, those columns: they then read neighbouring elements, and need no reduction.
template <class I, class C>
WEFT_INLINE void multiply_entries(C& c) {
  using T = typename I::Element;
  using State = LongState<T>;
  constexpr int size = C::on_cpu ? simd_bytes / static_cast<int>(sizeof(State)) : 4;
  const auto& side = binding<Input<C, I, 1>>(c);
  const int lanes = c.lanes.size(), lane = c.lanes.lane();
  const bool shares_columns = !C::on_cpu && 2 * lanes <= side.cols;
  const int apart = shares_columns ? lanes : 1;
  const Index stride = apart * side.col_stride;
  for (Index first = shares_columns ? lane : 0; first < side.cols; first += Index{size} * apart) {
    const T* const columns = reinterpret_cast<const T*>(side.data) + first * side.col_stride;
    const Index left = side.cols - first;
    const int count = left > Index{size - 1} * apart ? size : (static_cast<int>(left) + apart - 1) / apart;
    auto sums = broadcast<size>(State{0});
    sweep_entries<I>(c, side.rows, shares_columns ? 0 : lane, shares_columns ? 1 : lanes, [&](auto place, T value) {
      const T* const from = columns + place.column * side.row_stride;
      const auto factors = C::on_cpu ? gather<size>(from, stride, count) : gather_elements<size>(from, stride, count);
      sums =
          map_vectors<State>(AddProduct(), sums, broadcast<size>(static_cast<State>(value)), convert<State>(factors));
    });
    WEFT_UNROLL
    for (int i = 0; i < size; ++i) {
      if (i >= count) break;
      const State sum = shares_columns ? sums[i] : c.lanes.reduce(sums[i], Sum{});
      if (shares_columns || lane == 0) row_of<I>(c)[first + Index{i} * apart] = static_cast<T>(sum);
    }
  }
}

template <IsBinned I, class C>
WEFT_INLINE void multiply_entries(C& c) {
  using T = typename I::Element;
  const auto& side = binding<Input<C, I, 1>>(c);
  for (Index j = 0; j < side.cols; ++j) {
    const T* const column = reinterpret_cast<const T*>(side.data) + j * side.col_stride;
    StateOf<I> sum;
    sweep_entries<I>(c, side.rows, [&](auto place, T value) {
      sum.add(products_in_double(broadcast<1>(value), broadcast<1>(column[place.column * side.row_stride])));
    });
    sum = c.lanes.reduce(sum, typename I::Function{});
    if (c.lanes.lane() == 0) row_of<I>(c)[j] = static_cast<T>(I::Function::finish(sum, 1));
  }
}

/// Any row times a sparse side matrix: each element in turn adds a multiple of one of its rows. That order is the same
/// everywhere, so a binned product need only round its terms.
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
      const auto entry = static_cast<T>(reinterpret_cast<const typename Side::Element*>(side.data)[e]);
      if constexpr (IsBinned<I>) {
        sum = math::with_one_nan(math::plus(sum, math::rounded_product(factor, entry)));
      } else {
        sum = AddProduct()(sum, factor, entry);
      }
    }
    c.lanes.sync();
  };
  if constexpr (I::pattern >= 0) {
    sweep_entries<I>(c, side.rows, 0, 1, add_row);
  } else {
    for (Index j = 0; j < side.rows; ++j) add_row(Place<1>{j}, element<I, 0>(c, j));
  }
}

/// The groups of a warp share their partial results. They load their entries together, and take turns to add them.
template <class I, class C, class Add>
WEFT_INLINE void add_in_turns(C& c, Index depth, Add add) {
  const auto [begin, end] = entries_of<At<C, I::pattern>>(c);
  const int lanes = c.lanes.size(), turns = c.lanes.groups_per_team(), own_turn = group_in_team(c.lanes);
  auto* const lines = lines_of<I>(c);
  Index e = begin + c.lanes.lane();
  WEFT_ROLLED
  for (int left = c.lanes.reduce_groups(static_cast<int>(end - begin), Max{}); left > 0;
       left -= unroll * lanes, e += Index{unroll} * lanes) {
    Entries<I, true> entries{};
    if (e < end) {
      if constexpr (I::pattern == C::held_pattern) {
        c.held.first == e ? entries.take_held(c) : entries.load(c, e, lanes, end);
      } else {
        entries.load(c, e, lanes, end);
      }
    }
    WEFT_ROLLED
    for (int line = 0; line < depth; ++line) {
      const auto add_value = add(line);
      WEFT_ROLLED
      for (int turn = 0; turn < turns; ++turn) {
        if (turn == own_turn && e < end) {
          // An entry that is repeated gives the same sum again.
          StateOf<I> sums[unroll];
          const auto at = [&](int i) { return lines + static_cast<int>(entries.places[i].column * depth) + line; };
          WEFT_UNROLL
          for (int i = 0; i < unroll; ++i) sums[i] = add_value(*at(i), entries.values[i]);
          WEFT_UNROLL
          for (int i = 0; i < unroll; ++i) *at(i) = sums[i];
        }
        c.lanes.sync();
      }
    }
  }
}

/// A sum across sparse rows. A column's partial results lie side by side.
template <class I, class C>
WEFT_INLINE void accumulate_entries(C& c) {
  using State = StateOf<I>;
  const Index depth = I::action == Action::across ? 1 : binding<I>(c).depth;
  const auto add = [&]([[maybe_unused]] Index line) {
    if constexpr (I::action == Action::across) {
      return [](State sum, auto value) { return I::Function::accumulate(sum, value); };
    } else if constexpr (IsBinned<I>) {
      const auto factor = broadcast<1>(element_of<Input<C, I, 1>>(c, line));
      return [factor](State sum, auto value) {
        return I::Function::accumulate(sum, products_in_double(broadcast<1>(value), factor)[0]);
      };
    } else {
      const auto factor = static_cast<State>(element_of<Input<C, I, 1>>(c, line));
      return [factor](State sum, auto value) { return AddProduct()(sum, static_cast<State>(value), factor); };
    }
  };
  if constexpr (!C::on_cpu) {
    if (binding<At<C, I::pattern>>(c).cols == width<I>(c)) return add_in_turns<I>(c, depth, add);
  }
  State* const lines = lines_of<I>(c);
  sweep_entries<I>(c, width<I>(c), [&](auto place, auto value) {
    State* const sums = lines + place.column * depth;
    Index i = 0;
    if constexpr (C::on_cpu && I::action == Action::outer && !IsBinned<I>) {
      constexpr int n = C::pack < 4 ? C::pack : 4;
      for (; i + n <= depth; i += n) {
        const auto factors = convert<State>(evaluate<Input<C, I, 1>>(c, Place<n>{i}, c.scalars));
        store_pack(sums + i, map_vectors<State>(AddProduct(), load_pack<n>(sums + i),
                                                broadcast<n>(static_cast<State>(value)), factors));
      }
    }
    for (; i < depth; ++i) sums[i] = add(i)(sums[i], value);
  });
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
