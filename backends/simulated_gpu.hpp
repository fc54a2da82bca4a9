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
  SimulatedTeam(Shared& shared, int index, int part, int rank)
      : shared_(&shared), index_(index), part_(part), rank_(rank) {}

  int index() const { return index_; }
  int part() const { return part_; }
  int rank() const { return rank_; }
  void sync_warp() const;
  void sync_team() const;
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

  template <class T>
  T* in_part(int part, T* own) const {
    return reinterpret_cast<T*>(on_chip_of(part) + (reinterpret_cast<std::byte*>(own) - on_chip()));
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
  std::byte* on_chip_of(int part) const;

  Shared* shared_;
  int index_, part_, rank_;
};

/// A target with one small multiprocessor, for operands in host memory.
struct SimulatedGpu {
  static constexpr bool is_gpu = true;
  static constexpr int pack_bytes = 16;

  static Hardware hardware(const Stream&) { return {1, 9 * 1024, 2}; }

  template <class Bounds, class Kernel>
  static void launch(const Stream&, const char*, const Grid& grid, const Kernel& kernel) {
    const GroupLayout layout(grid);
    for_each_lane(grid, Bounds::max_threads, [&](const SimulatedTeam& team) {
      TeamLanes<SimulatedTeam> lanes(team, layout);
      kernel(lanes);
      lanes.finish();
    });
  }

 private:
  static void for_each_lane(const Grid& grid, int max_threads, const std::function<void(const SimulatedTeam&)>& body);
};

}  // namespace weft::detail
