#include <weft/backends/spaces.hpp>

#ifdef WEFT_HAS_GPU

#include <weft/backends/team.hpp>

#include <atomic>

namespace weft::detail {

// Teams take turns at that memory, and a graph's capture cannot allocate it.
bool should_claim_team_scratch(const GpuSpace& exec, const Grid& grid) {
  constexpr Index few_teams = 1024;
  static std::atomic<bool> is_claimed = false;
  return !is_claimed && grid.teams <= few_teams && exec == GpuSpace() && !runtime::is_capturing(exec) &&
         !is_claimed.exchange(true);
}

}  // namespace weft::detail

#endif
