// The cases of sparse_cases.hpp on the host's cores.
#include <ops/sparse_cases.hpp>

namespace weft::test {
namespace {

TEST(CpuSparse, Products) { check_sparse_products<Host>(); }
TEST(CpuSparse, Reductions) { check_sparse_reductions<Host>(); }
TEST(CpuSparse, Mixtures) { check_sparse_mixtures<Host>(); }
TEST(CpuSparse, Broadcasting) { check_sparse_broadcasting<Host>(); }
TEST(CpuSparse, WhatIsNotStored) { check_what_is_not_stored<Host>(); }

}  // namespace
}  // namespace weft::test
