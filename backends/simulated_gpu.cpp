#include <weft/backends/simulated_gpu.hpp>

#include <barrier>
#include <deque>
#include <stdexcept>
#include <thread>
#include <vector>

namespace weft::detail {

struct SimulatedTeam::Shared {
  Shared(int size, int mailbox_size, int on_chip_bytes) : team(size), turns(size), on_chip(on_chip_bytes) {
    for (int first = 0; first < size; first += warp_size) warps.emplace_back(warp_size);
    for (auto& values : offers) values.resize(size);
    for (auto& bytes : mailboxes) bytes.resize(mailbox_size * sizeof(Complex<double>));
  }

  std::barrier<> team;
  std::deque<std::barrier<>> warps;
  std::vector<std::uint64_t> offers[2];  // alternating, so that a shuffle needs one barrier
  std::vector<int> turns;
  std::vector<std::byte> mailboxes[2], on_chip;
};

void SimulatedTeam::sync_warp() const { shared_->warps[rank_ / warp_size].arrive_and_wait(); }

void SimulatedTeam::sync_team() const { shared_->team.arrive_and_wait(); }

std::uint64_t SimulatedTeam::shuffle_bits(std::uint64_t bits, int source) const {
  auto& offers = shared_->offers[shared_->turns[rank_] ^= 1];
  offers[rank_] = bits;
  sync_warp();
  return offers[source];
}

std::byte* SimulatedTeam::mailbox_bytes(int which) const { return shared_->mailboxes[which].data(); }

std::byte* SimulatedTeam::on_chip() const { return shared_->on_chip.data(); }

void SimulatedGpu::for_each_lane(const Grid& grid, int max_threads, int mailbox_size,
                                 const std::function<void(const SimulatedTeam&)>& body) {
  if (grid.team_size > max_threads || grid.team_size % warp_size != 0) {
    throw std::logic_error("weft: a GPU would refuse a team of " + std::to_string(grid.team_size));
  }
  SimulatedTeam::Shared shared(grid.team_size, mailbox_size, grid.on_chip_bytes);
  std::vector<std::jthread> threads;
  threads.reserve(grid.team_size);
  for (int rank = 0; rank < grid.team_size; ++rank) {
    threads.emplace_back([&, rank] {
      for (int index = 0; index < grid.teams; ++index) {
        const SimulatedTeam team(shared, index, rank);
        body(team);
        team.sync_team();
      }
    });
  }
}

}  // namespace weft::detail
