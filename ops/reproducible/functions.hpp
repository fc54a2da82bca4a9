// For each function, the one that a reproducible program has in its place. A function that is not listed here is
// refused.
#pragma once

#include <weft/backends/simd_math/portable.hpp>
#include <weft/ops/elementwise.hpp>
#include <weft/ops/functions/fixed_point.hpp>
#include <weft/ops/functions/reproducible_reductions.hpp>
#include <weft/ops/functions/sparse.hpp>
#include <weft/ops/ready_made/moments.hpp>
#include <weft/ops/rewrites/derivatives/linear_recurrence.hpp>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// F, where that would leave a choice to the compiler or the processor.
template <class F>
struct Portable {};

template <class F>
inline constexpr std::uint64_t hash_of<Portable<F>> = hash_of_all(hash_of<F>, 1);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_PORTABLE(F, evaluation, parameters, expression)            \
  template <>                                                           \
  struct Portable<F> : InnerFunction<F::cost, Evaluation::evaluation> { \
    template <class V>                                                  \
    WEFT_INLINE auto operator() parameters const {                      \
      return expression;                                                \
    }                                                                   \
  }

#define WEFT_PORTABLE_MATHS(F)                                  \
  template <>                                                   \
  struct Portable<F> : InnerFunction<2 * F::cost> {             \
    template <class... V>                                       \
    WEFT_INLINE auto operator()(V... x) const {                 \
      return simd_math::Portably<simd_math::F>::standard(x...); \
    }                                                           \
  };                                                            \
  template <>                                                   \
  struct SimdForm<Portable<F>> {                                \
    using Type = simd_math::Portably<simd_math::F>;             \
  }
// NOLINTEND(bugprone-macro-parentheses)

WEFT_PORTABLE_MATHS(Exp);
WEFT_PORTABLE_MATHS(Exp2);
WEFT_PORTABLE_MATHS(Expm1);
WEFT_PORTABLE_MATHS(Log);
WEFT_PORTABLE_MATHS(Log1p);
WEFT_PORTABLE_MATHS(LogAddExp);
WEFT_PORTABLE_MATHS(Sigmoid);
WEFT_PORTABLE_MATHS(Tanh);
WEFT_PORTABLE_MATHS(Pow);
WEFT_PORTABLE_MATHS(Hypotenuse);
WEFT_PORTABLE_MATHS(Sin);
WEFT_PORTABLE_MATHS(Cos);

WEFT_PORTABLE(Minimum, simd, (V a, V b), Ordered<Min>::merge(a, b));
WEFT_PORTABLE(Maximum, simd, (V a, V b), Ordered<Max>::merge(a, b));
WEFT_PORTABLE(Clamp, simd, (V x, V low, V high), Ordered<Min>::merge(Ordered<Max>::merge(x, low), high));
WEFT_PORTABLE(CopySign, simd, (V size, V sign), math::copysign(size, math::with_one_nan(sign)));
WEFT_PORTABLE(Square, simd, (V x), math::real(math::rounded_product(x, math::conj(x))));
WEFT_PORTABLE(ScaleAndShift, simd, (V x, V factor, V offset), math::minus(math::rounded_product(x, factor), offset));

#undef WEFT_PORTABLE_MATHS
#undef WEFT_PORTABLE

/// A compiler that saw a power of two as the divisor could multiply instead, and contract that with an addition.
template <>
struct Portable<Divide> : InnerFunction<Divide::cost, Evaluation::simd> {
  template <class V>
  WEFT_INLINE V operator()(V a, V b) const {
    return math::quotient(a, math::unknown(b));
  }
  template <std::floating_point T, int Count>
  WEFT_INLINE static void each_with(T (&a)[Count], T b) {
    math::divide_each(a, math::unknown(b));
  }
};

/// As Divide, for complex numbers.
struct ComplexQuotient : InnerFunction<8> {
  static constexpr const char* name = "complex_quotient";
  template <class R>
  WEFT_INLINE Complex<R> operator()(Complex<R> a, Complex<R> b) const {
    return a.divided_by(b, [](R x, R y) { return math::rounded_product(x, y); });
  }
};

struct WithOneNan : InnerFunction<1, Evaluation::simd> {
  static constexpr const char* name = "with_one_nan";
  template <class V>
  WEFT_INLINE V operator()(V x) const {
    return math::with_one_nan(x);
  }
};

template <class F, class... All>
concept OneOf = (std::is_same_v<F, All> || ...);

