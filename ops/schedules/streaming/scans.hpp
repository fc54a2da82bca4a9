// Running reductions along a row.
#pragma once

#include <weft/ops/schedules/streaming/segments.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

template <class I, class C>
WEFT_INLINE void prefetch_at([[maybe_unused]] C& c, [[maybe_unused]] Index column) {
  if constexpr (C::on_cpu && I::prefetches) {
    if (column % (C::pack * unroll) == 0) prefetch_all<I>(c, column, typename C::Steps::All{});
  }
}

/// The running reduction within a vector, in which each step doubles the reach of every element.
template <int Reach, class Merge, class State, int N, int... E>
WEFT_INLINE Pack<State, N> scan_vector(Merge merge, const Pack<State, N>& x, Ids<E...> each) {
  if constexpr (Reach >= N) {
    return x;
  } else {
    const auto before = shuffled<(N + E - Reach)...>(broadcast<N>(Merge::template init<State>()), x);
    return scan_vector<2 * Reach>(merge, map_vectors<State>(merge, before, x), each);
  }
}

/// The elements that a CPU scans as one vector, or 0. In sums of doubles the order within that would show, and a zero
/// could change one. Floats are merged in double, where a product of more than four could vanish.
template <class I, class C>
inline constexpr int scanned_together = [] {
  using T = typename I::Element;
  constexpr int most = std::is_same_v<typename I::Function, Prod> ? 4 : C::pack;
  constexpr int n = std::min({C::pack, most, simd_bytes / int{sizeof(StateOf<I>)}});
  constexpr bool hides_order = std::is_same_v<T, float> || std::is_same_v<T, Index> ||
                               (std::is_same_v<T, double> && I::Function::needs_elements);
  return C::on_cpu && n >= 4 && is_register<StateOf<I>, n> && hides_order ? n : 0;
}();

/// Calls `body(column, states)` for the whole vectors of the row, and gives the first column that is left.
template <class I, class C, class Body>
WEFT_INLINE Index for_each_vector(C& c, Body body) {
  constexpr int n = scanned_together<I, C>;
  Index first = 0;
  for (const Index cols = width<I>(c); first + n <= cols; first += n) {
    prefetch_at<I>(c, first);
    body(first, convert<StateOf<I>>(value_for<I>(c, Place<n>{first}, typename I::Sweep{})));
  }
  return first;
}

/// One lane scans a few columns by themselves, so that only one merge in those waits for the one before.
template <class I, class To, class C, class State>
WEFT_INLINE void scan_in_order(C& c, State carry) {
  using T = typename I::Element;
  constexpr int ways = C::on_cpu ? unroll : 2 * scan_ways;
  const typename I::Function merge;
  const Index cols = width<I>(c), stride = To::kept ? C::kept_stride : binding<To>(c).col_stride;
  T* const row = row_of<To>(c);
  Index first = 0;
  if constexpr (constexpr int n = scanned_together<I, C>; n > 0) {
    static_assert(To::kept);
    auto carries = broadcast<n>(carry);
    first = for_each_vector<I>(c, [&](Index column, const auto& values) {
      const auto running = scan_vector<1>(merge, values, std::make_integer_sequence<int, n>{});
      store_pack(row + column, convert<T>(map_vectors<State>(merge, carries, running)));
      carries = map_vectors<State>(merge, carries, broadcast<n>(running[n - 1]));
    });
    carry = carries[0];
  }
  for (; first + ways <= cols; first += ways) {
    prefetch_at<I>(c, first);
    T values[ways];
    WEFT_UNROLL
    for (int i = 0; i < ways; ++i) values[i] = element<I, 0>(c, first + i);
    State running{};
    WEFT_UNROLL
    for (int i = 0; i < ways; ++i) {
      running = i == 0 ? static_cast<State>(values[0]) : merge.accumulate(running, values[i]);
      row[(first + i) * stride] = static_cast<T>(merge(carry, running));
    }
    carry = merge(carry, running);
  }
  // A GPU would otherwise wait for each of the last columns in turn.
  constexpr int rest = C::on_cpu ? 1 : unroll;
  for (; first < cols; first += rest) {
    T values[rest];
    WEFT_UNROLL
    for (int i = 0; i < rest; ++i) values[i] = element<I, 0>(c, first + i < cols ? first + i : first);
    WEFT_UNROLL
    for (int i = 0; i < rest; ++i) {
      if (first + i < cols) row[(first + i) * stride] = static_cast<T>(carry = merge.accumulate(carry, values[i]));
    }
  }
}

