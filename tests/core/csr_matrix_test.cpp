#include <weft/core/conversion.hpp>
#include <weft/core/csr_matrix.hpp>
#include <weft/core/error.hpp>

#include <support/recorder.hpp>
#include <support/streams.hpp>

#include <gmock/gmock.h>
#include <KokkosSparse_CrsMatrix.hpp>

#include <cmath>
#include <cstdint>
#include <map>
#include <random>
#include <utility>
#include <vector>

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Column>
void check_triplets(Index rows, Index cols, int count) {
  std::mt19937_64 random(static_cast<unsigned>(count));
  std::vector<Index> row_of, column_of;
  std::vector<std::int16_t> values;
  std::map<std::pair<Index, Index>, float> sums;
  for (int e = 0; e < count; ++e) {
    row_of.push_back(static_cast<Index>(random() % rows));
    column_of.push_back(static_cast<Index>(random() % cols));
    values.push_back(static_cast<std::int16_t>(random() % 100));
    sums[{row_of.back(), column_of.back()}] += static_cast<float>(values.back());
  }
  const auto S =
      CsrMatrix<float, Column>::from_triplets("S", rows, cols, row_of, Buffer<Index>("j", column_of), values);
  ASSERT_EQ(S.nnz(), std::ssize(sums));
  const auto s = S.host_read();
  ASSERT_EQ(s.offsets[0], 0);
  ASSERT_EQ(s.offsets[rows], S.nnz());
  auto wanted = sums.begin();
  for (Index i = 0; i < rows; ++i) {
    for (Index e = s.offsets[i]; e < s.offsets[i + 1]; ++e, ++wanted) {
      ASSERT_EQ(std::pair(i, Index{s.columns[e]}), wanted->first);
      ASSERT_EQ(s.values[e], wanted->second);
    }
  }
}

TEST(CsrMatrix, SortsAndSumsTriplets) {
  for (const int count : {0, 1, 33, 1025, 140001}) {
    check_triplets<std::int32_t>(1, 1, count);
    check_triplets<std::int32_t>(300, 257, count);
    check_triplets<std::int64_t>(70001, Index{1} << 40, count);
  }
}

TEST(CsrMatrix, RefusesBadTriplets) {
  using Csr = CsrMatrix<double>;
  EXPECT_THAT(
      [] {
        Csr::from_triplets("S", 2, 3, {0, 2}, {0, 0}, {1, 1});
      },
      ThrowsMessage<RangeError>(HasSubstr("\"S\" of shape (2, 3) has no row 2, which triplet 1 names")));
  EXPECT_THAT([] { Csr::from_triplets("S", 2, 3, {0}, {-1}, {1}); },
              ThrowsMessage<RangeError>(HasSubstr("no column -1")));
  EXPECT_THAT(
      [] {
        Csr::from_triplets("S", 2, 3, {0}, {1, 2}, {1});
      },
      ThrowsMessage<ShapeError>(HasSubstr("1 row indices, 2 column indices and 1 values")));
  EXPECT_THROW(Csr::from_triplets("S", -1, 3, {}, {}, {}), ShapeError);
  EXPECT_THAT([] { Csr::from_triplets("S", 1, Index{1} << 32, {}, {}, {}); },
              ThrowsMessage<RangeError>(HasSubstr("32-bit")));
  EXPECT_THROW(Csr::from_triplets("S", Index{1} << 55, 1, {}, {}, {}), MemoryError);
}

TEST(CsrMatrix, ComesFromDenseAndGoesBack) {
  const Tensor<double, 2> X("X", {{0, 0, 0}, {1, -0.0, 2}, {0, 0, 0}, {0, NAN, 0}});
  const auto S = CsrMatrix<double>::from_dense(X);
  EXPECT_EQ(S.label(), "X");
  EXPECT_THAT(to_vector(S.offsets()), ElementsAre(0, 0, 2, 2, 3));
  EXPECT_THAT(to_vector(S.columns()), ElementsAre(0, 2, 1));
  EXPECT_THAT(to_vector(S.to_dense()), ElementsAre(0, 0, 0, 1, 0, 2, 0, 0, 0, 0, testing::IsNan(), 0));
  const auto T = CsrMatrix<double, std::int64_t>::from_dense(X.slice(Range{1, -1, -1}, all).transposed());
  EXPECT_THAT(to_vector(T.to_dense()), ElementsAre(1, 0, 0, 0, 2, 0));
  EXPECT_THAT(to_vector(CsrMatrix<double>::from_dense(Tensor<double, 2>("E", 2, 0)).offsets()), ElementsAre(0, 0, 0));
}

CsrMatrix<double> from_arrays(const std::vector<Index>& offsets, const std::vector<int>& columns, int values = 3) {
  return {
      "S", 2, 3, Buffer<Index>("offsets", offsets), Buffer<int>("columns", columns), Buffer<double>("values", values)};
}

