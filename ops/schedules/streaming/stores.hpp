// The sweeps that write rows to their results, or to scratch.
#pragma once

#include <weft/ops/schedules/streaming/sweeps.hpp>

#include <algorithm>
#include <cstdint>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// The columns that are stored past the cache. A line that is stored partly so and partly not is very slow, so unless
/// all rows are whole aligned packs with no gaps, their ends go through the cache.
template <class I, class C, class T>
WEFT_INLINE Share uncached_columns(const C& c, const T* row) {
  constexpr Index line = cache_line / sizeof(T);
  const Index cols = width<I>(c), stride = binding<I>(c).row_stride;
  const auto head = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(row) / sizeof(T) % line);
  if ((head | stride) % C::pack == 0 && stride == binding<I>(c).cols) return {0, cols / C::pack * C::pack};
  prefetch(row + c.batch() * stride + cols);  // where a later row ends
  return head < cols ? Share{head, cols - (cols - head) % line} : Share{};
}

/// Where step I puts the current row.
template <class I, class C>
struct Destination {
  static constexpr bool may_bypass =
      C::on_cpu && !C::Steps::is_long && !I::kept && stores_uncached<typename I::Element, C::pack>;

  WEFT_INLINE explicit Destination(const C& c) : row(row_of<I>(c)), stride(binding<I>(c).col_stride) {
    if constexpr (may_bypass) uncached = binding<I>(c).uncached ? uncached_columns<I>(c, row) : Share{};
  }

  /// For the columns before those that are stored past the cache.
  template <class P, class Value>
  WEFT_INLINE void put_head(P place, const Value& value) const {
    scatter(row + place.column * stride, stride, place.count, value);
  }

  template <class P, class Value>
  WEFT_INLINE void put(P place, const Value& value) const {
    if constexpr (may_bypass) {
      if (place.column < uncached.last) return store_uncached(row + place.column, value);
    }
    if constexpr (P::dense || I::kept) {  // Scratch is padded to whole packs.
      store_pack(row + place.column * C::kept_stride, value);
    } else {
      put_head(place, value);
    }
  }

  typename I::Element* row;
  Index stride;
  Share uncached{};
};

/// Calls body(place, value) for the first `count` columns of I's sweep, on a CPU.
template <class I, class C, class Body>
WEFT_INLINE void sweep_head(C& c, Index count, Body body) {
  for (Index j = 0; j < count; j += C::pack) {
    const Place<C::pack> head{j, static_cast<int>(count - j < C::pack ? count - j : C::pack)};
    body(head, value_for<I>(c, head, typename I::Sweep{}));
  }
}

template <class I, class C>
WEFT_INLINE void write(C& c) {
  if constexpr (I::width == Width::one) {
    if (c.lanes.lane() == 0) *row_of<I>(c) = scalar<input<I, 0>>(c);
  } else {
    const Destination<I, C> to(c);
    if constexpr (to.may_bypass)
      sweep_head<I>(c, to.uncached.first, [&](auto place, const auto& value) { to.put_head(place, value); });
    sweep<I>(c, to.uncached.first, width<I>(c), [&](auto place, const auto& value) { to.put(place, value); });
  }
}

/// The last store of a pass, as the one that does them all.
template <class Last, int... Stored>
struct JointStore : Last {
  using Inputs = Ids<Stored...>;
  using Sweep = typename Last::SecondSweep;
  static constexpr bool is_joint = true;
};

/// All results have their values at a place before any is stored there, so they may overwrite the inputs.
template <class Last, class C, int... K>
WEFT_INLINE void write_together(C& c, Ids<K...>) {
  constexpr int first = Last::id + 1 - int{sizeof...(K)};
  using I = JointStore<Last, input<At<C, first + K>, 0>...>;
  struct All : Cell<K, Destination<At<C, first + K>, C>>... {
  } to{{Destination<At<C, first + K>, C>(c)}...};
  // Those whose cache lines begin elsewhere go through the cache.
  Index head = 0;
  if constexpr ((Destination<At<C, first + K>, C>::may_bypass || ...)) {
    head = std::max({cell<K>(to).uncached.first...});
    ((cell<K>(to).uncached.last *= cell<K>(to).uncached.first == head ? 1 : 0), ...);
    sweep_head<I>(c, head, [&](auto place, auto values) { (cell<K>(to).put_head(place, cell<K>(values)), ...); });
  }
  const auto put = [&](auto place, auto values) { (cell<K>(to).put(place, cell<K>(values)), ...); };
  sweep<I>(c, head, width<I>(c), put, (binding<At<C, first + K>>(c).dense && ...));
}

/// Results of different shapes take turns, which is rare enough to go without unrolling.
template <class I, class C>
WEFT_INLINE void write_among_others(C& c) {
  if (c.frame.stores_apart) {
    const Destination<I, C> to(c);
    sweep_rest<I>(c, 0, width<I>(c), [&](auto place, const auto& value) { to.put_head(place, value); });
  } else if constexpr (I::id == C::Steps::last) {
    write_together<I>(c, std::make_integer_sequence<int, C::Steps::joint_stores>{});
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
