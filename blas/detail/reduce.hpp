// The routines that give one value. In weft's own kernel each chunk gives a partial result, and one group merges those
// in a fixed order. The chunks depend only on the length, so the bits do not depend on the number of threads.
#pragma once

#include <weft/backends/event.hpp>
#include <weft/backends/memory.hpp>
#include <weft/backends/merged.hpp>
#include <weft/blas/detail/operands.hpp>
#include <weft/blas/detail/sweep.hpp>
#include <weft/core/detail/exchange.hpp>
#include <weft/core/detail/scratch.hpp>

#include <cstring>
#include <type_traits>

namespace weft::detail::level1 {

inline constexpr Index most_chunks = 1024;

/// A state of Sum.
template <int K>
struct Sums {
  double values[K] = {};

  WEFT_INLINE friend Sums operator+(Sums a, const Sums& b) {
    for (int k = 0; k < K; ++k) a.values[k] += b.values[k];
    return a;
  }
};

/// The base of a reduction to K sums in double. It adds `add(accumulator, i, x, y)`, which takes in the packs at real
/// number `i`, and `finish(partial, to)`, which writes the result. A pack that it does not look at is never loaded.
/// If Kokkos Kernels can make the sums, it also adds `delegate(operands, sums)`.
template <class R, int K = 1, int Parts = 1>
struct Summation {
  using Real = R;
  using Working = double;
  using Merge = Sum;
  using Partial = Sums<K>;
  static constexpr int parts = Parts;
  static constexpr bool merges_in_any_order = false;
  static constexpr bool sum_is_result = std::is_same_v<R, double> && K == 1 && Parts == 1;
  /// A CPU needs several accumulators to hide the latency of an addition, but has registers for only so many.
  static constexpr int chains = K == 1 ? 4 : 2;

  template <int N>
  struct Accumulator {
    Pack<double, N> sums[K] = {};
  };

  /// Whether a batch of packs of x can be left out.
  template <class Accumulator, class Packs>
  WEFT_INLINE static bool skips(const Accumulator&, const Packs&) {
    return false;
  }

  template <int N>
  WEFT_INLINE static Partial close(const Accumulator<N>& accumulator) {
    Partial partial;
    for (int k = 0; k < K; ++k) partial.values[k] = total(accumulator.sums[k]);
    return partial;
  }

  template <int N>
  WEFT_INLINE static double total(const Pack<double, N>& pack) {
    return fold([](auto a, auto b) { return a + b; }, pack);
  }
};

template <class Target, class Op>
struct ChunkKernel {
  using R = typename Op::Real;
  using Partial = typename Op::Partial;
  static constexpr int width =
      Target::pack_bytes / static_cast<int>(Target::is_gpu ? sizeof(R) : sizeof(typename Op::Working));
  static constexpr int chains = Target::is_gpu ? 1 : Op::chains;
  using Vectors = Sweep<R, Target::is_gpu ? 256 : 1, width, Op::parts>;

  Op op;
  Vectors sweep;
  Partial* partials;  ///< Null if there is one chunk, which then gives the result.
  std::byte* result;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    auto partial = Op::Merge::template init<Partial>();
    sweep.for_each_stretch(lanes.group(), lanes.lane(), [&](auto stretch) { take_in(stretch, partial); });
    partial = lanes.reduce(partial, typename Op::Merge{});
    if (lanes.lane() != 0) return;
    if (partials == nullptr) {
      op.finish(partial, result);
    } else {
      partials[lanes.group()] = partial;
    }
  }

  template <class AnyStretch>
  WEFT_INLINE void take_in(const AnyStretch& stretch, Partial& partial) const {
    using Place = typename AnyStretch::Place;
    typename Op::template Accumulator<Place::size> accumulators[chains];
    stretch.template for_each_batch<batch_size>([&](auto count, Index i, const Place& in_x, const Place& in_y) {
      constexpr int packs = decltype(count)::value;
      Pack<R, Place::size> x[packs], y[packs];
      WEFT_UNROLL
      for (int k = 0; k < packs; ++k) {
        x[k] = in_x.load(k);
        y[k] = in_y.load(k);
      }
      if (op.skips(accumulators[0], x)) return;
      WEFT_UNROLL
      for (int k = 0; k < packs; ++k) op.add(accumulators[k % chains], i + k * Place::step, x[k], y[k]);
    });
    WEFT_UNROLL
    for (int k = 0; k < chains; ++k) partial = Op::Merge::merge(partial, op.close(accumulators[k]));
  }
};

/// The body of a parallel_reduce with an index for each lane of each chunk.
template <class Kernel>
struct EachLane {
  Kernel kernel;

  WEFT_INLINE void operator()(Index i, typename Kernel::Partial& partial) const {
    constexpr int lanes = Kernel::Vectors::lanes;
    kernel.sweep.for_each_stretch(i / lanes, static_cast<int>(i % lanes),
                                  [&](auto stretch) { kernel.take_in(stretch, partial); });
  }
};

