// An exported program as run-time data, and a request to run it. The languages' fronts need no more, and no Kokkos.
#pragma once

#include <weft/bindings/weft.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

namespace weft::detail {

class Handle;

namespace bindings {

class Call;

enum class Role { result, whole, rows, direction };

struct ElementKind {
  const char* name;  ///< NumPy's
  DLDataType dlpack;
};

/// In the order of ElementType. DLPack names the code of bool only from version 0.8.
inline constexpr ElementKind element_kinds[] = {
    {"bool", {6, 8, 1}},
    {"int8", {kDLInt, 8, 1}},
    {"int16", {kDLInt, 16, 1}},
    {"int32", {kDLInt, 32, 1}},
    {"int64", {kDLInt, 64, 1}},
    {"uint8", {kDLUInt, 8, 1}},
    {"uint16", {kDLUInt, 16, 1}},
    {"uint32", {kDLUInt, 32, 1}},
    {"uint64", {kDLUInt, 64, 1}},
    {"float16", {kDLFloat, 16, 1}},
    {"bfloat16", {kDLBfloat, 16, 1}},
    {"float32", {kDLFloat, 32, 1}},
    {"float64", {kDLFloat, 64, 1}},
    {"complex64", {kDLComplex, 64, 1}},
    {"complex128", {kDLComplex, 128, 1}},
};

struct Parameter {
  const char* name;
  Role role;
  ElementKind element;
  int rank;
  bool is_number;
};

inline constexpr int most_axes = 6, most_parameters = 128;

/// The device of an array that only its address can tell, as Fortran's.
inline constexpr DLDevice any_device{};

/// A DLTensor with room for its own shape and strides.
struct HeldTensor {
  void* data;
  DLDevice device;
  std::array<std::int64_t, most_axes> shape, strides;

  DLTensor as(const Parameter& parameter) {
    return {data, device, parameter.rank, parameter.element.dlpack, shape.data(), strides.data(), 0};
  }
};

struct NewResult {
  HeldTensor tensor;
  std::shared_ptr<const Handle> owner;
};

struct Request {
  const WeftProgram& program;
  std::span<const DLTensor* const> tensors;  ///< One for each parameter. Those of new results are not looked at.
  const int* communicator = nullptr;
  std::optional<std::uintptr_t> stream{};  ///< Without one, Kokkos's own.
  bool waits = true;
  bool follows_all_work = false;       ///< The GPU may still be reading results that have gone back to the pool.
  std::span<NewResult> new_results{};  ///< Empty if the caller has arrays for them.
  const char* refusal = nullptr;       ///< Why the front could not describe an array. Other ranks must hear of it too.
};

/// Gives a WeftStatus, and leaves any message for weft_last_error().
int perform(const Request& request) noexcept;

/// This thread's request, on the stream that it gave to weft_set_stream().
Request request_for(const WeftProgram& program, const DLTensor* const* tensors, const int* communicator);

/// The tensor of a number that a generated function took by value.
inline DLTensor number_at(const void* value, const Parameter& parameter) {
  return {const_cast<void*>(value), {kDLCPU, 0}, 0, parameter.element.dlpack, nullptr, nullptr, 0};
}

}  // namespace bindings
}  // namespace weft::detail

struct WeftProgram {
  const char* name;
  std::span<const weft::detail::bindings::Parameter> parameters;  ///< The results, and then the arguments.
  void (*run)(weft::detail::bindings::Call&);
  const char* description;  ///< Keeps in the object file what CMake reads there.
};
