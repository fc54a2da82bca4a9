// What crosses between the two sides, and where the memory comes from.
#include <weft/core/assign.hpp>
#include <weft/core/compare.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/detail/storage/element_set.hpp>
#include <weft/core/error.hpp>
#include <weft/core/indexing.hpp>
#include <weft/core/pool.hpp>

#include <support/streams.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace weft {
namespace {

using test::Exec;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class A>
std::array<Index, 2> up_and_down(const A& array) {
  return {array.transfers().bytes_to_device, array.transfers().bytes_to_host};
}

TEST(Coherence, EachHostReadSeesTheLatestDeviceWrite) {
  const Buffer<int> b("b", 3, Mirror::separate);
  for (const int value : {1, 2}) {
    assign(b, value);
    EXPECT_THAT(to_vector(b), Each(value));
  }
}

TEST(Coherence, GetsAndSetsOneElementAndKnowsWhichSideHasIt) {
  const Buffer<int> b("b", 100, Mirror::separate);
  b.set(3, 7);
  assign(b.slice({50, 100}), 8);
  EXPECT_THAT((std::array{b.get(3), b.get(4), b.get(99)}), ElementsAre(7, 0, 8));
  EXPECT_THAT(up_and_down(b), ElementsAre(0, 4));
  EXPECT_TRUE(b.current_on_host(Range{0, 50}) && b.current_on_device(Range{0, 100, 2}));
  EXPECT_FALSE(b.current_on_host(Range{0, 51}) || b.current_on_device());
  EXPECT_THROW(b.get(100), RangeError);
  EXPECT_THROW(b.set(-1, 0), RangeError);
}

TEST(Coherence, ColumnsMoveAlone) {
  const Buffer<double> b("b", 1000 * 64, Mirror::separate);
  const auto X = Tensor<double, 1>(b).reshape(1000, 64);
  assign(X.slice(all, 3), std::vector<double>(1000, 1));
  for (int i = 0; i < 2; ++i) assign(X.slice(all, 4), X.slice(all, 3));
  EXPECT_THAT(up_and_down(X), ElementsAre(8000, 0));
  EXPECT_TRUE(X.slice(all, 5).current_on_host() && !X.slice(all, 4).current_on_host() && X.current_on_device());
  const std::vector<double> values = to_vector(X);
  EXPECT_EQ(std::count(values.begin(), values.end(), 1), 2000);
  assign(X.slice(all, 4), 2);
  EXPECT_THAT(to_vector(X.slice(Range{0, 10}, 4)), Each(2));
  EXPECT_THAT(up_and_down(X), ElementsAre(8000, 8080));
}

TEST(Coherence, ListsMoveOnlyTheirElements) {
  const Buffer<int> b("b", 1000, Mirror::separate);
  assign(b, std::vector{5});
  EXPECT_THAT(to_vector(take(b, std::vector{999, 0, 999})), Each(5));
  put(b, std::vector{1, 998}, 6);
  b.host_read();
  EXPECT_THAT(up_and_down(b), ElementsAre(8, 8));
}

TEST(Coherence, DenseStridesKeepWhatLiesBetweenThem) {
  const Index n = 300'000;
  const Buffer<int> b("b", n, Mirror::separate);
  assign(b.slice({0, n, 3}), 1);
  assign(b.slice({1, n, 3}), std::vector{2});
  assign(b.slice({2, n, 3}), 3);
  std::vector<int> expected(n);
  for (int i = 0; i < n; ++i) expected[i] = i % 3 + 1;
  EXPECT_TRUE(to_vector(b) == expected);
}

TEST(Coherence, AMillionScatteredWritesMoveOnlyThemselves) {
  const Index n = Index{1} << 22;
  const Buffer<std::uint8_t> b("b", n, Mirror::separate);
  std::vector<std::uint8_t> expected(n);
  std::mt19937 random(4);
  for (int write = 0; write < 1'000'000; ++write) {
    const auto i = static_cast<Index>(random() % n);
    b.set(i, expected[i] = 1);
  }
  EXPECT_TRUE(to_vector(b.clone()) == expected);
  EXPECT_THAT(up_and_down(b), ElementsAre(std::count(expected.begin(), expected.end(), 1), 0));
}

TEST(ElementSet, TakesLittleMoreThanABitAnIndexAtWorst) {
  detail::ElementSet set;
  const std::size_t n = 2'000'000;
  for (std::size_t i = 0; i < n; i += 2) set.insert({i, i + 1});
  EXPECT_LT(set.memory(), n / 7);
  for (std::size_t i = 1; i < n; i += 2) set.insert({i, i + 1});
  EXPECT_LT(set.memory(), 1000U);
}

TEST(ElementSet, MatchesAListOfFlags) {
  const std::size_t n = 5 * 4096 + 7;
  detail::ElementSet set;
  std::vector<char> flags(n);
  std::mt19937 random(5);
  const auto interval = [&] {
    const std::size_t begin = random() % 2 == 0 ? random() % n : random() % 6 * 4096;
    const std::size_t length = std::array{random() % 130, random() % n, random() % 4 * 4096}[random() % 3];
    return detail::Interval{begin, std::min(n, begin + length)};
  };
  for (int step = 0; step < 5000; ++step) {
    const detail::Interval changed = interval();
    const bool member = random() % 2 == 0;
    member ? set.insert(changed) : set.erase(changed);
    std::fill_n(&flags[changed.begin], changed.size(), member);
    const detail::Interval asked = interval();
    char* const begin = std::find(flags.data() + asked.begin, flags.data() + asked.end, 1);
    char* const end = std::find(begin, flags.data() + asked.end, 0);
    const detail::Interval run = set.first_run(asked);
    ASSERT_TRUE(flags.data() + run.begin == begin && flags.data() + run.end == end) << "at step " << step;
  }
}

TEST(Coherence, PrefetchesMoveTheDataEarlyAndInOrder) {
  const Exec exec = test::new_instance();
  const Buffer<int> b("b", 1000, Mirror::separate);
  test::keep_busy(exec);
  assign(exec, b, 1);
  b.prefetch_to_host(exec, Range{0, 600});
  EXPECT_THAT(up_and_down(b), ElementsAre(0, 2400));
  EXPECT_EQ(b.get(599), 1);
  b.host_write(Range{0, 600})[5] = 2;
  test::keep_busy(exec);
  b.prefetch_to_device(exec);
  EXPECT_THAT(up_and_down(b), ElementsAre(2400, 2400));
  EXPECT_EQ(b.clone().get(5), 2);
  EXPECT_THAT(up_and_down(b), ElementsAre(2400, 2400));
}

TEST(Coherence, ResizeKeepsTheNewestContents) {
  Buffer<int> b("b", 3, Mirror::separate);
  const Buffer<int> old = b;
  b.set(0, 1);
  assign(b.slice({2, 3}), 3);
  b.resize(5);
  EXPECT_THAT(to_vector(b), ElementsAre(1, 0, 3, 0, 0));
  b.set(1, 2);
  b.resize(2);
  EXPECT_THROW(b.resize(-1), ShapeError);
  EXPECT_THAT(to_vector(b), ElementsAre(1, 2));
  EXPECT_THAT(to_vector(old), ElementsAre(1, 0, 3));
}

TEST(Coherence, AStridedWriteThatLeavesTheBufferWritesNothing) {
  const Buffer<int> b("b", 10);
  EXPECT_THAT(
      [&] {
        assign(b.slice({4, 13, 3}), std::vector{1, 2, 3});
      },
      ThrowsMessage<RangeError>(HasSubstr("\"b\" of shape (10,) has no range [4, 13) with step 3")));
  EXPECT_THAT(to_vector(b), Each(0));
}

TEST(SubBuffer, SharesCoherenceAndKeepsItsParentAlive) {
  Buffer<int> parent("parent", 10, Mirror::separate);
  const Buffer<int> part = parent.slice({2, 9}).slice({1, 7, 2});
  parent.set(5, 1);
  assign(part.slice({2, 3}), 2);
  EXPECT_EQ(parent.get(7), 2);
  parent = Buffer<int>();
  const Buffer<int> next("next", 10);
  EXPECT_THAT(to_vector(part.clone()), ElementsAre(0, 1, 2));
}

TEST(ConstantBuffer, IsUploadedOnce) {
  const Buffer<const double> c("c", {1.0, 2.0}, Mirror::separate);
  static_assert(std::is_same_v<decltype(c.device_read()), PointerView<const double>>);
  EXPECT_THAT(up_and_down(c), ElementsAre(16, 0));
  EXPECT_THAT(to_vector(c.clone(test::new_instance())), ElementsAre(1, 2));
  EXPECT_THAT(to_vector(c), ElementsAre(1, 2));
  EXPECT_THAT(up_and_down(c), ElementsAre(16, 0));
}

TEST(WrappedBuffer, NeverAssumesItsMemoryUnchanged) {
  const Kokkos::View<int*> view("view", 3);
  {
    const Buffer<int> b(view, Mirror::separate);
    EXPECT_EQ(b.device_read().data(), view.data());
    EXPECT_EQ(b.label(), "view");
    for (const int value : {1, 2}) {
      Kokkos::deep_copy(view, value);
      EXPECT_THAT(to_vector(b), Each(value));
    }
    b.set(0, 3);
    b.prefetch_to_device();
    EXPECT_THAT(to_vector(view), ElementsAre(3, 2, 2));
    Kokkos::deep_copy(view, 4);
    b.set(1, 5);
    EXPECT_THAT(to_vector(b), ElementsAre(4, 5, 4));
  }
  EXPECT_THAT(to_vector(view), ElementsAre(4, 5, 4));
}

TEST(WrappedBuffer, KeepsAViewAliveEvenPastKokkos) {
  const Kokkos::View<int*> view("view", 3);
  static const Buffer<const int> b(view);
  EXPECT_GT(view.use_count(), 1);
}

TEST(WrappedBuffer, TakesContiguousMemoryOfTheUsers) {
  using Memory = PointerView<int, Kokkos::HostSpace>;
  using HostBuffer = Buffer<int, Kokkos::HostSpace>;
  int data[] = {1, 2, 3};
  assign(HostBuffer("b", Memory(data + 1, 2)), 9);
  EXPECT_THAT(data, ElementsAre(1, 9, 9));
  EXPECT_THROW(HostBuffer("b", Memory(data, 2, 2)), ShapeError);
  EXPECT_THROW(HostBuffer("b", Memory(nullptr, 2)), ShapeError);
}

template <class Space>
void expect_ordered_between_host_and_kernels() {
  const Exec exec = test::new_instance();
  for (const Mirror mirror : {Mirror::shared, Mirror::separate}) {
    const Buffer<int, Space> both("both", 100, Kokkos::WithoutInitializing, mirror);
    const Buffer<int> seen("seen", 100);
    assign(both, std::vector{1});
    test::keep_busy(exec);
    assign(exec, seen, both);
    assign(both, std::vector{2});
    test::keep_busy(exec);
    assign(exec, both.slice({0, 100, 2}), seen.slice({0, 50}));
    EXPECT_THAT(to_vector(both.slice({0, 100, 2})), Each(1));
    EXPECT_THAT(to_vector(both.slice({1, 100, 2})), Each(2));
  }
}

TEST(PinnedBuffer, IsOrderedBetweenTheHostAndKernels) { expect_ordered_between_host_and_kernels<test::PinnedSpace>(); }
TEST(SharedBuffer, IsOrderedBetweenTheHostAndKernels) {
  expect_ordered_between_host_and_kernels<detail::SharedSpace>();
}

TEST(Mirror, IsMadeOnFirstUseAndPageLockedIfLarge) {
  const Index before = pool_statistics<test::PinnedSpace>().bytes_in_use;
  const Buffer<char> b("b", 1 << 20, Mirror::separate);
  assign(b, 1);
  EXPECT_EQ(b.get(0), 1);
  const Index without_mirror = pool_statistics<test::PinnedSpace>().bytes_in_use;
  EXPECT_EQ(without_mirror - before, detail::runs_on_host<Exec> ? 1 << 20 : 0);
  b.host_read();
  EXPECT_EQ(pool_statistics<test::PinnedSpace>().bytes_in_use - without_mirror, 1 << 20);
}

// CTest runs this by itself, with WEFT_MIRROR=both.
TEST(Mirror, DISABLED_RefusesABadVariable) {
  EXPECT_THAT([] { Buffer<int>("b", 1); }, ThrowsMessage<Error>(HasSubstr("WEFT_MIRROR is \"both\"")));
}

TEST(PoolControl, CountsAndReleases) {
  release_pool();
  const PoolStatistics before = pool_statistics();
  for (int i = 0; i < 3; ++i) {
    const Buffer<char> b("b", 4096);
    EXPECT_EQ(pool_statistics().bytes_in_use, before.bytes_in_use + 4096);
  }
  const PoolStatistics after = pool_statistics();
  EXPECT_THAT((std::array{after.allocations - before.allocations, after.reuses - before.reuses, after.bytes_idle,
                          after.peak_bytes_in_use - before.bytes_in_use}),
              ElementsAre(1, 2, 4096, 4096));
  release_pool();
  EXPECT_EQ(pool_statistics().bytes_idle, 0);
  EXPECT_THROW(set_pool_limit(-1), RangeError);
}

TEST(PoolControl, RunningOutFreesIdleMemoryAndThenChangesNothing) {
  Buffer<int> b("b", std::vector<int>(1024, 1), Mirror::separate);
  b.set(0, 2);
  release_pool();
  set_pool_limit(pool_statistics().bytes_in_use + 3072);
  EXPECT_EQ(Buffer<char>("idle", 2048).size(), 2048);
  EXPECT_NO_THROW(Buffer<char>("fits", 3072));
  EXPECT_EQ(pool_statistics().bytes_idle, 3072);
  EXPECT_THAT([&] { b.resize(2000); },
              ThrowsMessage<MemoryError>(HasSubstr(std::string("8000 bytes of ") + Exec::memory_space::name())));
  EXPECT_THROW(assign(b, b.slice({1023, -1, -1})), MemoryError);
  EXPECT_EQ(pool_statistics().bytes_idle, 0);
  set_pool_limit(std::numeric_limits<Index>::max());
  std::vector<int> expected(1024, 1);
  expected[0] = 2;
  EXPECT_EQ(to_vector(b.clone()), expected);
}

TEST(PoolControl, ScatteredWritesArriveWithNoMemoryToPackThem) {
  const Buffer<int> b("b", 100, Mirror::separate);
  assign(b.slice({0, 100, 2}), std::vector{1});
  set_pool_limit<test::PinnedSpace>(0);
  b.prefetch_to_device();
  set_pool_limit<test::PinnedSpace>(std::numeric_limits<Index>::max());
  EXPECT_THAT(to_vector(b.slice({0, 100, 2}).clone()), Each(1));
}

// Opt-in, with --gtest_also_run_disabled_tests --gtest_filter='Huge.*'. Needs 4 GiB on each side.
TEST(Huge, DISABLED_CountsEveryElement) {
  const Index n = (Index{1} << 32) + 3;
  const Buffer<std::uint8_t> b("b", n);
  assign(b, 1);
  b.set(n - 2, 2);
  EXPECT_THAT(to_vector(take(b, std::vector{n - 1, n - 2})), ElementsAre(1, 2));
  const auto view = b.host_read();
  EXPECT_EQ(std::count(view.data(), view.data() + view.size(), 1), n - 1);
  EXPECT_FALSE(array_equal(b, Tensor<std::uint8_t, 0>("one", {1}).broadcast_to(n)));
}

// Opt-in too, since it fills the whole GPU.
TEST(Huge, DISABLED_AFullDeviceGetsItsIdleMemoryBack) {
  if (detail::runs_on_host<Exec>) GTEST_SKIP() << "the host's memory is overcommitted";
  const Index gibibyte = Index{1} << 30;
  std::vector<Buffer<char>> buffers;
  const auto fill_the_device = [&] {
    while (true) buffers.emplace_back("b", gibibyte, Kokkos::WithoutInitializing);
  };
  EXPECT_THROW(fill_the_device(), MemoryError);
  buffers.clear();
  EXPECT_EQ(Buffer<char>("larger", 3 * gibibyte).get(5), 0);
  release_pool();
}

}  // namespace
}  // namespace weft
