// Matrix products of dense rows, a few narrow columns to a sweep.
#pragma once

#include <weft/ops/schedules/streaming/segments.hpp>
#include <weft/ops/schedules/streaming/sweeps.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace streaming {

/// The narrow columns that share a sweep.
inline constexpr int block = 4;

/// The side matrix's columns are dense.
template <class I, class C>
WEFT_INLINE void multiply(C& c) {
  using T = typename I::Element;
  const auto& side = binding<Input<C, I, 1>>(c);
  const Duty part = part_in_launch<I>(c);
  if (part >= Duty::combines) {
    for (Index j = 0; j < side.cols; ++j) {
      const auto sum = state_of_row<I>(c, j);
      if (c.lanes.lane() == 0) row_of<I>(c)[j] = static_cast<T>(I::Function::finish(sum, 1));
    }
    return;
  }
  for (Index first = 0; first < side.cols; first += block) {
    const T* columns[block];
    WEFT_UNROLL
    for (int i = 0; i < block; ++i)
      columns[i] = reinterpret_cast<const T*>(side.data) + c.skipped() +
                   (first + i < side.cols ? first + i : first) * side.col_stride;
    StateOf<I> sums[block]{};
    reduce_own<I>(c, sums, {0, side.rows - shortfall(c)}, [&](auto place, const auto& value, int i) {
      if constexpr (IsBinned<I>) {
        return products_in_double(value, read(columns[i], 1, place));
      } else {
        return map_vectors<T>([](auto x, auto y) { return math::times(x, y); }, value, read(columns[i], 1, place));
      }
    });
    WEFT_UNROLL
    for (int i = 0; i < block; ++i) {
      const auto sum = c.lanes.reduce(sums[i], typename I::Function{});
      if (c.lanes.lane() != 0 || first + i >= side.cols) continue;
      if (part == Duty::offers) {
        states_of<I>(c, first + i)[c.segment] = sum;
      } else {
        row_of<I>(c)[first + i] = static_cast<T>(I::Function::finish(sum, 1));
      }
    }
  }
}

template <class I, class C>
WEFT_INLINE void accumulate_outer(C& c) {
  using State = StateOf<I>;
  const Index depth = binding<I>(c).depth, pitch = binding<I>(c).row_stride;
  for (Index first = 0; first < depth; first += block) {
    using Factor = std::conditional_t<IsBinned<I>, typename I::Element, State>;
    Factor factors[block];
    WEFT_UNROLL
    for (int i = 0; i < block; ++i)
      factors[i] = static_cast<Factor>(element_of<Input<C, I, 1>>(c, first + i < depth ? first + i : first));
    State* const lines = partial_of<I>(c) + first * pitch;
    sweep<I>(c, 0, width<I>(c), [&]<class P>(P place, const auto& value) {
      WEFT_UNROLL
      for (int i = 0; i < block; ++i) {
        if (first + i >= depth) break;
        const auto factor = broadcast<P::size>(factors[i]);
        if constexpr (IsBinned<I>) {
          BinnedLine(lines + i * pitch).add(place.column, products_in_double(value, factor));
        } else {
          State* const at = lines + i * pitch + place.column;
          store_pack(at, map_vectors<State>(AddProduct(), load_pack<P::size>(at), convert<State>(value), factor));
        }
      }
    });
  }
}

}  // namespace streaming
}  // namespace WEFT_SIMD
}  // namespace weft::detail
