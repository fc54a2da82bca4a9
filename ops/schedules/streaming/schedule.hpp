// The schedule that is right for any operands: kernel.hpp tells how.
#pragma once

#include <weft/ops/plan/code_name.hpp>
#include <weft/ops/schedules/schedule.hpp>
#include <weft/ops/schedules/streaming/grid.hpp>
#include <weft/ops/schedules/streaming/kernel.hpp>

#include <algorithm>
#include <vector>

namespace weft::detail {

/// The base of the schedules that run the streaming kernel.
class Sweeping : public KernelLaunch {
 protected:
  static Choice streaming_choice(const BoundPass& pass);

  /// Has a CPU store large results past its cache.
  void choose_stores(BoundPass& pass) const;

  /// The kernel multiplies a row by each column of a side matrix in packs, so it copies those that are not dense.
  void make_sides_dense(BoundPass& pass);
  void copy_sides(const BoundPass& pass) const;

  /// Gives each group its kept rows and its partial results, but for the steps whose memory `lies_elsewhere`.
  void lay_out(BoundPass& pass, bool (*lies_elsewhere)(const BoundPass&, const Step&) = nullptr);

  std::string describe_sweeps(const BoundPass& pass) const;

  std::vector<RegionCopy> side_copies_;
};

class StreamingSchedule : public Sweeping {
 public:
  static constexpr const char* name = "streaming";

  template <class Target>
  static constexpr Tiles tiles(const Pass& pass) {
    // On a CPU, a pack is one register, also when it holds partial results, whose elements have 8 bytes or more.
    const bool has_states = pass.has_partial_lines || (pass.bins && (Target::is_gpu || pass.has_narrow || pass.scans));
    const bool is_short = Target::is_gpu && pass.moves_short_floats() && !has_states && !pass.scans;
    const int pack = Target::pack_bytes / (is_short ? 2 : std::max(pass.widest, has_states && !Target::is_gpu ? 8 : 0));
    // Sparse rows wait for memory, and need as many warps as will fit.
    const int gpu_lanes = pass.sparse ? 2 * max_streaming_lanes : max_streaming_lanes;
    return {{{.pack = pack,
              .in_flight = pass.scans ? streaming::scan_ways : streaming::unroll,
              .max_lanes = Target::is_gpu ? gpu_lanes : 1,
              .in_clusters = Target::has_clusters && !pass.sparse && !pass.scans && !pass.recurs && !pass.shifts}},
            1};
  }

  template <class PassCode, int N, int, int, bool, bool, bool>
  using Functor = StreamingKernel<typename Naming<PassCode>::Name, FrameOf<PassCode>, N>;

  static std::optional<Choice> fits(const BoundPass& pass, const Choice&);
  void plan(BoundPass& pass, const Choice& choice);
  void run(const BoundPass& pass) const;
  std::string describe(const BoundPass& pass) const;
};

}  // namespace weft::detail
