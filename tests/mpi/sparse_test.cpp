#include <mpi/ranks.hpp>
#include <ops/programs.hpp>

namespace weft::test {
namespace {

// On a GPU, the wider matrix goes by columns.
TEST(DistributedSparse, GivesTheDenseResults) {
  for (const Index n : {9, 5000}) {
    const Cut x(thinned(matrix(41, n, 1), 0.2));
    EXPECT_EQ(expect_right_on_ranks(programs::svm, x, Cut(vector(41, 2)), vector(n, 3)), has_gpu && n > 9 ? 2 : 1);
    expect_right_on_ranks<float>(
        [](auto a, auto p) {
          return std::tuple{col_mean(a), col_min(a), matmul(transpose(a), p)};
        },
        x, Cut(matrix(41, 3, 2)));
  }
}

TEST(DistributedSparse, MultipliesTwoSparseMatrices) {
  const auto gram = [](auto a) { return matmul(transpose(a), a); };
  EXPECT_EQ(expect_right_on_ranks(gram, Cut(thinned(matrix(41, 9, 1), 0.2))), 1);
}

TEST(DistributedSparse, IsGatheredWhereAnOperationNeedsOtherRows) {
  expect_right_on_ranks([](auto a, auto v) { return cumsum(matmul(a, v)); }, Cut(thinned(matrix(11, 9, 1), 0.3)),
                        vector(9, 2));
}

}  // namespace
}  // namespace weft::test
