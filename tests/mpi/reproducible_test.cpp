// Reproducible programs and routines on blocks of rows give the bits of one process on all of them.
#include <mpi/ranks.hpp>
#include <ops/random/cases.hpp>
#include <reproducible/outcomes.hpp>

namespace weft::test::same_bits {
namespace {

/// Results whose first extent is that of the first argument are cut alike.
template <class F, class First, class... Rest>
void expect_same_on_ranks(F, const First& first, const Rest&... rest) {
  constexpr auto program = reproducible(F{});
  const Index rows = first.shape[0];
  const auto alone = [&]<class V>(const V& values) {
    return detail::own_block(block_of<double>(values, Range{0, rows}, Layout::row_major));
  };
  const auto expected = detail::as_tuple(program(alone(first), alone(rest)...));
  for (int way = 0; const Range cut : cuts_of(rows)) {
    const Layout layout = layouts[way++];
    const auto actual =
        detail::as_tuple(program(block_of<double>(first, cut, layout), block_of<double>(rest, cut, layout)...));
    const auto compare = [&](const auto& got, const auto& whole) {
      const std::string all = bytes_of(whole);
      const bool is_cut = static_cast<bool>(detail::mark_of(got));
      const std::size_t row_bytes = is_cut ? all.size() / rows : 0;
      EXPECT_EQ(bytes_of(detail::own_block(got)),
                is_cut ? all.substr(cut.begin * row_bytes, (cut.end - cut.begin) * row_bytes) : all)
          << "with rows " << cut.begin << " to " << cut.end;
    };
    [&]<std::size_t... R>(std::index_sequence<R...>) { (compare(std::get<R>(actual), std::get<R>(expected)), ...); }
    (std::make_index_sequence<std::tuple_size_v<decltype(expected)>>{});
  }
}

TEST(SameBitsOnRanks, AcrossTheRows) {
  constexpr auto program = [](auto X, auto W) {
    const auto residual = roll(X, 1, Axis{0}) - X;
    return std::tuple{col_var(X), sum(residual), col_max(X), matmul(transpose(X), matmul(X, W))};
  };
  for (const Index rows : {3, 1001}) expect_same_on_ranks(program, Cut(ragged(rows, 11, 1, 45)), ragged(11, 2, 2, 9));
  expect_same_on_ranks(program, Cut(with_special_values(ragged(17, 11, 1, 45))), ragged(11, 2, 2, 9));
}

TEST(SameBitsOnRanks, AlongTheCutAxis) {
  constexpr auto running = [](auto X) { return cumsum(X, Axis{0}); };
  constexpr auto normed = [](auto x) { return std::tuple{softmax(x), segment_sum(x, weft::cast<int>(abs(x)), 2)}; };
  for (const Index rows : {2, 70'001}) {
    expect_same_on_ranks(running, Cut(ragged(rows, 3, 1, 45)));
    expect_same_on_ranks(normed, Cut(ragged(rows, 2, 2)));
  }
  expect_same_on_ranks([](auto x) { return prod(1 + x / 8); }, Cut(ragged(50, 3, 0)));
}

TEST(SameBitsOnRanks, OfSparseRows) {
  constexpr auto program = [](auto X, auto v) { return matmul(transpose(X), matmul(X, v)); };
  expect_same_on_ranks(program, Cut(thinned(ragged(301, 40, 1, 45), 0.2)), ragged(40, 2, 9));
}

/// The first from `seed` on whose program takes a matrix, and has no functor.
constexpr int seed_for_matrix(int seed) {
  const random::Recipe recipe(seed);
  const auto is_functor = [](const random::Move& move) { return move.kind == random::Kind::functor; };
  return recipe.ranks[0] == 2 && std::ranges::none_of(recipe.moves, is_functor) ? seed : seed_for_matrix(seed + 1);
}

/// Its results may be cut along any axis, so this gives the sum of each one's last bits.
template <int Seed>
struct RandomOnRows {
  using Program = random::Program<double, Seed>;

  template <int Argument>
  static constexpr auto argument(auto x) {
    if constexpr (Program::recipe.ranks[Argument] == 2) {
      return x / (2 * Argument + 5);
    } else {
      return col_mean(x);
    }
  }

  constexpr auto operator()(auto x) const {
    return std::apply([](auto... each) { return std::tuple{sum(each - weft::cast<float>(each))...}; },
                      Program{}(x, argument<1>(x), argument<2>(x)));
  }
};

TEST(SameBitsOnRanks, OfRandomPrograms) {
  constexpr int first = seed_for_matrix(0), second = seed_for_matrix(first + 1);
  expect_same_on_ranks(RandomOnRows<first>{}, Cut(ragged(37, 9, 1, 3)));
  expect_same_on_ranks(RandomOnRows<second>{}, Cut(ragged(37, 9, 2, 3)));
}

TEST(SameBitsOnRanks, OfLevel1) {
  const Index n = 50'001;
  const auto x = tensor<double>(ragged(n, 1, 45)), y = tensor<double>(ragged(n, 2, 45));
  for (const Range cut : cuts_of(n)) {
    const auto a = spread(x.slice(cut)), b = spread(y.slice(cut).clone());
    EXPECT_EQ(blas::dot(reproducibly, a, b), blas::dot(reproducibly, x, y));
    EXPECT_EQ(blas::nrm2(reproducibly, a), blas::nrm2(reproducibly, x));
    blas::axpy(reproducibly, 0.3, a, b);
    EXPECT_EQ(blas::asum(reproducibly, b), blas::asum(reproducibly, y + 0.3 * x));
  }
}

}  // namespace
}  // namespace weft::test::same_bits
