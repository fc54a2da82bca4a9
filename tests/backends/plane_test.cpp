// Copies between layouts, against a loop over the bytes.
#include <weft/backends/pack.hpp>
#include <weft/backends/plane.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

namespace weft::detail {
namespace {

/// In elements.
struct Steps {
  Index row, col;
};

/// All bytes around and between the elements must stay as they are.
void expect_copied(Index rows, Index cols, int size, Steps to, Steps from, int offset, bool uncached) {
  const auto noise = [&](Steps steps, unsigned seed) {
    std::vector<std::byte> bytes((rows * steps.row + cols * steps.col + 1) * size + offset);
    std::ranges::generate(
        bytes, [random = std::minstd_rand(seed)]() mutable { return static_cast<std::byte>(random() >> 8); });
    return bytes;
  };
  const std::vector<std::byte> source = noise(from, 1);
  std::vector<std::byte> actual = noise(to, 2), expected = actual;
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j)
      std::copy_n(&source[offset + (i * from.row + j * from.col) * size], size,
                  &expected[offset + (i * to.row + j * to.col) * size]);
  }
  copy_plane({&actual[offset], to.row * size, to.col * size}, {&source[offset], from.row * size, from.col * size}, rows,
             cols, size, uncached);
  fence_uncached_stores();
  EXPECT_TRUE(actual == expected) << rows << " by " << cols << " of " << size << " bytes, to steps " << to.row
                                  << " and " << to.col << " from " << from.row << " and " << from.col
                                  << (uncached ? ", uncached" : "");
}

TEST(Plane, IsCopiedBetweenAllLayouts) {
  for (int turn = 0; const int size : {1, 2, 4, 8, 16}) {
    for (const Index rows : {1, 2, 3, 4, 9, 16, 37}) {
      for (const Index cols : {1, 2, 3, 5, 16, 17, 67}) {
        const Steps layouts[] = {{cols, 1}, {cols + 3, 1}, {1, rows}, {1, rows + 1}, {2 * cols, 2}};
        for (const Steps to : layouts) {
          ++turn;
          for (const Steps from : layouts) expect_copied(rows, cols, size, to, from, turn % 3, turn % 2 == 0);
          for (const Steps repeated : {Steps{0, 1}, Steps{1, 0}})
            expect_copied(rows, cols, size, to, repeated, turn % 3, turn % 2 == 0);
        }
      }
    }
  }
}

// These go through a buffer, in several parts, or are too wide for it.
TEST(Plane, IsTurnedPastTheCache) {
  for (const int size : {1, 4, 8}) {
    for (const Index cols : {3, 130, 512, 1025}) {
      for (const Index gap : {0, 5}) expect_copied(301, cols, size, {cols + gap, 1}, {1, 301}, size, true);
    }
  }
}

}  // namespace
}  // namespace weft::detail
