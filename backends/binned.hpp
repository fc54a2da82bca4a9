// Sums of reals that have the same bits in any order, after the binned numbers of Ahrens, Demmel and Nguyen.
//
// The range of a double is cut at fixed places into levels of 40 bits. A term has a digit on each level: what is left
// of it there, rounded to the nearest. A sum adds the digits on the level of its largest term and on the two below, and
// that is exact. A larger term drops whole levels, so the outcome depends on nothing but the set of terms.
//
// `V` is a double, or a vector whose elements are sums of their own. The bytes of an empty sum are zeros.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/backends/reduction.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// The terms whose digits add up exactly in a double.
inline constexpr Index most_digit_terms = Index{1} << 14;

template <class T>
inline constexpr int words_in = sizeof(T) / 8;

inline namespace WEFT_SIMD {

struct HigherLevel {
  template <class Tag>
  WEFT_INLINE Tag operator()(Tag a, Tag b) const {
    return math::maximum(a, b);
  }
};

/// A sum of at most `most_digit_terms`, which it does not count. Its user raises it before it takes a larger term.
template <class V>
struct Digits {
  using Tag = typename math::BitsIn<V>::type;
  static constexpr int folds = 3;

  /// Its high half is the level, as a step in a double's exponent. Its low half is for a count.
  Tag tag{};
  /// In units of the top level's digits. The first also takes in infinities and NaNs, and then the others mean nothing.
  V low[folds]{};

  /// It has the order of the terms' magnitudes, and is less than the tag of a sum that can take `x`.
  WEFT_INLINE static Tag reach_of(V x) { return (math::magnitude_bits(x) | count_bits) - (Index{47} << 52); }

  WEFT_INLINE static Tag level_for(Tag reach) {
    const Tag none{}, number = (((reach >> 52) + 80) * 1639 >> 16) - 1;  // That divides by 40.
    return (number < 0 ? none : number > top_level ? none + top_level : number) * one_level;
  }

  WEFT_INLINE Tag level() const { return tag & ~count_bits; }

  WEFT_INLINE void raise_to(Tag wanted) {
    const Tag rise = wanted > level() ? wanted - level() : Tag{};
    shift(low, rise);
    tag += rise;
  }

  /// The product with the scale is exact, so a compiler may contract it.
  WEFT_INLINE void deposit(V x) {
    V rest = math::times(x, with_bits_of<V>((Index{2038} << 52) - level()));
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k) {
      const V digit = in_multiples(rest, k == 0 ? 1 : k == 1 ? down : down * down);
      low[k] = math::plus(low[k], digit);
      rest = math::minus(rest, digit);
    }
  }

  /// In those units.
  WEFT_INLINE V total() const {
    const Split top = split_sum(low[0], low[1]);
    return unless_infinite(math::plus(top.sum, math::plus(top.error, low[2])));
  }

  WEFT_INLINE V unit() const { return with_bits_of<V>(level() + (Index{8} << 52)); }

 protected:
  static constexpr Index one_level = Index{40} << 52, top_level = 50, count_bits = 0xffffffff;
  static constexpr double down = 0x1p-40;

  struct Split {
    V sum, error;
  };

  /// Knuth's TwoSum.
  WEFT_INLINE static Split split_sum(V a, V b) {
    using math::minus;
    const V sum = math::plus(a, b), of_b = minus(sum, a);
    return {sum, math::plus(minus(a, minus(sum, of_b)), minus(b, of_b))};
  }

  /// The nearest multiple of a power of two.
  WEFT_INLINE static V in_multiples(V x, double step) {
    const V shifter = 0x1.8p52 * step - V{};
    return math::minus(math::plus(x, shifter), shifter);
  }

  WEFT_INLINE static void shift(V (&sums)[folds], Tag rise) {
    const auto stays = rise == 0, by_one = rise == one_level, by_two = rise == 2 * one_level;
    const V first = math::times(sums[0], down - V{}), none{};
    sums[2] = stays    ? sums[2]
              : by_one ? math::times(sums[1], down - V{})
              : by_two ? math::times(first, down - V{})
                       : none;
    sums[1] = stays ? sums[1] : by_one ? first : none;
    sums[0] = stays ? sums[0] : none;
  }

  WEFT_INLINE V unless_infinite(V total) const { return math::select(math::is_finite(low[0]), total, low[0]); }
};

