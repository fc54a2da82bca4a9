// Unoptimised files keep their inline functions, of which the linker takes one for each name.
#include <gmock/gmock.h>

#include <cstdint>

namespace weft::test {

double for_any_processor(std::int64_t rows, std::int64_t cols);
double for_this_processor(std::int64_t rows, std::int64_t cols);

namespace {

TEST(Flags, FilesForTwoProcessorsShareAProgram) {
  for (const int cols : {3, 100}) {
    EXPECT_EQ(for_any_processor(37, cols), 2 * cols);
    EXPECT_EQ(for_this_processor(37, cols), 2 * cols);
  }
}

}  // namespace
}  // namespace weft::test
