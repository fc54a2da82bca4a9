// The functions that search a sorted table. They take the address of its first element, and its stride in bytes.
#pragma once

#include <weft/backends/math.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/rolled.hpp>
#include <weft/ops/functions/function.hpp>

#include <cstdint>

namespace weft::detail {

template <bool OrEqual, class V>
WEFT_INLINE bool comes_before(V element, V x) {
  return OrEqual ? math::less_equal(element, x) : math::less(element, x);
}

/// Whether it is contiguous and short, so that `bisect` can take it.
template <class V>
WEFT_INLINE bool is_usual_table(Index stride, Index count) {
  return stride == Index{sizeof(V)} && count > 0 && count <= INT32_MAX / Index{sizeof(V)};
}

/// Finds for each x the last of `count` places that comes before it, or else 0. They take each step together, so that
/// their loads overlap.
template <bool OrEqual, class V, int N>
WEFT_INLINE void bisect(const V* sorted, int count, const Pack<V, N>& x, int (&places)[N]) {
  WEFT_ROLLED
  for (; count > 1; count -= count >> 1) {
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) {
      const int middle = places[i] + (count >> 1);
      const bool is_before = comes_before<OrEqual>(load_constant(sorted + middle), x[i]);
      // A CPU's compiler would branch on a choice.
      places[i] = is_device_code ? (is_before ? middle : places[i]) : places[i] + (count >> 1 & -int{is_before});
    }
  }
}

/// How many of `count` sorted elements come before `x`; with `OrEqual`, not after it. NaN is last.
template <bool OrEqual, class V>
WEFT_OUT_OF_LINE Index count_before(V x, Index address, Index stride, Index count) {
  Index first = 0;
  while (count > 0) {
    const V element = load_at<V>(address + (first + count / 2) * stride);
    const bool is_before = math::is_nan(x) ? OrEqual || !math::is_nan(element) : comes_before<OrEqual>(element, x);
    first += is_before ? count / 2 + 1 : 0;
    count = is_before ? (count - 1) / 2 : count / 2;
  }
  return first;
}

/// As count_before.
template <bool OrEqual>
struct Search : InnerFunction<16> {
  static constexpr const char* name = OrEqual ? "search_right" : "search";
  static constexpr Purpose purpose = Purpose::reads_memory;

  template <class, class V, int N>
  WEFT_INLINE static Pack<Index, N> on_packs(const Pack<V, N>& x, const Pack<Index, N>& address,
                                             const Pack<Index, N>& stride, const Pack<Index, N>& count) {
    if (!is_usual_table<V>(stride[0], count[0]))
      return map_elements<Index>([&](V one) { return count_before<OrEqual>(one, address[0], stride[0], count[0]); }, x);
    const auto* const sorted = reinterpret_cast<const V*>(address[0]);  // NOLINT(performance-no-int-to-ptr)
    int places[N]{};
    bisect<OrEqual>(sorted, static_cast<int>(count[0]), x, places);
    Pack<Index, N> counts{};
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) {
      counts.set(i, math::is_nan(x[i])
                        ? count_before<OrEqual>(x[i], address[0], stride[0], count[0])
                        : places[i] + int{comes_before<OrEqual>(load_constant(sorted + places[i]), x[i])});
    }
    return counts;
  }
};

/// At `x`, the line through (x0, y0) and (x1, y1), which is level beyond them. Where that is not a number, as between
/// infinities, it goes as NumPy's interp does.
struct Line {
  template <class V>
  WEFT_INLINE V operator()(V x, V x0, V x1, V y0, V y1) const {
    using math::minus, math::select;
    const auto is_beyond = math::less_equal(x1, x);
    const auto is_level = math::either(math::either(is_beyond, math::less_equal(x, x0)), math::is_nan(x));
    // Nothing that goes unused may raise a CPU's flags.
    const auto used = [&](V value, V otherwise = V()) {
      return is_device_code ? value : select(is_level, otherwise, value);
    };
    const V at = used(x), left = used(x0), right = used(x1, V{} + 1), low = used(y0), high = used(y1);
    const V slope = math::quotient(minus(high, low), minus(right, left));
    V y = math::plus(math::rounded_product(slope, minus(at, left)), low);
    if (!math::all_true(math::equal(y, y))) [[unlikely]] {
      y = select(math::is_nan(y), math::plus(math::rounded_product(slope, minus(at, right)), high), y);
      y = select(math::both(math::is_nan(y), math::equal(y0, y1)), y0, y);
      if (is_device_code) y = select(math::is_nan(x), x, y);
    }
    if (is_device_code) return select(is_beyond, y1, select(math::less_equal(x, x0), y0, y));
    return select(is_level, select(is_beyond, y1, select(math::is_nan(x), x, y0)), y);
  }
};

/// The Line between the two of `count` points that lie around `x`, and their values in a second table.
struct Interpolate : InnerFunction<32> {
  static constexpr const char* name = "interp";
  static constexpr Purpose purpose = Purpose::reads_memory;

  template <class, int N>
  WEFT_INLINE static Pack<double, N> on_packs(const Pack<double, N>& x, const Pack<Index, N>& points,
                                              const Pack<Index, N>& stride, const Pack<Index, N>& values,
                                              const Pack<Index, N>& value_stride, const Pack<Index, N>& count) {
    if (!is_usual_table<double>(stride[0], count[0] - 1)) {
      return map_elements<double>(
          [&](double one) { return of_any(one, points[0], stride[0], values[0], value_stride[0], count[0]); }, x);
    }
    const auto* const sorted = reinterpret_cast<const double*>(points[0]);  // NOLINT(performance-no-int-to-ptr)
    int places[N]{};
    bisect<true>(sorted, static_cast<int>(count[0] - 1), x, places);
    Pack<double, N> x0{}, x1{}, y0{}, y1{};
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) {
      const Index value = values[0] + places[i] * value_stride[0];
      x0.set(i, load_constant(sorted + places[i])), x1.set(i, load_constant(sorted + places[i] + 1));
      y0.set(i, load_at<double>(value)), y1.set(i, load_at<double>(value + value_stride[0]));
    }
    return map_vectors<double>(Line{}, x, x0, x1, y0, y1);
  }

 private:
  WEFT_OUT_OF_LINE static double of_any(double x, Index points, Index stride, Index values, Index value_stride,
                                        Index count) {
    if (count == 1) return load_at<double>(values);  // even at NaN, as in NumPy
    const Index after = count_before<true>(x, points, stride, count);
    const Index left = after > 0 ? after - 1 : 0, right = after < count ? after : left;
    return Line{}(x, load_at<double>(points + left * stride), load_at<double>(points + right * stride),
                  load_at<double>(values + left * value_stride), load_at<double>(values + right * value_stride));
  }
};

}  // namespace weft::detail
