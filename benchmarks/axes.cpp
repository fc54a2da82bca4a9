// Programs off the rows of a matrix: long scans, few long rows, sums over a middle axis, and interior slices.
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>

namespace weft::bench {
namespace {

template <class T, class... Extents>
auto random_tensor(std::uint64_t seed, Extents... extents) {
  return wrap(random_view<Vector<T>>("x", seed, (Index{extents} * ...))).reshape(extents...);
}

/// Within rounding, against the largest value.
template <class T>
bool agree(const std::vector<T>& got, const std::vector<double>& wanted) {
  double error = 0, scale = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error = std::fmax(error, std::isnan(got[i]) ? HUGE_VAL : std::abs(got[i] - wanted[i]));
    scale = std::fmax(scale, std::abs(wanted[i]));
  }
  return error <= (sizeof(T) == 4 ? 1e-5 : 1e-11) * scale;
}

/// The arguments are the rows, and the binary logarithm of the elements.
template <class T>
void scan(benchmark::State& state) {
  const Index m = state.range(0), n = (Index{1} << state.range(1)) / m;
  const auto x = random_tensor<T>(1, m, n), y = random_tensor<T>(2, m, n);
  const auto is_right = [&] {
    const std::vector<T> last = to_vector(x.slice(m - 1, all));
    std::vector<double> sums(last.begin(), last.end());
    for (Index i = 1; i < n; ++i) sums[i] += sums[i - 1];
    return agree(to_vector(y.slice(m - 1, all)), sums);
  };
  measure(
      state, 2.0 * sizeof(T) * static_cast<double>(m * n), [&] { cumsum(into(y), x); }, {}, [&] { assign(y, 0); },
      is_right);
}

void few_rows(benchmark::State& state) {
  const Index m = state.range(0), n = elements<float> / 4 / m;
  const auto x = random_tensor<float>(1, m, n), y = random_tensor<float>(2, m, n);
  const auto is_right = [&] { return std::abs(blas::asum(y.slice(m - 1, all)) - 1) < 1e-4; };
  measure(
      state, 8.0 * static_cast<double>(m * n), [&] { softmax(into(y), x); }, {}, [&] { assign(y, 0); }, is_right);
}

void middle_sum(benchmark::State& state) {
  constexpr auto program = fuse([](auto x) { return sum(x * x, Axis{1}); });
  const Index n = state.range(0), k = state.range(1), m = elements<float> / 2 / (n * k);
  const auto x = random_tensor<float>(1, m, n, k);
  const auto y = random_tensor<float>(2, m, k);
  const auto is_right = [&] {
    const auto line = x.slice(m - 1, all, k - 1);
    return agree(to_vector(y.slice(m - 1, Range{k - 1, k})), {blas::dot(line, line)});
  };
  measure(
      state, 4.0 * static_cast<double>(m * k * (n + 1)), [&] { program(into(y), x); }, {}, [&] { assign(y, 0); },
      is_right);
}

/// The statistics of batch norm, on images of 64 channels with that many pixels. With a second argument of 1, the array
/// is column-major.
void two_axes(benchmark::State& state) {
  constexpr auto program = fuse([](auto x) { return sum(x * x, Axes{0, 2}); });
  const Index channels = 64, pixels = state.range(0), images = elements<float> / 2 / (channels * pixels);
  const auto x = state.range(1) != 0 ? random_tensor<float>(1, pixels, channels, images).transposed()
                                     : random_tensor<float>(1, images, channels, pixels);
  const auto y = random_tensor<float>(2, channels);
  const auto is_right = [&] {
    double sum = 0;
    for (const double value : to_vector(x.slice(all, 0, all))) sum += value * value;
    return agree(to_vector(y.slice(Range{0, 1})), {sum});
  };
  measure(
      state, 4.0 * static_cast<double>(x.size()), [&] { program(into(y), x); }, {}, [&] { assign(y, 0); }, is_right);
}

/// A join that the program goes on from, along that axis.
template <int Along>
void joined(benchmark::State& state) {
  constexpr auto program = fuse([](auto a, auto b) { return 2 * concatenate(Axis{Along}, a, b); });
  const Index n = 1024, m = elements<float> / 8 / n;
  const auto a = random_tensor<float>(1, m, n), b = random_tensor<float>(2, m, n);
  const auto y = random_tensor<float>(3, Along == 0 ? 2 * m : m, Along == 0 ? n : 2 * n);
  const auto is_right = [&] {
    std::vector<double> wanted;
    for (const double value : to_vector(b.slice(m - 1, all))) wanted.push_back(2 * value);
    return agree(to_vector(y.slice(y.extent(0) - 1, Range{y.extent(1) - n, y.extent(1)})), wanted);
  };
  measure(
      state, 8.0 * static_cast<double>(y.size()), [&] { program(into(y), a, b); }, {}, [&] { assign(y, 0); }, is_right);
}

constexpr Index cube_side = on_gpu ? 384 : 256;

/// The arguments are whether it is column-major, and the width of its halo.
auto random_cube(const benchmark::State& state, std::uint64_t seed) {
  const Index halo = state.range(1), side = cube_side + 2 * halo;
  const Range inner{halo, halo + cube_side};
  const auto part = random_tensor<double>(seed, side, side, side).slice(inner, inner, inner);
  return state.range(0) != 0 ? part.transposed() : part;
}

/// A sum of squares over those axes of such a cube, counted from its slowest.
template <int... Slowest>
void interior_sum(benchmark::State& state) {
  constexpr auto in_c_order = fuse([](auto u) { return sum(u * u, Axes{Slowest...}, keepdims); });
  constexpr auto in_fortran_order = fuse([](auto u) { return sum(u * u, Axes{2 - Slowest...}, keepdims); });
  const auto u = random_cube(state, 1);
  const auto sums = state.range(0) != 0 ? in_fortran_order(u) : in_c_order(u);
  const auto is_right = [&] {
    const auto own = [&](int axis) {
      return Range{0, (((state.range(0) != 0 ? 2 - Slowest : Slowest) == axis) || ...) ? cube_side : 1};
    };
    double sum = 0;
    for (const double value : to_vector(u.slice(own(0), own(1), own(2)))) sum += value * value;
    return agree(to_vector(sums.slice(0, 0, Range{0, 1})), {sum});
  };
  measure(
      state, 8.0 * static_cast<double>(u.size()),
      [&] { state.range(0) != 0 ? in_fortran_order(into(sums), u) : in_c_order(into(sums), u); }, {},
      [&] { assign(sums, 0); }, is_right);
}

void interior(benchmark::State& state) {
  constexpr auto program = fuse([](auto u, auto v) { return u + 0.5 * v; });
  constexpr Index n = cube_side;
  const auto u = random_cube(state, 1), v = random_cube(state, 2), w = random_cube(state, 3);
  const auto is_right = [&] {
    std::vector<double> wanted = to_vector(u.slice(n - 1, all, 1));
    const std::vector<double> more = to_vector(v.slice(n - 1, all, 1));
    for (Index i = 0; i < n; ++i) wanted[i] += 0.5 * more[i];
    return agree(to_vector(w.slice(n - 1, all, 1)), wanted);
  };
  measure(
      state, 24.0 * static_cast<double>(n * n * n), [&] { program(into(w), u, v); }, {}, [&] { assign(w, 0); },
      is_right);
}

const bool has_axes = [] {
  const std::int64_t most = on_gpu ? 27 : 26;
  add("axes/scan/float", scan<float>,
      {{1, 20}, {1, 24}, {1, most}, {4, most}, {256, most}, {16384, most}, {1 << 20, most}});
  add("axes/scan/double", scan<double>, {{1, 24}, {1, most}});
  add("axes/few_rows", few_rows, {{1}, {4}});
  add("axes/middle_sum", middle_sum, {{256, 256}, {32, 1024}, {1024, 32}});
  add("axes/two_axes", two_axes, {{3, 0}, {49, 0}, {49, 1}, {1024, 0}, {1024, 1}});
  add("axes/joined", joined<0>, {{0}});
  add("axes/joined", joined<1>, {{1}});
  const std::vector<std::vector<std::int64_t>> cubes{{0, 0}, {1, 0}, {0, 1}, {1, 1}};
  add("axes/interior", interior, cubes);
  add("axes/interior_sum/all", interior_sum<0, 1, 2>, cubes);
  add("axes/interior_sum/slowest", interior_sum<0>, cubes);
  add("axes/interior_sum/middle", interior_sum<1>, cubes);
  add("axes/interior_sum/fastest", interior_sum<2>, cubes);
  add("axes/interior_sum/slowest_two", interior_sum<0, 1>, cubes);
  add("axes/interior_sum/fastest_two", interior_sum<1, 2>, cubes);
  return true;
}();

}  // namespace
}  // namespace weft::bench
