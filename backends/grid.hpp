// The shape of a launch, and where each thread of it finds its group and lane.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/spaces.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::detail {

/// The rows, or other pieces of work, [first, last) that a group takes.
struct Share {
  Index first, last;
};

WEFT_INLINE Share even_share(Index rows, Index group, Index groups) {
  const Index share = rows / groups, extra = rows % groups, first = group * share + (group < extra ? group : extra);
  return {first, first + share + (group < extra ? 1 : 0)};
}

// NVIDIA's figures, which also serve on other GPUs: those have room for as much, or spill registers and stay right.

/// The threads of a team, and the teams of a multiprocessor.
inline constexpr int max_team_size = 1024, max_teams_together = 32;

/// The 4-byte registers of a multiprocessor, and the most that a thread can spend on its values.
inline constexpr int processor_registers = 65536, max_thread_registers = 240;

/// The bytes that a GPU's memory takes at once. Writing fewer makes it read the rest.
inline constexpr int sector_bytes = 32;

/// What Kokkos keeps of a team's memory on chip, and what a multiprocessor loses for each team with the driver's share.
inline constexpr int team_overhead_bytes = 512, resident_team_overhead_bytes = 1280;
inline constexpr int on_chip_alignment = 16;

/// A kernel of more bytes may not fit in the arguments of a launch. Kokkos then copies it to its instance first.
inline constexpr std::size_t most_argument_bytes = 3584;

/// The teams of one launch. HIP and SYCL count their threads in 32 bits.
constexpr Index max_teams([[maybe_unused]] int team_size) {
#if defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
  return (INT32_MAX - 1) / team_size;
#else
  return INT32_MAX - 1;
#endif
}

/// The rows and the columns of what a warp's matrix instruction gives, the lanes that hold each of those rows, and all
/// of its lanes.
inline constexpr int block_size = 8, block_lanes = 4, block_threads = block_size * block_lanes;

/// What the choice of a grid depends on.
struct Hardware {
  int processors = 1;     // threads of a CPU, or multiprocessors
  int warp = 1;           // the lanes that run in step and can exchange values, a power of two
  int on_chip_bytes = 0;  // what the teams on one multiprocessor can have together
  int team_bytes = 0;     // and one of them
  int cache_bytes = 0;    // of a GPU's last level
  /// How many clusters of 2, 3, ... teams run at once, if each team fills a multiprocessor. A cluster's multiprocessors
  /// must lie together, which leaves some over.
  std::span<const int> clusters{};

  constexpr int max_cluster() const { return static_cast<int>(clusters.size()) + 1; }
  constexpr Index clusters_at_once(int size) const { return size == 1 ? processors : clusters[size - 2]; }

  /// The fewest lanes that a Grid allows for a plain group of at least `wanted`.
  constexpr Index lanes_for(Index wanted) const {
    if (wanted > warp) return (wanted + warp - 1) / warp * warp;
    Index lanes = 1;
    while (lanes < wanted) lanes *= 2;
    return lanes;
  }
};

/// Groups of up to a warp have a power of two of lanes and share teams. A larger group has a whole number of warps, and
/// is a team, or a `cluster` of teams that reach each other's memory.
///
/// With `interleave`, a power of two, that many groups share each team or cluster, and neighbouring
/// threads are the same lane of neighbouring groups. That suits a matrix whose columns are contiguous.
struct Grid {
  Index teams = 1;
  int team_size = 1;
  int lanes = 1;
  int interleave = 1, cluster = 1;
  int overlap = 0;         // a team's last groups that have the same numbers as the next team's first
  int period = 1;          // the greatest Period of the kernel's reductions
  int on_chip_bytes = 0;   // of each team, for on_chip(); a multiple of 16
  int state_bytes = 16;    // the most that a reduction merges, likewise
  Index inner_group = -1;  // unless -1, the CPU's group that calls it from a kernel, and runs it all by itself

