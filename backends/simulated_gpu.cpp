#include <weft/backends/simulated_gpu.hpp>

#include <barrier>
#include <deque>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

namespace weft::detail {

/// What the threads of a cluster share.
struct SimulatedTeam::Shared {
  struct Team {
    Team(int size, int on_chip_bytes)
        : barrier(size), turns(size), arrivals(size), on_chip(on_chip_bytes, std::byte{0xFF}) {
      for (int first = 0; first < size; first += warp_size) warps.emplace_back(warp_size);
      for (auto& values : offers) values.resize(size);
    }

    std::barrier<> barrier;
    std::deque<std::barrier<>> warps;
    std::vector<std::uint64_t> offers[2];  // alternating, so that a shuffle needs one barrier
    std::vector<int> turns;
    std::vector<std::optional<std::barrier<>::arrival_token>> arrivals;
    std::vector<std::byte> on_chip;
  };

  explicit Shared(const Grid& grid) : barrier(Index{grid.team_size} * grid.cluster) {
    for (int part = 0; part < grid.cluster; ++part)
      teams.emplace_back(grid.team_size, GroupLayout(grid).on_chip_bytes());
  }

  std::barrier<> barrier;
  std::deque<Team> teams;
};

void SimulatedTeam::sync_warp() const { shared_->teams[part_].warps[rank_ / warp_size].arrive_and_wait(); }

void SimulatedTeam::sync_team() const { shared_->teams[part_].barrier.arrive_and_wait(); }

void SimulatedTeam::arrive() const { shared_->teams[part_].arrivals[rank_] = shared_->barrier.arrive(); }

void SimulatedTeam::wait() const {
  shared_->barrier.wait(std::exchange(shared_->teams[part_].arrivals[rank_], {}).value());
}

std::uint64_t SimulatedTeam::shuffle_bits(std::uint64_t bits, int source) const {
  Shared::Team& team = shared_->teams[part_];
  auto& offers = team.offers[team.turns[rank_] ^= 1];
  offers[rank_] = bits;
  sync_warp();
  return offers[source];
}

std::byte* SimulatedTeam::on_chip_of(int part) const { return shared_->teams[part].on_chip.data(); }

void SimulatedGpu::for_each_lane(const Grid& grid, int max_threads,
                                 const std::function<void(const SimulatedTeam&)>& body) {
  if (grid.team_size > max_threads || grid.team_size % warp_size != 0 ||
      GroupLayout(grid).on_chip_bytes() > 48 * 1024) {
    throw std::logic_error("weft: a GPU would refuse a team of " + std::to_string(grid.team_size));
  }
  SimulatedTeam::Shared shared(grid);
  const int count = grid.team_size * grid.cluster;
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int thread = 0; thread < count; ++thread) {
    threads.emplace_back([&, thread] {
      for (int index = 0; index < grid.teams / grid.cluster; ++index) {
        body(SimulatedTeam(shared, index, thread / grid.team_size, thread % grid.team_size));
        shared.barrier.arrive_and_wait();
      }
    });
  }
}

}  // namespace weft::detail
