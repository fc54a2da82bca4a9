// Where a team finds itself in a launch.
#include <weft/backends/grid.hpp>

#include <gtest/gtest.h>

#include <limits>

namespace weft::detail {
namespace {

TEST(GroupLayout, FindsTheClusterOfAnyTeam) {
  for (int cluster = 1; cluster <= 16; ++cluster) {
    const GroupLayout layout(Grid{.teams = cluster, .team_size = 64, .lanes = 64 * cluster, .cluster = cluster}, 32);
    // The error of a reciprocal grows with the team, so the last ones are the hardest.
    for (const int last : {100, (1 << 24) + 50, (1 << 30) + 50, std::numeric_limits<int>::max()}) {
      for (int team = last; team >= last - 100; --team)
        ASSERT_EQ(layout.cluster_of(team), team / cluster) << team << " in clusters of " << cluster;
    }
  }
}

}  // namespace
}  // namespace weft::detail
