// Variances and norms that are right wherever the result fits the type.
//
// The textbook formulas fail in two ways: squares overflow or vanish, and the rounding error of a mean can be more than
// the data's spread. Their own results show when, and only such rows are then scaled by a power of two and centred
// again.
#pragma once

#include <weft/ops/elementwise.hpp>
#include <weft/ops/ready_made/derivatives.hpp>
#include <weft/ops/trace/fallback.hpp>
#include <weft/ops/trace/reduce.hpp>

#include <type_traits>

namespace weft::detail {

/// Integers and bools would wrap, or be refused, on the way to a floating result.
template <class X, class... Others>
constexpr auto as_floating(const X& x, const Others&...) {
  constexpr Type type = promote({Facts<X>::type, Facts<Others>::type..., Type::any_float}, Facts<X>::real);
  if constexpr (type == Facts<X>::type) {
    return x;
  } else {
    return Cast<type>{}(x);
  }
}

/// The magnitude of a real, or of the greater part of a complex number. Unlike abs, it cannot overflow.
template <class X>
constexpr auto reach_of(const X& x) {
  if constexpr (kind_of(Facts<X>::type) == complexes) {
    return maximum(abs(real(x)), abs(imag(x)));
  } else {
    return abs(x);
  }
}

/// The squared magnitude. Unlike `*`, it may be contracted with the sum that takes it.
struct Square : Function<Accepts::numbers, Gives::part, Evaluation::simd, 1, keeps_zero> {
  static constexpr const char* name = "square";
  template <class V>
  WEFT_INLINE auto operator()(V x) const {
    if constexpr (is_complex<V>) {
      return x.re * x.re + x.im * x.im;
    } else {
      return x * x;
    }
  }
};

/// x * factor - offset, in one instruction where there is one.
struct ScaleAndShift : Function<Accepts::numbers, Gives::common, Evaluation::simd> {
  static constexpr const char* name = "scale_and_shift";
  template <class V>
  WEFT_INLINE V operator()(V x, V factor, V offset) const {
    return math::as_written(x * factor - offset);
  }
};

template <class T>
struct MomentLimits;

// A mean square between `least` and `most` has lost nothing to the range. Data beyond them come within it by `up` or
// `down`. A spread of at least `resolved` times the mean is far above the mean's rounding error.
template <>
struct MomentLimits<float> {
  static constexpr float least = 0x1p-103F, root_of_most = 0x1p63F, up = 0x1p96F, down = 0x1p-80F, resolved = 0x1p-8F;
};
template <>
struct MomentLimits<double> {
  static constexpr double least = 0x1p-970, root_of_most = 0x1p511, up = 0x1p768, down = 0x1p-640, resolved = 0x1p-17;
};

template <class V>
WEFT_INLINE auto is_not_too_large(V square) {
  using Limits = MomentLimits<typename ElementIn<V>::type>;
  return math::less(square, Limits::root_of_most * Limits::root_of_most - V{});
}

template <class V>
WEFT_INLINE auto is_not_too_small(V square) {
  return math::less(MomentLimits<typename ElementIn<V>::type>::least - V{}, square);
}

/// Whether a mean square may have lost to the range.
struct DoubtsSquare : Function<Accepts::ordered, Gives::comparison, Evaluation::simd, 2> {
  static constexpr const char* name = "doubts_square";
  template <class V>
  WEFT_INLINE auto operator()(V square) const {
    return math::both(is_not_too_small(square), is_not_too_large(square)) == 0;
  }
};

/// The same for a variance with `epsilon` added, which also depends on the accuracy of the mean.
struct DoubtsVariance : Function<Accepts::ordered, Gives::comparison, Evaluation::simd, 3> {
  static constexpr const char* name = "doubts_variance";
  template <class V>
  WEFT_INLINE auto operator()(V mean, V variance, V epsilon) const {
    using Limits = MomentLimits<typename ElementIn<V>::type>;
    const V spread = math::abs(mean) * Limits::resolved, most = Limits::root_of_most - V{}, square = variance + epsilon;
    const V least_spread = math::select(math::less(spread, most), spread, most);
    const auto is_resolved = math::either(math::less(least_spread * least_spread, variance), math::equal(mean, V{}));
    return math::both(is_resolved, math::both(is_not_too_small(square), is_not_too_large(square))) == 0;
  }
};

/// The power of two that brings data with that mean and mean square into the range. A large mean with no spread stays.
struct ScaleFor : Function<Accepts::ordered, Gives::common, Evaluation::simd, 2> {
  static constexpr const char* name = "scale_for";
  template <class V>
  WEFT_INLINE V operator()(V mean, V square) const {
    using Limits = MomentLimits<typename ElementIn<V>::type>;
    const V one = 1 - V{};
    const V unless_large =
        math::select(math::either(is_not_too_small(square), math::less(one, math::abs(mean))), one, Limits::up - V{});
    return math::select(is_not_too_large(square), unless_large, Limits::down - V{});
  }
};

/// The power of two that keeps the squares of doubles of up to that magnitude, and their sum, from overflowing.
struct ScaleForMagnitude : Function<Accepts::ordered, Gives::common, Evaluation::simd> {
  static constexpr const char* name = "scale_for_magnitude";
  template <class V>
  WEFT_INLINE V operator()(V magnitude) const {
    return math::select(math::less(magnitude, 0x1p400 - V{}), 1 - V{}, MomentLimits<double>::down - V{});
  }
};

constexpr auto square_of(auto x) { return Map<Square>{}(x); }
constexpr auto scale_and_shift(auto x, auto factor, auto offset) { return Map<ScaleAndShift>{}(x, factor, offset); }

/// A stand-in for the real `mean` or the complex one, in the functions above.
template <class X>
constexpr auto size_of_mean(const X& mean) {
  if constexpr (kind_of(Facts<X>::type) == complexes) {
    return reach_of(mean);
  } else {
    return mean;
  }
}

/// f(), whose operands are all made of one array, so that a call need not check that they broadcast.
template <class F>
constexpr auto unchecked(Graph& graph, F f) {
  const int checks = graph.checks.size;
  const auto result = f();
  graph.checks.size = checks;
  return result;
}

/// The moments of each row, by the textbook and with care. The mean of `x * scale` is `centre + rest`, of which the
/// first is exact for a constant row.
template <class Doubt, class Number, class Real>
struct RowMoments {
  Number mean;
  Real variance;
  Doubt doubt;
  Real scale;
  Number centre, rest;
  Real scaled_variance;
};

constexpr auto row_moments(auto x, auto epsilon, AxisSet along = the_columns) {
  const auto mean_of = [along](auto terms) { return Reduce<Mean>{}(along, terms); };
  const auto mean = mean_of(x);
  const auto variance = mean_of(square_of(x - mean));
  const auto doubt = Map<DoubtsVariance>{}(size_of_mean(mean), variance, epsilon);

  const auto scale = Map<ScaleFor>{}(size_of_mean(mean), variance + epsilon);
  const auto rough = mean_of(scale_and_shift(x, scale, 0));
  const auto error = mean_of(scale_and_shift(x, scale, rough));
  const auto centre = rough + error;
  const auto around_centre = mean_of(square_of(scale_and_shift(x, scale, centre)));
  const auto rest = where(around_centre == 0, 0, rough - centre + error);
  using Moments = RowMoments<std::remove_const_t<decltype(doubt)>, std::remove_const_t<decltype(mean)>,
                             std::remove_const_t<decltype(variance)>>;
  return Moments{mean, variance, doubt, scale, centre, rest, around_centre - square_of(rest)};
}

/// (x - row_mean(x)) / sqrt(row_var(x) + epsilon)
constexpr auto standardised(auto given, auto epsilon) {
  return unchecked(*given.graph, [&] {
    const auto x = as_floating(given, epsilon);
    const auto m = row_moments(x, epsilon);
    // Scaled down, epsilon may vanish, and a constant row has nothing else.
    const auto square = where(m.scaled_variance == 0, epsilon, m.scaled_variance + epsilon * m.scale * m.scale);
    const auto factor = rsqrt(fallback(m.doubt, square, m.variance + epsilon));
    const auto offset = fallback(m.doubt, m.rest * factor, 0);
    const auto scale = fallback(m.doubt, m.scale, 1);
    const auto y = scale_and_shift(scale_and_shift(x, scale, fallback(m.doubt, m.centre, m.mean)), factor, offset);
    if (!is_being_derived(*x.graph, x.edge)) return y;
    return as_norm<true>(x, epsilon, y, fallback(m.doubt, where(m.scaled_variance == 0, 1, m.scale), 1), factor);
  });
}

/// x / sqrt(row_mean(x * x) + epsilon)
constexpr auto over_root_mean_square(auto given, auto epsilon) {
  return unchecked(*given.graph, [&] {
    constexpr AtEnd<Reduce<Mean>> mean_of;
    const auto x = as_floating(given, epsilon);
    const auto quick = mean_of(square_of(x)) + epsilon;
    const auto doubt = Map<DoubtsSquare>{}(quick);
    const auto scale = Map<ScaleFor>{}(0, quick);
    const auto careful = mean_of(square_of(scale_and_shift(x, scale, 0))) + epsilon * scale * scale;
    const auto factor = rsqrt(fallback(doubt, careful, quick));
    const auto chosen = fallback(doubt, scale, 1);
    return as_norm<false>(x, epsilon, x * chosen * factor, chosen, factor);
  });
}

/// The mean squared distance from the mean.
struct Variance {
  template <class X>
  constexpr auto operator()(AxisSet over, const X& given) const {
    const auto x = as_floating(given);
    using Result = decltype(real(x));
    Graph& graph = *x.graph;
    return unchecked(graph, [&] {
      if (!Graph::reduces_rows(x.edge, over)) {
        const Edge variance = graph.convert(across_rows(over, given).edge, held(Facts<Result>::type));
        // A later pass would otherwise finish those of the columns anew in each row.
        return Result{&graph, variance.has_cols() ? graph.in_memory(variance) : variance};
      }
      const auto m = row_moments(x, 1, over);
      const auto variance = fallback(m.doubt, m.scaled_variance / m.scale / m.scale, m.variance);
      if (is_being_derived(graph, x.edge)) {
        const auto scale = fallback(m.doubt, m.scale, 1);
        note_variance(graph, x.edge, over, variance.edge,
                      scale_and_shift(x, scale, fallback(m.doubt, m.centre, m.mean)).edge,
                      fallback(m.doubt, m.rest, 0).edge, scale.edge);
      }
      return variance;
    });
  }

