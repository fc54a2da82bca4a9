// Runs a recipe as a weft program, on random shapes and layouts, and compares it with the evaluator.
#pragma once

#include <ops/harness.hpp>
#include <ops/random/evaluator.hpp>

#include <utility>

namespace weft::test::random {

inline constexpr auto one_carry = [](auto carry, auto a, auto b) { return (carry * a + b) % 7; };
inline constexpr auto two_carries = [](auto carries, auto a, auto b) {
  const auto [first, second] = carries;
  return std::tuple{(second + a) % 5, (first - b) % 3};
};

struct SumAndProduct {
  template <class T>
  KOKKOS_FUNCTION Kokkos::Array<T, 2> operator()(T a, T b) const {
    return {a + b, a * b};
  }
  template <class T>
  KOKKOS_FUNCTION Kokkos::Array<T, 4> derivative(T a, T b) const {
    return {1, 1, b, a};
  }
};

/// The sums over all axes but one, as a vector of integers.
constexpr auto indices_along(const auto& x, int axis) {
  return weft::cast<int>(sum(x, Axes{(axis + 1) % rank, (axis + 2) % rank, (axis + 3) % rank}));
}

template <class X>
constexpr auto of_rank_four(const X& x) {
  if constexpr (detail::Facts<X>::rank == rank) {
    return x;
  } else {
    return of_rank_four(expand_dims(x, Axis{0}));
  }
}

template <class T, class X>
constexpr X follow(const Move& move, const X& a, const X& b) {
  const Axis axis{move.axes[0]};
  const Axes two{move.axes[0], move.axes[1]};
  const Axes order{move.axes[0], move.axes[1], move.axes[2], move.axes[3]};
  const auto n = weft::extent(a, move.axes[0]);
  switch (move.kind) {  // clang-format off
    case Kind::wrap: return a % 11 - 5;
    case Kind::negate: return -a;
    case Kind::add: return a + b;
    case Kind::subtract: return a - b;
    case Kind::multiply: return a * b;
    case Kind::maximum: return maximum(a, b);
    case Kind::choose: return where(a < b, a + 1, b * 2);
    case Kind::position: return a + weft::cast<T>(position(a, axis));
    case Kind::scale_by_extent: return a * n;
    case Kind::sum: return weft::cast<T>(sum(a, axis, keepdims));
    case Kind::max: return expand_dims(max(a, axis), axis);
    case Kind::argmin: return weft::cast<T>(argmin(a, axis, keepdims));
    case Kind::sum_of_two: return weft::cast<T>(sum(a, two, keepdims));
    case Kind::min_of_two: return min(a, two, keepdims);
    case Kind::total: return weft::cast<T>(sum(a, keepdims));
    case Kind::centre: return a - weft::cast<T>(sum(a, axis, keepdims));
    case Kind::cumsum: return weft::cast<T>(cumsum(a, axis));
    case Kind::cummax: return cummax(a, axis);
    case Kind::diff: return diff(a, axis);
    case Kind::recur: return scan(one_carry, 1, axis, a, b);
    case Kind::recur_pair: return std::apply(std::minus<>(), scan(two_carries, std::tuple{2, weft::cast<T>(sum(a, axis))}, axis, a, b));
    case Kind::segment_sum: return segment_sum(permute(a, order), indices_along(a, move.axes[0]) % (bins + 2) - 1, bins);
    case Kind::shift: return shift(a, move.distance, axis, 4);
    case Kind::take_clipped: return take(a, indices_along(b, move.axes[1]), axis, OutOfRange::clip);
    case Kind::take_wrapped: return take(a, indices_along(b, move.axes[1]), axis, OutOfRange::wrap);
    case Kind::take_checked: return take(a, indices_along(b, move.axes[1]) % n, axis);
    case Kind::search: return weft::cast<T>(searchsorted(cumsum(abs(indices_along(b, move.axes[1]))), a));
    case Kind::functor: return std::apply(std::minus<>(), weft::map(SumAndProduct{}, a, b));
    case Kind::pick: return a - take_along_row(a, weft::cast<int>(row_sum(a)) % weft::extent(a, 3));
    case Kind::interp: {
      const auto points = cumsum(abs(indices_along(b, move.axes[1])) + 1) - 4;
      return weft::cast<T>(interp(a, points, points * points));
    }
    case Kind::bincount: return of_rank_four(weft::cast<T>(bincount(weft::cast<int>(a), bins)));
    case Kind::tridiagonal: {
      const auto beside = where(position(a, Axis{3}) % 3 == 1, sign(a), 0);
      return weft::cast<T>(solve_tridiagonal(beside, 1, beside, a));
    }
    case Kind::roll: return roll(a, move.distance, axis);
    case Kind::shift_edge: return shift(a, move.distance, axis, edge);
    case Kind::flip: return flip(a, axis);
    case Kind::permute: return permute(a, order);
    case Kind::drop_first: return weft::slice(a, axis, 1, n);
    case Kind::drop_last: return weft::slice(a, axis, 0, n - 1);
    case Kind::first_only: return weft::slice(a, axis, 0, 1);
    case Kind::concatenate: return concatenate(axis, a, b);
    case Kind::append: return concatenate(axis, a, 3);
    default: return matmul(a, permute(b, Axes{0, 1, 3, 2}));
  }  // clang-format on
}

template <class T, int Seed>
struct Program {
  static constexpr Recipe recipe{Seed};

