// How sums into bins are recorded.
//
// Kernels scatter only integers, which gives the same bits in any order. So reals take two passes: one finds the
// greatest exponent in each bin, and the next adds them as functions/fixed_point.hpp tells.
#pragma once

#include <weft/ops/functions/fixed_point.hpp>
#include <weft/ops/trace/gather.hpp>

#include <initializer_list>

namespace weft::detail {

/// The place of an element in the bin `id`, among `count` bins of `size` places each, or -1.
struct BinPlace : InnerFunction<1, Evaluation::simd> {
  static constexpr const char* name = "bin_place";
  template <class V>
  WEFT_INLINE V operator()(V id, V count, V size, V within) const {
    return math::select(math::both(id >= 0, id < count), math::plus(math::times(id, size), within), V{} - 1);
  }
};

/// Bins for values whose `spread` axes the ids have too. The others stay, after one for the bins.
class Bins {
 public:
  constexpr Bins(Graph& graph, Edge values, AxisSet spread, Edge ids, Edge count)
      : graph_(graph), shape_(values), ids_(ids), count_(count), spread_(spread), axis_(highest_of(spread)) {
    const Edge layer = graph.reduce(facts_of<Sum>, values, spread);
    size_ = layer.axes() == 0 ? graph.integer(1) : graph.length(layer, every_axis);
    within_ = layer.axes() == 0 ? graph.integer(0) : graph.index(layer, every_axis);
    from_ = place_of(ids);
    terms_ = graph.length(values, spread);
  }

  constexpr Edge sum(Edge values) {
    if (const Type type = graph_.type(values); kind_of(type) >= reals)
      return by_parts(graph_, type, [&](auto part) { return sum_reals(part(values)); });
    const Edge sums = scatter(facts_of<Sum>, {graph_.convert(values, Type::int64)});
    return within_.axes() == 0 ? sums.seen(AxisMap::moving(last_axis, axis_)) : at(sums, every_place(sums));
  }

 private:
  constexpr Edge place_of(Edge id) {
    return graph_.map(facts_of<BinPlace>, Type::int64, {{id, count_, size_, within_}, 4});
  }

  /// In the result's shape.
  constexpr Edge every_place(Edge vector) {
    const Edge ids = graph_.index(graph_.window(vector, last_axis, graph_.integer(0), count_), the_columns);
    return place_of(ids.seen(AxisMap::moving(last_axis, axis_)));
  }

  constexpr Edge at(Edge vector, Edge place) { return fetch(graph_, vector, last_axis, place); }

  constexpr Edge scatter(const FunctionFacts& reduction, std::initializer_list<Edge> values) {
    const AxisMap frame = frame_of(from_);
    Operands in{{from_.seen(frame)}, 1};
    for (const Edge value : values) in.push(value.seen(frame));
    const Edge places = host_integer<Multiply>(graph_, count_, size_);
    in.push(host_integer<Multiply>(graph_, places, graph_.integer(in.size - 1)));
    return graph_.copy({.op = Op::scatter, .type = Type::int64, .axes = the_columns, .function = reduction}, in);
  }

  constexpr Edge sum_reals(Edge values) {
    const auto integer = [&](const FunctionFacts& f, const Operands& in) { return graph_.map(f, Type::int64, in); };
    const Edge words = integer(facts_of<BitsOfReal>, {{values}, 1});
    const Edge exponents = scatter(facts_of<Max>, {integer(facts_of<Exponent>, {{words}, 1})});
    const Edge bits = host_integer<LimbBits>(graph_, terms_);
    const Edge own = clipped(graph_, from_, graph_.length(exponents, the_columns));
    const Operands term{{words, at(exponents, own), bits}, 3};
    const Edge upper = integer(facts_of<Limb<true>>, term), lower = integer(facts_of<Limb<false>>, term);
    const Edge limbs = scatter(facts_of<Sum>, {upper, lower});

    const Edge place = every_place(exponents);
    Operands sums;
    for (const int limb : {0, 1}) {
      const Edge own_limb = integer(facts_of<Advance>, {{graph_.integer(limb), place, graph_.integer(2)}, 3});
      sums.push(graph_.convert(at(limbs, own_limb), Type::float64));
    }
    sums.push(at(exponents, place));
    sums.push(bits);
    return noted(graph_, {.rule = Rule::scatter, .axis = axis_, .value = spread_},
                 graph_.map(facts_of<FromLimbs>, Type::float64, sums), {values}, {shape_, ids_, count_});
  }

  Graph& graph_;
  Edge shape_, ids_, count_;
  AxisSet spread_;
  int axis_;
  Edge size_, within_, from_, terms_;
};

/// Without values, it counts the ids.
struct SegmentSum {
  template <class Values, class I, class Count>
  constexpr auto operator()(const Values& values, const I& ids, const Count& count) const {
    constexpr Type type = Facts<Values>::type;
    constexpr Type given = type == Type::boolean || type == Type::any_int ? Type::count
                           : is_weak(type)                                ? stored(type)
                                                                          : type;
    constexpr int spread = Facts<I>::rank, rank = std::max(Facts<Values>::rank, spread);
    constexpr bool has_ids = kind_of(Facts<I>::type) == integers && spread > 0;
    constexpr bool has_axes = Facts<Values>::rank == 0 || Facts<Values>::rank >= spread;
    constexpr bool has_count = Facts<Count>::type == Type::any_int;
    static_assert(has_ids, "weft: the ids of segment_sum and bincount must be an array of integers");
    static_assert(has_axes, "weft::segment_sum: the values must have the axes of the ids, before any others");
    static_assert(has_count, "weft: the number of bins of segment_sum and bincount must be an integer on the host");
    using Result = Expr<given, rank - spread + 1, (rank > spread ? a_matrix : a_row), real_of<Values, I>>;
    Graph& graph = graph_of(values, ids, count);
    if constexpr (!has_ids || !has_axes || !has_count) {
      return refused<Result>(graph);
    } else {
      const char* const name = Facts<Values>::rank == 0 ? "bincount" : "segment_sum";
      const Term terms = term_of(graph, values, held(given)), bins = term_of(graph, count, Type::int64);
      const Edge at = graph.convert(ids.edge, Type::int64).seen(AxisMap::moving_up(last_axis, rank - spread));
      const AxisSet axes = axes_of_rank(rank) & ~axes_of_rank(rank - spread);
      graph.checks.push({Check::not_negative, name, bins, bins});
      if (terms.rank > 0) graph.checks.push({Check::same_first, name, terms, ids.term(), axes});
      const Edge shape = graph.map(facts_of<InShapeOf>, held(given), {{terms.edge, at}, 2});
      return Result{&graph, graph.convert(Bins(graph, shape, axes, at, bins.edge).sum(terms.edge), held(given))};
    }
  }

  template <class I, class Count>
  constexpr auto operator()(const I& ids, const Count& count) const {
    return (*this)(1, ids, count);
  }
};

}  // namespace weft::detail
