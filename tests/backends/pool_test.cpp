#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/backends/pool.hpp>

#include <support/recorder.hpp>
#include <support/streams.hpp>

#include <gmock/gmock.h>

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

using test::Exec;
using testing::Each;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr MemoryKind kind = memory_kind<DefaultMemorySpace>();

void fill_late(const Exec& exec, std::byte* data, int bytes, std::byte value) {
  test::keep_busy(exec);
  Kokkos::parallel_for(
      "test::fill", Kokkos::RangePolicy<Exec>(exec, 0, bytes), KOKKOS_LAMBDA(int i) { data[i] = value; });
}

std::vector<std::byte> fetch(const Stream& stream, const std::byte* data, std::size_t bytes) {
  std::vector<std::byte> values(bytes);
  copy_bytes(stream, kind, values.data(), data, bytes);
  wait_for(stream);
  return values;
}

class Pool : public testing::Test {
  void SetUp() override { empty_pool(); }
};

TEST_F(Pool, LiveBlocksAreAlignedAndDistinct) {
  const Block a = Block::pooled(Exec(), kind, 1);
  const Block b = Block::pooled(Exec(), kind, 1);
  EXPECT_NE(a.data(), b.data());
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(a.data()) % 64, 0U);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(b.data()) % 64, 0U);
}

TEST_F(Pool, AllocatesOnceForSimilarSizesUntilEmptied) {
  const test::Recorder recorder;
  for (const std::size_t bytes : {100'000U, 100'001U, 99'999U}) Block::pooled(Exec(), kind, bytes);
  EXPECT_THAT(recorder.allocations, ElementsAre("weft::pool"));
  empty_pool();
  Block::pooled(Exec(), kind, 100'000);
  EXPECT_EQ(recorder.allocations.size(), 2U);
}

TEST_F(Pool, AssignmentGivesTheOldMemoryBack) {
  Block block = Block::pooled(Exec(), kind, 512);
  block = Block::pooled(Exec(), kind, 4096);
  const test::Recorder recorder;
  EXPECT_NE(Block::pooled(Exec(), kind, 512).data(), nullptr);
  EXPECT_THAT(recorder.allocations, IsEmpty());
}

TEST_F(Pool, DropsTheOldestOfTooManyIdleBlocks) {
  Block::pooled(Exec(), kind, 1024);
  {
    std::vector<Block> many(1100);
    for (Block& block : many) block = Block::pooled(Exec(), kind, 1);
  }
  Block::pooled(Exec(), kind, 2048);
  const test::Recorder recorder;
  Block::pooled(Exec(), kind, 1);
  EXPECT_THAT(recorder.allocations, IsEmpty());
  Block::pooled(Exec(), kind, 1024);
  EXPECT_EQ(recorder.allocations.size(), 1U);
}

TEST_F(Pool, ImpossibleSizesGiveNoData) {
  EXPECT_EQ(Block::pooled(Exec(), kind, std::size_t{1} << 60).data(), nullptr);
  EXPECT_EQ(Block::pooled(Exec(), kind, std::numeric_limits<std::size_t>::max()).data(), nullptr);
}

TEST_F(Pool, KeepsBusyMemoryFromOtherStreams) {
  const Exec slow = test::new_instance();
  const Exec fast = test::new_instance();
  fill_late(slow, Block::pooled(slow, kind, 256).data(), 256, std::byte{1});
  const Block block = Block::pooled(fast, kind, 256);
  zero_bytes(fast, block.data(), 256);
  slow.fence();
  EXPECT_THAT(fetch(fast, block.data(), 256), Each(std::byte{0}));
}

TEST_F(Pool, ReuseWaitsForEveryStreamThatEntered) {
  const Exec home = test::new_instance();
  const Exec guest = test::new_instance();
  Block block = Block::pooled(home, kind, 256);
  std::byte* const data = block.data();
  block.users().enter(guest, {0, 100}, true);
  fill_late(guest, data, 100, std::byte{1});
  block = Block();

  block = Block::pooled(home, kind, 256);
  ASSERT_EQ(block.data(), data);
  zero_bytes(home, data, 256);
  guest.fence();
  EXPECT_THAT(fetch(home, data, 256), Each(std::byte{0}));
}

TEST(Copy, LargeCopiesAndFillsStopAtTheirEnds) {
  const std::size_t bytes = 1'000'003;
  std::vector<std::byte> expected(bytes);
  for (std::size_t i = 0; i < bytes; ++i) expected[i] = static_cast<std::byte>(i % 251 + 1);
  const Allocation memory(kind, "test", bytes);
  copy_bytes(Exec(), kind, memory.data(), expected.data(), bytes);
  zero_bytes(Exec(), memory.data() + 5, 600'000);
  wait_for(Exec());
  std::fill_n(expected.begin() + 5, 600'000, std::byte{0});
  EXPECT_TRUE(fetch(Kokkos::DefaultHostExecutionSpace(), memory.data(), bytes) == expected);
}

}  // namespace
}  // namespace weft::detail
