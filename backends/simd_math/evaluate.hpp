// How a CPU evaluates a maths function of reals. Each function is a record with these static members:
//
//   is_usual(x...)  where `usual` is right. It takes any operands, and raises no flag.
//   usual(x...)     the result, within 4 ulp, without a branch. It never sees other operands.
//   special(x...)   optionally, the results for such others as are common in data: zeros, infinities, and what is
//                   outside the domain. It sees all operands, and raises the flags that C does.
//   standard(x...)  the C library's function, which takes what is left one element at a time. NaN is never left.
//
// It may also set `stand_in` and `is_worthwhile`, which are below.
//
// Which of them an element gets depends on nothing but itself, and so do its bits.
#pragma once

#include <weft/backends/pack.hpp>
#include <weft/backends/simd_math/formulas.hpp>
#include <weft/backends/simd_math/reals.hpp>

#include <type_traits>
#include <utility>

namespace weft::detail::simd_math {
inline namespace WEFT_SIMD {

/// What stands in for an unusual operand.
template <class F>
inline constexpr double stand_in = 0.5;
template <class F>
requires requires { F::stand_in; }
inline constexpr double stand_in<F> = F::stand_in;

/// A record may decline a processor.
template <class F, class R>
inline constexpr bool is_worthwhile = !requires {
  requires !F::template is_worthwhile<R>;
};

template <class F, class R, class... More>
[[gnu::noinline]] R with_unusual(R x, More... y);

/// Of one register. A file has one copy of this for each function and type, however many kernels call it.
template <class F, class R, class... More>
[[gnu::noinline]] R evaluate(R x, More... y) {
  if (is_all(F::is_usual(x, y...))) [[likely]]
    return F::usual(x, y...);
  return with_unusual<F>(x, y...);
}

template <class F, class R, class... More>
R with_unusual(R x, More... y) {
  const R is_usual = F::is_usual(x, y...), quiet = R::with_bits(typename R::Word{1} << (R::fraction_bits - 1));
  R result = evaluate<F>(choose(is_usual, x, stand_in<F>), choose(is_usual, y, stand_in<F>)...), is_done = is_usual;
  const auto take = [&](R where, R value) {
    result = choose(where, value, result);
    is_done = is_done | where;
  };
  take(is_nan(x), x | quiet);
  (take(is_nan(y), y | quiet), ...);
  if constexpr (requires { F::special(x, y...); }) {
    const Special<R> special = F::special(x, y...);
    take(special.where & ~is_usual, special.value);
  }
  if (is_all(is_done)) return result;
  using T = typename R::Element;
  WEFT_NO_UNROLL
  for (int i = 0; i < R::lanes; ++i) {
    if (is_done.bits[0][i] >> R::sign_place != 0) continue;
    const T value = F::standard(typename R::Vector(x.bits[0])[i], typename R::Vector(y.bits[0])[i]...);
    result.bits[0][i] = with_bits_of<typename R::Word>(math::as_written(value));
  }
  return result;
}

/// A register that repeats the elements of `x`.
template <class T, int N, int... Lane>
WEFT_INLINE Registers<T, 0> filled(const Pack<T, N>& x, std::integer_sequence<int, Lane...>) {
  using R = Registers<T, 0>;
  if constexpr (N == 1) {
    return R::with_bits(with_bits_of<typename R::Word>(x[0]));
  } else if constexpr (N == R::lanes) {
    return R(typename R::Words(x.raw));
  } else {
    return R(typename R::Words(shuffled<Lane % N...>(x, x).raw));
  }
}

/// F of packs of any size.
template <class F, class T, int N, class... More>
WEFT_INLINE Pack<T, N> of_packs(const Pack<T, N>& x, const More&... y) {
  using R = Registers<T, 0>;
  if constexpr (N > R::lanes) {
    constexpr auto half = std::make_integer_sequence<int, N / 2>{};
    const Pack<T, N / 2> halves[] = {of_packs<F>(part<0>(x, half), part<0>(y, half)...),
                                     of_packs<F>(part<N / 2>(x, half), part<N / 2>(y, half)...)};
    return with_bits_of<Pack<T, N>>(halves);
  } else {
    constexpr auto lanes = std::make_integer_sequence<int, R::lanes>{};
    const Pack<T, R::lanes> whole{{typename R::Vector(evaluate<F>(filled(x, lanes), filled(y, lanes)...).bits[0])}};
    if constexpr (N == R::lanes) {
      return whole;
    } else {
      return part<0>(whole, std::make_integer_sequence<int, N>{});
    }
  }
}

template <class F, class V, int... I, class R = Registers<typename ElementIn<V>::type, I...>>
[[gnu::noinline]] void evaluate_each(V* x, std::integer_sequence<int, I...>) {
  const auto all = R(typename R::Words(x[I])...);
  if (is_all(F::is_usual(all))) [[likely]] {
    const R result = F::usual(all);
    ((x[I] = V(result.bits[I])), ...);
  } else {
    ((x[I] = V(evaluate<F>(Registers<typename R::Element, 0>(all.bits[I])).bits[0])), ...);
  }
}

/// Replaces each vector by F of it. That is quicker than one after another, and takes longer to compile.
template <class F>
struct InStep {
  template <class V, int Count>
  requires(sizeof(V) == simd_bytes && is_real<V>) WEFT_INLINE static void each(V (&x)[Count]) {
    evaluate_each<F>(x, std::make_integer_sequence<int, Count>{});
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail::simd_math
