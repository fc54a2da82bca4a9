#include <weft/core/buffer.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/error.hpp>
#include <weft/core/tensor.hpp>

#include <support/gate.hpp>
#include <support/recorder.hpp>
#include <support/streams.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <thread>
#include <utility>
#include <vector>

namespace weft {
namespace {

using test::Exec;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

static_assert(std::is_convertible_v<Buffer<double>, Buffer<const double>>);
static_assert(!std::is_convertible_v<Buffer<const double>, Buffer<double>>);
static_assert(!std::is_copy_constructible_v<detail::Scratch> && std::is_nothrow_move_assignable_v<detail::Scratch>);

template <class T>
void fill(const Exec& exec, PointerView<T> view, T value) {
  Kokkos::parallel_for(
      "test::fill", Kokkos::RangePolicy<Exec>(exec, 0, view.size()), KOKKOS_LAMBDA(Index i) { view[i] = value; });
}

void flip_bits(const Exec& exec, PointerView<int> to, PointerView<const int> from) {
  Kokkos::parallel_for(
      "test::flip_bits", Kokkos::RangePolicy<Exec>(exec, 0, to.size()), KOKKOS_LAMBDA(Index i) { to[i] ^= from[i]; });
}

template <class T, class Space>
std::vector<T> values(const Buffer<T, Space>& buffer, detail::Selection range = all) {
  const auto view = buffer.host_read(range);
  return std::vector<T>(view.data(), view.data() + view.size());
}

template <class T>
class BufferOf : public testing::Test {};
using ElementTypes = testing::Types<bool, std::int64_t, float, double>;
TYPED_TEST_SUITE(BufferOf, ElementTypes);

TYPED_TEST(BufferOf, StartsZeroedAndKeepsWritesFromBothSides) {
  const Buffer<TypeParam> b("b", 4);
  b.host_write(Range{0, 2})[1] = 1;
  fill(Exec(), b.device_write(Range{3, 4}), TypeParam{1});
  EXPECT_THAT(values(b), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(values(b.clone()), ElementsAre(0, 1, 0, 1));
}

TEST(Buffer, CopiesShareAndClonesDoNot) {
  Buffer<int> b("b", 2);
  const Buffer<const int> alias = b;
  const Buffer<int> clone = b.clone();
  b.host_write()[0] = 7;
  b = Buffer<int>();
  EXPECT_EQ(alias.host_read()[0], 7);
  EXPECT_EQ(alias.label(), "b");
  EXPECT_EQ(clone.host_read()[0], 0);
}

TEST(Buffer, EmptyOnesAreValid) {
  Buffer<int> moved_from("b", 3);
  const Buffer<int> moved_to = std::move(moved_from);
  // NOLINTNEXTLINE(bugprone-use-after-move)
  for (const Buffer<int>& b : {Buffer<int>(), Buffer<int>("b", 0), moved_from}) {
    EXPECT_EQ(b.host_write().size(), 0);
    EXPECT_EQ(b.device_read().size(), 0);
    EXPECT_EQ(b.clone().size(), 0);
  }
  EXPECT_EQ(moved_to.host_read(Range{3, 3}).size(), 0);
}

TEST(Buffer, MovesOnlyWhatIsStale) {
  const Buffer<int> b("b", 1 << 20, Mirror::separate);
  b.host_write(Range{100, 101})[0] = 1;
  b.device_read();
  b.device_read();
  EXPECT_EQ(b.transfers().bytes_to_device, 4);
  EXPECT_EQ(b.transfers().bytes_to_host, 0);

  fill(Exec(), b.device_write(Range{0, 10}), 2);
  b.host_read(Range{8, 50});
  EXPECT_EQ(b.transfers().bytes_to_host, 8);
  b.host_read();
  EXPECT_EQ(b.transfers().bytes_to_host, 40);
}

TEST(Buffer, OverwritingCopiesNothing) {
  const Buffer<int> b("b", 10, Mirror::separate);
  b.host_write()[0] = 1;
  fill(Exec(), b.device_overwrite(), 2);
  std::fill_n(b.host_overwrite().data(), 10, 3);
  EXPECT_EQ(b.transfers().bytes_to_device, 0);
  EXPECT_EQ(b.transfers().bytes_to_host, 0);
  EXPECT_THAT(values(b.clone()), Each(3));
}

TEST(Buffer, HostMemoryIsItsOwnMirrorUnlessAskedOtherwise) {
  const auto is_shared = [](const auto& b) { return b.host_read().data() == b.device_read().data(); };
  using HostBuffer = Buffer<int, Kokkos::HostSpace>;
  EXPECT_TRUE(is_shared(HostBuffer("b", 1, Mirror::shared)));
  EXPECT_FALSE(is_shared(HostBuffer("b", 1, Mirror::separate)));
  EXPECT_FALSE(is_shared(HostBuffer("b", 1, Mirror::separate).clone()));
  const char* const variable = std::getenv("WEFT_MIRROR");
  EXPECT_EQ(is_shared(HostBuffer("b", 1)), variable == nullptr || std::string(variable) != "separate");
}

TEST(Buffer, RefusesBadRangesAndSizes) {
  const Buffer<double> b("b", 10);
  EXPECT_THAT(
      [&] { b.host_write(Range(5, 11)); },
      ThrowsMessage<RangeError>("weft::Buffer::host_write: \"b\" of shape (10,) has no range [5, 11) on axis 0"));
  EXPECT_THROW(b.device_read(Range(-1, 2)), RangeError);
  EXPECT_THROW(b.device_overwrite(Range(3, 2)), RangeError);
  EXPECT_THROW(Buffer<double>("b", -1), ShapeError);
  EXPECT_THROW(Buffer<double>("b", std::numeric_limits<Index>::max() / 4), ShapeError);
  EXPECT_THAT([] { Buffer<char>("huge", Index{1} << 60); },
              ThrowsMessage<MemoryError>(HasSubstr("1152921504606846976 bytes")));
  EXPECT_THROW(detail::Scratch(Exec(), std::size_t{1} << 60), MemoryError);
}

TEST(Buffer, ReadsWaitForWritesAndWritesForReads) {
  const Exec slow = test::new_instance();
  const Exec fast = test::new_instance();
  const Buffer<int> source("source", 100);
  const Buffer<int> seen("seen", 100);
  for (const int value : {1, 2}) {
    test::keep_busy(slow);
    fill(slow, source.device_overwrite(slow), value);
    EXPECT_THAT(values(source.clone(fast)), Each(value));
  }
  test::keep_busy(slow);
  flip_bits(slow, seen.device_write(slow), source.device_read(slow));
  fill(fast, source.device_overwrite(fast), 3);
  EXPECT_THAT(values(seen), Each(2));
}

TEST(Buffer, HostWritesWaitForAnUploadInFlight) {
  const Exec slow = test::new_instance();
  const Index n = 1 << 20;  // Large enough for a page-locked mirror, whose uploads do not block.
  const Buffer<int> source("source", n);
  const Buffer<int> seen("seen", n);
  std::fill_n(source.host_overwrite().data(), n, 1);
  test::keep_busy(slow);
  flip_bits(slow, seen.device_write(slow), source.device_read(slow));
  std::fill_n(source.host_overwrite().data(), n, 2);
  EXPECT_TRUE(values(seen) == std::vector<int>(n, 1));
}

TEST(Buffer, OutlivesTheInstanceThatWroteIt) {
  const Buffer<int> b("b", 100);
  {
    const Exec exec = test::new_instance();
    test::keep_busy(exec);
    fill(exec, b.device_write(exec), 5);
  }
  EXPECT_THAT(values(b), Each(5));
}

TEST(Buffer, MayBeDestroyedWhileAKernelReadsIt) {
  const Exec slow = test::new_instance();
  const Buffer<int> ones("ones", 100);
  const Buffer<int> zeros("zeros", 100);
  const Buffer<int> seen("seen", 100);
  fill(Exec(), ones.device_write(), 1);
  {
    const Buffer<int> result = ones.clone();
    test::keep_busy(slow);
    flip_bits(slow, seen.device_write(slow), result.device_read(slow));
  }
  const Buffer<int> next_result = zeros.clone();
  EXPECT_THAT(values(seen), Each(1));
}

TEST(Buffer, WaitsOnlyForTheInstanceThatHasItsData) {
  if (!test::Gate::can_hold()) GTEST_SKIP() << "it needs a GPU";
  const Exec own = test::new_instance();
  const Exec other = test::new_instance();
  const auto work = [&] {
    const Buffer<int> b(own, "b", 1 << 16);
    fill(own, b.device_write(own, Range{0, 100, 2}), 1);
    b.host_write()[1] = 2;
    return b.clone(own).get(0);
  };
  work();  // Growing the pool and loading kernels may wait for the device.
  const test::Gate gate({Exec(), other});
  EXPECT_EQ(work(), 1);
  EXPECT_TRUE(gate.is_holding());
}

TEST(Buffer, WrapsAContiguousViewOfAnyRank) {
  const Kokkos::View<int**, Kokkos::LayoutLeft> columns("columns", 2, 3);
  assign(columns, Tensor<int, 2>("X", {{1, 2, 3}, {4, 5, 6}}));
  const Buffer<int> b(columns);
  EXPECT_EQ(b.label(), "columns");
  EXPECT_EQ(b.device_read().data(), columns.data());
  EXPECT_THAT(to_vector(b), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(to_vector(Buffer<const int>(Kokkos::subview(columns, Kokkos::ALL, std::pair(1, 3)))),
              ElementsAre(2, 5, 3, 6));
  EXPECT_EQ(Buffer<int>(Kokkos::View<int>("one")).size(), 1);
  EXPECT_EQ(Buffer<int>(Kokkos::View<int** [4]>("none", 2, 0)).size(), 0);
  const Kokkos::LayoutStride permuted(2, 4, 3, 8, 4, 1);
  EXPECT_EQ(Buffer<int>(Kokkos::View<int***, Kokkos::LayoutStride>("permuted", permuted)).size(), 24);
  EXPECT_THAT([&] { Buffer<int>(Kokkos::subview(columns, std::pair(0, 1), Kokkos::ALL)); },
              ThrowsMessage<ShapeError>(HasSubstr("\"columns\" is strided")));
}

TEST(Buffer, ACopyThatTheHostCannotHoldIsAMemoryError) {
  const Tensor<double, 1> one("one", 1);
  std::vector<Index> sizes{Index{1} << 59};
#ifndef __SANITIZE_ADDRESS__  // It ends the program instead of refusing.
  sizes.push_back(Index{1} << 50);
#endif
  for (const Index size : sizes) {
    const auto many = one.broadcast_to(size);
    EXPECT_THAT([&] { to_vector(many); },
                ThrowsMessage<MemoryError>(HasSubstr("to_vector: cannot allocate " + std::to_string(size))));
    EXPECT_THROW(to_vector<bool>(many), MemoryError);
    EXPECT_THROW(to_bytes(many), MemoryError);
  }
}

// Destroyed after main has finalized Kokkos. A fault there fails the whole program.
TEST(Buffer, MayOutliveKokkos) {
  const Exec exec = test::new_instance();
  static const Buffer<int> first(exec, "b", 1 << 20);
  first.host_write()[0] = 1;
  static const Buffer<int> second = first.clone(exec);
  static const detail::Scratch scratch(exec, 100);
  EXPECT_EQ(second.host_read(Range{0, 1})[0], 1);
}

TEST(Buffer, ThreadsMayReadOneBufferAndMakeTheirOwn) {
  const Index n = 1 << 18;
  const Buffer<int> shared("shared", n, Mirror::separate);
  fill(Exec(), shared.device_write(), 4);
  std::vector<int> seen(4);
  std::vector<std::thread> threads;
  threads.reserve(seen.size());
  for (int& result : seen) {
    threads.emplace_back([&] {
      result = shared.host_read()[n - 1] + shared.clone().host_read()[n - 1] + Buffer<int>("own", n).host_read()[n - 1];
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(seen, Each(8));
  EXPECT_EQ(shared.transfers().bytes_to_host, 4 * n);
}

TEST(Scratch, AllocatesNothingAfterWarmUp) {
  const Exec exec = test::new_instance();
  const auto use = [&] {
    const detail::Scratch scratch(exec, 400);
    fill(exec, PointerView<int>(reinterpret_cast<int*>(scratch.data()), 100), 1);
  };
  use();
  const test::Recorder recorder;
  use();
  EXPECT_THAT(recorder.allocations, IsEmpty());
}

}  // namespace
}  // namespace weft
