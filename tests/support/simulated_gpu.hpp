// The host version of GPU lane groups, so that a machine without a GPU can test the GPU schedules. Each lane is a host
// thread, and a shuffle goes through an array with an entry for each lane. It is faithful, and far too slow for work.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/stream.hpp>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <span>

namespace weft::detail {

class SimulatedTeam {
 public:
  static constexpr bool in_cluster = true;

  struct Shared;
  SimulatedTeam(Shared& shared, int warp, int index, int part, int rank)
      : shared_(&shared), warp_(warp), index_(index), part_(part), rank_(rank) {}

  int warp_size() const { return warp_; }
  int index() const { return index_; }
  int part() const { return part_; }
  int rank() const { return rank_; }
  void sync_warp() const;
  void sync_team() const;
  bool any_in_warp(bool holds) const;
  bool any_in_team(bool holds) const;
  void arrive() const;
  void wait() const;
  std::byte* on_chip() const { return on_chip_of(part_); }

  template <class T>
  T exchange(T value, int distance) const {
    return shuffle(value, rank_ ^ distance);
  }

  template <int K, class T>
  T pick(T value, int source) const {
    return shuffle(value, rank_ / K * K + source);
  }

  void multiply_add(double (&c)[2], double a, double b) const;

  void arrive_with(std::byte* signal, std::byte* other) const;
  void receive(std::byte* signal, int bytes, int nth) const;

  template <class T>
  void send(int part, T* to, T value, std::byte* signal) const {
    send_bytes(part, reinterpret_cast<std::byte*>(to), std::as_bytes(std::span(&value, 1)), signal);
  }

 private:
  template <class T>
  T shuffle(T value, int source) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    bits = offer(bits)[source];
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  /// Waits for the warp, and gives what each thread has offered, by rank. That lasts until this thread's next offer.
  const std::uint64_t* offer(std::uint64_t bits) const;
  void send_bytes(int part, const std::byte* to, std::span<const std::byte> bytes, const std::byte* signal) const;
  std::byte* on_chip_of(int part) const;

  Shared* shared_;
  int warp_, index_, part_, rank_;
};

/// A target with one small multiprocessor, for operands in host memory.
struct SimulatedGpu {
  static constexpr bool is_gpu = true, has_matrix_instruction = true, has_clusters = true;
  static constexpr int pack_bytes = 16;

  static constexpr int clusters[] = {1};

  static constexpr Hardware like_nvidia{1, 32, 9 * 1024, 48 * 1024 - team_overhead_bytes, 64 * 1024, clusters};
  static constexpr Hardware like_amd{1, 64, 9 * 1024, 64 * 1024 - team_overhead_bytes, 64 * 1024};

  /// Kernels learn the size of a warp as they run, so the same ones serve both.
  static inline Hardware model = std::getenv("WEFT_TEST_WARPS_OF_64") != nullptr ? like_amd : like_nvidia;

  static Hardware hardware(const Stream&) { return model; }

  template <class Bounds, class Kernel>
  static void launch(const Stream&, const char*, const Grid& grid, const Kernel& kernel) {
    const GroupLayout layout(grid, model.warp);
    for_each_lane(grid, Bounds::max_threads, Bounds::allows_clusters, [&](const SimulatedTeam& team) {
      TeamLanes<SimulatedTeam> lanes(team, layout);
      kernel(lanes);
      lanes.finish();
    });
  }

 private:
  static void for_each_lane(const Grid& grid, int max_threads, bool allows_clusters,
                            const std::function<void(const SimulatedTeam&)>& body);
};

}  // namespace weft::detail