/// A GPU's lanes each hold a few packs of the `left` columns from `begin`, and scan their totals. `To` is the scan, or
/// the store that it does itself. With `Whole`, the columns fill all packs, and every operand is dense.
template <class I, class To, bool Whole, class C, class State>
WEFT_INLINE void scan_stretch(C& c, Index begin, int left, State& carry) {
  using T = typename I::Element;
  constexpr int n = C::pack, ways = scan_ways;
  const typename I::Function merge;
  const int span = c.lanes.scan_span();
  // Column numbers are cheaper to work out again than to hold in registers.
  const auto own_column = [&] { return ((opaque(c.lanes.lane()) & -span) * (ways - 1) + c.lanes.lane()) * n; };

  // Beyond the end, a lane loads the last columns again, so that no load waits for a branch.
  Pack<T, n> values[ways]{};
  int own = own_column();
  if (Whole || (left % n == 0 && all_dense(c, typename I::Sweep{}))) {
    WEFT_UNROLL
    for (int way = 0; way < ways; ++way) {
      const int column = own + way * span * n;
      values[way] =
          value_for<I>(c, Place<n, 0>{begin + (Whole || column < left ? column : left - n)}, typename I::Sweep{});
    }
  } else if constexpr (!Whole) {
    WEFT_UNROLL
    for (int i = 0; i < ways * n; ++i) {
      if (i % (2 * n) == 0 && i * span >= left) break;
      const int column = own + i / n * span * n + i % n;
      values[i / n].set(i % n, element<I, 0>(c, begin + (column < left ? column : left - 1)));
    }
  }

  State before[ways];
  own = own_column();
  WEFT_UNROLL
  for (int way = 0; way < ways; ++way) {
    before[way] = identity<I, State>(c);
    if (!Whole && way * span * n >= left) continue;
    WEFT_UNROLL
    for (int i = 0; i < n; ++i) {
      const T value = Whole || own + way * span * n + i < left ? values[way][i] : identity<I, T>(c);
      before[way] = i == 0 ? static_cast<State>(value) : merge.accumulate(before[way], value);
    }
  }
  const State total = c.lanes.scan(before, identity<I, State>(c), merge);
  if (part_in_launch<I>(c) == Duty::chains) carry = chain_segments<I>(c, total);

  const Index stride = Whole ? 1 : binding<To>(c).col_stride;
  T* const row = row_of<To>(c) + begin * stride;
  own = own_column();
  WEFT_UNROLL
  for (int way = 0; way < ways; ++way) {
    const int column = own + way * span * n;
    if ((!Whole && column >= left) || (c.idle && To::id != I::id)) break;
    State running = merge(carry, before[way]);
    const Pack<T, n> result =
        map_elements<T>([&](T value) { return running = merge.accumulate(running, opaque(value)); }, values[way]);
    if (Whole || (binding<To>(c).dense && column + n <= left)) {
      store_pack_at_once(row + column, result);
    } else {
      WEFT_UNROLL
      for (int i = 0; i < n; ++i) {
        if (column + i < left) row[(column + i) * stride] = result[i];
      }
    }
  }
  carry = merge(carry, total);
}

template <class I, class To, class C, class State>
WEFT_INLINE void scan_on_lanes(C& c, State carry) {
  const int stretch = c.lanes.size() * scan_ways * C::pack;
  const Index cols = width<I>(c);
  const bool is_dense = binding<To>(c).dense && all_dense(c, typename I::Sweep{});
  for (Index begin = 0; begin < cols; begin += stretch) {
    const int left = cols - begin < stretch ? static_cast<int>(cols - begin) : stretch;
    is_dense&& left == stretch ? scan_stretch<I, To, true>(c, begin, left, carry)
                               : scan_stretch<I, To, false>(c, begin, left, carry);
  }
}

