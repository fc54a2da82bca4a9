#include <weft/blas/iamax.hpp>

#include <weft/backends/math.hpp>
#include <weft/blas/detail/reduce.hpp>

#include <cstdint>
#include <cstring>
#include <limits>

namespace weft::detail::level1 {
namespace {

struct Candidate {
  static constexpr Index none = std::numeric_limits<Index>::max();
  std::uint64_t merit = 0;
  Index index = none;
};

/// The greater merit wins, and among equals the lower index. That is a total order, so any merging gives one result.
struct Best : Reduction<Best> {
  template <class State>
  WEFT_INLINE static State init() {
    return {};
  }
  WEFT_INLINE static Candidate merge(Candidate a, Candidate b) {
    return b.merit > a.merit || (b.merit == a.merit && b.index < a.index) ? b : a;
  }
};

template <class R, int Parts>
struct Search {
  using Real = R;
  using Working = R;
  using Merge = Best;
  using Partial = Candidate;
  static constexpr int parts = Parts;
  static constexpr bool merges_in_any_order = true;
  static constexpr int chains = 1;
  static constexpr R largest = std::numeric_limits<R>::max();

  R sign;  ///< 1 to find the greatest, -1 the least.

  template <int N>
  struct Accumulator {
    Candidate best;
    bool bounded = false;
    R bound = 0;  ///< If `bounded`, a later element whose sign * magnitude is at most this cannot win.
  };

  /// A complex element has its magnitude in both of its places.
  template <int N>
  WEFT_INLINE static Pack<R, N> magnitudes(const Pack<R, N>& x) {
    if constexpr (Parts == 2) {
      return absolute(x) + swap_parts(absolute(x));
    } else {
      return absolute(x);
    }
  }

  /// Few batches hold a new best, and the others are ruled out in one go.
  template <int N, int Count>
  WEFT_INLINE bool skips(const Accumulator<N>& so_far, const Pack<R, N> (&x)[Count]) const {
    if constexpr (is_vector_width<N>) {
      auto within = sign * magnitudes(x[0]).raw <= so_far.bound;
      for (int k = 1; k < Count; ++k) within &= sign * magnitudes(x[k]).raw <= so_far.bound;
      return so_far.bounded && math::all_true(within);
    } else {
      bool within = so_far.bounded;
      WEFT_UNROLL
      for (int k = 0; k < Count * N; k += Parts) within = within && sign * magnitudes(x[k / N])[k % N] <= so_far.bound;
      return within;
    }
  }

  template <int N>
  WEFT_INLINE void add(Accumulator<N>& to, Index i, const Pack<R, N>& x, const Pack<R, N>&) const {
    const Pack<R, N> a = absolute(x), magnitude = magnitudes(x);
    WEFT_UNROLL
    for (int k = 0; k < N; k += Parts) {
      if (to.bounded && sign * magnitude[k] <= to.bound) continue;
      const std::uint64_t merit = merit_of(magnitude[k], a[k], a[k + Parts - 1]);
      if (merit <= to.best.merit) continue;
      to.best = {merit, (i + k) / Parts};
      to.bounded = magnitude[k] <= largest;
      to.bound = sign * magnitude[k];
    }
  }

  // The bits of a double that is not negative rise with it, and leave room above for sums that overflow, for infinity
  // and for NaN. The result is never 0.
  WEFT_INLINE std::uint64_t merit_of(R magnitude, R re, R im) const {
    constexpr std::uint64_t doubled = std::uint64_t{1} << 52, infinite = std::uint64_t{1} << 63;
    if (magnitude != magnitude) return ~std::uint64_t{0};
    auto bits = with_bits_of<std::uint64_t>(double{magnitude});
    if (Parts == 2 && magnitude > largest) {
      const R half = re / 2 + im / 2;
      bits = half > largest ? infinite : with_bits_of<std::uint64_t>(double{half}) + doubled;
    }
    return 1 + (sign > 0 ? bits : infinite - bits);
  }

  template <int N>
  WEFT_INLINE static Candidate close(const Accumulator<N>& from) {
    return from.best;
  }

  /// Tells the candidate in these words of a message that so many elements come before those that it has seen.
  static void shift(double* words, Index elements) {
    Candidate best;
    std::memcpy(reinterpret_cast<std::byte*>(&best), words, sizeof best);
    best.index = best.index > Candidate::none - elements ? Candidate::none : best.index + elements;
    std::memcpy(words, &best, sizeof best);
  }

  WEFT_INLINE static void finish(const Candidate& best, std::byte* to) {
    *reinterpret_cast<Index*>(to) = best.index == Candidate::none ? -1 : best.index;
  }
};

void search(Routine routine, const Stream& stream, const TypedArray& x, const Destination& to) {
  const Operands operands(routine, stream, x);
  with_arithmetic(x.type, holds_complex(x.type), [&]<class R, int Parts>() {
    reduce(operands, operands.route(), Search<R, Parts>{routine == Routine::iamax ? R{1} : R{-1}}, to);
  });
}

}  // namespace

void iamax(const Stream& stream, const TypedArray& x, const Destination& to) { search(Routine::iamax, stream, x, to); }
void iamin(const Stream& stream, const TypedArray& x, const Destination& to) { search(Routine::iamin, stream, x, to); }

}  // namespace weft::detail::level1
