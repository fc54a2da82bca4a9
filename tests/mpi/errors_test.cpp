// After each error, a further collective shows that the ranks are still in step.
#include <mpi/ranks.hpp>
#include <ops/programs.hpp>

namespace weft::test {
namespace {

class DistributedErrors : public testing::Test {
 protected:
  ~DistributedErrors() override { EXPECT_EQ(blas::asum(spread(full<double>({1}, 1))), all_ranks()); }

  template <class E, class Call>
  static void expect_error(const Call& call, const char* text) {
    // Unlike ThrowsMessage, this calls once whatever comes of it.
    try {
      call();
      ADD_FAILURE() << "no error on rank " << own_rank();
    } catch (const E& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr(text));
    }
  }

  static Index on_last(Index odd, Index usual) { return is_last_rank() ? odd : usual; }

  using Matrix = Tensor<double, 2>;
  using Vector = Tensor<double, 1>;
  static constexpr auto svm = fuse(programs::svm);
};

TEST_F(DistributedErrors, OfOneRankReachAll) {
  for (const Index n : {3, 2000, 2000, 3}) {
    const Matrix x("x", 4, n);
    const Vector y("y", 4), v("v", n), gradient = full<double>({n}, 7);
    const Tensor<double, 0> loss("loss");
    expect_error<ShapeError>([&] { svm(into(gradient, loss), spread(x), spread(y), Vector("short", on_last(2, n))); },
                             "'short'");
    expect_error<ShapeError>([&] { svm(spread(x), spread(Vector("y", on_last(1, 4))), v); },
                             "different numbers of their rows");
    EXPECT_THAT(to_vector(gradient), testing::Each(7));
    EXPECT_EQ(std::get<1>(svm(spread(x), spread(y), v)).item(), 4 * all_ranks());
  }
  expect_error<ShapeError>([&] { blas::dot(spread(Vector("x", 2)), spread(Vector("y", on_last(3, 2)))); },
                           "has length 3");
}

TEST_F(DistributedErrors, ComeBeforeAnyRankWrites) {
  const auto pick = fuse([](auto x, auto i) { return std::tuple{x + 1, sum(take_along_row(x, per_row(i)))}; });
  const Matrix x("x", {{1, 2}});
  const Tensor<Index, 1> index("index", {on_last(2, 1)});
  const Tensor<double, 0> total("total");
  expect_error<RangeError>([&] { pick(into(x, total), spread(x), spread(index)); }, "the index 2 names no column");
  EXPECT_THAT(to_vector(x), testing::ElementsAre(1, 2));
  assign(index, 1);
  pick(into(x, total), spread(x), spread(index));
  EXPECT_EQ(total.item(), 2 * all_ranks());
}

TEST_F(DistributedErrors, IncludeABadIndexInACallWithinRows) {
  const Matrix x("x", {{1, 2}});
  const Tensor<Index, 1> labels("labels", {on_last(2, 1)});
  const Vector losses = full<double>({1}, 7);
  const auto rows = spread(x) * 2;
  const auto own_labels = spread(labels);
  // By the second time, the ranks have no shapes left to compare.
  for (int time = 0; time < 2; ++time) {
    expect_error<RangeError>([&] { cross_entropy(rows, own_labels); }, "the index 2 names no column");
    expect_error<RangeError>([&] { cross_entropy(into(losses), rows, own_labels); }, "the index 2 names no column");
    EXPECT_THAT(to_vector(losses), testing::Each(7));
    assign(labels, 1);
    EXPECT_THAT(to_vector(cross_entropy(rows, own_labels)),
                testing::ElementsAre(testing::DoubleNear(std::log1p(std::exp(-2.0)), 1e-15)));
    assign(labels, on_last(2, 1));
  }
  const auto numbered = fuse([](auto a, auto i) { return take_along_row(a + row_index(a), per_row(i)); });
  expect_error<RangeError>([&] { numbered(rows, own_labels); }, "the index 2 names no column");
  expect_error<RangeError>([&] { take(Vector("table", 2), astype<Index>(own_labels * 1)); }, "2");
}

TEST_F(DistributedErrors, IncludeASparseIndexThatOneRankHasSpoilt) {
  const Buffer<std::int32_t> columns("columns", {1});
  const CsrMatrix<double> own("own", 1, 2, Buffer<Index>("offsets", {0, 1}), columns, Buffer<double>("v", {3.0}));
  const auto x = spread(own);
  EXPECT_THAT(to_vector(x * 2), testing::ElementsAre(0, 6));
  if (is_last_rank()) columns.set(0, 2);
  expect_error<RangeError>([&] { x * 2; }, "own");
}

TEST_F(DistributedErrors, IncludeRowsThatDoNotFitInACallWithinRows) {
  const Matrix x("x", 2, 3), uneven("uneven", on_last(3, 2), 3), single("single", on_last(2, 1), 3);
  expect_error<ShapeError>([&] { spread(x) * spread(uneven); }, "different numbers of their rows");
  expect_error<ShapeError>([&] { spread(single) * 2 * single; }, "must be distributed too");
  assign(uneven, 7);
  expect_error<ShapeError>([&] { softmax(into(uneven), spread(x)); }, "cannot take a result");
  expect_error<ShapeError>([&] { blas::copy(spread(x.slice(all, 0)), spread(uneven.slice(all, 0))); }, "length");
  EXPECT_THAT(to_vector(uneven), testing::Each(7));
}

TEST_F(DistributedErrors, CostOneComparisonOfTwoArrays) {
  const auto a = spread(Matrix("a", 2, 3)), b = spread(Matrix("b", 2, 3));
  const auto x = spread(Vector("x", 2)), y = spread(Vector("y", 2));
  const int before = collectives;
  for (int time = 0; time < 3; ++time) {
    EXPECT_EQ((a * b).size(), 6);
    blas::axpy(2, x, y);
  }
  EXPECT_EQ(collectives - before, 2);
}

TEST_F(DistributedErrors, IncludeWidthsThatDiffer) {
  if (all_ranks() == 1) GTEST_SKIP();
  for (const Index n : {4, 3000}) {
    const Matrix x("x", 4, on_last(n, 3));
    expect_error<ShapeError>([&] { svm(spread(x), spread(Vector("y", 4)), Vector("v", x.extent(1))); },
                             "but not on every rank");
    expect_error<ShapeError>([&] { col_max(spread(x)); }, "but not on every rank");
  }
}

TEST_F(DistributedErrors, ReachAllWhereRowsAreGatheredOrScanned) {
  const Vector sums = full<double>({on_last(3, 2)}, 7);
  constexpr auto gathers = fuse([](auto y) { return y + columns(y, 0, 1); });
  expect_error<ShapeError>([&] { gathers(into(sums), spread(Vector("y", 2))); }, "cannot take this rank's rows");
  expect_error<ShapeError>([&] { cumsum(into(sums), spread(Vector("y", 2))); }, "cannot take a result of shape (2,)");
  EXPECT_THAT(to_vector(sums), testing::Each(7));
}

TEST_F(DistributedErrors, IncludeReplicatedRows) {
  expect_error<ShapeError>([&] { svm(spread(Matrix("x", 4, 3)), Vector("y", 4), Vector("v", 3)); },
                           "must be distributed too");
}

TEST_F(DistributedErrors, IncludeTheMaximumOfNoRowsAtAll) {
  expect_error<ShapeError>([&] { col_max(spread(Matrix("x", 0, 3))); }, "no elements");
}

TEST_F(DistributedErrors, IncludeMemoryThatOneRankLacks) {
  const auto doubled = fuse([](auto y) { return std::tuple{2 * y, sum(y)}; });
  const auto y = Vector("y", 1).broadcast_to(on_last(Index{1} << 50, 3));
  expect_error<MemoryError>([&] { doubled(spread(y)); }, "");
}

}  // namespace
}  // namespace weft::test
