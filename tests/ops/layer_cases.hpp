// Reductions over several axes that keep some of the others.
#pragma once

#include <ops/random/cases.hpp>

namespace weft::test {

/// The sum of `term(place)` over two axes.
template <class Term>
std::vector<double> summed(const random::Place& shape, int first, int second, Term term) {
  std::vector<double> sums;
  const Index count = shape[0] * shape[1] * shape[2] * shape[3];
  sums.resize(count / (shape[first] * shape[second]));
  for (Index e = 0; e < count; ++e) {
    const random::Place p{e / (shape[1] * shape[2] * shape[3]), e / (shape[2] * shape[3]) % shape[1],
                          e / shape[3] % shape[2], e % shape[3]};
    Index layer = 0;
    for (int axis = 0; axis < 4; ++axis)
      layer = axis == first || axis == second ? layer : layer * shape[axis] + p[axis];
    sums[layer] += static_cast<double>(term(p));
  }
  return sums;
}

/// The shapes have from one to many layers, and rows from a few elements to the `longest`, which is split.
template <class On, int First, int Second>
void check_layers(Index longest) {
  constexpr auto program = [](auto x, auto y) {
    const Axes axes{First, Second};
    const auto count = weft::extent(x, First) * weft::extent(x, Second);
    return std::tuple{sum(x * y, axes), round(mean(x, axes) * count), x - y};
  };
  random::Numbers numbers{First * 4 + Second};
  const auto filled = [&](const random::Place& shape) {
    random::Dense array{shape, std::vector<std::int64_t>(shape[0] * shape[1] * shape[2] * shape[3])};
    for (auto& value : array.values) value = numbers.below(11) - 5;
    return array;
  };
  using Place = random::Place;
  for (const Place& sizes : {Place{7, 9, 5, 3}, Place{3, 3, 67, 9}, Place{203, 3, 1, 2}, Place{1, 49, 2, 35},
                             Place{5, 300, 3, 1}, Place{2, longest, 1, 1}}) {
    Place shape{};
    for (int axis = 0, kept = 2; axis < 4; ++axis) shape[axis] = sizes[axis == First ? 0 : axis == Second ? 1 : kept++];
    for (int trial = 0; trial < (sizes[1] == longest ? 1 : 6); ++trial) {
      // In the last trial, the second result has other extents than the first.
      Place own = shape;
      if (trial == 5) own[numbers.below(4)] = 1;
      const random::Dense x = filled(own), y = filled(shape);
      random::Numbers twin = numbers;
      const auto X = random::in_random_layout<float, typename On::Space>(x, twin);
      const auto Y = random::in_random_layout<float, typename On::Space>(y, numbers);
      SCOPED_TRACE(testing::PrintToString(shape) + On::explain(program, X, Y));
      const auto [products, sums, differences] = On::run(program, X, Y);
      const auto are = [](const std::vector<double>& wanted) { return testing::Pointwise(testing::Eq(), wanted); };
      EXPECT_THAT(to_vector(products), are(summed(shape, First, Second, [&](Place p) { return x(p) * y(p); })));
      EXPECT_THAT(to_vector(sums), are(summed(own, First, Second, x)));
      if (trial < 5) {
        EXPECT_TRUE(std::ranges::equal(to_vector(differences), x.values, [&, e = 0](float d, Index a) mutable {
          return d == static_cast<float>(a - y.values[e++]);
        }));
      }
    }
  }
}

}  // namespace weft::test
