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

/// Accesses N reals: as one pack, or if not `Packed` as the parts of one element. They start at real number i + step,
/// where one of the two is even. Keeping the constant `step` apart takes its multiplication out of the loop.
template <int N, bool Packed>
struct Access {
  static constexpr int size = N;
  static constexpr bool packed = Packed;

  template <class R>
  WEFT_INLINE static Pack<R, N> load(const Reals<R>& vector, Index i, Index step) {
    const R* const from = address(vector, i, step);
    if (in_one_piece(from)) return load_pack<N>(from);
    return tabulate<R, N>([=](int k) { return from[k]; });
  }

  template <class R>
  WEFT_INLINE static void store(const Reals<R>& vector, Index i, Index step, const Pack<R, N>& pack) {
    R* const to = address(vector, i, step);
    if (in_one_piece(to)) return store_pack(to, pack);
    for (int k = 0; k < N; ++k) to[k] = pack[k];
  }

  /// A std::complex may be aligned only as its parts are, which is too little for a GPU.
  template <class R>
  WEFT_INLINE static bool in_one_piece(const R* at) {
    return Packed || N == 1 || WEFT_ON_HOST || reinterpret_cast<std::uintptr_t>(at) % (N * sizeof(R)) == 0;
  }

  template <class R>
  WEFT_INLINE static R* address(const Reals<R>& vector, Index i, Index step) {
    return Packed ? vector.data + i + step : vector.data + vector.offset(i) + vector.offset(step);
  }
};

/// One lane's part of the reals from `begin` to `end`: every `Lanes`-th access.
template <int Lanes, class A>
struct Stretch : A {
  static constexpr Index step = Lanes * A::size;
  Index begin;
  Index end;
  int lane;

  /// Calls `f(count, i)` for the accesses at i, i + step and so on. `count` is a std::integral_constant: `Batch` or 1.
  template <int Batch, class F>
  WEFT_INLINE void for_each_batch(F f) const {
    Index i = begin + lane * A::size;
    if constexpr (Batch > 1) {
      WEFT_ROLLED
      for (; i + (Batch - 1) * step < end; i += Batch * step) f(std::integral_constant<int, Batch>(), i);
    }
    WEFT_ROLLED
    for (; i < end; i += step) f(std::integral_constant<int, 1>(), i);
  }
};

/// A group has `Lanes` lanes, a pack `Width` reals, and an element `Parts` reals. All are powers of two.
template <class Target, class R, int Lanes, int Width, int Parts>
struct Sweep {
  static constexpr int lanes = Lanes;

  /// Makes at most `most` chunks, of at least `least` reals and at least one access a lane.
  Sweep(const Reals<R>& first, const Reals<R>& second, Index least, Index most)
      : x(first),
        y(second),
        packed(x.contiguous() && y.contiguous() && (!Target::is_gpu || (x.aligned(16) && y.aligned(16)))) {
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
    if (begin < middle) f(Stretch<lanes, Access<Width, true>>{{}, begin, middle, lane});
    if (middle < end) f(Stretch<lanes, Access<Parts, false>>{{}, middle, end, lane});
  }

  /// A CPU's own prefetcher keeps up with contiguous vectors, but not with strided ones.
  template <class A, int Count>
  WEFT_INLINE void look_ahead(Index i) const {
    if constexpr (!Target::is_gpu && !A::packed && Count > 1) {
      for (const Index ahead : {128 * Parts, (128 + Count / 2) * Parts}) {
        prefetch(A::address(x, i, ahead));
        prefetch(A::address(y, i, ahead));
      }
    }
  }

  Reals<R> x;
  Reals<R> y;
  bool packed;
  Index chunk;
};

}  // namespace weft::detail::level1
