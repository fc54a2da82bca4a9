#include <weft/ops/schedules/merge.hpp>

#include <weft/backends/target.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reductions.hpp>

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
        type(merge.to.type) {
    for (int axis = last_axis; axis >= 0 && elements > 0; --axis) {
      if (merge.to.extents[axis] > 1)
        axes[rank++] = {merge.to.extents[axis], merge.to.strides[axis], merge.partials.strides[axis]};
    }
  }

  std::byte* to = nullptr;
  const std::byte* partials = nullptr;
  std::uint64_t reduction = 0;
  Index elements = 0, count = 0, groups = 0, group_bytes = 0;
  Axis axes[outer_rank];  // fastest first
  int rank = 0;
  Type type{};
};

/// A lane group takes one element of a result at a time, and its lanes share the partial results.
struct MergeKernel {
  static constexpr int capacity = 8, max_lanes = 256, side_by_side = 4, max_threads = max_lanes * side_by_side;

  MergeJob merges[capacity];
  int size = 0;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    for (int m = 0; m < size; ++m) {
      const MergeJob& merge = merges[m];
      Mergeable::visit(merge.reduction, merge.type, [&]<class R, class T>(R, T) { run<T, R>(lanes, merge); });
    }
  }

  template <class T, class R, LaneGroup Lanes>
  WEFT_INLINE void run(Lanes& lanes, const MergeJob& merge) const {
    using State = typename R::template StateFor<T>;
    const Index elements = merge.elements, stride = merge.group_bytes / Index{sizeof(State)};
    // Threads of a CPU take stretches, so that each line of memory goes to one of them. A GPU's groups take turns.
    constexpr bool on_cpu = std::is_same_v<Lanes, SingleLane>;
    const Share share =
        on_cpu ? even_share(elements, lanes.group(), lanes.groups()) : Share{lanes.first_group_of_team(), elements};
    for (Index first = share.first; first < share.last; first += on_cpu ? 1 : lanes.groups()) {
      const Index element = first + lanes.group() - lanes.first_group_of_team();
      Index rest = element, from = 0, to = 0;
      WEFT_ROLLED
      for (int a = 0; a < merge.rank; ++a) {
        const MergeJob::Axis& axis = merge.axes[a];
        const Index above = a + 1 == merge.rank ? 0 : rest / axis.extent, place = rest - above * axis.extent;
        from += place * axis.pitch, to += place * axis.stride, rest = above;
      }
      State state = R::template init<State>();
      for (Index p = lanes.lane(); p < merge.groups && element < elements; p += lanes.size())
        state = R::merge(state, reinterpret_cast<const State*>(merge.partials)[p * stride + from]);
      state = R::finish(lanes.reduce(state, R{}), merge.count);
      if (lanes.lane() == 0 && element < elements) reinterpret_cast<T*>(merge.to)[to] = static_cast<T>(state);
    }
  }
};

namespace {

template <class Target>
Grid merge_grid(const Stream& stream, Index elements, Index partials) {
  const Hardware hardware = Target::hardware(stream);
  const Index processors = hardware.processors;
  if (!Target::is_gpu) return {.teams = std::clamp<Index>(elements * partials / 65536, 1, processors)};
  const int lanes = static_cast<int>(std::min<Index>(hardware.lanes_for(partials / 8), MergeKernel::max_lanes));
  // Neighbouring elements then share each sector that is read.
  const int interleave = lanes >= hardware.warp && elements >= processors ? MergeKernel::side_by_side : 1;
  const int team_size = lanes * interleave > hardware.warp ? lanes * interleave : MergeKernel::max_lanes;
  return {std::clamp<Index>(divide_up(elements, team_size / lanes), 1, 16 * processors), team_size, lanes, interleave};
}

}  // namespace

void merge_partials(const Stream& stream, std::span<const Merge> merges) {
  while (!merges.empty()) {
    MergeKernel kernel{};
    Index elements = 0, groups = 0;
    for (; kernel.size < MergeKernel::capacity && !merges.empty(); merges = merges.subspan(1)) {
      kernel.merges[kernel.size++] = MergeJob(merges.front());
      elements = std::max(elements, merges.front().to.extents.size());
      groups = std::max(groups, merges.front().groups);
    }
    stream.visit([&]<class Exec>(const Exec&) {
      using Target = TargetOf<Exec>;
      Target::template launch<Bounds<MergeKernel::max_threads>>(stream, kernel_label("weft::fuse::merge"),
                                                                merge_grid<Target>(stream, elements, groups), kernel);
    });
  }
}

}  // namespace weft::detail
