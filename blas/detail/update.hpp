// weft's own kernel for the routines that write vectors.
#pragma once

#include <weft/blas/detail/operands.hpp>
#include <weft/blas/detail/sweep.hpp>

namespace weft::detail::level1 {

/// The base of a step, which adds `operator()(x, y)` to change a pack of y and, if it has two `Outputs`, one of x.
/// A pack that the step does not look at is never loaded.
template <class R, int Parts = 1, int Outputs = 1>
struct Step {
  using Real = R;
  static constexpr int parts = Parts;
  static constexpr bool writes_x = Outputs == 2;
  static constexpr int gpu_batch = 1;  // TUNING

  /// Fetches the scalars, and tells whether there is anything to do.
  WEFT_INLINE static bool prepare() { return true; }
  WEFT_INLINE static bool reads_y() { return true; }
};

template <class Target, class S>
struct UpdateKernel {
  using R = typename S::Real;
  static constexpr int width = Target::pack_bytes / static_cast<int>(sizeof(R));
  using Vectors = Sweep<R, Target::is_gpu ? 128 : 1, width, S::parts>;
  static constexpr int batch =
      Target::is_gpu ? S::gpu_batch : batch_size;  ///< A GPU does best with one access a thread.

  S step;
  Vectors sweep;
  bool in_order;

  WEFT_INLINE void operator()(const SingleLane& lane) const { (*this)(lane.group()); }

  WEFT_INLINE void operator()(Index thread) const {
    S ready = step;
    if (!ready.prepare()) return;
    const auto change = [&](auto count, Index, const auto& in_x, const auto& in_y) {
      apply<decltype(count)::value>(ready, in_x, in_y);
    };
    if (in_order)
      return Stretch<R, 1, S::parts, false>{sweep.x, sweep.y, 0, sweep.x.size, 0}.template for_each_batch<1>(change);
    sweep.for_each_stretch(thread / Vectors::lanes, static_cast<int>(thread % Vectors::lanes),
                           [&](const auto& stretch) { stretch.template for_each_batch<batch>(change); });
  }

  template <int Count, class Place>
  WEFT_INLINE static void apply(const S& ready, const Place& in_x, const Place& in_y) {
    Pack<R, Place::size> x[Count], y[Count]{};
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) {
      x[k] = in_x.load(k);
      if (ready.reads_y()) y[k] = in_y.load(k);
    }
    WEFT_UNROLL
    for (int k = 0; k < Count; ++k) {
      ready(x[k], y[k]);
      // In this order, swap's first store waits for its last load. A GPU is slow to store to what it is still loading.
      if constexpr (S::writes_x) in_x.store(k, x[k]);
      in_y.store(k, y[k]);
    }
  }
};

inline Index tuning[4] = {1, 1, 0, 0};  // TUNING

template <class S>
void update_on_host(const Operands& operands, Route route, const S& step) {
  using R = typename S::Real;
  using Kernel = UpdateKernel<Cpu, S>;
  const Index threads = route == Route::parallel ? Cpu::processors(operands.stream()) : 1;
  const typename Kernel::Vectors sweep(operands.x<R>(), operands.y<R>(), least_chunk_bytes / Index{sizeof(R)}, threads);
  Cpu::launch<Bounds<1>>(operands.stream(), operands.label(), {sweep.groups()},
                         Kernel{step, sweep, route == Route::sequential});
}

template <class Exec, class S>
void update_on_gpu(const Exec& exec, const Operands& operands, Route route, const S& step) {
  using R = typename S::Real;
  using Kernel = UpdateKernel<TargetOf<Exec>, S>;
  constexpr int lanes = Kernel::Vectors::lanes;
  const bool packed = operands.x<R>().contiguous() && operands.y<R>().contiguous();  // TUNING
  const typename Kernel::Vectors sweep(operands.x<R>(), operands.y<R>(),
                                       lanes * (packed ? tuning[0] * Kernel::width : tuning[1] * S::parts),
                                       Index{1} << 30);
  // Without the bound, Kokkos weighs 32 block sizes at each launch, which shows on a short vector.
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>, Kokkos::LaunchBounds<lanes, 1>>;
  const bool in_order = route == Route::sequential;
  Kokkos::parallel_for(operands.label(), Policy(exec, 0, in_order ? 1 : sweep.groups() * lanes),
                       Kernel{step, sweep, in_order});
}

/// Applies a Step to the operands, without waiting.
template <class S>
void update(const Operands& operands, Route route, const S& step) {
  if (operands.call().length == 0) return;
  operands.stream().visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) {
      update_on_host(operands, route, step);
    } else {
      update_on_gpu(exec, operands, route, step);
    }
  });
}

}  // namespace weft::detail::level1