/// A sum of up to 2^53 terms.
template <class V>
struct Binned : Digits<V> {
  using Base = Digits<V>;
  using Base::folds, Base::level, Base::low, Base::tag;
  using Tag = typename Base::Tag;
  static constexpr bool merges_in_parts = true;

  /// What `low` had no room for, in multiples of a whole level.
  V high[folds]{};

  WEFT_INLINE static Binned of_full(const Base& digits) {
    Binned sum{digits};
    sum.tag = digits.level() + most_digit_terms;
    return sum;
  }

  /// Whether that many more terms of that reach can be deposited as it is.
  WEFT_INLINE bool has_room(Tag reach, int terms = 1) const {
    return math::all_true(reach < tag) && count() + terms <= most_digit_terms;
  }

  WEFT_INLINE void add(V x) {
    make_room(Base::reach_of(x), 1);
    this->deposit(x);
  }

  /// A vector takes one element into each of its sums, and a number all of them.
  template <int N>
  WEFT_INLINE void add(const Pack<double, N>& x) {
    if constexpr (std::is_arithmetic_v<V>) {
      Tag reach = Base::reach_of(x[0]);
      WEFT_UNROLL
      for (int i = 1; i < N; ++i) reach = math::maximum(reach, Base::reach_of(x[i]));
      make_room(reach, N);
      WEFT_UNROLL
      for (int i = 0; i < N; ++i) this->deposit(x[i]);
    } else {
      add(x.raw);
    }
  }

  template <int N>
  WEFT_INLINE void add(const Pack<float, N>& x) {
    if constexpr (std::is_arithmetic_v<V> || sizeof(V) == N * sizeof(double)) {
      add(convert<double>(x));
    } else {
      const auto halves = with_bits_of<Kokkos::Array<Pack<float, N / 2>, 2>>(x);
      add(halves[0]), add(halves[1]);
    }
  }

