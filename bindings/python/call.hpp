// What a generated Python module calls.
#pragma once

#include <weft/bindings/detail/program.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/complex.h>

#include <complex>
#include <cstring>
#include <initializer_list>
#include <type_traits>

namespace weft::detail::bindings::python {

/// An array, or a number with the function that gives its bytes if it fits the parameter. The call converts it, so that
/// other ranks hear of one that does not.
struct Argument {
  nanobind::handle object;
  bool (*convert)(nanobind::handle, std::byte*) = nullptr;
};

template <class T>
bool to_number(nanobind::handle object, std::byte* bytes) {
  T number{};
  bool fits = nanobind::try_cast(object, number);
  if (!fits && std::is_same_v<T, bool> && nanobind::hasattr(object, "item")) {  // NumPy's bool is not Python's.
    fits = nanobind::try_cast(object.attr("item")(), number);
  }
  std::memcpy(bytes, &number, sizeof number);
  return fits;
}

void release_pool();

/// Gives `out`, or if that is None new arrays of the first array's library: one, or a tuple of them.
nanobind::object call(const WeftProgram& program, std::initializer_list<Argument> arguments, nanobind::handle out,
                      nanobind::handle comm);

}  // namespace weft::detail::bindings::python
