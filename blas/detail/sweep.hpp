// How weft's own kernels go through their vectors, on any target. Each group of lanes takes one chunk: in packs as wide
// as the hardware's where memory allows, and otherwise an element at a time.
#pragma once

#include <weft/backends/fail.hpp>
#include <weft/backends/rolled.hpp>
#include <weft/backends/target.hpp>
#include <weft/blas/detail/reals.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace weft::detail::level1 {

/// The packs that a lane loads before it uses the first.
inline constexpr int batch_size = 4;

/// A lane's place in a vector. Its accesses are `Lanes` apart, and take N reals each: neighbours in a `Packed` vector,
/// and otherwise the parts of one element.
template <class R, int Lanes, int N, bool Packed>
class Cursor {
 public:
  static constexpr int size = N;
  static constexpr Index step = Index{Lanes} * N;

  /// At real number `i`. To go beyond its first access, `i` or `step` must be even.
  WEFT_INLINE Cursor(const Reals<R>& vector, Index i) : vector_(vector), at_(vector.data + offset(i)) {}

  /// Of the `k`-th access from here.
  WEFT_INLINE R* address(int k) const { return at_ + offset(k * step); }
  WEFT_INLINE void advance(int count) { at_ = address(count); }

  WEFT_INLINE Pack<R, N> load(int k) const {
    const R* const from = address(k);
    if (in_one_piece(from)) return load_pack<N>(from);
    return tabulate<R, N>([=](int part) { return from[part]; });
  }

  WEFT_INLINE void store(int k, const Pack<R, N>& pack) const {
    R* const to = address(k);
    if (in_one_piece(to)) return store_pack(to, pack);
    for (int part = 0; part < N; ++part) to[part] = pack[part];
  }

 private:
  WEFT_INLINE Index offset(Index i) const { return Packed ? i : vector_.offset(i); }

  /// A std::complex may be aligned only as its parts are, which is too little for a GPU.
  WEFT_INLINE static bool in_one_piece(const R* at) {
    return Packed || N == 1 || WEFT_ON_HOST || reinterpret_cast<std::uintptr_t>(at) % (N * sizeof(R)) == 0;
  }

  Reals<R> vector_;
  R* at_;
};

/// One lane's part of the reals from `begin` to `end`.
template <class R, int Lanes, int N, bool Packed>
struct Stretch {
  using Place = Cursor<R, Lanes, N, Packed>;
  Reals<R> x;
  Reals<R> y;
  Index begin;
  Index end;
  int lane;

  /// Calls `f(count, i, in_x, in_y)` for the `count` accesses from real number `i`, with a Cursor in each vector.
  /// `count` is a std::integral_constant: `Batch` or 1.
  template <int Batch, class F>
  WEFT_INLINE void for_each_batch(F f) const {
    Index i = begin + Index{lane} * N;
    if constexpr (Batch > 1) {
      // A CPU's own prefetcher keeps up with contiguous vectors, but not with long strided ones.
      const bool looks_ahead = Lanes == 1 && !Packed && end - begin >= 4096;
      Place in_x(x, i), in_y(y, i);
      WEFT_ROLLED
      for (; i + (Batch - 1) * Place::step < end; i += Batch * Place::step, in_x.advance(Batch), in_y.advance(Batch)) {
        if (looks_ahead) {
          prefetch(in_x.address(128));
          prefetch(in_y.address(128));
        }
        f(std::integral_constant<int, Batch>(), i, in_x, in_y);
      }
    }
    WEFT_ROLLED
    for (; i < end; i += Place::step) f(std::integral_constant<int, 1>(), i, Place(x, i), Place(y, i));
  }
};

/// A group has `Lanes` lanes, a pack `Width` reals, and an element `Parts` reals. All are powers of two.
template <class R, int Lanes, int Width, int Parts>
struct Sweep {
  static constexpr int lanes = Lanes;

  /// Makes at most `most` chunks, of at least `least` reals and at least one access a lane.
  Sweep(const Reals<R>& first, const Reals<R>& second, Index least, Index most)
      : x(first),
        y(second),
        packed(x.contiguous() && y.contiguous() && (Lanes == 1 || (x.aligned(16) && y.aligned(16)))) {
    const Index wanted = most == 1 || x.size <= least ? x.size : std::max(least, (x.size + most - 1) / most);
    const Index unit = Index{Lanes} * (packed || Lanes == 1 ? Width : Parts);
    chunk = (wanted + unit - 1) & -unit;
  }

  Index groups() const { return x.size <= chunk ? 1 : (x.size + chunk - 1) / chunk; }

  /// Calls `f` with each Stretch of that lane, in order.
  template <class F>
  WEFT_INLINE void for_each_stretch(Index group, int lane, F f) const {
    const Index begin = group * chunk;
    const Index end = x.size - begin < chunk ? x.size : begin + chunk;
    const Index middle = packed ? end & -Index{Width} : begin;
    if (begin < middle) f(Stretch<R, Lanes, Width, true>{x, y, begin, middle, lane});
    if (middle < end) f(Stretch<R, Lanes, Parts, false>{x, y, middle, end, lane});
  }

  Reals<R> x;
  Reals<R> y;
  bool packed;
  Index chunk;
};

}  // namespace weft::detail::level1
