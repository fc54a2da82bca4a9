// A short name for a Code. NVIDIA's driver spends about 2 ns on each character of a kernel's name at every launch. And
// a schedule has a dozen functions for each instruction: were each to name all of them, a long pass would have more
// bytes of names than nvcc can hold.
#pragma once

#include <weft/ops/functions/key.hpp>
#include <weft/ops/plan/code.hpp>

#include <cstdint>
#include <type_traits>

namespace weft::detail {

/// It is the same for host and device, so it leaves out which functor of a user's a step has. The sweeps follow from
/// the rest.
template <int Id, Action A, class T, class F, Width S, bool ByRow, bool Kept, bool Prefetches, bool InLongPass,
          int Reducer, int Pattern, int Slot, int OnlyIf, std::uint64_t Bits, int... In, class... Sweeps>
constexpr std::uint64_t hash_of_instruction(Instruction<Id, A, T, F, S, ByRow, Kept, Prefetches, InLongPass, Reducer,
                                                        Pattern, Slot, OnlyIf, Bits, Ids<In...>, Sweeps...>) {
  // Only their size tells complex numbers apart.
  std::uint64_t function = is_foreign<F>;
  if constexpr (!std::is_void_v<F> && !is_foreign<F>) function = hash_of<F>;
  return hash_of_all(Id, A, element_type_of<T>(), sizeof(T), function, S, ByRow, Kept, Prefetches, InLongPass, Reducer,
                     Pattern, Slot, OnlyIf, Bits, In...);
}

/// Collects the functions that are a user's.
template <class... F>
struct Functors {
  template <class G>
  std::conditional_t<is_foreign<G>, Functors<F..., G>, Functors> operator+(std::type_identity<G>) const;

  template <std::uint64_t Key>
  using Tag = KeyTag<Key, F...>;
};

template <class PassCode>
struct Naming;

template <class Facts, class... I>
struct Naming<Code<Facts, I...>> {
  static constexpr std::uint64_t key = hash_of_all(Facts::hash, hash_of_instruction(I{})...);
  using Users = decltype((Functors<>{} + ... + std::type_identity<typename I::Function>{}));
  using Name = typename Tagging<Code<Facts, I...>, typename Users::template Tag<key>>::Type;
};

/// nvcc's stub for a kernel is compiled before the name leads anywhere, so only the kernel's body may use this.
template <class Name>
struct CodeNamed : Tagged<Name> {};

}  // namespace weft::detail
