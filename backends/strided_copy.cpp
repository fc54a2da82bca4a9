// The copies and fills of copy.hpp that take a kernel.
#include <weft/backends/copy.hpp>

#include <weft/backends/parallel.hpp>
#include <weft/backends/plane.hpp>
#include <weft/backends/target.hpp>
#include <weft/backends/walk.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace weft::detail {

/// Stands for `Size` bytes of any type, which an integer could not without breaking the aliasing rules.
template <int Size>
struct alignas(Size) Word {
  unsigned char bytes[Size];
};

template <int Size>
struct MoveWords {
  template <int>
  KOKKOS_FUNCTION void run(const Stretch s) const {
    if (s.count > 16 && s.to_step == Size && s.from_step == Size) {
      memcpy(s.to, s.from, static_cast<std::size_t>(s.count) * Size);
      return;
    }
    for (Index i = 0; i < s.count; ++i) {
      *reinterpret_cast<Word<Size>*>(s.to + i * s.to_step) =
          *reinterpret_cast<const Word<Size>*>(s.from + i * s.from_step);
    }
  }
};

template <int Size>
struct SetWords {
  Word<Size> value;

  template <int>
  KOKKOS_FUNCTION void run(const Stretch s) const {
    const Word<Size> word = value;
    for (Index i = 0; i < s.count; ++i) *reinterpret_cast<Word<Size>*>(s.to + i * s.to_step) = word;
  }
};

template <int Size>
struct MoveListedWords {
  Listed to;
  Listed from;
  int words;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Index target = to.indices != nullptr ? to.indices[i] : i;
    if (target < 0) return;
    const Index source = from.indices != nullptr ? from.indices[i] : i;
    for (int w = 0; w < words; ++w) {
      reinterpret_cast<Word<Size>*>(to.data + target * to.step)[w] =
          reinterpret_cast<const Word<Size>*>(from.data + source * from.step)[w];
    }
  }
};

namespace {

Index address_bits(const std::byte* data) { return static_cast<Index>(reinterpret_cast<std::uintptr_t>(data)); }

/// Calls `f` with the size of the widest word that divides all the numbers or-ed into `bits`.
template <class F>
void with_widest_word(Index bits, const F& f) {
  if (bits % 16 == 0) return f(std::integral_constant<int, 16>());
  if (bits % 8 == 0) return f(std::integral_constant<int, 8>());
  if (bits % 4 == 0) return f(std::integral_constant<int, 4>());
  if (bits % 2 == 0) return f(std::integral_constant<int, 2>());
  f(std::integral_constant<int, 1>());
}

bool starts_with_bytes(const Walk& walk) { return walk.axes[0].to_step == 1 && walk.axes[0].from_step == 1; }

/// The addresses, the length of the first axis and the steps of the others, or-ed together.
Index alignment_bits(const Walk& walk) {
  if (!starts_with_bytes(walk)) return 1;
  Index bits = address_bits(walk.to) | address_bits(walk.from) | walk.axes[0].extent;
  for (int a = 1; a < walk.rank; ++a) bits |= walk.axes[a].to_step | walk.axes[a].from_step;
  return bits;
}

/// Turns a first axis of bytes into one of words.
Walk in_words(Walk walk, Index size) {
  if (size > 1) walk.axes[0] = {walk.axes[0].extent / size, size, size};
  walk.merge();
  return walk;
}

/// A host's copy whose source is contiguous on the axis `down`, and its destination on the first.
struct CopyTiles {
  Walk walk;
  int down, size;
  TileShape tile = tile_shape(walk.axes[down].extent, walk.axes[0].extent, size);

  Index length_on(int axis) const { return axis == 0 ? tile.cols : axis == down ? tile.rows : 1; }
  Index tiles_on(int axis) const { return (walk.axes[axis].extent + length_on(axis) - 1) / length_on(axis); }

  void operator()(const SingleLane& lane) const {
    Index tiles = 1, bytes = size;
    for (int a = 0; a < walk.rank; ++a) tiles *= tiles_on(a), bytes *= walk.axes[a].extent;
    const Share own = even_share(tiles, lane.group(), lane.groups());
    for (Index t = own.first; t < own.last; ++t) {
      Plane<std::byte> to{walk.to, walk.axes[down].to_step, size};
      Plane<const std::byte> from{walk.from, size, walk.axes[0].from_step};
      Index left[max_rank + 1]{}, rest = t;
      for (int a = 0; a < walk.rank; rest /= tiles_on(a++)) {
        const Index first = rest % tiles_on(a) * length_on(a);
        to.data += first * walk.axes[a].to_step, from.data += first * walk.axes[a].from_step;
        left[a] = walk.axes[a].extent - first;
      }
      copy_plane(to, from, std::min(left[down], tile.rows), std::min(left[0], tile.cols), size,
                 bytes >= least_uncached_bytes);
    }
    fence_uncached_stores();
  }
};

/// Gives false, and does nothing, unless the two are contiguous on different axes.
bool copy_in_tiles(const Stream& stream, const Walk& walk, int size) {
  constexpr Index worth_a_thread = 16384, least_plane = 64;
  Index elements = 1;
  int down = 0;
  for (int a = 0; a < walk.rank; ++a) {
    elements *= walk.axes[a].extent;
    if (walk.axes[a].from_step == size) down = a;
  }
  if (down == 0 || walk.axes[0].to_step != size || elements == 0 ||
      walk.axes[0].extent * walk.axes[down].extent < least_plane)
    return false;
  Cpu::launch<Bounds<1>>(stream, "weft::copy",
                         {std::clamp<Index>(elements / worth_a_thread, 1, Cpu::processors(stream))},
                         CopyTiles{walk, down, size});
  return true;
}

}  // namespace

void copy_strided(const Stream& stream, const Pairing& pairing, int element_size) {
  const Walk walk(pairing, element_size);
  if (walk.rank == 1 && starts_with_bytes(walk)) {
    return copy_bytes(stream, own_memory(stream), walk.to, walk.from, static_cast<std::size_t>(walk.axes[0].extent));
  }
  with_widest_word(alignment_bits(walk), [&]<class Size>(Size) {
    const Walk words = in_words(walk, Size::value);
    if (!stream.on_host() || !copy_in_tiles(stream, words, Size::value))
      for_each_stretch("weft::copy", stream, words, MoveWords<Size::value>{});
  });
}

void fill_strided(const Stream& stream, Pairing pairing, const std::byte* value, int element_size) {
  if (address_bits(pairing.to) % element_size != 0) {  // A std::complex is aligned only as its parts are.
    const int half = element_size / 2;
    fill_strided(stream, pairing, value, half);
    pairing.to += half;
    return fill_strided(stream, pairing, value + half, half);
  }
  pairing.from = pairing.to;
  pairing.from_steps = pairing.to_steps;
  const Walk walk(pairing, element_size);
  with_widest_word(alignment_bits(walk), [&]<class Size>(Size) {
    SetWords<Size::value> set{};
    for (int i = 0; i < Size::value; ++i) set.value.bytes[i] = std::to_integer<unsigned char>(value[i % element_size]);
    for_each_stretch("weft::fill", stream, in_words(walk, Size::value), set);
  });
}

void copy_listed(const Stream& stream, const Listed& to, const Listed& from, Index count, int element_size) {
  with_widest_word(address_bits(to.data) | address_bits(from.data) | element_size, [&]<class Size>(Size) {
    for_each_index("weft::copy_listed", stream, count,
                   MoveListedWords<Size::value>{to, from, element_size / Size::value});
  });
}

}  // namespace weft::detail
