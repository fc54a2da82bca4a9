// A trace is a value, so it names a function such as Exp by a number. Kernels need the type back. Taking a key defines
// the friend function that leads from it to the type, so no central list of functions has to be kept.
#pragma once

#include <weft/backends/compiler.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

WEFT_BEGIN_PLAIN_FRIEND
template <std::uint64_t Key>
struct KeyTag {
  friend auto function_with(KeyTag);
};
WEFT_END_PLAIN_FRIEND

/// The FNV-1a hash. Two functions with one key would not compile.
constexpr std::uint64_t hash_of_name(const char* name) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (; *name != 0; ++name) hash = (hash ^ static_cast<unsigned char>(*name)) * 0x100000001b3;
  return hash;
}

/// The base of a function that wraps a user's functor. Its `name` is not unique, so its type gives the key. nvcc spells
/// types differently for host and device, so such a key must not pass from one to the other.
struct Foreign {};

template <class F>
inline constexpr bool is_foreign = std::is_base_of_v<Foreign, F>;

template <class F>
constexpr const char* spelling() {
  return __PRETTY_FUNCTION__;
}

template <class F>
inline constexpr std::uint64_t hash_of = hash_of_name(F::name);
template <class F>
requires is_foreign<F>
inline constexpr std::uint64_t hash_of<F> = hash_of_name(spelling<F>());

template <class F>
struct KeyOf {
  static constexpr std::uint64_t value = hash_of<F>;
  friend auto function_with(KeyTag<hash_of<F>>) { return std::type_identity<F>{}; }
};

template <class F>
inline constexpr std::uint64_t key_of = KeyOf<F>::value;

template <std::uint64_t Key>
struct FunctionWith {
  using Type = typename decltype(function_with(KeyTag<Key>{}))::type;
};

/// Key 0 is no function.
template <>
struct FunctionWith<0> {
  using Type = void;
};

}  // namespace weft::detail
