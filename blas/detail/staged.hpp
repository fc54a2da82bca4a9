// Kokkos Kernels reads the scalars of a rotation from the memory that the vectors are in.
#pragma once

#include <weft/backends/parallel.hpp>
#include <weft/blas/detail/operands.hpp>

namespace weft::detail::level1 {

template <class S>
struct StageKernel {
  S step;
  typename S::Real* scalars;

  WEFT_INLINE void operator()(Index) const {
    S ready = step;
    ready.prepare();
    ready.write_scalars(scalars);
  }
};

/// Calls `use(scalars)` with the address of what the Step's `write_scalars` gives, at most five numbers. A kernel puts
/// them there, so nothing waits.
template <class S, class Use>
void with_staged_scalars(const Operands& operands, const S& step, Use use) {
  const Scratch scratch(operands.stream(), 5 * sizeof(typename S::Real));
  auto* const scalars = reinterpret_cast<typename S::Real*>(scratch.data());
  for_each_index(operands.label(), operands.stream(), 1, StageKernel<S>{step, scalars});
  use(scalars);
}

}  // namespace weft::detail::level1
