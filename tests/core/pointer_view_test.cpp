#include <weft/core/assign.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>

#include <support/streams.hpp>

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace weft {
namespace {

using test::Exec;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class T>
using HostView = PointerView<T, Kokkos::HostSpace>;

static_assert(std::is_trivially_copyable_v<PointerView<double>>);
static_assert(std::is_convertible_v<PointerView<double>, PointerView<const double>>);
static_assert(!std::is_convertible_v<PointerView<const double>, PointerView<double>>);
static_assert(std::is_convertible_v<Kokkos::View<double*>, PointerView<const double>>);
static_assert(!std::is_convertible_v<Kokkos::View<const double*>, PointerView<double>>);
static_assert(!std::is_convertible_v<Kokkos::View<double**>, PointerView<double>>);
static_assert(std::is_same_v<decltype(HostView<const int>().reinterpret<std::byte>()), HostView<const std::byte>>);

TEST(PointerView, StridesMayBeNegativeOrZero) {
  int data[] = {1, 2, 3, 4, 5};
  EXPECT_EQ(HostView<int>(data + 4, 3, -2)[2], 1);
  EXPECT_EQ(HostView<int>(data + 1, 9, 0)[8], 2);
}

TEST(PointerView, SlicesAndReverses) {
  int data[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  const HostView<int> even(data, 5, 2);
  EXPECT_THAT(to_vector(even.slice({1, 5, 2})), ElementsAre(2, 6));
  EXPECT_THAT(to_vector(even.slice({4, -1, -2})), ElementsAre(8, 4, 0));
  EXPECT_THAT(to_vector(even.reversed().slice({0, 2})), ElementsAre(8, 6));
  EXPECT_EQ(even.slice({5, 5}).reversed().size(), 0);
  EXPECT_EQ(even.at(4), 8);
  EXPECT_THAT([&] { even.at(5); },
              ThrowsMessage<RangeError>("weft::PointerView::at: a view of 5 elements has no index 5"));
  EXPECT_THROW(even.at(-1), RangeError);
  EXPECT_THROW(even.slice({1, 6, 2}), RangeError);
}

TEST(Range, IsValidExactlyWhenAllItsIndicesAre) {
  for (Index begin = -3; begin < 9; ++begin) {
    for (Index end = -4; end < 10; ++end) {
      for (const Index step : {-3, -1, 1, 2, 7}) {
        if (begin == end) continue;
        Index count = 0;
        bool inside = true;
        for (Index i = begin; step > 0 ? i < end : i > end; i += step, ++count) inside = inside && i >= 0 && i < 5;
        ASSERT_EQ(detail::count_within({begin, end, step}, 5), inside && count > 0 ? count : -1);
      }
    }
  }
  using Limits = std::numeric_limits<Index>;
  EXPECT_EQ(detail::count_within({0, 3, 0}, 5), -1);
  EXPECT_EQ(detail::count_within({2, Limits::max(), Limits::max()}, 5), 1);
  EXPECT_EQ(detail::count_within({2, Limits::min(), Limits::min()}, 5), -1);
}

TEST(PointerView, ReinterpretsWhatIsAlignedAndWhole) {
  alignas(8) std::uint32_t data[] = {0x01010101, 2, 3, 4};
  const HostView<std::uint32_t> words(data, 4);
  const auto bytes = words.reinterpret<std::byte>();
  EXPECT_EQ(bytes.size(), 16);
  EXPECT_EQ(bytes[3], std::byte{1});
  EXPECT_EQ(bytes.slice({4, 12}).reinterpret<std::uint32_t>()[1], 3U);
  EXPECT_EQ(words.reversed().reinterpret<std::int32_t>()[1], 3);
  EXPECT_THAT(
      [&] {
        words.slice({1, 3}).reinterpret<double>();
      },
      ThrowsMessage<ShapeError>(HasSubstr("starts 4 bytes past the alignment of 8")));
  EXPECT_THROW(words.slice({0, 3}).reinterpret<double>(), ShapeError);
  EXPECT_THROW(words.slice({0, 4, 2}).reinterpret<std::byte>(), ShapeError);
}

TEST(PointerView, ConvertsToAndFromViews) {
  const Kokkos::View<int**, Kokkos::LayoutRight, Kokkos::HostSpace> matrix("matrix", 3, 4);
  const PointerView column(Kokkos::subview(matrix, Kokkos::ALL, 1));
  column[2] = 7;
  EXPECT_EQ(matrix(2, 1), 7);
  EXPECT_EQ(column.view()(2), 7);
  EXPECT_EQ(column.reversed().view()(0), 7);
  EXPECT_EQ(column.reversed().view()(1), 0);
  EXPECT_EQ(HostView<int>(matrix.data(), 12).view<Kokkos::LayoutRight>()(9), 7);
  EXPECT_THROW(column.view<Kokkos::LayoutRight>(), ShapeError);
}

void number_backwards(const Exec& exec, PointerView<int> view) {
  Kokkos::parallel_for(
      "test::number", Kokkos::RangePolicy<Exec>(exec, 0, 2), KOKKOS_LAMBDA(int i) {
        view.reversed().slice({0, 4, 2}).reinterpret<unsigned>().at(i) = static_cast<unsigned>(i + 1);
      });
}

TEST(PointerView, WorksInKernels) {
  const Buffer<int> b("b", 4);
  number_backwards(Exec(), b.device_write());
  EXPECT_THAT(to_vector(b), ElementsAre(0, 2, 0, 1));
  if (!detail::runs_on_host<Exec>) {
    EXPECT_THROW(b.device_read().at(0), Error);
  }
}

TEST(PointerView, CopiesBetweenAnyTwoSpacesAndStrides) {
  const Exec exec = test::new_instance();
  const Kokkos::View<int*> memory("memory", 40);
  Kokkos::fence();
  for (const Index host_stride : {1, 3, -1}) {
    for (const Index device_stride : {1, -2}) {
      std::vector<int> sent(40);
      std::vector<int> received(40, -1);
      std::vector<int> expected = received;
      for (int i = 0; i < 40; ++i) sent[i] = static_cast<int>(i + 100 * host_stride + 1000 * device_stride);
      for (Index i = 0; i < 5; ++i) expected[20 + i * host_stride] = sent[20 + i * host_stride];
      const PointerView<int> first(memory.data() + 10, 5, device_stride);
      const PointerView<int> second(memory.data() + 25, 5, 1);
      test::keep_busy(exec);
      assign(exec, first, HostView<const int>(&sent[20], 5, host_stride));
      assign(exec, second, first);
      assign(exec, HostView<int>(&received[20], 5, host_stride), second);
      EXPECT_EQ(received, expected);
    }
  }
}

}  // namespace
}  // namespace weft
