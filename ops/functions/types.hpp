// The element types of row programs, as values, and NumPy 2's rules for mixing them.
#pragma once

#include <weft/backends/complex.hpp>
#include <weft/core/detail/element_type.hpp>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <tuple>
#include <type_traits>

namespace weft::detail {

enum class Type : std::uint8_t {
  // clang-format off
  boolean, int8, int16, int32, int64, uint8, uint16, uint32, uint64,
  float16, bfloat16, float32, float64, complex64, complex128,  // so far as in ElementType
  count,                                                       // an int64 that comes from bools or positions
  any_int, any_float, any_complex,  // literals and host scalars, which take their neighbours' precision
  binned,                           // no value has it, but only a Region of the states of binned sums
  // clang-format on
};
static_assert(static_cast<int>(Type::count) == static_cast<int>(ElementType::opaque));

template <NumericElement T>
inline constexpr Type type_of = static_cast<Type>(element_type_of<T>());

/// The bits of a set of kinds, in the order in which they promote.
enum Kind : unsigned { bools = 1, integers = 2, reals = 4, complexes = 8 };

/// The type of an array of such values.
constexpr Type stored(Type type) {
  if (type < Type::count) return type;
  return type <= Type::any_int ? Type::int64 : type == Type::any_float ? Type::float64 : Type::complex128;
}

constexpr Kind kind_of(Type type) {
  const Type t = stored(type);
  return t == Type::boolean ? bools : t <= Type::uint64 ? integers : t <= Type::float64 ? reals : complexes;
}

constexpr bool is_weak(Type type) { return type >= Type::any_int; }
constexpr bool is_unsigned(Type type) { return type >= Type::uint8 && type <= Type::uint64; }
constexpr bool is_short_float(Type type) { return type == Type::float16 || type == Type::bfloat16; }

inline constexpr int type_sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};

inline constexpr int binned_size = 56;

constexpr int size_of(Type type) {
  return type == Type::binned ? binned_size : type_sizes[static_cast<int>(stored(type))];
}

/// The type in which a value passes from one operation to the next. 16-bit floats are rounded only when stored.
constexpr Type held(Type type) { return is_short_float(type) ? Type::float32 : stored(type); }

/// The type in which arithmetic is done. Converting its result back makes a bool of it, or wraps a short integer.
constexpr Type computed(Type type) {
  return kind_of(type) <= integers && type != Type::uint64 ? Type::int64 : held(type);
}

/// The type of a LongState, for one in which arithmetic is done.
constexpr Type long_type(Type type) {
  return kind_of(type) == reals ? Type::float64 : kind_of(type) == complexes ? Type::complex128 : type;
}

/// The type of the real part.
constexpr Type part_of(Type type) {
  return type == Type::complex64     ? Type::float32
         : type == Type::complex128  ? Type::float64
         : type == Type::any_complex ? Type::any_float
                                     : type;
}

/// The type of a literal or host scalar.
template <NumericElement N>
inline constexpr Type type_of_number = kind_of(type_of<N>) == bools      ? Type::boolean
                                       : kind_of(type_of<N>) == integers ? Type::any_int
                                       : kind_of(type_of<N>) == reals    ? Type::any_float
                                                                         : Type::any_complex;

template <Type T, template <class> class ComplexOf>
using CppType = std::tuple_element_t<
    static_cast<std::size_t>(stored(T)),
    std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t,
               std::uint64_t, Half, BFloat16, float, double, ComplexOf<float>, ComplexOf<double>>>;

/// The C++ type in kernels, and that which users see.
template <Type T>
using ValueOf = CppType<T, Complex>;
template <Type T>
using PublicValueOf = CppType<T, Kokkos::complex>;

// From here on, `real` is the program's choice where NumPy would promote bools or counts to double.

/// The narrowest real type that NumPy takes to hold every value of `type`.
constexpr Type real_holding(Type type, Type real) {
  if (kind_of(type) >= reals) return part_of(type);
  if (type == Type::count) return real;
  if (type == Type::any_int) return Type::any_float;
  return size_of(type) == 1 ? Type::float16 : size_of(type) == 2 ? Type::float32 : Type::float64;
}

/// For bools and integers. The result is float64 for a uint64 and a signed type.
constexpr Type promote_integers(Type a, Type b) {
  if (a == b || b == Type::boolean) return a;
  if (a == Type::boolean) return b;
  a = stored(a), b = stored(b);
  if (is_unsigned(a) == is_unsigned(b)) return std::max(a, b);
  const Type with_sign = std::min(a, b), without = std::max(a, b);
  if (without == Type::uint64) return Type::float64;
  return std::max(with_sign, size_of(without) == 1 ? Type::int16 : size_of(without) == 2 ? Type::int32 : Type::int64);
}

/// The common type of `types`.
constexpr Type promote(std::initializer_list<Type> types, Type real) {
  Kind kind = bools;
  Type whole = Type::boolean, floating = Type::boolean;  // what the strong bools and integers, and the others, need
  bool any_strong = false;
  for (const Type type : types) {
    kind = std::max(kind, kind_of(type));
    any_strong |= !is_weak(type);
    if (is_weak(type)) continue;
    if (kind_of(type) <= integers) {
      whole = whole == Type::float64 ? whole : promote_integers(whole, type);
    } else {
      const bool two_short = is_short_float(floating) && is_short_float(type) && floating != type;
      floating = two_short ? Type::float32 : std::max(floating, part_of(type));
    }
  }
  if (!any_strong) return std::max(types);
  if (kind <= integers) return kind == integers && whole == Type::boolean ? Type::count : whole;
  if (floating == Type::boolean) floating = whole == Type::boolean || whole == Type::count ? real : Type::float64;
  for (const Type type : types) {
    if (!is_weak(type) && kind_of(type) == integers) floating = std::max(floating, real_holding(type, real));
  }
  return kind == reals ? floating : floating == Type::float64 ? Type::complex128 : Type::complex64;
}

/// Whether NumPy takes `type` to hold every value of `other`.
constexpr bool holds(Type type, Type other) { return promote({type, other}, Type::float64) == type; }

/// The type of a true division or a mean.
constexpr Type as_quotient(Type type, Type real) { return promote({type, Type::any_float}, real); }

}  // namespace weft::detail