  constexpr auto operator()(auto x, auto y, auto z) const {
    std::array<decltype(of_rank_four(x)), most_moves> values{of_rank_four(x), of_rank_four(y), of_rank_four(z)};
    for (int m = arguments; m < recipe.size; ++m)
      values[m] = follow<T>(recipe.moves[m], values[recipe.moves[m].a], values[recipe.moves[m].b]);
    return std::tuple{values[recipe.returned[0]], values[recipe.returned[1]], values[recipe.returned[2]]};
  }
};

/// Mostly a few elements on each axis. One may be as long as `longest`, and an argument may have 1 where others have
/// more.
inline std::array<Dense, arguments> random_arguments(const Recipe& recipe, Numbers& numbers, int longest) {
  Place bases{};
  for (auto& extent : bases) extent = numbers.below(12) == 0 ? numbers.below(2) : 2 + numbers.below(5);
  if (const int choice = numbers.below(4); choice > 0) {
    if (choice == 3) std::ranges::generate(bases, [&] { return 1 + numbers.below(2); });
    bases[rank - 1 - numbers.below(recipe.ranks[0])] = choice == 3 ? longest - numbers.below(9) : 7 + numbers.below(70);
  }
  std::array<Dense, arguments> given;
  for (int a = 0; a < arguments; ++a) {
    Dense& array = given[a];
    for (int axis = rank - recipe.ranks[a]; axis < rank; ++axis)
      array.shape[axis] = numbers.below(24) == 0 ? 1 : bases[axis];
    array.values.resize(array.shape[0] * array.shape[1] * array.shape[2] * array.shape[3]);
    for (auto& value : array.values) value = numbers.below(11) - 5;
  }
  return given;
}

/// Its axes lie in memory in any order, and may have a halo or run backwards.
template <class T, class Space>
Tensor<T, rank, Space> in_random_layout(const Dense& array, Numbers& numbers) {
  std::array<int, rank> order = numbers.permutation();
  if (const int choice = numbers.below(3); choice > 0)
    order = choice == 1 ? std::array{0, 1, 2, 3} : std::array{3, 2, 1, 0};
  const bool is_interior = numbers.below(2) == 0;
  Place stored{};
  std::vector<Range> ranges;
  for (int axis = 0; axis < rank; ++axis) {
    const Index n = array.shape[axis], halo = is_interior && n > 1 ? numbers.below(2) : 0;
    stored[order[axis]] = n + 2 * halo;
    ranges.push_back(numbers.below(12) == 0 ? Range{halo + n - 1, halo - 1, -1} : Range{halo, halo + n});
  }
  const Tensor<T, rank, Space> whole("x", stored[0], stored[1], stored[2], stored[3]);
  assign(whole, 77);
  auto view = whole.permute(order[0], order[1], order[2], order[3]).slice(ranges[0], ranges[1], ranges[2], ranges[3]);
  const Tensor<T, 1, Space> flat(Buffer<T, Space>("values", std::vector<T>(array.values.begin(), array.values.end())));
  assign(view, flat.reshape(array.shape[0], array.shape[1], array.shape[2], array.shape[3]));
  return view;
}

template <int Rank, class T, class Space>
auto last_axes(const Tensor<T, rank, Space>& x) {
  if constexpr (Rank == 1) return x.slice(0, 0, 0, all);
  if constexpr (Rank == 2) return x.slice(0, 0, all, all);
  if constexpr (Rank == 3) return x.slice(0, all, all, all);
  if constexpr (Rank == 4) return x;
}

/// The part of check_program() that is compiled once for each type.
template <class T, class Space>
struct Trials {
  using Tensors = std::array<Tensor<T, rank, Space>, arguments>;
  /// It takes the outputs and the arguments, and with `explains` runs nothing.
  using Call = std::string (*)(const Tensors&, const Tensors&, bool explains);

