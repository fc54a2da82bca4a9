#include <weft/core/detail/sparse/lists.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>

#include <array>
#include <limits>
#include <utility>

namespace weft::detail {

/// Replaces each element by the sum of those before it.
struct SumEarlier {
  using value_type = Index;

  Integers list;

  WEFT_INLINE void operator()(Index i, Index& sum, bool is_final) const {
    const Index element = list[i];
    if (is_final) list.set(i, sum);
    sum += element;
  }
};

/// [0, count), cut into pieces that one thread takes each.
struct Pieces {
  Index count, length;

  WEFT_INLINE Index size() const { return (count + length - 1) / length; }
  WEFT_INLINE Index begin(Index piece) const { return piece * length; }
  WEFT_INLINE Index end(Index piece) const { return count - begin(piece) < length ? count : begin(piece) + length; }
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

void sort_by_key(const Stream& stream, Handle& keys, Handle& items, Index bound) {
  const Index count = size_of_list(keys);
  const Pieces pieces{count, stream.on_host() ? 65536 : 1024};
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
    scan_indices("weft::sparse::sum", stream, size_of_list(places), SumEarlier{each.places});
    each.moves = true;
    for_each_index("weft::sparse::sort", stream, pieces.size(), each);
    std::swap(keys, new_keys);
    std::swap(items, new_items);
  }
}

}  // namespace weft::detail
