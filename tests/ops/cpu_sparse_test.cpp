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

}  // namespace
}  // namespace weft::test
