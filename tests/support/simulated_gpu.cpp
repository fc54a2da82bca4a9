#include <support/simulated_gpu.hpp>

#include <algorithm>
#include <barrier>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <new>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

/// A round ends when its bytes have been both announced and sent, in either order.
struct Signal {
  int round = 0, missing_bytes = 0;
  bool announced = false;
};
static_assert(sizeof(Signal) <= GroupLayout::signal_bytes);

Signal& signal_at(std::byte* place) { return *std::launder(reinterpret_cast<Signal*>(place)); }

}  // namespace

/// What the threads of a cluster share.
struct SimulatedTeam::Shared {
  struct Team {
    Team(int size, int warp, int on_chip_bytes)
        : barrier(size), turns(size), votes(size), arrivals(size), on_chip(on_chip_bytes, std::byte{0xFF}) {
      for (int first = 0; first < size; first += warp) warps.emplace_back(warp);
      for (auto& values : offers) values.resize(size);
    }

    std::barrier<> barrier;
    std::deque<std::barrier<>> warps;
    std::vector<std::uint64_t> offers[2];  // alternating, so that a shuffle needs one barrier
    std::vector<int> turns, votes;
    std::vector<std::optional<std::barrier<>::arrival_token>> arrivals;
    std::vector<std::byte> on_chip;
  };

  Shared(const Grid& grid, int warp) : barrier(Index{grid.team_size} * grid.cluster) {
    for (int part = 0; part < grid.cluster; ++part)
      teams.emplace_back(grid.team_size, warp, GroupLayout(grid, warp).on_chip_bytes());
  }

  /// The caller holds the mutex.
  void count(Signal& signal, int bytes) {
    signal.missing_bytes += bytes;
    if (!signal.announced || signal.missing_bytes != 0) return;
    signal = {signal.round + 1};
    round_ended.notify_all();
  }

  std::barrier<> barrier;
  std::deque<Team> teams;
  std::mutex mutex;  // of all signals
  std::condition_variable round_ended;
};

void SimulatedTeam::sync_warp() const { shared_->teams[part_].warps[rank_ / warp_].arrive_and_wait(); }

void SimulatedTeam::sync_team() const { shared_->teams[part_].barrier.arrive_and_wait(); }

bool SimulatedTeam::any_in_warp(bool holds) const {
  return std::ranges::count(std::span(offer(holds ? 1 : 0) + (rank_ & -warp_), warp_), 1) > 0;
}

bool SimulatedTeam::any_in_team(bool holds) const {
  Shared::Team& team = shared_->teams[part_];
  team.votes[rank_] = holds ? 1 : 0;
  sync_team();
  const bool any = std::ranges::count(team.votes, 1) > 0;
  sync_team();
  return any;
}

void SimulatedTeam::arrive() const { shared_->teams[part_].arrivals[rank_] = shared_->barrier.arrive(); }

void SimulatedTeam::wait() const {
  shared_->barrier.wait(std::exchange(shared_->teams[part_].arrivals[rank_], {}).value());
}

void SimulatedTeam::arrive_with(std::byte* signal, std::byte* other) const {
  if (rank_ == 0) {
    for (std::byte* const place : {signal, other}) new (place) Signal;
  }
  arrive();
}

void SimulatedTeam::send_bytes(int part, const std::byte* to, std::span<const std::byte> bytes,
                               const std::byte* signal) const {
  const std::scoped_lock lock(shared_->mutex);
  std::memcpy(on_chip_of(part) + (to - on_chip()), bytes.data(), bytes.size());
  shared_->count(signal_at(on_chip_of(part) + (signal - on_chip())), -static_cast<int>(bytes.size()));
}

void SimulatedTeam::receive(std::byte* signal, int bytes, int nth) const {
  std::unique_lock lock(shared_->mutex);
  Signal& own = signal_at(signal);
  if (rank_ == 0) {
    own.announced = true;
    shared_->count(own, bytes);
  }
  shared_->round_ended.wait(lock, [&] { return own.round % 2 != nth % 2; });  // A GPU knows only the parity.
}

const std::uint64_t* SimulatedTeam::offer(std::uint64_t bits) const {
  Shared::Team& team = shared_->teams[part_];
  auto& offers = team.offers[team.turns[rank_] ^= 1];
  offers[rank_] = bits;
  sync_warp();
  return offers.data();
}

void SimulatedTeam::multiply_add(double (&c)[2], double a, double b) const {
  const int lane = rank_ % block_lanes;
  double row[block_lanes];
  std::memcpy(row, offer(with_bits_of<std::uint64_t>(a)) + rank_ - lane, sizeof row);
  const int first = (rank_ & -warp_) + lane * block_size;
  const std::uint64_t* const columns = offer(with_bits_of<std::uint64_t>(b)) + first;
  for (int i = 0; i < block_size; ++i) c[i / block_lanes] += row[i % block_lanes] * with_bits_of<double>(columns[i]);
}

std::byte* SimulatedTeam::on_chip_of(int part) const { return shared_->teams[part].on_chip.data(); }

void SimulatedGpu::for_each_lane(const Grid& grid, int max_threads, bool allows_clusters,
                                 const std::function<void(const SimulatedTeam&)>& body) {
  if (grid.team_size > max_threads || grid.team_size % model.warp != 0 ||
      grid.cluster > (allows_clusters ? model.max_cluster() : 1) ||
      GroupLayout(grid, model.warp).on_chip_bytes() > model.team_bytes) {
    throw std::logic_error("weft: a GPU would refuse a team of " + std::to_string(grid.team_size));
  }
  SimulatedTeam::Shared shared(grid, model.warp);
  const int count = grid.team_size * grid.cluster;
  std::mutex starting;
  int started = 0;
  std::vector<std::jthread> threads;
  threads.reserve(count);
  // If the system refuses a thread, the others must not wait for it at a barrier.
  for (const std::scoped_lock gate(starting); started < count; ++started) {
    threads.emplace_back([&, thread = started] {
      if (const std::scoped_lock pass(starting); started < count) return;
      const int part = thread / grid.team_size;
      for (int index = part; index < grid.teams; index += grid.cluster) {
        body(SimulatedTeam(shared, model.warp, index, part, thread % grid.team_size));
        shared.barrier.arrive_and_wait();
      }
    });
  }
}

}  // namespace weft::detail