/// Whether F only compares or moves numbers of that kind, or rounds as IEEE 754 demands.
template <class F, Kind K>
constexpr bool is_exact() {
  if constexpr (std::is_void_v<F> || K <= integers) {
    return !is_foreign<F>;
  } else if constexpr (requires { F::gives; }) {
    const bool computes_nothing = F::cost == 0 || F::gives >= Gives::comparison || F::purpose == Purpose::reads_memory;
    return computes_nothing ||
           OneOf<F, Add, Subtract, Multiply, Negate, Conjugate, Round, MadeFinite, NotFinite, RealSign<false>,
                 RealSign<true>, WithInfinities, WithUnstored<Sum>> ||
           (K == reals && OneOf<F, Modulo, FloorDivide, Abs, Sign, Floor, Ceil, Truncate, Sqrt, Rsqrt, MaskedProduct,
                                ScaleFor, ScaleForMagnitude, FromLimbs, Average>);
  } else {
    return OneOf<F, Prod, FirstMax>;  // ordered.hpp leaves a product only one factor that is not 1.
  }
}

/// Does not compile.
template <class F>
constexpr void refuse_to_reproduce() {
  static_assert(!is_foreign<F>,
                "weft::reproducible: a functor, of weft::map or row_reduce, cannot give the same bits everywhere");
#define WEFT_REFUSE(Functor, name) \
  static_assert(!std::is_same_v<F, Functor>, "weft::reproducible: " name " cannot give the same bits everywhere");
// clang-format off
#define WEFT_ALL_REFUSED(X)                                                                                       \
  X(CubeRoot, "cbrt") X(Log2, "log2") X(Log10, "log10") X(Erf, "erf") X(Erfc, "erfc") X(LogGamma, "lgamma")       \
  X(Tan, "tan") X(Asin, "asin") X(Acos, "acos") X(Atan, "atan") X(Atan2, "atan2") X(Sinh, "sinh") X(Cosh, "cosh") \
  X(Asinh, "asinh") X(Acosh, "acosh") X(Atanh, "atanh") X(Abs, "a complex abs") X(Sign, "a complex sign")         \
  X(Sqrt, "a complex sqrt") X(Rsqrt, "a complex rsqrt") X(Exp, "a complex exp") X(Exp2, "a complex exp2")         \
  X(Expm1, "a complex expm1") X(Log, "a complex log") X(Log1p, "a complex log1p") X(Sigmoid, "a complex sigmoid") \
  X(Tanh, "a complex tanh") X(Pow, "a complex pow") X(Sin, "a complex sin") X(Cos, "a complex cos")
// clang-format on
#define WEFT_LISTED(Functor, name) , Functor
  WEFT_ALL_REFUSED(WEFT_REFUSE)
  static_assert(is_foreign<F> || OneOf<F WEFT_ALL_REFUSED(WEFT_LISTED)>,
                "weft::reproducible: the function F above cannot give the same bits everywhere");
#undef WEFT_LISTED
#undef WEFT_ALL_REFUSED
#undef WEFT_REFUSE
}

template <class F, Kind K>
constexpr auto counterpart() {
  if constexpr (is_exact<F, K>()) {
    return std::type_identity<F>();
  } else if constexpr (OneOf<F, Sum, Mean>) {
    return std::type_identity<BinnedSum<F::counts>>();
  } else if constexpr (OneOf<F, Min, Max>) {
    return std::type_identity<Ordered<F>>();
  } else if constexpr (OneOf<F, WithUnstored<Min>, WithUnstored<Max>>) {
    return std::type_identity<Portable<F>>();
  } else if constexpr (OneOf<F, MatmulTerm>) {
    return std::type_identity<Multiply>();
  } else if constexpr (OneOf<F, Divide> && K == complexes) {
    return std::type_identity<ComplexQuotient>();
  } else if constexpr (requires { Portable<F>::cost; } && (K == reals || OneOf<F, Square, ScaleAndShift>)) {
    return std::type_identity<Portable<F>>();
  } else {
    refuse_to_reproduce<F>();
    return std::type_identity<F>();
  }
}

/// For operands or a result of up to that kind.
template <class F, Kind K>
struct Counterpart : decltype(counterpart<F, K>()) {};

template <class R>
struct Portable<WithUnstored<R>> : InnerFunction<1> {
  template <class T>
  WEFT_INLINE T operator()(T stored, T fill, Index count) const {
    return count == 0 ? stored : Ordered<R>::merge(fill, stored);
  }
};

template <int Carries, Kind K>
struct Counterpart<LinearStep<Carries>, K> : std::type_identity<LinearStep<Carries>> {};

template <class Next, class... Steps, Kind K>
class Counterpart<LoopBody<Next, Steps...>, K> {
  static constexpr Kind kinds[] = {kind_of(Steps::type)...};

  template <int Id, BodyAction A, Type T, class F, std::uint64_t Bits, int... In>
  static BodyStep<Id, A, T, typename Counterpart<F, std::max({kind_of(T), kinds[In]...})>::type, Bits, In...> replaced(
      BodyStep<Id, A, T, F, Bits, In...>);

 public:
  using type = LoopBody<Next, decltype(replaced(Steps{}))...>;
};

}  // namespace weft::detail
