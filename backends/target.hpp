// Targets: the kinds of processor that run lane-group kernels. A kernel is a functor that takes a LaneGroup.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/stream.hpp>

#ifdef WEFT_HAS_GPU
#include <weft/backends/team.hpp>
#endif

#include <functional>
#include <type_traits>

namespace weft::detail {

/// Host cores, whatever their vector registers.
struct Cores {
  /// The number of threads that a launch from this one gets.
  static int processors(const Stream& stream);
  static Hardware hardware(const Stream& stream) { return {processors(stream)}; }

  /// Calls `body(team)` for each of a grid. It must not throw.
  static void for_each(const Stream& stream, const char* label, const Grid& grid,
                       const std::function<void(Index)>& body);
};

inline namespace WEFT_SIMD {

/// The target with one SingleLane group to each of their threads.
struct Cpu : Cores {
  static constexpr bool is_gpu = false, has_matrix_instruction = false, has_clusters = false;
  static constexpr int pack_bytes = simd_bytes;

  template <class Bounds, class Kernel>
  static void launch(const Stream& stream, const char* label, const Grid& grid, const Kernel& kernel) {
    for_each(stream, label, grid, [&](Index team) { run(kernel, SingleLane(team, grid)); });
  }

 private:
  // The kernel is a private copy, so that the compiler knows that no store changes it.
  template <class Kernel>
  WEFT_CPU_KERNEL static void run(const Kernel kernel, SingleLane lane) {  // NOLINT(performance-unnecessary-value-*)
    kernel(lane);
  }
};

}  // namespace WEFT_SIMD

#ifdef WEFT_HAS_GPU
template <ExecutionSpace Exec>
using TargetOf = std::conditional_t<runs_on_host<Exec>, Cpu, Gpu>;
#else
template <ExecutionSpace Exec>
requires runs_on_host<Exec>
using TargetOf = Cpu;
#endif

}  // namespace weft::detail
