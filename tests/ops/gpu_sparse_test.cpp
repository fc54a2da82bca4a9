// The cases of sparse_cases.hpp on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/sparse_cases.hpp>

namespace weft::test {
namespace {

TEST(GpuSparse, Products) { check_sparse_products<Gpu>(); }
TEST(GpuSparse, Reductions) { check_sparse_reductions<Gpu>(); }
TEST(GpuSparse, Mixtures) { check_sparse_mixtures<Gpu>(); }
TEST(GpuSparse, Broadcasting) { check_sparse_broadcasting<Gpu>(); }
TEST(GpuSparse, WhatIsNotStored) { check_what_is_not_stored<Gpu>(); }
TEST(GpuSparse, UnstoredTimesInfinity) { check_unstored_times_infinity<Gpu>(); }
TEST(GpuSparse, MasksOfComputedValues) { check_masks_of_computed_values<Gpu>(); }
TEST(GpuSparse, MasksInMatrixProducts) { check_masks_in_matrix_products<Gpu>(); }

}  // namespace
}  // namespace weft::test
