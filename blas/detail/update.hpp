// weft's own kernel for the routines that write vectors.
#pragma once

#include <weft/blas/detail/operands.hpp>
#include <weft/blas/detail/sweep.hpp>

namespace weft::detail::level1 {

/// The base of a step, which adds `operator()(x, y, times)` to change a pack of y and, if it has two `Outputs`, one of
/// x. A pack that the step does not look at is never loaded.
template <class R, int Parts = 1, int Outputs = 1>
struct Step {
  using Real = R;
  static constexpr int parts = Parts;
  static constexpr bool writes_x = Outputs == 2, computes = true;
  static constexpr int gpu_batch = 1;  ///< The accesses that a thread of a GPU makes. Most steps do best with one.

  /// Fetches the scalars, and tells whether there is anything to do.
  WEFT_INLINE static bool prepare() { return true; }
  WEFT_INLINE static bool reads_y() { return true; }
};

template <class Target, class S, bool IsReproducible>
struct UpdateKernel {
  using R = typename S::Real;
  static constexpr int width = Target::pack_bytes / static_cast<int>(sizeof(R));
  using Vectors = Sweep<R, Target::is_gpu ? 128 : 1, width, S::parts>;
  static constexpr int batch = Target::is_gpu ? S::gpu_batch : batch_size;

  S step;
  Vectors sweep;
  bool in_order;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    S ready = step;
    if (!ready.prepare()) return;
    const auto change = [&](auto count, Index, const auto& in_x, const auto& in_y) {
      apply<decltype(count)::value>(ready, in_x, in_y);
    };
    if (in_order)
      return Stretch<R, 1, S::parts, false>{sweep.x, sweep.y, 0, sweep.x.size, 0}.template for_each_batch<1>(change);
    sweep.for_each_stretch(lanes.group(), lanes.lane(),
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
      ready(x[k], y[k], Times<IsReproducible>{});
      if constexpr (IsReproducible) x[k] = with_one_nan(x[k]), y[k] = with_one_nan(y[k]);
      // In this order, swap's first store waits for its last load. A GPU is slow to store to what it is still loading.
      if constexpr (S::writes_x) in_x.store(k, x[k]);
      in_y.store(k, y[k]);
    }
  }
};

template <class Target, bool IsReproducible, class S>
void update_on(const Operands& operands, Route route, const S& step) {
  using R = typename S::Real;
  using Kernel = UpdateKernel<Target, S, IsReproducible>;
  using Vectors = typename Kernel::Vectors;
  const Reals<R> x = operands.x<R>(), y = operands.y<R>();
  const Index per_lane = S::gpu_batch * (x.contiguous() && y.contiguous() ? Kernel::width : S::parts);
  const Index threads = Target::is_gpu || route != Route::parallel ? 1 : Cpu::processors(operands.stream());
  const Vectors sweep = Target::is_gpu ? Vectors(x, y, Vectors::lanes * per_lane, max_teams(Vectors::lanes))
                                       : Vectors(x, y, least_chunk_bytes / Index{sizeof(R)}, threads);
  const bool in_order = route == Route::sequential;
  Target::template launch<Bounds<Vectors::lanes>>(
      operands.stream(), operands.label(), in_order ? Grid{} : Grid{sweep.groups(), Vectors::lanes, Vectors::lanes},
      Kernel{step, sweep, in_order});
}

/// Applies a Step to the operands, without waiting.
template <class S>
void update(const Operands& operands, Route route, const S& step) {
  if (operands.call().length == 0) return;
  operands.stream().visit([&]<class Exec>(const Exec&) {
    operands.call().reproducible ? update_on<TargetOf<Exec>, S::computes>(operands, route, step)
                                 : update_on<TargetOf<Exec>, false>(operands, route, step);
  });
}

}  // namespace weft::detail::level1