TEST(CsrMatrix, RefusesMalformedArrays) {
  const auto range_error = [](const char* text) { return ThrowsMessage<RangeError>(HasSubstr(text)); };
  EXPECT_THAT([] { from_arrays({0, 4, 3}, {0, 1, 2}); }, range_error("out of order: row 1 begins at 4 and ends at 3"));
  EXPECT_THAT([] { from_arrays({0, -1, 3}, {0, 1, 2}); }, range_error("row 0 begins at 0 and ends at -1"));
  EXPECT_THAT([] { from_arrays({1, 2, 3}, {0, 1, 2}); }, range_error("offsets from 1 to 3"));
  EXPECT_THAT([] { from_arrays({0, 2, 9}, {0, 1, 2}); }, range_error("must run from 0 to its 3 entries"));
  EXPECT_THAT([] { from_arrays({0, 2, 3}, {0, 1, 3}); }, range_error("no column 3, which entry 2 in row 1 names"));
  EXPECT_THAT([] { from_arrays({0, 2, 3}, {-1, 1, 2}); }, range_error("no column -1"));
  EXPECT_THAT(
      [] {
        from_arrays({0, 3}, {0, 1, 2});
      },
      ThrowsMessage<ShapeError>(HasSubstr("needs 3 offsets, but has 2")));
  EXPECT_THAT([] { from_arrays({0, 2, 3}, {0, 1, 2}, 2); }, ThrowsMessage<ShapeError>(HasSubstr("but 2 values")));
  const auto S = from_arrays({0, 2, 3}, {0, 1, 2});
  EXPECT_THROW(CsrMatrix<double>("S", 2, 3, S.offsets(), S.columns(), Buffer<double>("v", 6).slice({0, 6, 2})),
               ShapeError);
  EXPECT_THROW(S.extent(2), RangeError);
}

TEST(CsrMatrix, ChecksAPatternAgainOnceItIsWritten) {
  const Buffer<Index> offsets("offsets", {0, 2, 3});
  const Buffer<int> columns("columns", {0, 1, 2});
  const CsrMatrix<double> S("S", 2, 3, offsets, columns, Buffer<double>("values", {1, 2, 3}));
  const auto expect_refusals = [&](const char* text) {
    const auto range_error = ThrowsMessage<RangeError>(HasSubstr(text));
    EXPECT_THAT([&] { S.host_overwrite(); }, range_error);
    EXPECT_THAT([&] { S.device_read(); }, range_error);
    EXPECT_THAT([&] { S.clone(); }, range_error);
    EXPECT_THAT([&] { S.to_dense(); }, range_error);
  };
  columns.set(2, 1 << 30);
  expect_refusals("no column 1073741824, which entry 2 in row 1 names");
  assign(columns.slice({2, 3}), -1);
  expect_refusals("no column -1");
  assign(columns, {2, 0, 0});
  EXPECT_THAT(to_vector(S.to_dense()), ElementsAre(2, 0, 1, 3, 0, 0));
  offsets.host_write()[1] = 99;
  expect_refusals("offsets out of order");
  assign(offsets.slice({1, 2}), 1);
  EXPECT_THAT(to_vector(S.to_dense()), ElementsAre(0, 0, 1, 5, 0, 0));
}

TEST(CsrMatrix, ChecksNothingAfterWritesBesideItsPattern) {
  const Buffer<int> both("both", {0, 1, 7, 7});
  const CsrMatrix<int> S("S", 1, 2, Buffer<Index>("offsets", {0, 2}), both.slice({0, 2}), both.slice({2, 4}));
  assign(S.values(), 9);
  const Recorder seen;
  S.device_read();
  EXPECT_THAT(seen.kernels, testing::IsEmpty());
}

TEST(CsrMatrix, SharesTheArraysOfKokkosKernels) {
  using Crs = KokkosSparse::CrsMatrix<double, int, Exec, void, std::size_t>;
  const Crs::row_map_type::non_const_type offsets("offsets", 3);
  const Crs::index_type::non_const_type columns("columns", 4);
  const Crs::values_type values("A", 4);
  assign(offsets, {0, 3, 4});
  assign(columns, {2, 0, 2, 1});  // out of order, and repeated
  assign(values, {1, 2, 3, 4});
  const CsrMatrix S(Crs("A", 2, 3, 4, values, offsets, columns));
  const auto s = S.device_read();
  EXPECT_EQ(s.offsets.data(), offsets.data());
  EXPECT_EQ(s.columns.data(), columns.data());
  EXPECT_EQ(s.values.data(), values.data());
  EXPECT_EQ(S.transfers().bytes_to_host, 0);
  EXPECT_THAT(to_vector(S.to_dense()), ElementsAre(2, 0, 4, 0, 4, 0));
  assign(values, 1);
  EXPECT_THAT(to_vector(S.to_dense()), ElementsAre(1, 0, 2, 0, 1, 0));
  EXPECT_EQ(CsrMatrix(Crs()).to_dense().size(), 0);
}

TEST(CsrMatrix, HasTheMirrorsOfABuffer) {
  const CsrMatrix<double> S("S", 1, 3, Buffer<Index>("offsets", {0, 2}), Buffer<int>("columns", {2, 0}),
                            Buffer<double>("values", {1, 2}, Mirror::separate));
  const auto copy = S.clone();
  const Index before = S.values().transfers().bytes_to_device;
  S.host_write().values[1] = 5;
  EXPECT_FALSE(S.values().current_on_device());
  const Exec other = new_instance();
  keep_busy(other);
  assign(other, S.device_write(other).values.slice({0, 1}), 7);
  EXPECT_THAT(to_vector(S.to_dense()), ElementsAre(5, 0, 7));
  EXPECT_EQ(S.values().transfers().bytes_to_device - before, 16);
  EXPECT_THAT(to_vector(copy.to_dense()), ElementsAre(2, 0, 1));
}

}  // namespace
}  // namespace weft::test
