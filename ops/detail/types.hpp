// The element types of row programs, as values, and NumPy 2's rules for mixing them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace weft::detail {

/// `any_int` and `any_float` are the types of literals and host scalars, which take their neighbours' precision.
enum class Type : std::uint8_t { boolean, int64, float32, float64, any_int, any_float };

template <class T>
concept ProgramElement =
    std::is_same_v<T, bool> || std::is_same_v<T, std::int64_t> || std::is_same_v<T, float> || std::is_same_v<T, double>;

template <ProgramElement T>
inline constexpr Type type_of = std::is_same_v<T, bool>    ? Type::boolean
                                : std::is_same_v<T, float> ? Type::float32
                                : std::is_integral_v<T>    ? Type::int64
                                                           : Type::float64;

template <class Number>
inline constexpr Type type_of_number = std::is_same_v<Number, bool> ? Type::boolean
                                       : std::is_integral_v<Number> ? Type::any_int
                                                                    : Type::any_float;

/// The type in which values of `type` are held.
constexpr Type concrete(Type type) {
  return type == Type::any_int ? Type::int64 : type == Type::any_float ? Type::float64 : type;
}

template <Type T>
using ValueOf =
    std::conditional_t<T == Type::boolean, bool,
                       std::conditional_t<T == Type::float32, float,
                                          std::conditional_t<concrete(T) == Type::int64, std::int64_t, double>>>;

constexpr bool is_floating(Type type) { return type == Type::float32 || concrete(type) == Type::float64; }

constexpr int size_of(Type type) { return type == Type::boolean ? 1 : type == Type::float32 ? 4 : 8; }

/// The common type of `types`. `real` stands where NumPy would promote a bool or an integer to double.
constexpr Type promote(std::initializer_list<Type> types, Type real) {
  const auto has = [&](Type wanted) {
    for (const Type type : types) {
      if (type == wanted) return true;
    }
    return false;
  };
  if (has(Type::float64)) return Type::float64;
  if (has(Type::float32)) return has(Type::int64) ? real : Type::float32;
  const bool fixed = has(Type::int64) || has(Type::boolean);
  if (has(Type::any_float)) return fixed ? real : Type::any_float;
  if (has(Type::any_int)) return fixed ? Type::int64 : Type::any_int;
  return has(Type::int64) ? Type::int64 : Type::boolean;
}

/// The type in which a function of real numbers takes a `type`.
constexpr Type as_floating(Type type, Type real) { return promote({type, Type::any_float}, real); }

}  // namespace weft::detail
