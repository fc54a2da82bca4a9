// The host version of GPU lane groups, so that a machine without a GPU can test the GPU schedules. Each lane is a host
// thread, and a shuffle goes through an array with an entry for each lane. It is faithful, and far too slow for work.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/stream.hpp>

#include <cstdint>
#include <cstring>
#include <functional>

namespace weft::detail {

class SimulatedTeam {
 public:
  struct Shared;
  SimulatedTeam(Shared& shared, int index, int rank) : shared_(&shared), index_(index), rank_(rank) {}

  int index() const { return index_; }
  int rank() const { return rank_; }
  void sync_warp() const;
  void sync_team() const;
  std::byte* on_chip() const;

  template <class T>
  T exchange(T value, int distance) const {
    return shuffle(value, rank_ ^ distance);
  }

  template <int K, class T>
  T pick(T value, int source) const {
    return shuffle(value, rank_ / K * K + source);
  }

  template <class T>
  T* mailbox(int which) const {
    return reinterpret_cast<T*>(mailbox_bytes(which));
  }

 private:
  template <class T>
  T shuffle(T value, int source) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    bits = shuffle_bits(bits, source);
    std::memcpy(&value, &bits, sizeof value);
    return value;
  }

  std::uint64_t shuffle_bits(std::uint64_t bits, int source) const;
  std::byte* mailbox_bytes(int which) const;

  Shared* shared_;
  int index_, rank_;
};

/// A target with one small multiprocessor, for operands in host memory.
struct SimulatedGpu {
  static constexpr bool is_gpu = true;
  static constexpr int pack_bytes = 16;

  static Hardware hardware(const Stream&) { return {1, 9 * 1024}; }

  template <class Bounds, class Kernel>
  static void launch(const Stream&, const char*, const Grid& grid, const Kernel& kernel) {
    for_each_lane(grid, Bounds::max_threads, Bounds::mailbox_size, [&](const SimulatedTeam& team) {
      TeamLanes<SimulatedTeam> lanes(team, GroupLayout(grid));
      kernel(lanes);
    });
  }

 private:
  static void for_each_lane(const Grid& grid, int max_threads, int mailbox_size,
                            const std::function<void(const SimulatedTeam&)>& body);
};

}  // namespace weft::detail
