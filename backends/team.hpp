// The GPU as a target: lane groups on the teams of a Kokkos::TeamPolicy.
//
// A Kokkos thread is a warp, and its vector lanes are the warp's lanes. Kokkos gives the ranks, the barrier and the
// memory on chip. Its reductions would fix one width for all rows of a team, so those are built on each vendor's
// `Warp`.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/backends/runtime.hpp>
#include <weft/backends/stream.hpp>

#if defined(KOKKOS_ENABLE_CUDA)
#include <weft/backends/cuda/warp.hpp>
#elif defined(KOKKOS_ENABLE_HIP)
#include <weft/backends/hip/warp.hpp>
#else
#include <weft/backends/sycl/warp.hpp>
#endif

#if defined(KOKKOS_ENABLE_CUDA) && !defined(WEFT_NO_CUDA_CLUSTERS)
#include <weft/backends/cuda/clusters.hpp>
#define WEFT_CLUSTERS
#endif

#include <algorithm>
#include <mutex>

namespace weft::detail {

using TeamMember = Kokkos::TeamPolicy<GpuSpace>::member_type;

#ifdef WEFT_DEVICE_CODE

/// For TeamLanes.
class KokkosTeam : public Warp {
 public:
  static constexpr bool in_cluster = false;

  // Kokkos calls a kernel in a loop over the league. Were its rank the same in each turn, a compiler would work out all
  // that follows from it beforehand, and hold that in registers.
  WEFT_INLINE KokkosTeam(const TeamMember& member, int on_chip_bytes)
      : Warp(member),
        member_(member),
        rank_(opaque(member.team_rank() * warp_size() + rank_in_warp())),
        on_chip_(static_cast<std::byte*>(member.team_shmem().get_shmem_aligned(on_chip_bytes, on_chip_alignment))) {}

  WEFT_INLINE int index() const { return member_.league_rank(); }
  WEFT_INLINE int rank() const {
    __builtin_assume(rank_ >= 0 && rank_ < max_team_size);
    return rank_;
  }
  WEFT_INLINE void sync_team() const { member_.team_barrier(); }
  WEFT_INLINE std::byte* on_chip() const { return known_on_chip(on_chip_); }

 private:
  const TeamMember& member_;
  int rank_;
  std::byte* on_chip_;
};

#endif

template <class Kernel>
struct OnTeams {
  Kernel kernel;
  GroupLayout layout;

  WEFT_INLINE void operator()([[maybe_unused]] const TeamMember& member) const {
#ifdef WEFT_DEVICE_CODE
    TeamLanes<KokkosTeam> lanes({member, layout.on_chip_bytes()}, layout);
    kernel(lanes);
#endif
  }
};

/// Until an instance has had team scratch in global memory, Kokkos asks the driver for no bytes of it at every launch.
/// This is true for the one launch that should end that: the first of few teams on the default instance.
bool should_claim_team_scratch(const GpuSpace& exec, const Grid& grid);

struct Gpu {
  static constexpr bool is_gpu = true, has_matrix_instruction = Warp::has_matrix_instruction;
  static constexpr int pack_bytes = 16;
#ifdef WEFT_CLUSTERS
  static constexpr bool has_clusters = Clusters::exist;
#else
  static constexpr bool has_clusters = false;
#endif

  static Hardware hardware(const Stream& stream) {
    Hardware facts = runtime::hardware_of(stream.as<GpuSpace>());
#ifdef WEFT_CLUSTERS
    if (has_clusters) facts.clusters = Clusters::counts(stream.as<GpuSpace>());
#endif
    return facts;
  }

  template <class Bounds, class Kernel>
  static void launch(const Stream& stream, const char* label, const Grid& grid, const Kernel& kernel) {
    const GpuSpace& exec = stream.as<GpuSpace>();
#ifdef WEFT_CLUSTERS
    if constexpr (has_clusters && Bounds::allows_clusters) {
      if (grid.cluster > 1) return Clusters::launch<Bounds::max_threads>(exec, label, grid, kernel);
    }
#endif
    // A light kernel goes with its launch, and not through the constant memory that all instances take turns at. For
    // one that fits in neither, Kokkos 4.6 cannot compile launch bounds.
    using Hints = Kokkos::Experimental::WorkItemProperty;
    constexpr bool is_light = sizeof(Kernel) <= most_argument_bytes, is_bounded = sizeof(Kernel) < 63 * 512;
    using Policy = Kokkos::TeamPolicy<
        GpuSpace, std::conditional_t<is_bounded, Kokkos::LaunchBounds<Bounds::max_threads, 1>, Kokkos::LaunchBounds<>>,
        std::conditional_t<is_light, Hints::HintLightWeight_t, Hints::None_t>>;
    const int warp = runtime::hardware_of(exec).warp, lanes = std::min(grid.team_size, warp);
    const OnTeams<Kernel> functor{kernel, GroupLayout(grid, warp)};
    Policy policy(exec, static_cast<int>(grid.teams), grid.team_size / lanes, lanes);
    policy.set_scratch_size(0, Kokkos::PerTeam(functor.layout.on_chip_bytes() + on_chip_alignment));
    if (should_claim_team_scratch(exec, grid)) policy.set_scratch_size(1, Kokkos::PerTeam(1));
    // Kokkos has no lock on what it learns of each kernel, nor on the one place to which an instance copies large ones.
    static std::mutex own_mutex;
    const std::scoped_lock lock(is_light ? own_mutex : gpu_mutex());
    Kokkos::parallel_for(label, policy, functor);
  }
};

}  // namespace weft::detail

#undef WEFT_CLUSTERS
