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
#include <weft/ops/schedules/list.hpp>
#include <weft/ops/trace/expr.hpp>
#include <weft/ops/trace/program.hpp>

#include <algorithm>
#include <span>
#include <utility>
#include <variant>

namespace weft::detail {

template <class Source, bool KeepCostly>
struct Planned {
  static constexpr auto nodes = trimmed<Source::graph.nodes.size>(Source::graph.nodes);
  static constexpr auto checks = trimmed<Source::graph.checks.size>(Source::graph.checks);
  static constexpr auto guards = trimmed<Source::graph.guards.size>(Source::graph.guards);
  static constexpr auto results = trimmed<Source::graph.results.size>(Source::graph.results);
  static constexpr auto writes = trimmed<Source::graph.writes.size>(Source::graph.writes);

  static constexpr auto planner =
      Planner<nodes.size, value_bound(Source::graph), step_bound(Source::graph)>(Source::graph, KeepCostly);
  static constexpr auto steps = trimmed<planner.steps.size>(planner.steps);
  static constexpr auto passes = trimmed<planner.passes.size>(planner.passes);
  static constexpr Program program{nodes.span(),  checks.span(), guards.span(), results.span(),
                                   writes.span(), steps.span(),  passes.span(), planner.guard_passes};
};

template <class Target, class Limits, class Functor>
void launch_pass(const Stream& stream, const Grid& grid, const Domain& domain, std::span<const Binding> bindings,
                 [[maybe_unused]] std::span<const std::byte> functors) {
  if constexpr (sizeof(Functor) > most_argument_bytes) refuse_capture(stream, "has so many arrays in one pass");
  Functor functor{{domain, {}, {}}};
  std::copy(bindings.begin(), bindings.end(), functor.frame.bindings);
  if constexpr (decltype(functor.frame)::functor_size > 0)
    std::copy(functors.begin(), functors.end(), functor.frame.bytes);
  Target::template launch<Limits>(stream, kernel_label(pass_label), grid, functor);
}

/// For Kernel::uncached_types, with packs of N.
template <int N, int... T>
consteval unsigned uncached_types(Ids<T...>) {
  return ((unsigned{stores_uncached<ValueOf<static_cast<Type>(T)>, N>} << T) | ...);
}

/// The kernels that one schedule has for pass `P`.
template <class Target, class Plan, int P, HasKernels S>
class KernelsBy {
  static constexpr Tiles tiles = S::template tiles<Target>(Plan::passes[P]);

  template <int I>
  static constexpr Kernel kernel() {
    constexpr Tile tile = tiles[I];
    using Limits = Bounds<std::max({tile.max_lanes, tile.threads_per_processor, shared_team_size}), tile.in_clusters>;
    using Functor = typename S::template Functor<typename Encode<Plan, P>::Type, tile.pack, tile.steps, tile.narrow,
                                                 tile.loops, tile.by_warps, tile.in_stretches>;
    constexpr auto types = std::make_integer_sequence<int, static_cast<int>(Type::count)>{};
    return {tile, hash_of<S>, &launch_pass<Target, Limits, Functor>, uncached_types<tile.pack>(types)};
  }

  template <class Kernels, int... I>
  static constexpr void add_each([[maybe_unused]] Kernels& kernels, Ids<I...>) {
    (kernels.push(kernel<I>()), ...);
  }

 public:
  template <class Kernels>
  static constexpr void add_to(Kernels& kernels) {
    add_each(kernels, std::make_integer_sequence<int, tiles.size>{});
  }
};

template <class Target, class Plan, int P, class All = AnySchedule>
class PassKernels;

template <class Target, class Plan, int P, class... S>
class PassKernels<Target, Plan, P, std::variant<S...>> {
  using Kernels = List<Kernel, 32>;

  template <class One>
  static constexpr void add_those_of([[maybe_unused]] Kernels& kernels) {
    if constexpr (HasKernels<One>) KernelsBy<Target, Plan, P, One>::add_to(kernels);
  }

  static constexpr Kernels list() {
    Kernels all;
    (add_those_of<S>(all), ...);
    return all;
  }

 public:
  static constexpr auto kernels = trimmed<list().size>(list());
};

/// As Lowered, for a program that is reproducible. ops/reproducible/ defines it.
template <class Source, bool ByColumns>
struct Reproduced;

template <class Target, class Source, bool ByColumns = false>
struct Compiled {
  // A GPU has no room on chip for binned sums across sparse rows.
  using Rewritten =
      std::conditional_t<Source::graph.is_reproducible, Reproduced<Source, Target::is_gpu>,
                         std::conditional_t<Source::graph.has_sparse, Lowered<Source, ByColumns>, Source>>;
  // A GPU computes faster than it reads scratch.
  using Plan = Planned<Rewritten, !Target::is_gpu>;

  static constexpr const Executable* with_folds() {
    if constexpr (!ByColumns && may_need_folds(Source::graph)) {
      static_assert(!WithFolds<Source>::graph.nodes.overflowed,
                    "weft::fuse: a program has at most 2048 distinct operations, among them those of its derivatives");
      return &Compiled<Target, WithFolds<Source>>::executable;
    } else {
      return nullptr;
    }
  }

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
  static constexpr Executable executable{Plan::program,     kernels.span(), Target::is_gpu,
                                         &Target::hardware, by_columns(),   with_folds()};
};

}  // namespace weft::detail
