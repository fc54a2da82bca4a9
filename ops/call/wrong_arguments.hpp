// The compile error for an argument that a program cannot take. It names the position and the fix.
#pragma once

#include <weft/core/detail/typed_array.hpp>
#include <weft/core/into.hpp>
#include <weft/ops/axis.hpp>
#include <weft/ops/call/sparse_operand.hpp>
#include <weft/ops/trace/expr.hpp>

#include <string_view>
#include <type_traits>

namespace weft::detail {

struct AnyCall {
  void operator()();
};

/// The name of its call operator is ambiguous just if `F` has one, even a template.
template <class F>
struct BesideAnyCall : F, AnyCall {};

template <class F>
constexpr bool has_call_operator() {
  if constexpr (std::is_final_v<F>) {
    return true;
  } else {
    return !requires { &BesideAnyCall<F>::operator(); };
  }
}

template <class A>
concept FunctorArgument =
    std::is_class_v<A> && !AnyArray<A> && !ViewLike<A> && !DynRankViewLike<A> && has_call_operator<A>();

enum class Wrong {
  nothing,
  unreachable,
  on_host,
  elements,
  rank,
  dynamic_rank,
  number,
  instance,
  into,
  axis,
  text,
  host_values,
  pointer,
  other
};

/// What is wrong with `A` as an argument of a program that runs on `Exec`.
template <class Exec, class A>
constexpr Wrong wrong_with() {
  if constexpr (AnyArray<A>) {
    if (!NumericElement<std::remove_const_t<typename ArrayTraits<A>::value_type>>) return Wrong::elements;
    if (can_access<Exec, typename ArrayTraits<A>::memory_space>) return Wrong::nothing;
    return StdArray<A> ? Wrong::on_host : Wrong::unreachable;
  } else if constexpr (HostScalar<A> || FunctorArgument<A>) {
    return Wrong::nothing;
  } else {
    if (ViewLike<A>) return Wrong::rank;
    if (DynRankViewLike<A>) return Wrong::dynamic_rank;
    if (std::is_arithmetic_v<A> || std::is_enum_v<A>) return Wrong::number;
    if (ExecutionSpace<A>) return Wrong::instance;
    if (is_into<A>) return Wrong::into;
    if (Option<A>) return Wrong::axis;
    if (std::is_convertible_v<const A&, std::string_view>) return Wrong::text;
    if (HostValues<A>) return Wrong::host_values;
    return std::is_pointer_v<A> ? Wrong::pointer : Wrong::other;
  }
}

template <int Position>
using ArgumentNumber = std::integral_constant<int, Position>;

/// Does not compile. The text of a static_assert must be a literal, so each position has a copy of them all.
#define WEFT_WRONG_ARGUMENT(parameter, name)                                                                           \
  template <Wrong W>                                                                                                   \
  constexpr void refuse_argument(parameter) {                                                                          \
    static_assert(W != Wrong::unreachable, "weft::fuse: " name                                                         \
                                           " lies in memory that the execution space cannot reach; copy it with "      \
                                           "weft::assign, or name another execution space");                           \
    static_assert(                                                                                                     \
        W != Wrong::elements,                                                                                          \
        "weft::fuse: " name                                                                                            \
        " has elements of a type that programs lack; use bool, integers, Half, BFloat16, float, double or complex");   \
    static_assert(W != Wrong::rank, "weft::fuse: " name " is a View of more than 6 axes; pass a subview");             \
    static_assert(W != Wrong::dynamic_rank, "weft::fuse: " name " is a DynRankView; pass weft::wrap<Rank>(view)");     \
    static_assert(                                                                                                     \
        W != Wrong::on_host,                                                                                           \
        "weft::fuse: " name                                                                                            \
        " is a std::vector or std::span, which a GPU cannot reach; copy it with weft::Buffer<T>(label, values)");      \
    static_assert(W != Wrong::number,                                                                                  \
                  "weft::fuse: " name                                                                                  \
                  " is a number of a type that programs lack; cast it to an integer, float or double");                \
    static_assert(W != Wrong::instance, "weft::fuse: " name " is an execution space instance; put it first");          \
    static_assert(W != Wrong::into,                                                                                    \
                  "weft::fuse: " name " is an into(...); put one, with all outputs, before the inputs");               \
    static_assert(W != Wrong::axis,                                                                                    \
                  "weft::fuse: " name " is a weft::Axis or another option; write it inside the lambda");               \
    static_assert(W != Wrong::text,                                                                                    \
                  "weft::fuse: " name                                                                                  \
                  " is a string; pass a number or an array, which a file gives by weft::load_npy or load_csv");        \
    static_assert(                                                                                                     \
        W != Wrong::host_values,                                                                                       \
        "weft::fuse: " name                                                                                            \
        " is a container on the host; pass a std::span of its numbers, or on a GPU weft::Buffer<T>(label, values)");   \
    static_assert(W != Wrong::pointer,                                                                                 \
                  "weft::fuse: " name " is a pointer; pass what it points to, or weft::wrap<Space>(pointer, {m, n})"); \
    static_assert(W != Wrong::other, "weft::fuse: " name                                                               \
                                     " is neither a number nor an array; pass a Tensor, Buffer, Kokkos::View or "      \
                                     "CsrMatrix, or a functor with a call operator");                                  \
  }
#define WEFT_NUMBERED(position) WEFT_WRONG_ARGUMENT(ArgumentNumber<position>, "argument " #position)

WEFT_WRONG_ARGUMENT(int, "an argument after the 16th")
WEFT_NUMBERED(1)
WEFT_NUMBERED(2)
WEFT_NUMBERED(3)
WEFT_NUMBERED(4)
WEFT_NUMBERED(5)
WEFT_NUMBERED(6)
WEFT_NUMBERED(7)
WEFT_NUMBERED(8)
WEFT_NUMBERED(9)
WEFT_NUMBERED(10)
WEFT_NUMBERED(11)
WEFT_NUMBERED(12)
WEFT_NUMBERED(13)
WEFT_NUMBERED(14)
WEFT_NUMBERED(15)
WEFT_NUMBERED(16)

#undef WEFT_NUMBERED
#undef WEFT_WRONG_ARGUMENT

/// Whether a program on `Exec` takes these, the first of which is at `Position` in the call. If not, it does not
/// compile.
template <class Exec, int Position, class First, class... Rest>
constexpr bool takes_arguments() {
  if constexpr (constexpr Wrong wrong = wrong_with<Exec, First>(); wrong != Wrong::nothing) {
    refuse_argument<wrong>(ArgumentNumber<Position>());
    return false;
  } else if constexpr (sizeof...(Rest) > 0) {
    return takes_arguments<Exec, Position + 1, Rest...>();
  } else {
    return true;
  }
}

}  // namespace weft::detail
