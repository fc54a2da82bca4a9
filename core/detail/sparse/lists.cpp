#include <weft/core/detail/sparse/lists.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>

#include <array>
#include <limits>
#include <utility>

namespace weft::detail {

/// Gives `sums` the sum of each piece, or with `spread`, sums within each piece from there.
struct SumInPiece {
  Pieces pieces;
  Integers list, sums;
  bool spread;

  WEFT_INLINE void operator()(Index piece) const {
    Index sum = spread && piece > 0 ? sums[piece] : 0;
    for (Index i = pieces.begin(piece); i < pieces.end(piece); ++i) {
      const Index element = list[i];
      if (spread) list.set(i, sum);
      sum += element;
    }
    if (!spread) sums.set(piece, sum);
  }
};

/// Half a pass of a radix sort: counts each digit in each piece, or with `moves`, sends each key to its place.
struct SortPiece {
  static constexpr int bits = 8, digits = 1 << bits;

  Pieces pieces;
  Integers keys, items, new_keys, new_items, places;
  int shift;
  bool moves;

  WEFT_INLINE void operator()(Index piece) const {
    Index next[digits];
    for (int d = 0; d < digits; ++d) next[d] = moves ? places[d * pieces.size() + piece] : 0;
    for (Index i = pieces.begin(piece); i < pieces.end(piece); ++i) {
      const Index key = keys[i], place = next[key >> shift & (digits - 1)]++;
      if (!moves) continue;
      new_keys.set(place, key);
      new_items.set(place, items[i]);
    }
    for (int d = 0; d < digits && !moves; ++d) places.set(d * pieces.size() + piece, next[d]);
  }
};

Handle new_list(const Stream& stream, Index size, Index greatest) {
  const int element_size = greatest > std::numeric_limits<std::int32_t>::max() ? 8 : 4;
  return Handle::uninitialized(stream, "weft::sparse::list", {own_memory(stream), element_size, 1, {size}},
                               "weft::CsrMatrix");
}

Index read_integer(const Stream& stream, Integers list, Index i) {
  alignas(Index) std::byte bytes[sizeof(Index)];
  copy_bytes(stream, own_memory(stream), bytes, list.data + i * list.element_size(), list.element_size());
  wait_for(stream);
  return list.wide ? with_bits_of<Index>(bytes) : with_bits_of<std::array<std::int32_t, 2>>(bytes)[0];
}

void sum_earlier(const Stream& stream, Integers list, Index size) {
  const Pieces pieces(stream, size, 32);
  const Handle sums = new_list(stream, pieces.size(), std::numeric_limits<Index>::max());
  if (pieces.size() > 1) {
    for_each_index("weft::sparse::sum", stream, pieces.size(), SumInPiece{pieces, list, integers_of(sums), false});
    sum_earlier(stream, integers_of(sums), pieces.size());
  }
  for_each_index("weft::sparse::sum", stream, pieces.size(), SumInPiece{pieces, list, integers_of(sums), true});
}

void sort_by_key(const Stream& stream, Handle& keys, Handle& items, Index bound) {
  const Index count = size_of_list(keys);
  const Pieces pieces(stream, count, 1024);
  const auto like = [&](const Handle& list) {
    return new_list(stream, count, integers_of(list).wide ? std::numeric_limits<Index>::max() : 0);
  };
  Handle new_keys = like(keys), new_items = like(items);
  const Handle places = new_list(stream, pieces.size() * SortPiece::digits, count);
  for (int shift = 0; shift < 63 && (bound - 1) >> shift > 0; shift += SortPiece::bits) {
    SortPiece each{pieces,
                   integers_of(keys),
                   integers_of(items),
                   integers_of(new_keys),
                   integers_of(new_items),
                   integers_of(places),
                   shift,
                   false};
    for_each_index("weft::sparse::sort", stream, pieces.size(), each);
    sum_earlier(stream, each.places, size_of_list(places));
    each.moves = true;
    for_each_index("weft::sparse::sort", stream, pieces.size(), each);
    std::swap(keys, new_keys);
    std::swap(items, new_items);
  }
}

}  // namespace weft::detail
