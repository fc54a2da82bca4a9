// Files that earlier releases saved must open whole. Those in saved/ are never written again.
#include <weft/core/error.hpp>
#include <weft/io/csv.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/npy.hpp>

#include <gmock/gmock.h>

#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace weft::test {
namespace {

std::string saved_by_0_1(const char* name) { return std::string(WEFT_SAVED_FILES "/0.1/") + name; }

template <class T>
void expect_matrix(const Tensor<T, 2>& x, Index rows, const std::vector<T>& values) {
  EXPECT_EQ(x.extent(0), rows);
  EXPECT_EQ(to_vector(x), values);
}

TEST(SavedByRelease01, DenseReals) {
  const std::vector<double> values{0.1, -2.5, 1e300, 0x1p-1074, -std::numeric_limits<double>::infinity(), 1.234};
  expect_matrix(load_npy<double, 2>(saved_by_0_1("reals.npy")), 2, values);
  expect_matrix(load_csv<double>(saved_by_0_1("reals.csv")), 2, values);
  expect_matrix(load_matrix_market<double>(saved_by_0_1("reals.mtx")).to_dense(), 2, values);
  expect_matrix(load_csv<float>(saved_by_0_1("vector.csv")), 3, {1.234F, 0.1F, 3e38F});
}

TEST(SavedByRelease01, Sparse) {
  expect_matrix(load_matrix_market<double>(saved_by_0_1("sparse.mtx")).to_dense(), 4,
                {0, 0.1, 0, 0, 0, 0, -2.5, 0, 1e300, 0, 0, 0});
  using Z = std::complex<double>;
  expect_matrix(load_matrix_market<Z>(saved_by_0_1("complex.mtx")).to_dense(), 2, {Z(), Z(2, 0.1), Z(0.5, -1), Z()});
}

TEST(SavedByRelease01, Integers) {
  expect_matrix(load_npy<int, 2>(saved_by_0_1("columns.npy")), 2, {1, 2, 3, 4, 5, -6});
  const std::vector<std::uint64_t> values{18446744073709551613U, 0, 7, 9223372036854775809U};
  expect_matrix(load_npy<std::uint64_t, 2>(saved_by_0_1("uint64.npy")), 2, values);
  for (const char* name : {"uint64.mtx", "uint64_sparse.mtx"})
    expect_matrix(load_matrix_market<std::uint64_t>(saved_by_0_1(name)).to_dense(), 2, values);
}

TEST(SavedByRelease01, AFirstRowThatCountsNeedsTheOption) {
  EXPECT_THAT([] { load_csv<double>(saved_by_0_1("counting.csv")); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr(".header = false")));
  expect_matrix(load_csv<double>(saved_by_0_1("counting.csv"), {.header = false}), 2, {0, 1, 2, 1.5, 2.5, 3.5});
}

}  // namespace
}  // namespace weft::test
