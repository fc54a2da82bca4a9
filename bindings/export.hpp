// Makes a program callable from C, Fortran and Python.
#pragma once

#include <weft/bindings/detail/exported.hpp>
#include <weft/bindings/detail/macros.hpp>
#include <weft/weft.hpp>

/// `WEFT_EXPORT(standardise, program, (y), (x, double, 2), (epsilon, double));` gives the name, the program, the names
/// of its results, and each argument's name, element type and rank. An argument without a rank is a number. A last word
/// `distributed` marks this rank's rows, and `along` the directions of a `vjp` or `jvp`, which come last.
/// Write it outside any namespace, in a source that `weft_add_bindings` lists.
#define WEFT_EXPORT(name, program, ...)                                                              \
  static const auto weft_program_##name = program WEFT_FOR_ITEMS(WEFT_UNLESS_LIST, __VA_ARGS__);     \
  extern "C" const WeftProgram* WEFT_JOIN(WEFT_JOIN(weft_export_, WEFT_BINDINGS), _##name)() {       \
    [[maybe_unused]] constexpr auto along = ::weft::detail::bindings::Role::direction,               \
                                    distributed = ::weft::detail::bindings::Role::rows;              \
    static constexpr auto parameters = ::weft::detail::bindings::parameters_of<weft_program_##name>( \
        WEFT_APPLY(WEFT_DECLARE WEFT_FOR_ITEMS(WEFT_IF_LIST, __VA_ARGS__)));                         \
    static constexpr auto text =                                                                     \
        ::weft::detail::bindings::description<sizeof(#name #__VA_ARGS__)>(#name, parameters.list);   \
    static constexpr WeftProgram exported{#name, parameters.list, parameters.run, text.data()};      \
    return &exported;                                                                                \
  }                                                                                                  \
  static_assert(WEFT_HAS_BINDINGS, "WEFT_EXPORT: list this file among the SOURCES of weft_add_bindings")
