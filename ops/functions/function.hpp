// The record of an element-wise function: its value, and all that any stage needs to know about it.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/ieee.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/types.hpp>

#include <cstdint>

namespace weft::detail {

/// The kinds of number that an element-wise function takes.
enum class Accepts : unsigned {
  numbers = bools | integers | reals | complexes,
  ordered = bools | integers | reals,
  no_bools = integers | reals | complexes,
  whole = bools | integers,
};

/// What it gives, for operands of a common type.
enum class Gives {
  common,      // that type
  number,      // likewise, but int8 for bools
  rounded,     // likewise, and bools and integers stay as they are
  part,        // the type of its real part
  quotient,    // a floating type, which for integers is double
  floating,    // the narrowest floating type that holds it
  comparison,  // bool
  logic,       // bool, of operands that are first tested against 0
  choice,      // the common type of all but the first operand, which is a condition
};

constexpr Type result_type(Gives gives, Type common, Type real) {
  if (gives == Gives::comparison || gives == Gives::logic) return Type::boolean;
  if (gives == Gives::number && common == Type::boolean) return Type::int8;
  if (gives == Gives::part) return part_of(common);
  if (gives == Gives::quotient) return as_quotient(common, real);
  return gives == Gives::floating && kind_of(common) <= integers ? real_holding(common, real) : common;
}

/// Whether a function takes only numbers, or SIMD vectors too.
enum class Evaluation { scalar, simd };

/// Where a function gives zero. There it need not visit what a sparse operand does not store.
enum Zeros : unsigned {
  loses_zero = 0,
  keeps_zero = 1,             // where all its operands are zero
  zero_of_either = 2,         // where one of two is, as a product
  zero_of_first = 4,          // where the first is, unless it gives NaN
  zero_of_choices = 8,        // where all but the first are
  zero_beside_positive = 16,  // where the first is, and the second is above zero
  zero_beside_negative = 32,
};

/// The functions and reductions that some stage treats in a way of their own.
enum class Purpose : std::uint8_t {
  none,
  sum,
  binned_sum,
  extreme,
  product_term,
  fallback,
  where_stored,
  is_stored,
  shift,
  placement,
  several,
  reads_memory
};

/// The base of an element-wise function, which adds a `name` and a call operator. `Cost` is roughly its time in
/// additions: it decides whether a value that is needed twice is kept or computed again.
///
/// One of two operands may also add `each_with(a, b)`, a quicker way for a GPU to replace each element of the array `a`
/// by its result with the one `b`.
template <Accepts T, Gives G, Evaluation E, int Cost = 1, unsigned Z = loses_zero>
struct Function {
  static constexpr Accepts accepts = T;
  static constexpr Gives gives = G;
  static constexpr bool vectorises = E == Evaluation::simd;
  static constexpr int cost = Cost;
  static constexpr unsigned zeros = Z;
  static constexpr Purpose purpose = Purpose::none;
};

/// The base of one whose caller works out the types.
template <int Cost, Evaluation E = Evaluation::scalar>
using InnerFunction = Function<Accepts::numbers, Gives::common, E, Cost>;

/// As `where`, for the stages before the public names. A sparse operand keeps no zeros through it.
struct Choose : Function<Accepts::numbers, Gives::choice, Evaluation::simd> {
  static constexpr const char* name = "choose";
  template <class V>
  WEFT_INLINE V operator()(auto condition, V a, V b) const {
    return math::select(condition, a, b);
  }
};

/// `value`, in the shape of both operands.
struct InShapeOf : InnerFunction<0> {
  static constexpr const char* name = "in_shape_of";
  template <class V, class Like>
  WEFT_INLINE V operator()(V value, Like) const {
    return value;
  }
};

/// Whether it must see no values but those of the data: it is a user's, or takes them for addresses.
template <class F>
inline constexpr bool is_guarded = is_foreign<F> || requires {
  requires F::purpose == Purpose::reads_memory;
};

/// The bytes of a user's functor that its function needs in the kernel.
template <class F>
inline constexpr int functor_size = 0;
template <class F>
requires requires { F::functor_size; }
inline constexpr int functor_size<F> = F::functor_size;

/// A record as a value, which is how a graph holds it.
struct FunctionFacts {
  std::uint64_t key = 0;
  int cost = 0;
  unsigned zeros = loses_zero;
  Purpose purpose = Purpose::none;
  bool guarded = false;
  int functor_size = 0;
  bool counts = false;                                // a reduction whose result depends on the number of elements
  Index (*on_host)(const Index* operands) = nullptr;  // only where all the operands are host integers
  bool samples = false;                               // a mean for which any sixty-fourth of the elements will do

  constexpr bool operator==(const FunctionFacts& other) const { return key == other.key && samples == other.samples; }
};

template <class F>
inline constexpr FunctionFacts facts_of{key_of<F>, F::cost, F::zeros, F::purpose, is_guarded<F>, functor_size<F>};

/// For a function of one operand, this may have `each(x)`: a quicker way for a CPU to replace each vector of an array
/// by its result.
template <class F>
struct Together {};

/// This may have a `Type`: the record in backends/simd_math/ that a CPU uses for reals, instead of the call operator.
template <class F>
struct SimdForm {};

/// This may have `of(f, x, y, z)`: the partial derivatives of a function of reals. WEFT_DERIVATIVE defines it.
template <class F>
struct Derivative {};

}  // namespace weft::detail

/// Defines a Function whose call operator is one expression of parameters of type V.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_FUNCTION(Functor, text, accepts, gives, evaluation, cost, zeros, parameters, expression) \
  struct Functor : Function<Accepts::accepts, Gives::gives, Evaluation::evaluation, cost, zeros> {    \
    static constexpr const char* name = text;                                                         \
    template <class V>                                                                                \
    WEFT_INLINE auto operator() parameters const {                                                    \
      return expression;                                                                              \
    }                                                                                                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Gives a function its partial derivative by each operand, as formulas of the operands x, y and z and the value f. For
/// a reduction they are those of its merge. One of the form `where(condition, p, 0)` passes on nothing where the
/// condition fails, not even a NaN.
#define WEFT_DERIVATIVE(Functor, ...)                                                                                 \
  template <>                                                                                                         \
  struct Derivative<Functor> {                                                                                        \
    template <class V>                                                                                                \
    static constexpr typename V::Partials of(V f, [[maybe_unused]] V x, [[maybe_unused]] V y, [[maybe_unused]] V z) { \
      return f.partials(__VA_ARGS__);                                                                                 \
    }                                                                                                                 \
  }