template <class Op>
struct MergeKernel {
  Op op;
  const typename Op::Partial* partials;
  Index count;
  std::byte* result;
  bool finishes = true;  ///< If not, the result is itself a partial one.

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    auto partial = Op::Merge::template init<typename Op::Partial>();
    for (Index i = lanes.lane(); i < count; i += lanes.size()) partial = Op::Merge::merge(partial, partials[i]);
    partial = lanes.reduce(partial, typename Op::Merge{});
    if (lanes.lane() != 0) return;
    if (finishes) return op.finish(partial, result);
    *reinterpret_cast<typename Op::Partial*>(result) = partial;
  }
};

/// Plans the one collective of a distributed reduction, and gives the place of its partial result.
template <class Op, class Partial = typename Op::Partial>
Partial* plan_exchange(const Operands& operands) {
  Exchange& exchange = *operands.exchange();
  const auto combine = []([[maybe_unused]] const double* earlier_length, const double* earlier, double* later) {
    if constexpr (requires { &Op::shift; }) Op::shift(later, static_cast<Index>(*earlier_length));
    merge_words<typename Op::Merge, Partial>(earlier, later, 1);
  };
  exchange.counts()[0] = static_cast<double>(operands.call().length);
  exchange.plan(
      operands.stream(), {{sizeof(Partial) / sizeof(double), combine}},
      Signature().add(static_cast<int>(operands.call().routine)).add(static_cast<int>(operands.call().type)),
      [label = operands.label()] { return std::string(label) + ": the routine or the element type is this one"; });
  return reinterpret_cast<Partial*>(exchange.payload(0));
}

/// Calls `queue(address)`, which must queue work that writes the result there, and gets that to its destination.
template <class Queue>
void deliver(const Stream& stream, const Destination& to, Queue queue) {
  if (to.tensor) acquire(*to.tensor, stream, Intent::overwrite);
  if (to.tensor || stream.on_host()) return queue(to.tensor ? to.tensor->data : to.variable);
  const Block pinned = scratch_block(stream, memory_shared_with_host(stream), to.bytes);
  queue(pinned.data());
  wait_for(stream);
  std::memcpy(to.variable, pinned.data(), to.bytes);
}

template <class Op>
concept Delegates = requires(const Operands& operands, double* sums) {
  Op::delegate(operands, sums);
};

template <class Exec, class Op>
void reduce_on(const Exec& exec, const Operands& operands, Route route, const Op& op, const Destination& to) {
  using R = typename Op::Real;
  using Partial = typename Op::Partial;
  using Target = TargetOf<Exec>;
  using Kernel = ChunkKernel<Target, Op>;
  constexpr int lanes = Kernel::Vectors::lanes;
  const Stream& stream = operands.stream();
  const bool is_local = operands.exchange() == nullptr;
  // The bound leaves registers for several teams on a multiprocessor, and room for a binned state.
  constexpr int bound = sizeof(Partial) > 32 ? 512 : 1024;
  const auto launch = [&](Index groups, const auto& kernel) {
    Target::template launch<Bounds<bound>>(
        stream, operands.label(),
        {.teams = groups, .team_size = lanes, .lanes = lanes, .state_bytes = (sizeof(Partial) + 15) / 16 * 16}, kernel);
  };
  // `fill` queues the work that makes that many partial results.
  const auto by_way_of_partials = [&](Index count, const auto& fill) {
    const Scratch scratch(stream, static_cast<std::size_t>(count) * sizeof(Partial));
    auto* partials = reinterpret_cast<Partial*>(scratch.data());
    fill(partials);
    if (!is_local) {
      Partial* const shared = plan_exchange<Op>(operands);
      launch(1, MergeKernel<Op>{op, partials, count, reinterpret_cast<std::byte*>(shared), false});
      operands.exchange()->send(stream);
      partials = shared;
      count = 1;
    }
    deliver(stream, to, [&](std::byte* result) { launch(1, MergeKernel<Op>{op, partials, count, result}); });
  };

  if constexpr (Delegates<Op>) {
    const auto delegate = [&](auto* sums) { Op::delegate(operands, reinterpret_cast<double*>(sums)); };
    if (route == Route::kokkos_kernels)
      return Op::sum_is_result && is_local ? deliver(stream, to, delegate) : by_way_of_partials(1, delegate);
  }

  const typename Kernel::Vectors sweep(operands.x<R>(), operands.y<R>(), least_chunk_bytes / Index{sizeof(R)},
                                       route == Route::parallel ? most_chunks : 1);
  const Index groups = sweep.groups();
  if (groups == 1 && is_local)
    return deliver(stream, to, [&](std::byte* result) { launch(1, Kernel{op, sweep, nullptr, result}); });
  if constexpr (Op::merges_in_any_order) {
    if (groups > 1) {
      return by_way_of_partials(1, [&](Partial* best) {
        merge_indices<typename Op::Merge>(operands.label(), exec, groups * lanes,
                                          EachLane<Kernel>{{op, sweep, nullptr, nullptr}}, best);
      });
    }
  }
  by_way_of_partials(groups, [&](Partial* partials) { launch(groups, Kernel{op, sweep, partials, nullptr}); });
}

/// The result is written after the last read, so it may be an element of the operands.
template <class Op>
void reduce(const Operands& operands, Route route, const Op& op, const Destination& to) {
  operands.stream().visit([&](const auto& exec) { reduce_on(exec, operands, route, op, to); });
}

}  // namespace weft::detail::level1
