// Lane groups: the threads that share one row. Schedules are written against the LaneGroup concept, and know nothing
// of the hardware beneath it.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/complex.hpp>
#include <weft/backends/grid.hpp>
#include <weft/backends/rolled.hpp>
#include <weft/backends/spaces.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace weft::detail {

/// Every lane of a group must reach each reduce(), scan(), any() and sync().
template <class G>
concept LaneGroup = requires(G lanes, double value, double (&values)[2]) {
  { lanes.group() } -> std::same_as<Index>;   // which group of the launch this is
  { lanes.groups() } -> std::same_as<Index>;  // and how many there are
  { lanes.first_group_of_team() } -> std::same_as<Index>;
  { lanes.lane() } -> std::same_as<int>;  // which lane of the group this thread is
  { lanes.size() } -> std::same_as<int>;  // and how many there are
  { lanes.reduce(value, std::plus<>{}) } -> std::same_as<double>;
  { lanes.scan(values, value, std::plus<>{}) } -> std::same_as<double>;
  { lanes.any(true) } -> std::same_as<bool>;
  lanes.sync();
};

template <LaneGroup Lanes>
WEFT_INLINE int group_in_team(const Lanes& lanes) {
  return static_cast<int>(lanes.group() - lanes.first_group_of_team());
}

/// A state that is too large for a mailbox. Its `merged_by(reduce)` merges it number by number.
template <class T>
concept MergesInParts = requires {
  requires T::merges_in_parts;
};

/// What all groups of one lane have.
struct OneLane {
  WEFT_INLINE static constexpr int lane() { return 0; }
  WEFT_INLINE static constexpr int size() { return 1; }
  WEFT_INLINE static void sync() {}
  WEFT_INLINE static bool any(bool holds) { return holds; }

  template <class T, class Merge>
  WEFT_INLINE static T reduce(T value, Merge) {
    return value;
  }

  template <class T, int Ways, class Merge>
  WEFT_INLINE static T scan(T (&values)[Ways], T total, Merge merge) {
    for (T& value : values) {
      const T before = total;
      total = merge(total, value);
      value = before;
    }
    return total;
  }
};

/// A CPU thread, whose parallelism is in its packs.
class SingleLane : public OneLane {
 public:
  /// The work is shared out by teams, and private memory by groups. They differ only in an inner launch.
  SingleLane(Index team, const Grid& grid)
      : group_(grid.inner_group < 0 ? team : grid.inner_group), team_(team), groups_(grid.teams) {}

  WEFT_INLINE Index group() const { return group_; }
  WEFT_INLINE Index first_group_of_team() const { return group_; }
  WEFT_INLINE Index groups() const { return groups_; }
  WEFT_INLINE Index team() const { return team_; }
  WEFT_INLINE Index teams() const { return groups_; }
  WEFT_INLINE static int groups_per_team() { return 1; }

 private:
  Index group_, team_, groups_;
};

inline constexpr int thread_team_size = 128;

/// A GPU's thread as a group of its own, in a launch whose groups are teams of that size.
template <LaneGroup Lanes>
class ThreadLane : public OneLane {
 public:
  WEFT_INLINE explicit ThreadLane(Lanes& team) : team_(team) {}

  WEFT_INLINE Index group() const { return first_group_of_team() + rank(); }
  WEFT_INLINE Index first_group_of_team() const { return team() * thread_team_size; }
  WEFT_INLINE Index groups() const { return team_.groups() * thread_team_size; }
  WEFT_INLINE Index team() const { return team_.team(); }
  WEFT_INLINE int rank() const { return team_.lane(); }

  template <class T, class Merge>
  WEFT_INLINE T reduce_team(T value, Merge merge) {
    return team_.reduce(value, merge);
  }

 private:
  Lanes& team_;
};

/// A group of GPU lanes. `Team` is the hardware, real or simulated. It gives its index() in the grid, the thread's
/// rank() and the warp_size(); the shuffles exchange() and pick(); the votes any_in_warp() and any_in_team();
/// multiply_add(), if its target `has_matrix_instruction`; sync_warp() and sync_team(); and the memory that it shares,
/// on_chip(). Groups that share a warp must also reach each collective call together.
///
/// A team that may be `in_cluster` also gives its part() of that, the two halves of its barrier, arrive() and wait(),
/// and messages within it. For those, its first arrival is arrive_with() two signals. send() then stores to the same
/// place in another team, and the nth receive() on a signal waits for the bytes that it expects.
template <class Team>
class TeamLanes {
 public:
  WEFT_INLINE TeamLanes(const Team& team, const GroupLayout& layout) : team_(team), layout_(layout) {
    if constexpr (Team::in_cluster) {
      if (layout_.cluster > 1) team_.arrive_with(signal_of(0), signal_of(1));
    }
  }

