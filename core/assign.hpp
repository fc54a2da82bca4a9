// Writing the elements of an array that exists. A Tensor's or a Buffer's `=` rebinds instead.
#pragma once

#include <weft/core/detail/element_type.hpp>
#include <weft/core/detail/temporaries.hpp>
#include <weft/core/detail/typed_array.hpp>

#include <initializer_list>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// `stream` reaches each side that is not in plain host memory.
void assign_array(const char* operation, const Stream& stream, TypedArray to, TypedArray from);

/// `number` is one element on the host.
void assign_number(const char* operation, const Stream& stream, const TypedArray& to, const TypedArray& number);

template <class From>
concept AssignSource = ArraySource<From> || NumericElement<From>;

/// The type of a source in braces.
template <class To>
using ListFor = std::initializer_list<ElementOf<To>>;

/// Whether a copy on `Exec` can get at `A`.
template <class Exec, class A>
inline constexpr bool can_copy_with = can_access<Exec, MemoryOf<A>> || kind_like<MemoryOf<A>>() == MemoryKind::host;

}  // namespace detail

/// Sets each element of `to` from a number, or from an array or host values that broadcast to its shape, converting as
/// `astype` does. The two may overlap, and may lie in different memory spaces. A temporary `to` must share its
/// elements, as a slice does.
template <detail::ExecutionSpace Exec, detail::Operand To, detail::AssignSource From = detail::ListFor<To>>
void assign(const Exec& exec, To&& to, const From& from) {
  using Target = detail::ElementOf<To>;
  static_assert(detail::WritableOperand<To>, "weft::assign: const elements cannot be written");
  detail::require_lasting("weft::assign", std::forward<To>(to));
  if constexpr (detail::ArraySource<From>) {
    static_assert(detail::ConvertsTo<detail::ElementOf<From>, Target>,
                  "weft::assign: only numbers convert, and complex ones only to complex");
    static_assert(
        detail::can_copy_with<Exec, To> && detail::can_copy_with<Exec, From> &&
            (detail::can_access<Exec, detail::MemoryOf<To>> || detail::can_access<Exec, detail::MemoryOf<From>>),
        "weft::assign: the execution space must reach one array, and the other unless that is in HostSpace");
    detail::assign_array("weft::assign", exec, detail::typed(to), detail::typed(from));
  } else {
    static_assert(detail::ConvertsTo<From, Target>,
                  "weft::assign: only numbers convert, and complex ones only to complex");
    static_assert(detail::can_access<Exec, detail::MemoryOf<To>>,
                  "weft::assign: the execution space cannot reach the array");
    detail::assign_number("weft::assign", exec, detail::typed(to), detail::borrow(&from, 1));
  }
}

template <detail::Operand To, detail::AssignSource From = detail::ListFor<To>>
void assign(To&& to, const From& from) {
  if constexpr (detail::Operand<From>) {
    assign(detail::InstanceForBoth<To, From>(), std::forward<To>(to), from);
  } else {
    assign(detail::DefaultInstanceOf<To>(), std::forward<To>(to), from);
  }
}

}  // namespace weft
