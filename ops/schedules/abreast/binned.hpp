// The binned sums of a strip: along its rows, and across them.
#pragma once

#include <weft/backends/binned_line.hpp>
#include <weft/ops/schedules/abreast/strip.hpp>

#include <algorithm>
#include <type_traits>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace abreast {

/// As in sums.hpp.
template <class I, IsBinned Reducer, class S>
void reduce(S& s) {
  const Index length = width<std::conditional_t<I::kept, I, Input<S, I, 0>>>(s);
  constexpr int together = 16;
  for (Index first = 0; first < (varies<Reducer> ? s.blocks : 1); first += together) {
    const auto for_each_here = [&](auto body) { for_each_block<Reducer>(s, body, {first, first + together}); };
    BinnedFor<S::pack> sums[together];
    for (Index j = 0; j < length; ++j) {
      for_each_here([&](Index block) {
        const ValueIn<I, S> value = value_for<I>(s, j, block);
        if constexpr (I::kept) store_pack(place_of<I>(s, j, block), value);
        sums[block - first].add(convert<double>(value));
      });
    }
    for_each_here([&](Index block) {
      const Pack<double, S::pack> results{{Reducer::Function::finish(sums[block - first], length)}};
      single<Reducer::id>(s, block) = convert<typename I::Element>(results);
    });
  }
}

/// Those of a total, or of a sum across the rows.
template <class I, class S>
Binned<double>* binned_partials(const S& s) {
  return s.frame.template own<Binned<double>>(I::slot, s.group);
}

template <class I, class S>
void clear_binned(S& s) {
  std::fill_n(binned_partials<I>(s), binding<I>(s).row_stride, Binned<double>());
}

/// Adds the strip to those.
template <class I, class S>
void accumulate_binned(S& s) {
  BinnedFor<S::pack> sum;
  for (Index j = 0; j < width<I>(s); ++j) {
    for_each_block<I>(s, [&](Index block) {
      const auto terms = convert<double>(value_for<I>(s, j, block));
      sum.add(s.last_count == S::pack ? terms : keep_first(s.last_count, terms, 0.0));
    });
    if constexpr (I::action == Action::across) {
      const BinnedLine line(binned_partials<I>(s));
      line.store(j, line.load(j) + sum.folded());
      sum = {};
    }
  }
  if constexpr (I::action == Action::total) *binned_partials<I>(s) = *binned_partials<I>(s) + sum.folded();
}

}  // namespace abreast
}  // namespace WEFT_SIMD
}  // namespace weft::detail
