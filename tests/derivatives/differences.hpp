// Compares the derivatives of a program with central differences of its values.
#pragma once

#include <ops/harness.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::test {

/// The elements of some arrays and numbers, each in row-major order.
using Point = std::vector<std::vector<double>>;

/// Seeded values in [low, high).
std::vector<double> uniform(Index count, unsigned seed, double low = -1, double high = 1);

using Mapping = std::function<Point(const Point&)>;

void expect_tangents(const Mapping& f, const Point& at, const Point& direction, const Point& tangents);

/// Each element of the gradients of the product of f with the `cotangents`.
void expect_gradients(const Mapping& f, const Point& at, const Point& cotangents, const Point& gradients);

template <class Space, std::size_t Rank>
auto tensor_with(const std::array<Index, Rank>& shape, const std::vector<double>& values) {
  const Tensor<double, 1, Space> flat(Buffer<double, Space>("x", values));
  return std::apply([&](auto... extents) { return flat.reshape(extents...); }, shape);
}

/// Makes arguments in one memory. They take turns at being row-major, column-major and a part of a larger array.
template <class On>
class Sampler {
 public:
  template <class... Extents>
  auto between(double low, double high, Extents... extents) {
    using Space = typename On::Space;
    const std::array<Index, sizeof...(extents)> shape{extents...};
    const auto values = tensor_with<Space>(shape, uniform((1 * ... * extents), ++made_, low, high));
    if (made_ % 3 != 0) return values.clone(made_ % 3 == 1 ? Order::row_major : Order::column_major);
    const Tensor<double, sizeof...(extents), Space> whole("x", 2 * extents + 1 ...);
    assign(whole, static_cast<double>(nan));
    auto part = whole.slice(Range{1, 2 * extents + 1, 2}...);
    assign(part, values);
    return part;
  }

  auto operator()(auto... extents) { return between(-1, 1, extents...); }

  Tensor<int, 1, typename On::Space> integers(const std::vector<int>& values) const {
    return Tensor<int, 1, typename On::Space>(Buffer<int, typename On::Space>("indices", values));
  }

 private:
  unsigned made_ = 0;
};

inline std::vector<double> elements_of(double number) { return {number}; }
template <int Rank, class Space>
std::vector<double> elements_of(const Tensor<double, Rank, Space>& x) {
  return to_vector(x);
}

inline double with_elements(double, const std::vector<double>& values) { return values[0]; }
template <int Rank, class Space>
Tensor<double, Rank, Space> with_elements(const Tensor<double, Rank, Space>& like, const std::vector<double>& values) {
  std::array<Index, Rank> shape{};
  for (int axis = 0; axis != Rank; ++axis) shape[axis] = like.extent(axis);
  return tensor_with<Space>(shape, values);
}

template <class... X>
Point point_of(const std::tuple<X...>& values) {
  return std::apply([](const X&... x) { return Point{elements_of(x)...}; }, values);
}

template <class... X>
std::tuple<X...> at_point(const std::tuple<X...>& like, const Point& point) {
  std::size_t i = 0;
  const auto next = [&](const auto& x) { return with_elements(x, point[i++]); };
  return std::apply([&](const X&... x) { return std::tuple<X...>{next(x)...}; }, like);
}

template <class... X>
std::tuple<X...> random_like(const std::tuple<X...>& like, unsigned seed) {
  Point point = point_of(like);
  for (auto& values : point) values = uniform(std::ssize(values), ++seed);
  return at_point(like, point);
}

/// The tangents of F and then its gradients, as one program. It takes the variables, the constants, a tangent for each
/// variable and a cotangent for each result.
template <class F, class Variables, class Arguments, class Results>
struct BothWays;

template <class F, int... V, int... A, int... R>
struct BothWays<F, detail::Ids<V...>, detail::Ids<A...>, detail::Ids<R...>> {
  constexpr auto operator()(const auto&... given) const {
    const auto all = std::tie(given...);
    constexpr int tangents = sizeof...(A), cotangents = tangents + sizeof...(V);
    return std::tuple_cat(
        detail::as_tuple(jvp<V...>(F{})(std::get<A>(all)..., along(std::get<tangents + V>(all)...))),
        detail::as_tuple(vjp<V...>(F{})(std::get<A>(all)..., along(std::get<cotangents + R>(all)...))));
  }
};

template <class Tuple>
using EachOf = std::make_integer_sequence<int, std::tuple_size_v<Tuple>>;

/// `program` takes the `variables`, and then the `constants`.
template <class On, class F, class... X, class... C>
void expect_derivatives(F program, const std::tuple<X...>& variables, const C&... constants) {
  const auto run = [&](auto body, const auto&... tuples) {
    return std::apply([&](const auto&... all) { return detail::as_tuple(On::run(body, all...)); },
                      std::tuple_cat(tuples...));
  };
  const auto direction = random_like(variables, 100);
  const auto cotangents = random_like(run(program, variables, std::tie(constants...)), 200);
  using Both = BothWays<F, EachOf<std::tuple<X...>>, EachOf<std::tuple<X..., C...>>, EachOf<decltype(cotangents)>>;
  const Point found = point_of(run(Both{}, variables, std::tie(constants...), direction, cotangents));
  const auto gradients = found.end() - sizeof...(X);
  const Mapping f = [&](const Point& x) {
    return point_of(run(program, at_point(variables, x), std::tie(constants...)));
  };
  expect_tangents(f, point_of(variables), point_of(direction), {found.begin(), gradients});
  expect_gradients(f, point_of(variables), point_of(cotangents), {gradients, found.end()});
}

/// The gradients of the sum of the squares of F, by its first `Count` arguments. Their derivatives are second ones.
template <class F, int Count>
struct Slope {
  struct Squares {
    constexpr auto operator()(const auto&... x) const {
      return std::apply([](const auto&... y) { return (sum(y * y) + ...); }, detail::as_tuple(F{}(x...)));
    }
  };

  template <int... V>
  static constexpr auto by(detail::Ids<V...>) {
    return grad<V...>(Squares{});
  }

  constexpr auto operator()(const auto&... x) const { return by(std::make_integer_sequence<int, Count>{})(x...); }
};

}  // namespace weft::test