/// A binned state is too large for a lane to hold several, so each lane takes a run of columns. It goes over them
/// twice: for their total, and then on from all before them.
template <class I, class To, class C>
WEFT_INLINE void scan_binned(C& c, Binned<double> carry) {
  using T = typename I::Element;
  constexpr bool is_alone = C::on_cpu || C::side_by_side;
  const Index cols = width<I>(c), stride = To::kept ? C::kept_stride : binding<To>(c).col_stride;
  const Index each = (cols + c.lanes.size() - 1) / c.lanes.size(), run = is_alone || each < 32 ? each : 32;
  T* const row = row_of<To>(c);
  for (Index begin = 0; begin < cols; begin += c.lanes.size() * run) {
    const Index first = begin + c.lanes.lane() * run, last = first + run < cols ? first + run : cols;
    Binned<double> running = carry;
    if constexpr (!is_alone) {
      Binned<double> before[1];
      WEFT_ROLLED
      for (Index j = first; j < last; ++j) before[0].add(static_cast<double>(element<I, 0>(c, j)));
      carry = carry + c.lanes.scan(before, Binned<double>(), typename I::Function{});
      running = running + before[0];
    }
    const auto one_by_one = [&](Index from, Index to) {
      WEFT_ROLLED
      for (Index j = from; j < to; ++j) {
        running.add(static_cast<double>(element<I, 0>(c, j)));
        if (To::kept || !c.idle) row[j * stride] = static_cast<T>(I::Function::finish(running, 1));
      }
    };
    Index j = first;
    if constexpr (constexpr int n = C::pack; C::on_cpu && is_register<double, n>) {
      static_assert(To::kept);
      const auto scan = [](const auto& x) { return scan_vector<1>(Sum{}, x, std::make_integer_sequence<int, n>{}); };
      for (; j + n <= last; j += n) {
        prefetch_at<I>(c, j);
        const auto terms = convert<double>(value_for<I>(c, Place<n>{j}, typename I::Sweep{}));
        if (math::all_true(BinnedFor<n>::reach_of(terms.raw) < running.tag) && running.has_room(-1, n)) [[likely]] {
          store_pack(row + j, convert<T>(Pack<double, n>{{I::Function::finish(running.add_in_turn(terms, scan), 1)}}));
        } else {
          one_by_one(j, j + n);
        }
      }
    }
    one_by_one(j, last);
  }
}

template <class I, class C>
WEFT_INLINE void scan(C& c) {
  auto carry = identity<I, StateOf<I>>(c);
  if constexpr (C::on_cpu && I::prefetches) find_rows<I>(c, Ids<>{}, typename C::Steps::All{});
  if constexpr (C::Steps::can_be_split) {
    const Duty part = part_in_launch<I>(c);
    if (part == Duty::combines) return void(combine_segments<I>(c));
    if (part == Duty::resumes) carry = states_of<I>(c)[binding<I>(c).depth];
    if (part == Duty::takes || part == Duty::resumes) carry = I::Function::merge(carry, states_of<I>(c)[c.segment]);
    if (part == Duty::offers) {
      // Not in blocks of the elements' own type, whose rounding would show as a step from one segment to the next.
      StateOf<I> states[C::pack];
      for (auto& state : states) state = carry;
      Index first = 0;
      if constexpr (constexpr int n = scanned_together<I, C>; n > 0) {
        auto all = broadcast<n>(carry);
        first = for_each_vector<I>(
            c, [&](Index, const auto& values) { all = map_vectors<StateOf<I>>(typename I::Function{}, all, values); });
        carry = fold(typename I::Function{}, all);
      }
      sweep<I>(c, first, width<I>(c), [&]<class P>(P place, const auto& value) {
        WEFT_UNROLL
        for (int i = 0; i < P::size; ++i) {
          if (P::dense || i < place.count) states[i] = I::Function::accumulate(states[i], value[i]);
        }
      });
      for (const auto& state : states) carry = I::Function::merge(carry, state);
      carry = c.lanes.reduce(carry, typename I::Function{});
      if (c.lanes.lane() == 0) states_of<I>(c)[c.segment] = carry;
      return;
    }
  }
  if constexpr (IsBinned<I>) {
    scan_binned<I, WrittenBy<C, I>>(c, carry);
  } else if constexpr (C::on_cpu || C::side_by_side) {
    scan_in_order<I, WrittenBy<C, I>>(c, carry);
  } else {
    scan_on_lanes<I, WrittenBy<C, I>>(c, carry);
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
