// What the types of a pass tell of how its values change along a row.
//
// Away from the ends of an axis, a shift displaces all elements alike. There its addresses are as evenly spaced as
// those of a load, and a kernel need not work them out one by one.
#pragma once

#include <weft/ops/plan/code.hpp>

#include <type_traits>

namespace weft::detail {

/// That of step `Id`, where all displacements are steady.
template <class PassCode, int Id, class I = typename PassCode::template At<Id>>
struct Trend {
  static constexpr bool is_steady = I::width == Width::one;  // it is the same in all columns
  static constexpr int stride_source = I::action == Action::index && !is_steady ? Id : -1;  // the step with its stride
  static constexpr int fetch_source = -1;  // that of the addresses, if it can read as a load does
};

template <class I>
concept IsSwept = (I::width != Width::one) && !I::kept;

template <class PassCode, int Id, IsSwept I>
requires std::is_same_v<typename I::Function, Advance>
struct Trend<PassCode, Id, I> {
  static constexpr bool is_steady = false;
  static constexpr int stride_source =
      Trend<PassCode, input<I, 1>>::is_steady ? Trend<PassCode, input<I, 0>>::stride_source : -1;
  static constexpr int fetch_source = -1;
};

template <class PassCode, int Id, IsSwept I>
requires is_displacement<typename I::Function>
struct Trend<PassCode, Id, I> {
  static constexpr bool is_steady = Trend<PassCode, input<I, 0>>::stride_source >= 0;
  static constexpr int stride_source = -1, fetch_source = -1;
};

template <class PassCode, int Id, IsSwept I>
requires std::is_same_v<typename I::Function, Fetch>
struct Trend<PassCode, Id, I> {
  static constexpr bool is_steady = false;
  static constexpr int stride_source = -1, fetch_source = Trend<PassCode, input<I, 0>>::stride_source;
};

}  // namespace weft::detail
