// How a function is applied to packs.
#pragma once

#include <weft/backends/pack.hpp>
#include <weft/backends/simd_math/functions.hpp>
#include <weft/ops/functions/function.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <int... I>
using Ids = std::integer_sequence<int, I...>;

/// One `Value<I>` for each instruction, found by the instruction's number: cell<3>(cells).
template <int Id, class T>
struct Cell {
  T value;
};

template <template <class> class Value, class... I>
struct Cells : Cell<I::id, Value<I>>... {};

template <int Id, class T>
WEFT_INLINE T& cell(Cell<Id, T>& cells) {
  return cells.value;
}

/// The result of a function whose purpose is `several`. It never reaches memory.
template <class T, int Count>
struct alignas(8) Several {
  T at[Count];
};

/// What a step of that type and function gives.
template <Type T, class F>
struct GivenBy : std::type_identity<ValueOf<T>> {};
template <Type T, class F>
requires(F::purpose == Purpose::several) struct GivenBy<T, F> : std::type_identity<typename F::Result> {
};

/// The inverse of bits_of.
template <class T>
WEFT_INLINE T number_with_bits(std::uint64_t bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(math::real_with_bits(bits));
  } else {
    return static_cast<T>(static_cast<std::int64_t>(bits));
  }
}

/// What a map of function F gives for these operands, or with no function a conversion. All the steps of long passes
/// that have one costly function share one copy of it, `OutOfLine`. A SimdForm is out of line in any pass. Only a
/// user's functor has a `state`.
template <class T, class F, bool OutOfLine = false>
struct Operation {
  template <class... Packs>
  WEFT_INLINE static auto of([[maybe_unused]] const std::byte* state, const Packs&... operands) {
    if constexpr (functor_size<F> != 0) {
      return map_elements<T>([state](auto... x) { return F::with_state(state, x...); }, operands...);
    } else if constexpr (simd_math::Computes<SimdForm<F>, T>) {
      return simd_math::of_packs<typename SimdForm<F>::Type>(operands...);
    } else if constexpr (OutOfLine) {
      return called(operands...);
    } else if constexpr (std::is_void_v<F>) {
      return convert<T>(operands...);
    } else if constexpr (F::purpose == Purpose::reads_memory) {
      return F::template on_packs<T>(operands...);
    } else if constexpr (F::vectorises) {
      return map_vectors<T>(F{}, operands...);
    } else {
      return map_elements<T>([](auto... x) { return math::as_written(F{}(x...)); }, operands...);
    }
  }

  template <class... Packs>
  WEFT_OUT_OF_LINE static auto called(Packs... operands) {
    return Operation<T, F>::of(nullptr, operands...);
  }
};

}  // namespace weft::detail
