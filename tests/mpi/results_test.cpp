// Results that have the distributed axis stay distributed.
#include <mpi/ranks.hpp>

#include <sstream>
#include <type_traits>

namespace weft::test {
namespace {

using testing::DoubleEq, testing::ElementsAre, testing::HasSubstr, testing::ThrowsMessage;

/// The rows of [[1, 2], [3, 4], [5, 6], [7, 8]].
Tensor<double, 2> counted_rows(Range cut) {
  return Tensor<double, 2>("whole", {{1, 2}, {3, 4}, {5, 6}, {7, 8}}).slice(cut, all);
}

TEST(DistributedResults, AreReducedOverAllRanks) {
  const Tensor<Index, 1> labels("labels", {0, 1, 1, 1});
  for (const Range cut : cuts_of(4)) {
    const auto d = spread(counted_rows(cut));
    EXPECT_EQ(mean(d * 2).item(), 9);
    EXPECT_EQ(sum(abs(d)).item(), 36);
    EXPECT_DOUBLE_EQ(mean(cross_entropy(d, spread(labels.slice(cut)))).item(), std::log1p(std::exp(-1.0)) + 0.25);
    EXPECT_EQ(mean(spread(CsrMatrix<double>::from_dense(counted_rows(cut))) * 2).item(), 9);
    EXPECT_EQ(sum(cumsum(sum(d, Axis{1}))).item(), 3 + 10 + 21 + 36);

    static_assert(std::is_same_v<decltype(col_mean(d * 2)), Tensor<double, 2>>);
    EXPECT_THAT(to_vector(col_mean(d * 2)), ElementsAre(8, 10));
  }
}

TEST(DistributedResults, ShowTheirOwnBlock) {
  for (const Range cut : cuts_of(4)) {
    const Tensor<double, 2> expected = counted_rows(cut) * 2;
    auto twice = spread(counted_rows(cut)) * 2;
    const Tensor<double, 2> block = twice;
    EXPECT_EQ(twice.extent(0), cut.end - cut.begin);
    EXPECT_EQ(to_vector(twice), to_vector(expected));
    EXPECT_TRUE(array_equal(block, expected));
    EXPECT_EQ((std::ostringstream() << twice).str(), (std::ostringstream() << expected).str());
    EXPECT_EQ(sum(twice.local()).item(), sum(expected).item());
    EXPECT_EQ(sum(spread(twice)).item(), 72);

    const int before = collectives;
    twice += twice * twice;
    EXPECT_EQ(collectives, before);
    EXPECT_EQ(sum(spread(block)).item(), 72 + 4 * 204);
    twice = full<double>({1, 2}, 1);
    EXPECT_EQ(sum(twice).item(), 2);
  }
}

TEST(DistributedResults, FollowAnAxisThatIsChosenAtRunTime) {
  for (const Range cut : cuts_of(4)) {
    const auto d = spread(counted_rows(cut));
    const auto of_columns = sum(d, Axis{0}), of_rows = sum(d, Axis{-1});
    EXPECT_EQ(mean(of_rows).item(), 9);
    EXPECT_EQ(blas::asum(of_rows), 36);

    const int before = collectives;
    EXPECT_EQ(mean(of_columns).item(), 18);
    EXPECT_EQ(blas::dot(of_columns, Tensor<double, 1>("v", {1, -1})), -4);
    EXPECT_EQ(collectives, before);
    EXPECT_EQ(sum(d * of_columns).item(), 16 * 16 + 20 * 20);
    EXPECT_EQ(sum(spread(of_columns)).item(), 36 * all_ranks());
  }
}

TEST(DistributedResults, KeepTheAxisThroughViewsAndCopies) {
  for (const Range cut : cuts_of(4)) {
    const auto twice = spread(counted_rows(cut)) * 2;
    EXPECT_EQ(mean(twice.clone()).item(), 9);
    EXPECT_EQ(mean(astype<double>(twice)).item(), 9);
    EXPECT_EQ(mean(twice.slice(all, 1)).item(), 10);
    EXPECT_EQ(mean(twice.permute(1, 0).slice(0, all)).item(), 8);
    EXPECT_EQ(mean(per_row(twice.slice(all, 0))).item(), 8);
    EXPECT_EQ(mean(per_col(twice.slice(all, 0))).item(), 8);
    static_assert(std::is_same_v<decltype(twice.slice(0, all)), Tensor<double, 1>>);
    EXPECT_THROW(assign(twice.clone().slice(all, 0), 0), Error);
  }
}

TEST(DistributedResults, KeepTheAxisInOtherShapes) {
  for (const Range cut : cuts_of(4)) {
    const auto twice = spread(counted_rows(cut)) * 2;
    const Index m = twice.extent(0);
    EXPECT_EQ(mean(twice.reshape(m, 2)).item(), 9);
    EXPECT_EQ(mean(twice.reshape(m, 2, 1)).item(), 9);
    EXPECT_EQ(argmax(twice.reshape(2 * m)).item(), 7);
    EXPECT_EQ(mean(twice.transposed().reshape(2, m, 1)).item(), 9);
    EXPECT_EQ(mean(twice.broadcast_to(m, 2)).item(), 9);
    EXPECT_EQ(sum(twice.broadcast_to(3, m, 2)).item(), 3 * 72);
    EXPECT_EQ(mean(twice.slice(Range{0, m}, all) + twice).item(), 18);
    EXPECT_EQ(mean(CsrMatrix<double>::from_dense(twice)).item(), 9);
    EXPECT_THROW(assign(twice.clone().reshape(2 * m), 0), Error);
  }
}

TEST(DistributedResults, AreRefusedWhereTheAxisWouldBeLost) {
  const auto twice = spread(counted_rows(Range{0, 2})) * 2;
  const auto refused = ThrowsMessage<Error>(HasSubstr(".local()"));
  EXPECT_THAT([&] { twice.reshape(1, 4); }, refused);
  EXPECT_THAT([&] { twice.clone(Order::column_major).transposed().reshape(4); }, refused);
  EXPECT_THAT([&] { twice.slice(Range{0, 1}, all).broadcast_to(5, 2); }, refused);
  EXPECT_THAT([&] { CsrMatrix<double>::from_dense(twice.transposed()); }, refused);
  EXPECT_THAT([&] { CsrMatrix<double>::from_triplets("S", 2, 2, {0, 1}, {0, 1}, twice.slice(all, 0)); }, refused);
  EXPECT_THROW(array_equal(twice, twice.local()), ShapeError);
  EXPECT_THROW(array_equal(twice.local(), twice), ShapeError);
  EXPECT_THROW(array_equal(twice, twice.transposed()), ShapeError);
  const auto fewer = twice.slice(Range{0, is_last_rank() ? 1 : 2}, all);
  EXPECT_THROW(array_equal(twice, fewer), ShapeError);
  EXPECT_THROW(twice + fewer, ShapeError);
}

TEST(DistributedResults, OfGatheredRowsNeedASoundPatternOnEachRank) {
  const Buffer<Index> offsets("offsets", {0, 1});
  const CsrMatrix<double> own("S", 1, 1, offsets, Buffer<int>("columns", {0}), Buffer<double>("values", {1.0}));
  if (own_rank() == 0) assign(offsets, 0);
  EXPECT_THROW(fuse([](auto x) { return cumsum(transpose(x)); })(spread(own)), RangeError);
}

TEST(DistributedResults, MayBeCutAlongTheirColumns) {
  for (const Range cut : cuts_of(4)) {
    const auto d = spread(counted_rows(cut));
    const auto flipped = fuse([](auto x) { return transpose(x); })(d);
    EXPECT_THAT(to_vector(row_sum(flipped)), ElementsAre(16, 20));
    EXPECT_THAT(to_vector(matmul(transpose(d * 2), d)), ElementsAre(168, 200, 200, 240));
    EXPECT_EQ(mean(sum(flipped, Axis{0})).item(), 9);
    EXPECT_EQ(sum(cumsum(flipped)).item(), (1 + 4 + 9 + 16) + (2 + 6 + 12 + 20));
    EXPECT_THAT(to_vector(row_sum(softmax(flipped))), ElementsAre(DoubleEq(1), DoubleEq(1)));
  }
}

TEST(DistributedResults, GoToBlasTakeAndComparisons) {
  const Tensor<double, 1> table("table", {0, 10, 20, 30, 40, 50, 60, 70, 80});
  for (const Range cut : cuts_of(4)) {
    const auto twice = spread(counted_rows(cut)) * 2;
    const auto x = twice.slice(all, 0), y = twice.slice(all, 1);
    EXPECT_EQ(blas::dot(x, y), 400);
    EXPECT_THROW(blas::dot(x, y.local()), ShapeError);
    blas::axpy(-1, x, y);
    EXPECT_EQ(blas::asum(y), 8);
    EXPECT_THAT([&] { take(x, {0}); }, ThrowsMessage<Error>(HasSubstr(".local()")));
    EXPECT_EQ(sum(take(table, astype<Index>(y))).item(), 80);

    const auto other = x.clone();
    EXPECT_TRUE(array_equal(x, other));
    if (cut.begin < cut.end && cut.end == 4) assign(other.slice(0), -1);
    EXPECT_FALSE(array_equal(x, other));
  }
}

TEST(DistributedResults, OutliveTheirCommunicator) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &copy);
  const auto twice = distributed(counted_rows(Range{0, 1}), copy) * 2;
  EXPECT_THAT([&] { spread(twice); }, ThrowsMessage<Error>(HasSubstr("another communicator")));
  MPI_Comm_free(&copy);
  EXPECT_THAT(to_vector(twice * 2), ElementsAre(4, 8));
  EXPECT_THAT([&] { sum(twice); }, ThrowsMessage<Error>(HasSubstr("has ended")));
}

}  // namespace
}  // namespace weft::test