  static void run(const Recipe& recipe, int seed, int trials, int longest, Call call) {
    int compared = 0;
    for (int trial = 0; trial < trials || (compared == 0 && trial < 100); ++trial) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", trial " + std::to_string(trial));
      Numbers numbers{static_cast<std::uint64_t>(seed) * 1000 + static_cast<std::uint64_t>(trial)};
      try {
        compared += run_once(recipe, numbers, longest, call) ? 1 : 0;
      } catch (const TooLarge&) {
        continue;
      }
    }
    EXPECT_GT(compared, 0) << "seed " << seed;
  }

 private:
  static bool run_once(const Recipe& recipe, Numbers& numbers, int longest, Call call) {
    const auto given = random_arguments(recipe, numbers, longest);
    const auto expected = evaluate(recipe, given);
    Tensors in, out;
    for (int a = 0; a < arguments; ++a) in[a] = in_random_layout<T, Space>(given[a], numbers);
    if (!expected) {
      EXPECT_THAT([&] { call(in, in, false); }, testing::ThrowsMessage<Error>(testing::StartsWith("weft::fuse: ")));
      return false;
    }
    for (int r = 0; r < results; ++r) {
      const Dense& result = expected->values[r];
      const bool in_place = result.shape == given[r].shape && numbers.below(2) == 0;
      out[r] = in_place ? in[r]
                        : in_random_layout<T, Space>(
                              {result.shape, std::vector<std::int64_t>(result.values.size(), 99)}, numbers);
    }
    if (expected->has_bad_index) {
      EXPECT_THROW(call(out, in, false), RangeError);
      return false;
    }
    call(out, in, false);
    for (int r = 0; r < results; ++r) {
      const std::vector<T> got = to_vector(out[r]);
      EXPECT_TRUE(std::ranges::equal(got, expected->values[r].values,
                                     [](T x, std::int64_t y) { return x == static_cast<T>(y); }))
          << "result " << r << " of shape " << testing::PrintToString(expected->values[r].shape) << ", in "
          << call(out, in, true);
    }
    return true;
  }
};

/// The seed also chooses the type.
template <class On, int Seed>
void check_program(int trials, int longest) {
  using T = std::tuple_element_t<Seed % 4, std::tuple<float, double, std::int32_t, std::int64_t>>;
  using Some = Trials<T, typename On::Space>;
  using P = Program<T, Seed>;
  Some::run(P::recipe, Seed, trials, longest, [](const auto& out, const auto& in, bool explains) {
    const auto x = last_axes<P::recipe.ranks[0]>(in[0]);
    const auto y = last_axes<P::recipe.ranks[1]>(in[1]);
    const auto z = last_axes<P::recipe.ranks[2]>(in[2]);
    if (!explains) On::run(P{}, into(out[0], out[1], out[2]), x, y, z);
    return explains ? On::explain(P{}, into(out[0], out[1], out[2]), x, y, z) : std::string();
  });
}

template <class On, int First, int... I>
void check_programs(std::integer_sequence<int, I...>, int trials, int longest) {
  (check_program<On, First + I>(trials, longest), ...);
}

}  // namespace weft::test::random