  /// With `lost` degrees of freedom.
  template <class X>
  constexpr auto operator()(AxisSet over, const X& x, auto lost) const {
    const auto count = length_of(x, over);
    return (*this)(over, x) * (count / maximum(count - lost, 0));
  }

 private:
  /// Across rows, each reduction that waits for another costs a pass. So there is one formula, in double.
  template <class X>
  static constexpr auto across_rows(AxisSet over, const X& given) {
    [[maybe_unused]] const auto mean_of = [over](auto terms) { return Reduce<Mean>{}(over, terms); };
    if constexpr (kind_of(Facts<X>::type) == complexes) {
      return across_rows(over, real(given)) + across_rows(over, imag(given));
    } else if constexpr (size_of(Facts<X>::type) < 8) {
      const auto x = Cast<Type::float64>{}(given);
      Graph& graph = *x.graph;
      if (graph.has_sparse || !graph.is_elementwise(x.edge.node)) {
        const auto away = x - mean_of(x), variance = mean_of(square_of(away));
        if (graph.tape != nullptr) note_variance(graph, x.edge, over, variance.edge, away.edge);
        return variance;
      }
      // The mean of a 64th of the data is within 8 standard deviations of theirs, which costs at most 6 bits of a
      // double.
      FunctionFacts sample = facts_of<Mean>;
      sample.samples = true;
      const auto away = x - decltype(mean_of(x)){&graph, graph.reduce(sample, x.edge, over)};
      const auto variance = maximum(mean_of(square_of(away)) - square_of(mean_of(away)), 0);
      if (graph.tape != nullptr) note_variance(graph, x.edge, over, variance.edge, away.edge, mean_of(away).edge);
      return variance;
    } else {
      const auto x = Cast<Type::float64>{}(given);
      const auto low = Reduce<Min, false>{}(over, x), high = Reduce<Max, false>{}(over, x), mean = mean_of(x);
      const auto centre = where(isnan(mean), high, clamp(mean, low, high));  // The sum may have overflowed.
      const auto scale = Map<ScaleForMagnitude>{}(maximum(high, -low));
      const auto away = scale_and_shift(x, scale, centre * scale);  // Its mean is the centre's rounding error.
      const auto variance = maximum(mean_of(square_of(away)) - square_of(mean_of(away)), 0) / scale / scale;
      if (x.graph->tape != nullptr)
        note_variance(*x.graph, x.edge, over, variance.edge, away.edge, mean_of(away).edge, scale.edge);
      return variance;
    }
  }
};

}  // namespace weft::detail
