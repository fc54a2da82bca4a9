// The copies and fills of copy.hpp that take a kernel.
#include <weft/backends/copy.hpp>

#include <weft/backends/parallel.hpp>
#include <weft/backends/target.hpp>
#include <weft/backends/tiled_copy.hpp>
#include <weft/backends/walk.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace weft::detail {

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

template <int Size>
void copy_words(const Stream& stream, const Walk& walk) {
  const int down = axis_to_turn(walk, Size);
  if (down > 0 && stream.on_host()) return copy_tiles_on_host(stream, walk, down, Size);
#ifdef WEFT_HAS_GPU
  if (down > 0 && TurnTiles<Size>::suits(walk, down)) {
    const TurnTiles<Size> kernel(walk, down);
    return Gpu::launch<Bounds<max_team_size>>(stream, "weft::copy", kernel.grid(), kernel);
  }
#endif
  for_each_stretch("weft::copy", stream, walk, MoveWords<Size>{});
}

}  // namespace

void copy_strided(const Stream& stream, const Pairing& pairing, int element_size) {
  const Walk walk(pairing, element_size);
  if (walk.rank == 1 && starts_with_bytes(walk)) {
    return copy_bytes(stream, own_memory(stream), walk.to, walk.from, static_cast<std::size_t>(walk.axes[0].extent));
  }
  with_widest_word(alignment_bits(walk),
                   [&]<class Size>(Size) { copy_words<Size::value>(stream, in_words(walk, Size::value)); });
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
