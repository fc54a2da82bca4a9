// Compiles ready-made programs. They are spread over several source files, because each is dozens of kernels for a GPU.
#pragma once

#include <weft/ops/ready_made/programs.hpp>

namespace weft::detail {

template <class F, class Exec>
const Executable& kernels_for(Type type) {
  using InFloat = Compiled<TargetOf<Exec>, typename F::template Signature<Type::float32, max_rank>>;
  using InDouble = Compiled<TargetOf<Exec>, typename F::template Signature<Type::float64, max_rank>>;
  return type == Type::float32 ? InFloat::executable : InDouble::executable;
}

// icpx 2025.3 crashes on Stream::visit in an explicit instantiation of this.
template <class F>
const Executable& kernels_in_library(Type type, const Stream& stream) {
  return stream.on_host() ? kernels_for<F, Kokkos::DefaultHostExecutionSpace>(type)
                          : kernels_for<F, Kokkos::DefaultExecutionSpace>(type);
}

}  // namespace weft::detail
