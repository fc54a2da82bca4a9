// From a traced program to a table of kernels. This and the trace are all of a program that is a template; the code
// that checks, binds and launches is compiled once, in invocation.cpp.
#pragma once

#include <weft/backends/target.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/plan/code.hpp>
#include <weft/ops/plan/code_name.hpp>
#include <weft/ops/plan/planner.hpp>
#include <weft/ops/rewrites/sparse_lowering.hpp>
#include <weft/ops/schedules/abreast.hpp>
#include <weft/ops/schedules/resident.hpp>
#include <weft/ops/schedules/streaming.hpp>
#include <weft/ops/schedules/tiles.hpp>
#include <weft/ops/trace/expr.hpp>
#include <weft/ops/trace/program.hpp>

#include <algorithm>
#include <span>
#include <utility>

namespace weft::detail {

template <class Source, bool KeepCostly>
struct Planned {
  static constexpr auto nodes = trimmed<Source::graph.nodes.size>(Source::graph.nodes);
  static constexpr auto checks = trimmed<Source::graph.checks.size>(Source::graph.checks);
  static constexpr auto guards = trimmed<Source::graph.guards.size>(Source::graph.guards);
  static constexpr auto results = trimmed<Source::graph.results.size>(Source::graph.results);

  static constexpr auto planner = Planner<nodes.size, step_bound(Source::graph)>(Source::graph, KeepCostly);
  static constexpr auto steps = trimmed<planner.steps.size>(planner.steps);
  static constexpr auto passes = trimmed<planner.passes.size>(planner.passes);
  static constexpr Program program{nodes.span(), checks.span(), guards.span(),       results.span(),
                                   steps.span(), passes.span(), planner.guard_passes};
};

inline namespace WEFT_SIMD {

/// The functor that a target launches. `Steps` is 0 for the streaming schedule.
template <class Name, class PassFrame, int N, int Steps, int K, bool Loops, bool ByWarps, bool InStretches>
struct PassKernel {
  PassFrame frame;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    using PassCode = CodeNamed<Name>;
    if constexpr (Steps > 0) {
      Resident<PassCode, Lanes, N, Steps, K, Loops, ByWarps, InStretches>(frame, lanes).run();
    } else {
      streaming::run(streaming::Cursor<PassCode, Lanes, N>{frame, lanes}, typename PassCode::All{});
    }
  }
};

template <class PassCode, int N>
struct AbreastKernel {
  FrameOf<PassCode> frame;

  void operator()(const SingleLane& lane) const { Abreast<PassCode, N>(frame, lane).run(typename PassCode::All{}); }
};

}  // namespace WEFT_SIMD

template <class Target, class Limits, class Functor>
void launch_pass(const Stream& stream, const Grid& grid, const Domain& domain, std::span<const Binding> bindings) {
  if constexpr (sizeof(Functor) > most_argument_bytes) refuse_capture(stream, "has so many arrays in one pass");
  Functor functor{{domain, {}}};
  std::copy(bindings.begin(), bindings.end(), functor.frame.bindings);
  Target::template launch<Limits>(stream, kernel_label(pass_label), grid, functor);
}

/// For Kernel::uncached_types, with packs of N.
template <int N, int... T>
consteval unsigned uncached_types(Ids<T...>) {
  return ((unsigned{stores_uncached<ValueOf<static_cast<Type>(T)>, N>} << T) | ...);
}

template <class Target, class Plan, int P>
struct PassKernels {
  static constexpr auto tiles = tiles_for<Target>(Plan::passes[P]);

  template <int I>
  static constexpr Kernel kernel() {
    constexpr Tile tile = tiles[I];
    using Limits = Bounds<std::max({tile.max_lanes, tile.threads_per_processor, shared_team_size}), tile.in_clusters>;
    using PassCode = typename Encode<Plan, P>::Type;
    using Functor =
        std::conditional_t<tile.abreast, AbreastKernel<PassCode, tile.pack>,
                           PassKernel<typename Naming<PassCode>::Name, FrameOf<PassCode>, tile.pack, tile.steps,
                                      tile.narrow, tile.loops, tile.by_warps, tile.in_stretches>>;
    constexpr auto types = std::make_integer_sequence<int, static_cast<int>(Type::count)>{};
    return {tile, &launch_pass<Target, Limits, Functor>, uncached_types<tile.pack>(types)};
  }

  template <int... I>
  static constexpr List<Kernel, tiles.size> list(Ids<I...>) {
    return {{kernel<I>()...}, tiles.size};
  }

  static constexpr auto kernels = list(std::make_integer_sequence<int, tiles.size>{});
};

constexpr bool has_sparse(const Graph& graph) {
  return std::any_of(graph.nodes.begin(), graph.nodes.end(), [](const Node& node) { return node.sparse; });
}

template <class Target, class Source, bool ByColumns = false>
struct Compiled {
  // A GPU computes faster than it reads scratch.
  using Plan =
      Planned<std::conditional_t<has_sparse(Source::graph), Lowered<Source, ByColumns>, Source>, !Target::is_gpu>;

  // A CPU has room for partial results of any length.
  static constexpr const Executable* by_columns() {
    if constexpr (Target::is_gpu && std::any_of(Plan::steps.begin(), Plan::steps.end(),
                                                [](const Step& step) { return step.sums_entries_across(); })) {
      return &Compiled<Target, Source, true>::executable;
    } else {
      return nullptr;
    }
  }

  template <int... P>
  static constexpr List<std::span<const Kernel>, sizeof...(P)> list(Ids<P...>) {
    return {{PassKernels<Target, Plan, P>::kernels.span()...}, sizeof...(P)};
  }

  static constexpr auto kernels = list(std::make_integer_sequence<int, Plan::passes.size>{});
  static constexpr Executable executable{Plan::program, kernels.span(), Target::is_gpu, &Target::hardware,
                                         by_columns()};
};

}  // namespace weft::detail