  static constexpr Grid within(Index group) { return {.teams = 1, .inner_group = group}; }

  /// Those of a cluster, if there are clusters.
  constexpr int groups_per_team() const { return team_size * cluster / lanes; }
  /// With `overlap`, which no kernel that loops or accumulates has, the shared ones count twice.
  constexpr Index groups() const { return teams / cluster * groups_per_team(); }
  /// Those that have a lane in one warp of that size.
  constexpr int groups_in_warp(int warp) const {
    return interleave > 1 ? std::min(interleave, warp) : std::max(warp / lanes, 1);
  }
  /// The teams that give each of that many rows a group.
  constexpr Index teams_for(Index rows) const {
    const int own = groups_per_team() - overlap;
    return (rows + own - 1) / own * cluster;
  }
};

/// A Grid, in the form that lets a lane find its place without dividing.
struct GroupLayout {
  static constexpr int signal_bytes = 16;

  constexpr GroupLayout(const Grid& grid, int warp)
      : groups(grid.groups()),
        teams(grid.teams / grid.cluster),
        lanes(grid.lanes),
        team_lanes(grid.lanes / grid.cluster),
        groups_per_team(grid.groups_per_team()),
        own_groups(groups_per_team - grid.overlap),
        groups_in_warp(grid.groups_in_warp(warp)),
        interleave(grid.interleave),
        cluster(grid.cluster),
        span_shift(std::countr_zero(static_cast<unsigned>(std::max(interleave, warp)))),
        spans(lanes * interleave > warp ? grid.team_size >> span_shift : 0),
        shuffles((std::min(team_lanes * interleave, warp) - 1) & -interleave),
        cluster_shift(32 - std::countl_zero(static_cast<std::uint32_t>(cluster - 1))),
        cluster_reciprocal(static_cast<std::uint32_t>(((Index{1} << (31 + cluster_shift)) + cluster - 1) / cluster)),
        mailboxes(grid.on_chip_bytes) {
    const int bits = 32 - std::countl_zero(static_cast<std::uint32_t>(team_lanes - 1)),
              period = std::max(grid.period, interleave);
    if (interleave > 1) {
      lane_shift = std::countr_zero(static_cast<unsigned>(interleave));
      group_mask = interleave - 1;
    } else {
      lane_mask = (1 << bits) - 1;
      group_shift = bits;
    }
    while (spans >= 8 * ways && 2 * ways * period <= warp) ways *= 2;
    mailbox_bytes =
        spans * period * grid.state_bytes + (cluster > 1 ? cluster * period * grid.state_bytes + signal_bytes : 0);
  }

  /// team / cluster, exactly, for any team that an int can count.
  WEFT_INLINE int cluster_of(int team) const {
    const std::uint32_t twice = 2 * static_cast<std::uint32_t>(team);
    return static_cast<int>(static_cast<std::uint32_t>(std::uint64_t{twice} * cluster_reciprocal >> 32) >>
                            cluster_shift);
  }

  /// All that a team needs on chip.
  WEFT_INLINE constexpr int on_chip_bytes() const { return mailboxes + 2 * mailbox_bytes; }

  Index groups, teams;  // a cluster counts as one
  int lanes, team_lanes, groups_per_team, own_groups, groups_in_warp, interleave, cluster;
  // Each span of a team's threads gives one value for each of its groups to a reduction. A span is a warp, or
  // `interleave` threads if that is more.
  int span_shift;
  int spans;     // of a team, or 0 if a group lies within a warp
  int shuffles;  // a bit for each distance in a warp at which another lane of the group is
  int cluster_shift;
  std::uint32_t cluster_reciprocal;  // 2^(31 + cluster_shift) / cluster, rounded up
  int lane_shift = 0, lane_mask = -1, group_shift = 0, group_mask = -1;
  int ways = 1;  // the lanes that share the merging of the spans' values
  int mailboxes, mailbox_bytes = 0;
};

}  // namespace weft::detail
