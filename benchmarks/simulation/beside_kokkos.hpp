// Times a program beside a kernel written by hand, which also gives the result that it must have.
#pragma once

#include "../timing.hpp"

#include <weft/weft.hpp>

namespace weft::bench {

template <class T = double, class... Extents>
auto random_array(std::uint64_t seed, bool column_major, Extents... extents) {
  const auto flat = wrap(random_view<Vector<T>>("x", seed, (Index{extents} * ...)));
  Index shape[] = {extents...};
  if (column_major) std::reverse(std::begin(shape), std::end(shape));
  const auto array = [&]<std::size_t... I>(std::index_sequence<I...>) { return flat.reshape(shape[I]...); }
  (std::index_sequence_for<Extents...>{});
  return column_major ? array.transposed() : array;
}

/// Integers in [0, limit): in no order, or ascending.
Vector<int> random_indices(Index count, Index limit, bool sorted);

template <class T, int Rank>
T* elements_of(const Tensor<T, Rank>& array) {
  return reinterpret_cast<T*>(detail::describe(array).data);
}

/// Both write the `count` elements of `result`.
void measure_beside(benchmark::State& state, double bytes, double* result, Index count, const Work& program,
                    const Work& by_hand);

}  // namespace weft::bench
