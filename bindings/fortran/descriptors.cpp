// Turns Fortran's array descriptors into DLTensors.
#include <weft/bindings/detail/program.hpp>

#include <ISO_Fortran_binding.h>

#include <algorithm>
#include <cstdio>

namespace weft::detail::bindings {

/// The weft_argument of weft.f90. It outlasts the descriptor, which a compiler makes for each call.
struct FortranArgument {
  void* address;
  std::int64_t extents[most_axes], bytes_apart[most_axes];
};

extern "C" void weft_fortran_describe(const CFI_cdesc_t* array, FortranArgument* argument) {
  argument->address = array->base_addr;
  for (int axis = 0; axis < array->rank; ++axis) {
    argument->extents[axis] = std::max<std::int64_t>(array->dim[axis].extent, 0);
    argument->bytes_apart[axis] = array->dim[axis].sm;
  }
}

extern "C" int weft_fortran_call(const WeftProgram* program, FortranArgument* arguments,
                                 const int* communicator) noexcept {
  const std::size_t count = program->parameters.size();
  DLTensor tensors[most_parameters];
  const DLTensor* addresses[most_parameters]{};
  char refusal[256];
  bool is_refused = false;
  for (std::size_t p = 0; p < count; ++p) {
    const Parameter& parameter = program->parameters[p];
    auto& [address, extents, strides] = arguments[p];
    const int size = parameter.element.dlpack.bits / 8;
    for (int axis = 0; axis < parameter.rank; ++axis) {
      if (extents[axis] > 1 && strides[axis] % size != 0) {
        std::snprintf(refusal, sizeof refusal, "the elements of '%s' are not a whole number of elements apart",
                      parameter.name);
        is_refused = true;
      }
      strides[axis] /= size;
    }
    tensors[p] = {address, any_device, parameter.rank, parameter.element.dlpack, extents, strides, 0};
    addresses[p] = &tensors[p];
  }
  Request request = request_for(*program, addresses, communicator);
  if (is_refused) request.refusal = refusal;
  return perform(request);
}

}  // namespace weft::detail::bindings
