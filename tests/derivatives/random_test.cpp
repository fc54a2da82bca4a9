// In the random programs, ⟨vjp(u), v⟩ is ⟨u, jvp(v)⟩, ties and kinks included. To try others, define WEFT_FIRST_SEED
// and WEFT_SEEDS. With WEFT_KERNELS they also run as kernels.
#include <derivatives/differences.hpp>
#include <derivatives/interpreter.hpp>
#include <ops/random/cases.hpp>

#include <cmath>
#include <numeric>

#ifndef WEFT_FIRST_SEED
#define WEFT_FIRST_SEED 0
#endif
#ifndef WEFT_SEEDS
#define WEFT_SEEDS 12
#endif

namespace weft::test {
namespace {

using Fours = std::array<Tensor<double, random::rank, Kokkos::HostSpace>, random::arguments>;

/// From the arguments, their tangents and the results' cotangents, to the results' tangents and the gradients.
using BothDerivatives = Point (*)(const Fours&, const Fours&, const Fours&);

void expect_adjoint(const random::Recipe& recipe, int seed, BothDerivatives derive) {
  int compared = 0;
  for (int trial = 0; trial < 200 && compared < 8; ++trial) {
    SCOPED_TRACE("seed " + std::to_string(seed) + ", trial " + std::to_string(trial));
    random::Numbers numbers{static_cast<std::uint64_t>(seed) * 1000 + static_cast<std::uint64_t>(trial)};
    const auto given = random::random_arguments(recipe, numbers, 40);
    std::optional<random::Outcome> outcome;
    try {
      outcome = random::evaluate(recipe, given);
    } catch (const random::TooLarge&) {
      continue;
    }
    if (!outcome || outcome->has_bad_index) continue;

    Point directions;
    const auto direction_like = [&](random::Dense array) {
      for (auto& value : array.values) value = numbers.below(11) - 5;
      directions.emplace_back(array.values.begin(), array.values.end());
      return random::in_random_layout<double, Kokkos::HostSpace>(array, numbers);
    };
    Fours x, u, v;
    for (int a = 0; a < random::arguments; ++a)
      x[a] = random::in_random_layout<double, Kokkos::HostSpace>(given[a], numbers);
    for (int r = 0; r < random::results; ++r) u[r] = direction_like(outcome->values[r]);
    for (int a = 0; a < random::arguments; ++a) v[a] = direction_like(given[a]);
    const Point found = derive(x, v, u);
    double sides[2] = {}, size = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      ASSERT_EQ(found[i].size(), directions[i].size());
      for (std::size_t e = 0; e < found[i].size(); ++e)
        sides[i / random::results] += found[i][e] * directions[i][e], size += std::abs(found[i][e]);
    }
    EXPECT_NEAR(sides[0], sides[1], 1e-13 * size);
    ++compared;
  }
  EXPECT_GT(compared, 0) << "seed " << seed;
}

template <class On, int Seed>
void check_derivatives() {
  using P = random::Program<double, Seed>;
  using Three = detail::Ids<0, 1, 2>;
  expect_adjoint(P::recipe, Seed, [](const Fours& x, const Fours& v, const Fours& u) {
    const auto cut = [](const Fours& all) {
      return std::tuple{random::last_axes<P::recipe.ranks[0]>(all[0]), random::last_axes<P::recipe.ranks[1]>(all[1]),
                        random::last_axes<P::recipe.ranks[2]>(all[2])};
    };
    return std::apply([](const auto&... all) { return point_of(On::run(BothWays<P, Three, Three, Three>{}, all...)); },
                      std::tuple_cat(cut(x), cut(v), u));
  });
}

template <class On, int... I>
void check_derivatives(detail::Ids<I...>) {
  (check_derivatives<On, WEFT_FIRST_SEED + I>(), ...);
}

TEST(RandomPrograms, HaveAdjointDerivatives) {
  check_derivatives<Interpreted>(std::make_integer_sequence<int, WEFT_SEEDS>{});
#ifdef WEFT_KERNELS
  check_derivatives<ManyCores>(std::make_integer_sequence<int, WEFT_SEEDS>{});
#endif
}

}  // namespace
}  // namespace weft::test
