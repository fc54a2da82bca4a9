// A trace is a value, so it names a function such as Exp by a number. Kernels need the type back. Taking a key defines
// the friend function that leads from it to the type, so no central list of functions has to be kept.
#pragma once

#include <weft/backends/compiler.hpp>

#include <cstdint>
#include <initializer_list>
#include <type_traits>

namespace weft::detail {

WEFT_BEGIN_PLAIN_FRIEND
template <std::uint64_t Key, class... Functors>
struct KeyTag {
  friend auto type_with(KeyTag);
};
WEFT_END_PLAIN_FRIEND

/// Once this is instantiated, Tagged<Tag> is T.
template <class T, class Tag>
struct Tagging {
  using Type = Tag;
  friend auto type_with(Tag) { return std::type_identity<T>{}; }
};

template <class Tag>
using Tagged = typename decltype(type_with(Tag{}))::type;

/// FNV-1a. Two functions with one key would not compile.
struct Hash {
  std::uint64_t value = 0xcbf29ce484222325;

  constexpr void add(unsigned char byte) { value = (value ^ byte) * 0x100000001b3; }
};

constexpr std::uint64_t hash_of_name(const char* name) {
  Hash hash;
  for (; *name != 0; ++name) hash.add(static_cast<unsigned char>(*name));
  return hash.value;
}

template <class... Numbers>
constexpr std::uint64_t hash_of_all(Numbers... numbers) {
  Hash hash;
  for (const std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {
    for (int shift = 0; shift < 64; shift += 8) hash.add(static_cast<unsigned char>(number >> shift));
  }
  return hash.value;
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
constexpr const char* unique_name() {
  if constexpr (is_foreign<F>) {
    return spelling<F>();
  } else {
    return F::name;
  }
}

template <class F>
inline constexpr std::uint64_t hash_of = hash_of_name(unique_name<F>());

template <class F>
struct KeyOf : Tagging<F, KeyTag<hash_of<F>>> {
  static constexpr std::uint64_t value = hash_of<F>;
};

template <class F>
inline constexpr std::uint64_t key_of = KeyOf<F>::value;

template <std::uint64_t Key>
struct FunctionWith {
  using Type = Tagged<KeyTag<Key>>;
};

/// Key 0 is no function.
template <>
struct FunctionWith<0> {
  using Type = void;
};

}  // namespace weft::detail
