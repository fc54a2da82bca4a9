// What a DLTensor must be to stand for a parameter, and where it lies.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/bindings/detail/program.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/error.hpp>

namespace weft::detail::bindings {

/// What the compiler finds in a call from C++.
class TypeError : public Error {
 public:
  using Error::Error;
};

class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Throws unless the tensor has the parameter's type and rank, and a shape and an address that an array can have.
Array array_of(const DLTensor* tensor, const Parameter& parameter);

/// Throws DeviceError for memory that this build cannot use, or that is not what `device` says. An array without
/// elements lies wherever it is said to, and if nothing is said, where everything reaches it.
MemoryKind memory_of(const Array& array, DLDevice device);

/// That of the GPU which Kokkos uses.
DLDevice gpu_device();

}  // namespace weft::detail::bindings