  WEFT_INLINE Index group() const {
    return first_group_of_team() + (team_.rank() >> layout_.group_shift & layout_.group_mask);
  }
  WEFT_INLINE Index first_group_of_team() const { return team() * layout_.own_groups; }
  WEFT_INLINE Index team() const { return Team::in_cluster ? layout_.cluster_of(team_.index()) : team_.index(); }
  WEFT_INLINE Index teams() const { return layout_.teams; }
  WEFT_INLINE int groups_per_team() const { return layout_.groups_per_team; }
  /// Those that are not also the next team's.
  WEFT_INLINE int own_groups() const { return layout_.own_groups; }
  WEFT_INLINE Index groups() const { return layout_.groups; }
  WEFT_INLINE int lane() const {
    int lane = team_.rank() >> layout_.lane_shift & layout_.lane_mask;
    if constexpr (Team::in_cluster) lane += team_.part() * layout_.team_lanes;
    return lane;
  }
  WEFT_INLINE int size() const { return layout_.lanes; }

  WEFT_INLINE int warp_size() const { return team_.warp_size(); }

  /// For the end of a kernel that may be in a cluster.
  WEFT_INLINE void finish() {
    if (layout_.cluster > 1) await_cluster();
  }

  WEFT_INLINE int rank_in_warp() const { return team_.rank() % warp_size(); }

  /// Those that have a lane in this warp.
  WEFT_INLINE int groups_in_warp() const { return layout_.groups_in_warp; }

  /// Merges the values of this lane of each of those.
  template <class T, class Merge>
  WEFT_INLINE T reduce_groups(T value, Merge merge) const {
    const int warp = warp_size();
    WEFT_ROLLED
    for (int distance = 1; distance < warp; distance *= 2) {
      if ((layout_.shuffles & distance) == 0) value = merge(value, exchange(value, distance));
    }
    return value;
  }

  template <MergesInParts T, class Merge>
  WEFT_INLINE T reduce_groups(T value, Merge) const {
    return value.merged_by([&](auto part, auto merge) { return reduce_groups(part, merge); });
  }

  /// Adds A B to C, for the whole warp. Its thread 4 i + j holds A(i, j) and B(j, i), and C(i, 2 j) and C(i, 2 j + 1).
  WEFT_INLINE void multiply_add(double (&c)[2], double a, double b) const { team_.multiply_add(c, a, b); }

  /// The team's Grid::on_chip_bytes, uninitialised and aligned to 16.
  WEFT_INLINE std::byte* on_chip() const { return team_.on_chip(); }

  /// Orders the memory accesses of all groups of the team.
  WEFT_INLINE void sync_team() const { team_.sync_team(); }

  /// Orders the group's memory accesses.
  WEFT_INLINE void sync() {
    if constexpr (Team::in_cluster) {
      if (layout_.cluster > 1) {
        await_cluster();
        team_.arrive();
        return team_.wait();
      }
    }
    layout_.spans > 0 ? team_.sync_team() : team_.sync_warp();
  }

  /// Whether something that all lanes of a group agree on holds for any group that makes its collective calls together
  /// with this one.
  WEFT_INLINE bool any(bool holds) const {
    if (layout_.spans > 0 && layout_.groups_per_team > 1) holds = team_.any_in_team(holds);
    // A warp's vote shows nvcc that a branch on the result keeps the warp together. If it cannot tell, it gives up the
    // registers that a warp shares for the whole kernel, and the others spill.
    return team_.any_in_warp(holds);
  }

  /// Gives every lane the merged value of all lanes whose number is the same modulo `Period`, in a fixed order.
  /// `WholeWarps` promises that no other group has a lane in this warp.
  template <int Period = 1, bool WholeWarps = false, class T, class Merge>
  WEFT_INLINE T reduce(T value, Merge merge) {
    if (!WholeWarps && layout_.lanes == 1) return value;
    const int warp = warp_size();  // GCC cannot unroll a loop with a call in its condition.
    WEFT_UNROLL
    for (int distance = Period; distance < warp; distance *= 2) {
      if (WholeWarps || (layout_.shuffles & distance) != 0) value = merge(value, exchange(value, distance));
    }
    if (layout_.spans == 0) return value;
    const int period = Period > 1 || WholeWarps ? Period : layout_.interleave, rank = team_.rank(),
              own = rank & (period - 1);
    T* const mailbox = next_mailbox<T>();
    if (rank % warp_size() < period) mailbox[(rank >> layout_.span_shift) * period + own] = value;
    team_.sync_team();
    const int stretch = layout_.ways * period, end = layout_.spans * period;
    value = mailbox[rank & (stretch - 1)];
    WEFT_ROLLED
    for (int i = (rank & (stretch - 1)) + stretch; i < end; i += stretch) value = merge(value, mailbox[i]);
    WEFT_ROLLED
    for (int distance = period; distance < stretch; distance *= 2) value = merge(value, exchange(value, distance));
    if constexpr (Team::in_cluster) {
      if (layout_.cluster > 1) return reduce_cluster(value, merge, mailbox + end, period);
    }
    return value;
  }

  template <int Period = 1, bool WholeWarps = false, MergesInParts T, class Merge>
  WEFT_INLINE T reduce(T value, Merge) {
    if (!WholeWarps && layout_.lanes == 1) return value;
    return value.merged_by([&](auto part, auto merge) { return reduce<Period, WholeWarps>(part, merge); });
  }

