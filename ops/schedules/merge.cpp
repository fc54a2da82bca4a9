#include <weft/ops/schedules/merge.hpp>

#include <weft/backends/binned_line.hpp>
#include <weft/backends/target.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reproducible_reductions.hpp>

#include <algorithm>

namespace weft::detail {

/// A Merge in a form that kernels can take.
struct MergeJob {
  struct Axis {
    Index extent = 1, stride = 0, pitch = 0;
  };

  MergeJob() = default;
  explicit MergeJob(const Merge& merge)
      : to(merge.to.data),
        partials(merge.partials.data),
        reduction(merge.reduction),
        elements(merge.to.extents.size()),
        count(merge.count),
        groups(merge.groups),
        group_bytes(merge.group_bytes),
        type(merge.to.type == Type::binned ? Type::float64 : merge.to.type),
        finishes(merge.to.type != Type::binned),
        in_binned_lines(merge.in_binned_lines) {
    for (int axis = last_axis; axis >= 0 && elements > 0; --axis) {
      if (merge.to.extents[axis] > 1)
        axes[rank++] = {merge.to.extents[axis], merge.to.strides[axis], merge.partials.strides[axis]};
    }
  }

  std::byte* to = nullptr;
  std::byte* partials = nullptr;
  std::uint64_t reduction = 0;
  Index elements = 0, count = 0, groups = 0, group_bytes = 0;
  int shares = 1;         // unless 1, it only merges each partial result into that of its number modulo this
  Axis axes[outer_rank];  // fastest first
  int rank = 0;
  Type type{};
  bool finishes = true, in_binned_lines = false;

  template <class State>
  WEFT_INLINE State* states_of(Index group) const {
    return reinterpret_cast<State*>(partials + group * group_bytes);
  }

  template <class State>
  WEFT_INLINE State load(Index group, Index number) const {
    if constexpr (MergesInParts<State>) {
      if (in_binned_lines) return BinnedLine(states_of<State>(group)).load(number);
    }
    return states_of<State>(group)[number];
  }

  template <class State>
  WEFT_INLINE void store(Index group, Index number, const State& state) const {
    if constexpr (MergesInParts<State>) {
      if (in_binned_lines) return BinnedLine(states_of<State>(group)).store(number, state);
    }
    states_of<State>(group)[number] = state;
  }
};

struct MergeJobs {
  static constexpr int capacity = 8, max_lanes = 256, side_by_side = 4, max_threads = max_lanes * side_by_side;

  MergeJob merges[capacity];
  int size = 0;
};

/// A lane group takes one element of a result at a time, and its lanes share the partial results. It leaves out the
/// jobs of other reductions than those of its list.
template <class Reductions>
struct MergeKernel : MergeJobs {
  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    for (int m = 0; m < size; ++m) {
      const MergeJob& merge = merges[m];
      Reductions::visit(merge.reduction, merge.type, [&]<class R, class T>(R, T) { run<T, R>(lanes, merge); });
    }
  }

