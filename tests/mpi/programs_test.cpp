#include <mpi/ranks.hpp>
#include <ops/programs.hpp>

#include <complex>

namespace weft::test {
namespace {

using testing::ElementsAre, testing::HasSubstr;

TEST(DistributedPrograms, TakeOneCollectiveForEachPassThatSums) {
  for (const Index n : {5, 700}) {
    const Cut x(matrix(41, n, 1));
    EXPECT_EQ(expect_right_on_ranks(programs::svm, x, Cut(vector(41, 2)), vector(n, 3)), 1);
    for (const Index k : {3, 20})
      EXPECT_EQ(expect_right_on_ranks<float>(programs::multinomial_hessian, x, Cut(matrix(41, k, 2)), matrix(n, k, 3)),
                1);
    EXPECT_EQ(expect_right_on_ranks([](auto a) { return (a - col_mean(a)) * rsqrt(col_var(a)); }, x), 2);
  }
}

TEST(DistributedPrograms, DoNotCommunicateWithinRows) {
  EXPECT_EQ(expect_right_on_ranks(programs::softmax, Cut(matrix(41, 7, 1))), 0);
  const Tensor<double, 2> x("x", {{0, 0}});
  const int before = collectives;
  EXPECT_THAT(to_vector(softmax(spread(x))), ElementsAre(0.5, 0.5));
  EXPECT_THAT(to_vector(layer_norm(spread(x), Tensor<double, 1>("gain", 2), full<double>({2}, 3))), ElementsAre(3, 3));
  EXPECT_THAT(fuse(programs::softmax).explain(spread(x)), HasSubstr("no communication"));
  EXPECT_EQ(collectives, before);
}

TEST(DistributedPrograms, WriteThePartsOfTheirRowsOneByOne) {
  const auto joined = [](auto x, auto y) { return hstack(x - row_max(x), 2 * y, x); };
  EXPECT_LE(expect_right_on_ranks(joined, Cut(matrix(41, 7, 1)), Cut(matrix(41, 3, 2))), 1);
}

TEST(DistributedPrograms, CombineEveryKindOfReductionAtOnce) {
  const auto all_kinds = [](auto x, auto v) {
    return std::tuple{col_min(x), max(x), mean(x), col_sum(x > 0), row_sum(x), sum(v)};
  };
  EXPECT_EQ(expect_right_on_ranks<float>(all_kinds, Cut(matrix(41, 7, 1)), vector(7, 2)), 1);
}

TEST(DistributedPrograms, CountRowsFromTheFirstRank) {
  for (const Index n : {3, 300}) {
    const Cut x(matrix(41, n, 1));
    expect_right_on_ranks([](auto a) { return std::tuple{a + row_index(a), argmax(a), argmax(row_sum(a))}; }, x);
  }
  for (const Range cut : cuts_of(6)) {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    const Tensor<double, 2> whole("x", {{1, 0, 0}, {7, 0, 0}, {2, nan, 0}, {7, 0, 0}, {0, nan, 0}, {7, 9, 3}});
    EXPECT_THAT(to_vector(argmax(spread(whole.slice(cut, all)), Axis{0})), ElementsAre(1, 2, 5));
  }
}

TEST(DistributedPrograms, ReduceStacksAndComplexNumbers) {
  using Z = std::complex<float>;
  for (const Range cut : cuts_of(3)) {
    const Tensor<float, 3> stack("stack", {{{1, 2}, {3, 4}}, {{10, 20}, {30, 40}}, {{100, 200}, {300, 400}}});
    const auto own = spread(stack.slice(cut, all, all));
    const auto over_first = fuse([](auto x) { return std::tuple{sum(x, Axis{0}), mean(x)}; });
    const auto [sums, average] = over_first(own);
    EXPECT_THAT(to_vector(sums), ElementsAre(111, 222, 333, 444));
    EXPECT_EQ(average.item(), 92.5);
    EXPECT_THAT(over_first.explain(own), HasSubstr("a collective of"));
    const Tensor<Z, 1> z("z", {Z(1, 2), Z(3, -1), Z(2, 5)});
    EXPECT_EQ(mean(spread(z.slice(cut))).item(), Kokkos::complex<float>(2, 2));
  }
}

TEST(DistributedPrograms, TakeArgumentsOfDifferentLengths) {
  const Tensor<double, 1> a("a", {1, 2}), b("b", {10, 20, 60});
  const auto means = fuse([](auto x, auto y) { return mean(x) + mean(y); });
  EXPECT_EQ(means(spread(a.slice(cuts_of(2)[0])), spread(b.slice(cuts_of(3)[3]))).item(), 31.5);
}

TEST(DistributedPrograms, GatherWhereAnOperationNeedsOtherRows) {
  const auto symmetric = [](auto x) { return std::tuple{transpose(x) - x, sum(matmul(x, transpose(x)))}; };
  expect_right_on_ranks(symmetric, Cut(matrix(9, 9, 1)));
  EXPECT_THAT(fuse(symmetric).explain(spread(Tensor<double, 2>("x", 4, 4))), HasSubstr("gathers the rows"));
}

TEST(DistributedPrograms, ShareOnlyPartialResultsAlongTheCutAxis) {
  const auto running = [](auto y) { return std::tuple{cumsum(y), cummax(cumsum(y) - y * y), sum(cummin(y))}; };
  for (const Index n : {5, 41, 300'007}) {
    EXPECT_EQ(expect_right_on_ranks(running, Cut(vector(n, 1))), 3);
    EXPECT_EQ(expect_right_on_ranks([](auto y) { return cumsum(y); }, Cut(vector(n, 1))), 1);
  }
  const auto down = [](auto x) { return transpose(cumsum(programs::softmax(transpose(x)))); };
  expect_right_on_ranks<float>(down, Cut(matrix(41, 7, 1)));
  EXPECT_THAT(fuse(down).explain(spread(Tensor<float, 2>("x", 4, 7))), HasSubstr("bytes within pass"));

  const auto y = vector(41, 2), offset = Values<1>(y + 4096);
  for (const Range cut : cuts_of(41)) {
    const auto own = spread(tensor<double>(Values<1>(rows_in(offset, cut))));
    EXPECT_TRUE(all_close(softmax(own), rows_in(programs::softmax(reference::Array(y)), cut)));
    EXPECT_TRUE(all_close(values_of(layer_norm(own)), rows_in(programs::normalise(reference::Array(y)), cut), 1e-11));
    EXPECT_EQ(weft::extent(own, 0), 41);
  }
}

TEST(DistributedPrograms, GoOnFromAScanToAProductOrASumAcross) {
  const auto program = [](auto x, auto p) {
    const auto running = cumsum(transpose(x)), q = matmul(running, p);
    return std::tuple{q / row_sum(abs(q)), transpose(col_max(running * row_mean(q)))};
  };
  for (const Index n : {41, 150'001}) expect_right_on_ranks(program, Cut(matrix(n, 2, 1)), Cut(matrix(n, 3, 2)));
  const auto x = spread(Tensor<double, 2>("x", 4, 2));
  EXPECT_THAT(fuse(program).explain(x, x), testing::Not(HasSubstr("gathers")));
}

TEST(DistributedPrograms, ScanBesideAnEmptyStack) {
  constexpr auto program = fuse([](auto x, auto e) { return std::tuple{cumsum(x, Axis{0}), cumsum(x * e, Axis{1})}; });
  const auto x = matrix(5, 3, 1);
  for (const Range cut : cuts_of(5)) {
    const auto [sums, none] =
        program(spread(tensor<double>(Values<2>(rows_in(x, cut)))), Tensor<double, 3>("e", 0, 1, 1));
    EXPECT_TRUE(all_close(sums, rows_in(transpose(cumsum(transpose(x))), cut)));
    EXPECT_EQ(none.size(), 0);
  }
}

TEST(DistributedPrograms, TakeAnyAxisOfAStackInAnyLayout) {
  constexpr auto program = fuse([](auto x) {
    return std::tuple{cumsum(x + mean(x, Axis{0}), Axis{0}), argmax(x, Axis{0}), var(x, Axes{0, 2}, Ddof{1}),
                      weft::slice(x / weft::extent(x, 0) + position(x, Axis{0}), Axis{1}, 1, 3)};
  });
  const auto whole = tensor<double>(vector(84, 1)).reshape(7, 3, 4);
  const auto expected = program(whole);
  const auto flat = [](const auto& t) { return values_of(t.clone(Order::row_major).reshape(t.size())); };
  for (const Range cut : cuts_of(7)) {
    const auto own =
        spread(whole.slice(cut, all, all).clone(own_rank() % 2 == 0 ? Order::row_major : Order::column_major));
    EXPECT_THAT(program.explain(own), testing::Not(HasSubstr("gathers")));
    const auto [running, first, spreads, part] = program(own);
    EXPECT_TRUE(all_close(flat(running.local()), flat(std::get<0>(expected).slice(cut, all, all)), 1e-14));
    EXPECT_EQ(to_vector(first), to_vector(std::get<1>(expected)));
    EXPECT_TRUE(all_close(spreads, values_of(std::get<2>(expected))));
    EXPECT_TRUE(all_close(flat(part.local()), flat(std::get<3>(expected).slice(cut, all, all)), 1e-14));
    EXPECT_TRUE(all_close(sum(expand_dims(permute(own, Axes{2, 0, 1}), Axis{0})), values_of(sum(whole))));
  }
}

TEST(DistributedPrograms, UseOnlyTheirOwnCommunicator) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own_rank() % 2, own_rank(), &half);
  const Tensor<double, 1> one("one", {1});
  EXPECT_EQ(sum(distributed(one, half)).item(), (all_ranks() + 1 - own_rank() % 2) / 2);
  EXPECT_THROW(blas::dot(distributed(one, half), spread(one)), Error);
  MPI_Comm_free(&half);
  EXPECT_THROW(distributed(one, half), Error);
}

}  // namespace
}  // namespace weft::test