  /// The neighbouring lanes whose first values come before their second ones in a scan.
  WEFT_INLINE int scan_span() const { return size() < warp_size() ? size() : warp_size(); }

  /// Replaces each value by the merge of all before it, and gives that of all. The group must be plain: neither
  /// interleaved nor a cluster.
  template <class T, int Ways, class Merge>
  WEFT_INLINE T scan(T (&values)[Ways], T nothing, Merge merge) {
    constexpr int together = Ways % 4 == 0 ? 4 : Ways;
    T total = nothing;
    WEFT_UNROLL
    for (int first = 0; first < Ways; first += together) scan_runs<together>(values + first, total, nothing, merge);
    if (size() <= warp_size()) return total;
    T* const mailbox = next_mailbox<T>();
    const int warp = lane() / warp_size(), warps = size() / warp_size();
    if (lane() % warp_size() == 0) mailbox[warp] = total;
    team_.sync_team();
    const int width = warp_size(), other = lane() & (width - 1);
    total = other < warps ? mailbox[other] : nothing;
    T before = other < warp ? total : nothing;
    WEFT_UNROLL
    for (int distance = 1; distance < width; distance *= 2) {
      before = merge(before, exchange(before, distance));
      total = merge(total, exchange(total, distance));
    }
    WEFT_UNROLL
    for (T& value : values) value = merge(before, value);
    return total;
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
  /// The mailboxes alternate, so one barrier is enough: nobody writes to this one before the barrier of the other.
  template <class T>
  WEFT_INLINE T* next_mailbox() {
    return reinterpret_cast<T*>(on_chip() + layout_.mailboxes + (++turn_ & 1) * layout_.mailbox_bytes);
  }

  /// scan() of some values within a warp, which goes on from `total`. They share each step, to hide its latency.
  template <int Count, class T, class Merge>
  WEFT_INLINE void scan_runs(T* values, T& total, T nothing, Merge merge) const {
    T totals[Count];
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) totals[i] = values[i], values[i] = nothing;
    const int width = warp_size(), span = scan_span();
    WEFT_UNROLL
    for (int distance = 1; distance < width; distance *= 2) {
      if (distance >= span) break;
      WEFT_UNROLL
      for (int i = 0; i < Count; ++i) {
        const T other = exchange(totals[i], distance);
        if ((lane() & distance) != 0) values[i] = merge(other, values[i]);
        totals[i] = merge(totals[i], other);
      }
    }
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = merge(total, values[i]), total = merge(total, totals[i]);
  }

  /// The last stage of reduce(): each team sends its `period` values to all, into `inbox`.
  template <class T, class Merge>
  WEFT_INLINE T reduce_cluster(T value, Merge merge, T* inbox, int period) {
    const int own = team_.rank() & (period - 1);
    await_cluster();
    std::byte* const signal = signal_of(turn_ & 1);
    if (team_.rank() < period) {
      WEFT_ROLLED
      for (int part = 0; part < layout_.cluster; ++part)
        team_.send(part, inbox + team_.part() * period + own, value, signal);
    }
    team_.receive(signal, layout_.cluster * period * static_cast<int>(sizeof(T)), (turn_ - 1) >> 1);
    value = inbox[own];
    WEFT_ROLLED
    for (int part = 1; part < layout_.cluster; ++part) value = merge(value, inbox[part * period + own]);
    return value;
  }

  /// In a cluster, a mailbox ends with what tells that the other teams' values have come.
  WEFT_INLINE std::byte* signal_of(int mailbox) const {
    return on_chip() + layout_.mailboxes + (mailbox + 1) * layout_.mailbox_bytes - GroupLayout::signal_bytes;
  }

  /// A team's memory may be touched only once the team has started.
  WEFT_INLINE void await_cluster() {
    if (!has_awaited_) team_.wait();
    has_awaited_ = true;
  }

  template <class T>
  WEFT_INLINE T exchange(T value, int distance) const {
    if constexpr (is_complex<T>) {
      return {exchange(value.re, distance), exchange(value.im, distance)};
    } else if constexpr (std::is_class_v<T>) {
      struct Words {
        std::uint64_t at[sizeof(T) / sizeof(std::uint64_t)];  // NOLINT(bugprone-sizeof-expression)
      };
      auto words = with_bits_of<Words>(value);
      WEFT_UNROLL
      for (std::uint64_t& word : words.at) word = team_.exchange(word, distance);
      return with_bits_of<T>(words);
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
  const GroupLayout& layout_;
  int turn_ = 0;
  bool has_awaited_ = false;
};

/// A kernel's teams have at most `MaxThreads`, and the compiler keeps to the registers that lets a multiprocessor hold
/// that many. Only with `Clusters` may its grid have those, which compiles it a second time.
template <int MaxThreads, bool Clusters = false>
struct Bounds {
  static constexpr int max_threads = MaxThreads;
  static constexpr bool allows_clusters = Clusters;
};

}  // namespace weft::detail
