// Lane groups: the threads that share one row. Schedules are written against the LaneGroup concept, and know nothing
// of the hardware beneath it.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/complex.hpp>
#include <weft/backends/spaces.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace weft::detail {

/// Every lane of a group must reach each reduce(), scan() and sync().
template <class G>
concept LaneGroup = requires(G lanes, double value) {
  { lanes.group() } -> std::same_as<Index>;   // which group of the launch this is
  { lanes.groups() } -> std::same_as<Index>;  // and how many there are
  { lanes.first_group_of_team() } -> std::same_as<Index>;
  { lanes.lane() } -> std::same_as<int>;  // which lane of the group this thread is
  { lanes.size() } -> std::same_as<int>;  // and how many there are
  { lanes.reduce(value, std::plus<>{}) } -> std::same_as<double>;
  { lanes.scan(value, value, std::plus<>{}) } -> std::same_as<double>;
  lanes.sync();
};

inline constexpr int warp_size = 32;

/// The shape of a launch. Groups of up to a warp have a power of two of lanes and share teams. A larger group has a
/// whole number of warps and is a team by itself.
struct Grid {
  Index teams = 1;
  int team_size = 1;
  int lanes = 1;
  int on_chip_bytes = 0;  // of each team, for on_chip()

  constexpr Index groups() const { return teams * (team_size / lanes); }
};

/// What the choice of a grid depends on.
struct Hardware {
  int processors = 1;     // threads of a CPU, or multiprocessors
  int on_chip_bytes = 0;  // what the teams on one multiprocessor can have together
};

/// The fewest lanes that a Grid allows for a group of at least `wanted`.
constexpr Index lanes_for(Index wanted) {
  if (wanted > warp_size) return (wanted + warp_size - 1) / warp_size * warp_size;
  Index lanes = 1;
  while (lanes < wanted) lanes *= 2;
  return lanes;
}

/// A CPU thread: a group of one lane, whose parallelism is in its packs.
class SingleLane {
 public:
  SingleLane(Index group, Index groups) : group_(group), groups_(groups) {}

  WEFT_INLINE Index group() const { return group_; }
  WEFT_INLINE Index first_group_of_team() const { return group_; }
  WEFT_INLINE Index groups() const { return groups_; }
  WEFT_INLINE static constexpr int lane() { return 0; }
  WEFT_INLINE static constexpr int size() { return 1; }
  WEFT_INLINE static void sync() {}

  template <class T, class Merge>
  WEFT_INLINE static T reduce(T value, Merge) {
    return value;
  }

  template <class T, class Merge>
  WEFT_INLINE static T scan(T& carry, T value, Merge merge) {
    const T before = carry;
    carry = merge(carry, value);
    return before;
  }

 private:
  Index group_, groups_;
};

/// What a lane needs to find its group without dividing.
struct GroupLayout {
  explicit constexpr GroupLayout(const Grid& grid) : groups(grid.groups()), lanes(grid.lanes) {
    while ((1 << shift) < lanes) ++shift;
    groups_per_team = grid.team_size / lanes;
  }

  Index groups;
  int lanes, shift = 0, groups_per_team = 1;
};

/// A group of GPU lanes. `Team` is the hardware, real or simulated: it gives index(), rank(), the shuffles
/// exchange() and pick(), sync_warp(), sync_team(), and two kinds of memory that the team shares: mailbox<T>(which of
/// two) and on_chip(). Groups that share a warp must also reach each collective call together.
template <class Team>
class TeamLanes {
 public:
  WEFT_INLINE TeamLanes(const Team& team, const GroupLayout& layout) : team_(team), layout_(layout) {}

  WEFT_INLINE Index group() const { return first_group_of_team() + (team_.rank() >> layout_.shift); }
  WEFT_INLINE Index first_group_of_team() const { return Index{team_.index()} * layout_.groups_per_team; }
  WEFT_INLINE Index groups() const { return layout_.groups; }
  WEFT_INLINE int lane() const { return team_.rank() & ((1 << layout_.shift) - 1); }
  WEFT_INLINE int size() const { return layout_.lanes; }

  /// The team's Grid::on_chip_bytes, uninitialised and aligned to 16.
  WEFT_INLINE std::byte* on_chip() const { return team_.on_chip(); }