  /// Adds the elements of `x`, for which it must have room, and gives the sum after each. `scan(pack)` gives a pack's
  /// running sums.
  template <int N, class Scan>
  WEFT_INLINE auto add_in_turn(const Pack<double, N>& x, Scan scan) {
    Binned<decltype(x.raw)> each;
    each.tag += level();
    each.deposit(x.raw);
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k) {
      each.low[k] = math::plus(scan(Pack<double, N>{{each.low[k]}}).raw, broadcast<N>(low[k]).raw);
      each.high[k] = broadcast<N>(high[k]).raw;
      low[k] = each.low[k][N - 1];
    }
    tag += N;
    return each;
  }

  WEFT_INLINE friend Binned operator+(Binned a, Binned b) {
    if (a.count() == 0 || b.count() == 0) return a.count() == 0 ? b : a;
    if (!math::all_true(a.level() == b.level()) || a.count() + b.count() > most_digit_terms)
      a = adjusted(a, b.level()), b = adjusted(b, a.level());
    a.tag += b.count();
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k)
      a.low[k] = math::plus(a.low[k], b.low[k]), a.high[k] = math::plus(a.high[k], b.high[k]);
    return a;
  }

  /// The sum of those that `reduce(number, merge)` brings together, which are at most `most_digit_terms`.
  template <class Reduce>
  WEFT_INLINE Binned merged_by(Reduce reduce) const {
    const int top = reduce(static_cast<int>(level() >> 32), HigherLevel{});
    Binned all = adjusted(*this, Index{top} << 32);
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k) all.low[k] = reduce(all.low[k], Sum{}), all.high[k] = reduce(all.high[k], Sum{});
    all.tag = all.level() + most_digit_terms;
    return all;
  }

  /// The sum of a vector's sums.
  WEFT_INLINE Binned<double> folded() const {
    if constexpr (std::is_arithmetic_v<V>) {
      return *this;
    } else {
      constexpr int n = words_in<V>;
      const Index top = fold(HigherLevel{}, Pack<Index, n>{{level()}});
      const bool is_ready = math::all_true(level() == top) && count() * n <= most_digit_terms;
      const Binned each = is_ready ? *this : adjusted(*this, top + Tag{});
      Binned<double> all;
      all.tag = top + each.count() * n;
      WEFT_UNROLL
      for (int k = 0; k < folds; ++k)
        all.low[k] = fold(Sum{}, Pack<double, n>{{each.low[k]}}),
        all.high[k] = fold(Sum{}, Pack<double, n>{{each.high[k]}});
      return all;
    }
  }

  /// As for Digits. It depends only on each level's exact sum, and not on when that was carried.
  WEFT_INLINE V total() const {
    using math::magnitude_bits, math::plus;
    if (math::all_true((magnitude_bits(high[0]) | magnitude_bits(high[1]) | magnitude_bits(high[2])) == 0))
      return Base::total();
    const auto first = Base::split_sum(high[0], low[0]), second = Base::split_sum(high[1], low[1]),
               top = Base::split_sum(first.sum, second.sum);
    const V small = plus(plus(plus(top.error, first.error), plus(high[2], low[2])), second.error);
    return this->unless_infinite(plus(top.sum, small));
  }

 private:
  /// The terms in `low`. All sums of a vector have the same.
  WEFT_INLINE Index count() const {
    if constexpr (std::is_arithmetic_v<V>) {
      return tag & Base::count_bits;
    } else {
      return tag[0] & Base::count_bits;
    }
  }

  WEFT_INLINE void make_room(Tag reach, int terms) {
    if (!has_room(reach, terms)) [[unlikely]] {
      if (count() == 0) {
        tag = Base::level_for(reach);
      } else {
        *this = adjusted(*this, Base::level_for(reach));
      }
    }
    tag += terms;
  }

  /// On at least that level, and with no more in `low` than one term could have left.
  WEFT_OUT_OF_LINE static Binned adjusted(Binned sum, Tag wanted) {
    Base::shift(sum.high, wanted > sum.level() ? wanted - sum.level() : Tag{});
    sum.raise_to(wanted);
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k) {
      const V carry = math::select(math::is_finite(sum.low[k]),
                                   Base::in_multiples(sum.low[k], k == 0   ? 1 / Base::down
                                                                  : k == 1 ? 1
                                                                           : Base::down),
                                   V{});
      sum.high[k] = math::plus(sum.high[k], carry), sum.low[k] = math::minus(sum.low[k], carry);
    }
    sum.tag = sum.level() + 1;
    return sum;
  }
};

template <int N, bool = is_register<float, N>>
struct DoublesIn : std::type_identity<double> {};
template <int N>
struct DoublesIn<N, true> {
  using type = typename VectorOf<double, is_register<double, N> ? N : N / 2>::Type;
};

/// The quickest for packs of N.
template <int N>
using BinnedFor = Binned<typename DoublesIn<N>::type>;

}  // namespace WEFT_SIMD

/// The record of such a sum, or of such a mean. It finishes Digits too.
template <bool Averages>
struct BinnedSum : Reduction<BinnedSum<Averages>> {
  static constexpr const char* name = Averages ? "binned_mean" : "binned_sum";
  static constexpr bool bins = true, counts = Averages;
  template <class T>
  static constexpr bool takes = std::is_floating_point_v<T>;
  template <class>
  using StateFor = Binned<double>;

  template <class State>
  WEFT_INLINE static State init() {
    return {};
  }

  template <class State, class T>
  WEFT_INLINE static State accumulate(State state, T x) {
    state.add(static_cast<double>(x));
    return state;
  }

  template <class State>
  WEFT_INLINE static State merge(State a, State b) {
    return a + b;
  }

  /// A mean is right even where the sum would overflow.
  template <class State>
  WEFT_INLINE static auto finish(const State& state, [[maybe_unused]] Index count) {
    auto total = state.total();
    if constexpr (Averages) total = math::quotient(total, static_cast<double>(count) - decltype(total){});
    return math::with_one_nan(math::rounded_product(total, state.unit()));
  }
};

}  // namespace weft::detail