  template <class T, class R, LaneGroup Lanes>
  WEFT_INLINE void run(Lanes& lanes, const MergeJob& merge) const {
    using State = typename R::template StateFor<T>;
    const Index elements = merge.elements * merge.shares;
    // Threads of a CPU take stretches, so that each line of memory goes to one of them. A GPU's groups take turns.
    constexpr bool on_cpu = std::is_same_v<Lanes, SingleLane>;
    const Share share =
        on_cpu ? even_share(elements, lanes.group(), lanes.groups()) : Share{lanes.first_group_of_team(), elements};
    for (Index first = share.first; first < share.last; first += on_cpu ? 1 : lanes.groups()) {
      const Index element = first + lanes.group() - lanes.first_group_of_team();
      const Index own_share = merge.shares == 1 ? 0 : element / merge.elements;
      Index rest = element - own_share * merge.elements, from = 0, to = 0;
      WEFT_ROLLED
      for (int a = 0; a < merge.rank; ++a) {
        const MergeJob::Axis& axis = merge.axes[a];
        const Index above = a + 1 == merge.rank ? 0 : rest / axis.extent, place = rest - above * axis.extent;
        from += place * axis.pitch, to += place * axis.stride, rest = above;
      }
      State state = R::template init<State>();
      constexpr int ways = on_cpu || R::bins ? 1 : 4;
      const Index step = Index{lanes.size()} * merge.shares;
      for (Index p = own_share + lanes.lane() * merge.shares; p < merge.groups && element < elements;
           p += ways * step) {
        State some[ways]{};
        WEFT_UNROLL
        for (int way = 0; way < ways; ++way) {
          if (p + way * step < merge.groups) some[way] = merge.load<State>(p + way * step, from);
        }
        WEFT_UNROLL
        for (int way = 0; way < ways; ++way) {
          if (p + way * step < merge.groups) state = R::merge(state, some[way]);
        }
      }
      state = lanes.reduce(state, R{});
      if (lanes.lane() != 0 || element >= elements) continue;
      if (merge.shares > 1) {
        merge.store(own_share, from, state);
      } else if (R::bins && !merge.finishes) {
        reinterpret_cast<State*>(merge.to)[to] = state;
      } else {
        reinterpret_cast<T*>(merge.to)[to] = static_cast<T>(R::finish(state, merge.count));
      }
    }
  }
};

namespace {

template <class Target>
Grid merge_grid(const Stream& stream, Index elements, Index partials) {
  const Hardware hardware = Target::hardware(stream);
  const Index processors = hardware.processors;
  if (!Target::is_gpu) return {.teams = std::clamp<Index>(elements * partials / 65536, 1, processors)};
  const int lanes = static_cast<int>(std::min<Index>(hardware.lanes_for(partials / 8), MergeJobs::max_lanes));
  // Neighbouring elements then share each sector that is read.
  const int interleave = lanes >= hardware.warp && elements >= processors ? MergeJobs::side_by_side : 1;
  const int team_size = lanes * interleave > hardware.warp ? lanes * interleave : MergeJobs::max_lanes;
  return {std::clamp<Index>(divide_up(elements, team_size / lanes), 1, 16 * processors), team_size, lanes, interleave};
}

template <class Reductions>
void launch_merges_of(const Stream& stream, const MergeJobs& jobs) {
  Index elements = -1, partials = 0;
  for (const MergeJob& job : std::span(jobs.merges, jobs.size)) {
    if (!Reductions::has(job.reduction)) continue;
    elements = std::max(elements, job.elements * job.shares), partials = std::max(partials, job.groups / job.shares);
  }
  if (elements < 0) return;
  const MergeKernel<Reductions> kernel{jobs};
  stream.visit([&]<class Exec>(const Exec&) {
    using Target = TargetOf<Exec>;
    Target::template launch<Bounds<MergeJobs::max_threads>>(stream, kernel_label("weft::fuse::merge"),
                                                            merge_grid<Target>(stream, elements, partials), kernel);
  });
}

void launch_merges(const Stream& stream, const MergeJobs& jobs) {
  launch_merges_of<Mergeable>(stream, jobs);
  launch_merges_of<MergeableReproducibly>(stream, jobs);
}

}  // namespace

void merge_partials(const Stream& stream, std::span<const Merge> merges) {
  // A group takes longer over more partial results than a launch does, in which many groups share them first.
  constexpr Index most_at_once = 8192, share_length = 1024;
  while (!merges.empty()) {
    MergeJobs first{}, last{};
    for (; last.size < MergeJobs::capacity && !merges.empty(); merges = merges.subspan(1)) {
      MergeJob& job = last.merges[last.size++] = MergeJob(merges.front());
      if (job.groups <= most_at_once || job.elements > MergeJobs::max_lanes) continue;
      MergeJob& early = first.merges[first.size++] = job;
      job.groups = early.shares = static_cast<int>(job.groups / share_length);
    }
    launch_merges(stream, first);
    launch_merges(stream, last);
  }
}

}  // namespace weft::detail