  /// Orders the group's memory accesses.
  WEFT_INLINE void sync() const { size() > warp_size ? team_.sync_team() : team_.sync_warp(); }

  /// Gives every lane the merged value of all lanes whose number is the same modulo `Period`, in a fixed order.
  template <int Period = 1, class T, class Merge>
  WEFT_INLINE T reduce(T value, Merge merge) {
    WEFT_UNROLL
    for (int distance = Period; distance < warp_size; distance *= 2) {
      if (distance < size()) value = merge(value, exchange(value, distance));
    }
    if (size() <= warp_size) return value;
    // The mailboxes alternate, so one barrier is enough: nobody writes to this one before the barrier of the other.
    T* const mailbox = team_.template mailbox<T>(turn_ ^= 1);
    const int rank = team_.rank();
    if (rank % warp_size < Period) mailbox[rank / warp_size * Period + rank % Period] = value;
    team_.sync_team();
    value = mailbox[rank % Period];
    for (int warp = 1; warp * warp_size < size(); ++warp) value = merge(value, mailbox[warp * Period + rank % Period]);
    return value;
  }

  /// Gives each lane `carry` merged with the values of the lanes before it, and merges all values into `carry`, which
  /// is the same in every lane.
  template <class T, class Merge>
  WEFT_INLINE T scan(T& carry, T value, Merge merge) {
    T earlier = value;
    WEFT_UNROLL
    for (int distance = 1; distance < warp_size; distance *= 2) {
      if (distance >= size()) break;
      const T other = exchange(value, distance);
      if ((lane() & distance) != 0) earlier = lane() % distance == 0 ? other : merge(other, earlier);
      value = merge(value, other);
    }
    T before = carry;
    if (size() <= warp_size) {
      carry = merge(carry, value);
    } else {
      T* const mailbox = team_.template mailbox<T>(turn_ ^= 1);
      if (lane() % warp_size == 0) mailbox[lane() / warp_size] = value;
      team_.sync_team();
      for (int warp = 0; warp * warp_size < size(); ++warp) {
        if (warp == lane() / warp_size) before = carry;
        carry = merge(carry, mailbox[warp]);
      }
    }
    return lane() % warp_size == 0 ? before : merge(before, earlier);
  }

  /// Merges over each run of K neighbouring lanes.
  template <int K, class T, class Merge>
  WEFT_INLINE T reduce_run(T value, Merge merge) const {
    WEFT_UNROLL
    for (int distance = 1; distance < K; distance *= 2) value = merge(value, exchange(value, distance));
    return value;
  }

  /// The value of lane `source` in this lane's run of K.
  template <int K, class T>
  WEFT_INLINE T broadcast(T value, int source) const {
    return team_.template pick<K>(value, source);
  }

  /// Gives lane l the sum of every lane's terms[l % K]. Each exchange halves the terms that a lane still holds, which
  /// takes K - 1 of them where K separate reductions would take K log K.
  template <int K, class T>
  WEFT_INLINE T sum_and_scatter(T (&terms)[K]) {
    halve<K / 2>(terms);
    return reduce<K>(terms[0], [](T a, T b) { return a + b; });
  }

 private:
  template <class T>
  WEFT_INLINE T exchange(T value, int distance) const {
    if constexpr (is_complex<T>) {
      return {exchange(value.re, distance), exchange(value.im, distance)};
    } else {
      return team_.exchange(value, distance);
    }
  }

  template <int Half, int K, class T>
  WEFT_INLINE void halve(T (&terms)[K]) const {
    if constexpr (Half > 0) {
      const bool upper = (team_.rank() & Half) != 0;
      WEFT_UNROLL
      for (int i = 0; i < Half; ++i) {
        const T low = terms[i], high = terms[i + Half];
        terms[i] = (upper ? high : low) + team_.exchange(upper ? low : high, Half);
      }
      halve<Half / 2>(terms);
    }
  }

  Team team_;
  GroupLayout layout_;
  int turn_ = 0;
};

/// A kernel's teams have at most `MaxThreads`, and the compiler keeps to the registers that lets a multiprocessor hold
/// that many. Its reductions have a period of at most `MaxPeriod`.
template <int MaxThreads, int MaxPeriod = 1>
struct Bounds {
  static constexpr int max_threads = MaxThreads;
  static constexpr int mailbox_size = MaxThreads / warp_size * MaxPeriod;
};

}  // namespace weft::detail
