// The cases of sparse_cases.hpp on the host's cores.
#include <ops/sparse_cases.hpp>

namespace weft::test {
namespace {

TEST(CpuSparse, Products) { check_sparse_products<Host>(); }
TEST(CpuSparse, Reductions) { check_sparse_reductions<Host>(); }
TEST(CpuSparse, Mixtures) { check_sparse_mixtures<Host>(); }
TEST(CpuSparse, Broadcasting) { check_sparse_broadcasting<Host>(); }
TEST(CpuSparse, WhatIsNotStored) { check_what_is_not_stored<Host>(); }
TEST(CpuSparse, UnstoredTimesInfinity) { check_unstored_times_infinity<Host>(); }
TEST(CpuSparse, MasksOfComputedValues) { check_masks_of_computed_values<Host>(); }
TEST(CpuSparse, MasksInMatrixProducts) { check_masks_in_matrix_products<Host>(); }

// GCC's loop vectoriser gets these wrong from 8 entries on: see WEFT_CPU_KERNEL.
TEST(CpuSparse, CountsRowsOfEveryLength) {
  const reference::Array square = matrix(70, 70, 1);
  const Sparse triangle(where(row_index(square) > col_index(square), 1.0, 0));
  expect_right<double, Host>([](auto x) { return x / (row_sum(x != 0) + 1); }, triangle);
}

// A CPU reads ahead in the columns of the scattered rows, but not beyond their end.
TEST(CpuSparse, ManyColumnsInABandOrScattered) {
  constexpr int rows = 301, cols = 70'001;
  const auto v = vector(cols, 1);
  for (const int step : {1, 7919}) {
    std::vector<std::int32_t> offsets{0}, columns;
    std::vector<double> values;
    reference::Array expected = vector(rows, 2) * 0;
    for (int i = 0; i < rows; ++i) {
      for (int k = 0; k < i % 11; ++k) {
        expected.values[i] += values.emplace_back(i - k) * v(0, columns.emplace_back(i * step % 60'000 + k * 900));
      }
      offsets.push_back(static_cast<std::int32_t>(columns.size()));
    }
    using Indices = Buffer<std::int32_t, Host::Space>;
    const CsrMatrix<double, std::int32_t, Host::Space, std::int32_t> x("x", rows, cols, Indices("offsets", offsets),
                                                                       Indices("columns", columns),
                                                                       Buffer<double, Host::Space>("values", values));
    const auto [product, squares] = Host::run(
        [](auto a, auto b) {
          auto y = matmul(a, b);
          return std::tuple{y, sum(y * y)};
        },
        x, tensor<double, Host::Space>(v));
    EXPECT_TRUE(all_close(product, expected));
    EXPECT_TRUE(all_close(squares, sum(expected * expected)));
  }
}

}  // namespace
}  // namespace weft::test
