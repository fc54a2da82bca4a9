// The programs behind the ready-made operators. The library holds each for float and for double, traced for rank 6,
// which serves every lower rank too. Other types are compiled where they are called.
#pragma once

#include <weft/ops/elementwise.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/ready_made/derivatives.hpp>
#include <weft/ops/ready_made/moments.hpp>
#include <weft/ops/reductions.hpp>
#include <weft/ops/structure.hpp>
#include <weft/ops/trace/fallback.hpp>
#include <weft/ops/trace/parts.hpp>

#include <limits>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// The parameters of a ready-made program, beside the first, which is always `rows`.
enum class Role { rows, labels, vector, number };

template <class F, Role... Roles>
struct ReadyMade {
  template <Type T, Role R, int Rank>
  using ParameterFor = Parameter<R == Role::number ? Op::scalar : Op::array,
                                 R == Role::number   ? Type::any_float
                                 : R == Role::labels ? Type::int64
                                                     : T,
                                 R == Role::rows     ? Rank
                                 : R == Role::labels ? Rank - 1
                                 : R == Role::vector ? 1
                                                     : 0,
                                 T>;

  template <Type T, int Rank>
  using Signature = Trace<F, ParameterFor<T, Role::rows, Rank>, ParameterFor<T, Roles, Rank>...>;
};

/// Defined in this folder's source files.
template <class F>
const Executable& kernels_in_library(Type type, const Stream& stream);

template <class Target, class F, Type T, int Rank, class... Rest>
requires(Rank > 0 && (T == Type::float32 || T == Type::float64) &&
         std::is_same_v<typename F::template Signature<T, Rank>,
                        Trace<F, Parameter<Op::array, T, Rank, T>,
                              Rest...>>) struct KernelsOf<Target, Trace<F, Parameter<Op::array, T, Rank, T>, Rest...>> {
  static const Executable& on(const Stream& stream) { return kernels_in_library<F>(T, stream); }
};

/// row_max, but -infinity for a row of no elements. It only keeps values in range, so no result changes with it.
constexpr auto row_ceiling(auto x) { return StopGradient{}(AtEnd<Reduce<Max, false>>{}(x)); }

/// x less its row's maximum, so that no exponential overflows.
constexpr auto lowered(auto x) { return as_floating(x) - row_ceiling(as_floating(x)); }

/// log(row_sum(exp(z))), where a row's greatest element is 0. A sum near 1 has rounded away the digits of the other
/// elements, which are all of the result.
constexpr auto log_of_sum_of_exp(auto z) {
  const auto e = exp(z);
  auto result = unchecked(*e.graph, [&] {
    const auto sum = row_sum(e);
    const auto doubt = sum < 1.0625;
    const auto lost = row_sum(where(e == 1, 0, e)) - (minimum(sum, 2) - 1);
    // No element need be exactly 1 if an earlier pass found the maximum, and rounded the values differently.
    return log(sum) + fallback(doubt, where(lost < 0.5, lost, 0), 0);
  });
  result.edge = as_log_of_sum(*z.graph, z.edge, e.edge, result.edge);
  return result;
}

struct Softmax : ReadyMade<Softmax> {
  constexpr auto operator()(auto x) const {
    auto e = exp(lowered(x));
    auto p = e / row_sum(e);
    p.edge = as_softmax(*x.graph, x.edge, p.edge);
    return p;
  }
};

struct LogSoftmax : ReadyMade<LogSoftmax> {
  constexpr auto operator()(auto x) const { return lowered(x) - log_of_sum_of_exp(lowered(x)); }
};

struct LogSumExp : ReadyMade<LogSumExp> {
  constexpr auto operator()(auto x) const {
    auto top = row_ceiling(as_floating(x));
    auto shift = where(abs(top) < std::numeric_limits<double>::infinity(), top, 0);
    return without_last_axis(shift + log_of_sum_of_exp(x - shift));
  }
};

struct LayerNorm : ReadyMade<LayerNorm, Role::number> {
  constexpr auto operator()(auto x, auto epsilon) const { return standardised(x, epsilon); }
};

struct AffineLayerNorm : ReadyMade<AffineLayerNorm, Role::vector, Role::vector, Role::number> {
  constexpr auto operator()(auto x, auto gain, auto bias, auto epsilon) const {
    return LayerNorm{}(x, epsilon) * gain + bias;
  }
};

struct RmsNorm : ReadyMade<RmsNorm, Role::number> {
  constexpr auto operator()(auto x, auto epsilon) const { return over_root_mean_square(x, epsilon); }
};

struct ScaledRmsNorm : ReadyMade<ScaledRmsNorm, Role::vector, Role::number> {
  constexpr auto operator()(auto x, auto gain, auto epsilon) const { return RmsNorm{}(x, epsilon) * gain; }
};

struct Normalize : ReadyMade<Normalize> {
  constexpr auto operator()(auto x) const {
    auto top = row_ceiling(reach_of(as_floating(x)));
    auto scale = where(top == 0 || top == std::numeric_limits<double>::infinity(), 1, top);
    auto u = x / scale;  // whose squares neither overflow nor vanish
    auto length = sqrt(maximum(row_sum(square_of(u)), 1));
    auto y = u / length;
    y.edge = as_unit_vector(*x.graph, x.edge, y.edge, scale.edge, length.edge);
    return y;
  }
};

struct CrossEntropy : ReadyMade<CrossEntropy, Role::rows> {
  constexpr auto operator()(auto x, auto target) const {
    x.graph->checks.push({Check::same, "cross_entropy", x.term(), target.term(), the_columns});
    const auto is_absent = target == 0;
    const auto surprise = -LogSoftmax{}(x);
    auto terms = target * where(is_absent, 0, surprise);
    terms.edge = as_product(*x.graph, terms.edge, target.edge, surprise.edge);
    return without_last_axis(row_sum(terms));
  }
};

struct LabelCrossEntropy : ReadyMade<LabelCrossEntropy, Role::labels> {
  template <class X, class Labels>
  constexpr auto operator()(X x, Labels labels) const {
    static_assert(kind_of(Facts<Labels>::type) == integers, "weft::cross_entropy: labels must be integers");
    Graph& graph = *x.graph;
    const auto label = with_last_axis(labels);
    const Term rows = x.term();
    graph.checks.push({Check::same, "cross_entropy", rows, label.term(), the_rows});
    guard_indices(graph, "cross_entropy", rows, term_of(graph, labels, Type::int64).edge, false);
    const Node& source = graph.nodes[rows.edge.node];
    const bool can_load = (source.op == Op::array || source.is_view()) && !source.sparse && rows.edge.map.is_plain();
    // To take from anything else, the pass would have to stream.
    const decltype(row_sum(as_floating(x))) chosen{
        &graph, can_load ? as_floating(take_unchecked(x, label)).edge
                         : row_sum(where(col_index(x) == label, as_floating(x), 0)).edge};
    return without_last_axis(log_of_sum_of_exp(lowered(x)) - (chosen - row_ceiling(as_floating(x))));
  }
};

}  // namespace weft::detail
