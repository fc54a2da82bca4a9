// What a generated Python module calls.
#pragma once

#include <weft/bindings/detail/program.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/complex.h>

#include <complex>
#include <initializer_list>

namespace weft::detail::bindings::python {

/// An array, or the bytes of a number that nanobind has converted.
struct Argument {
  nanobind::handle array;
  const std::byte* number = nullptr;
};

inline Argument argument(nanobind::handle array) { return {array}; }

template <class T>
Argument argument(const T& number) {
  return {{}, reinterpret_cast<const std::byte*>(&number)};
}

void release_pool();

/// Gives `out`, or if that is None new arrays of the first array's library: one, or a tuple of them.
nanobind::object call(const WeftProgram& program, std::initializer_list<Argument> arguments, nanobind::handle out,
                      nanobind::handle comm);

}  // namespace weft::detail::bindings::python
