// The random programs, on values whose sums and products are not exact.
#pragma once

#include <ops/random/cases.hpp>
#include <reproducible/outcomes.hpp>

#ifndef WEFT_FIRST_SEED
#define WEFT_FIRST_SEED 0
#endif
#ifndef WEFT_SEEDS
#define WEFT_SEEDS 4
#endif

namespace weft::test::same_bits {
namespace {

template <class T, int Seed>
struct OfInexact {
  constexpr auto operator()(auto x, auto y, auto z) const {
    return random::Program<T, Seed>{}(x * 0.37, y / 7, z * 1.01);
  }
};

template <class On, int Seed>
void note_random(Outcomes& all, int trial, int layouts) {
  using T = std::conditional_t<Seed % 2 == 0, float, double>;
  constexpr const random::Recipe& recipe = random::Program<T, Seed>::recipe;
  random::Numbers of_shapes{static_cast<std::uint64_t>(Seed * 1000 + trial)},
      of_layouts{static_cast<std::uint64_t>(layouts)};
  const auto given = random::random_arguments(recipe, of_shapes, 600);
  try {
    if (!random::evaluate(recipe, given)) return;
  } catch (const random::TooLarge&) {
    return;
  }
  const auto argument = [&](int a) { return random::in_random_layout<T, typename On::Space>(given[a], of_layouts); };
  note<On>(all, "seed " + std::to_string(Seed), OfInexact<T, Seed>{}, random::last_axes<recipe.ranks[0]>(argument(0)),
           random::last_axes<recipe.ranks[1]>(argument(1)), random::last_axes<recipe.ranks[2]>(argument(2)));
}

template <class On, int... I>
Outcomes random_outcomes(int trial, int layouts, std::integer_sequence<int, I...>) {
  Outcomes all;
  (note_random<On, WEFT_FIRST_SEED + I>(all, trial, layouts), ...);
  for (const Outcome& each : all) EXPECT_FALSE(each.is_error) << each.bytes;
  return all;
}

inline constexpr auto seeds = std::make_integer_sequence<int, WEFT_SEEDS>{};

}  // namespace
}  // namespace weft::test::same_bits
