#include <weft/core/error.hpp>
#include <weft/core/into.hpp>
#include <weft/core/tensor.hpp>

#include <support/recorder.hpp>
#include <support/streams.hpp>

#include <gmock/gmock.h>

#include <array>
#include <cstdint>
#include <random>
#include <set>
#include <utility>
#include <vector>

namespace weft {
namespace {

using detail::Array;
using detail::describe;
using test::Exec;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

using Matrix = Tensor<int, 2>;

static_assert(std::is_assignable_v<Matrix&, Matrix> && !std::is_assignable_v<Matrix, Matrix>);
static_assert(!std::is_assignable_v<Matrix, const Matrix&>);
static_assert(std::is_convertible_v<Matrix, Tensor<const int, 2>>);
static_assert(!std::is_convertible_v<Tensor<const int, 2>, Matrix>);
static_assert(std::is_same_v<decltype(Matrix().slice(0, all)), Tensor<int, 1>>);
static_assert(std::is_same_v<decltype(Matrix().host_read())::value_type, const int>);
static_assert(detail::Operand<Matrix> && detail::Operand<Kokkos::View<const float* [3]>>);
static_assert(!detail::Operand<double> && !detail::Operand<std::vector<bool>>);

/// 0, 1, 2, ... in row-major order, written on the host.
template <class T = int, class Space = detail::DefaultMemorySpace>
Tensor<T, 2, Space> counting(Index m, Index n) {
  Tensor<T, 2, Space> X("X", m, n);
  T* const data = X.host_overwrite().data();
  for (int i = 0; i < m * n; ++i) data[i] = static_cast<T>(i);
  return X;
}

template <class T, class Space>
std::vector<T> values(const Tensor<T, 2, Space>& X) {
  const auto view = X.host_read();
  std::vector<T> result;
  for (Index i = 0; i < X.extent(0); ++i) {
    for (Index j = 0; j < X.extent(1); ++j) result.push_back(view(i, j));
  }
  return result;
}

void overwrite(const Tensor<int, 1>& x, int value) {
  const auto view = x.device_overwrite();
  Kokkos::parallel_for(
      "test::overwrite", Kokkos::RangePolicy<Exec>(0, x.size()), KOKKOS_LAMBDA(Index i) { view(i) = value; });
}

TEST(Tensor, IsZeroedAndRowMajorUnlessAsked) {
  const Matrix rows("rows", 2, 3);
  const Matrix columns(Exec(), "columns", Order::column_major, 2, 3);
  EXPECT_THAT(values(rows), ElementsAre(0, 0, 0, 0, 0, 0));
  EXPECT_THAT((std::array{rows.stride(0), rows.stride(1), columns.stride(0), columns.stride(1)}),
              ElementsAre(3, 1, 1, 2));
  EXPECT_EQ(columns.size(), 6);
  EXPECT_EQ(columns.label(), "columns");
}

TEST(Tensor, HasRanksFromZeroToSix) {
  const Tensor<double, 0> s("s");
  EXPECT_EQ(s.item(), 0);
  s.host_write()() = 2.5;
  EXPECT_EQ(s.item(), 2.5);
  EXPECT_EQ(s.clone().item(), 2.5);

  const Tensor<bool, 6> T("T", 2, 3, 1, 2, 3, 2);
  T.host_write()(1, 2, 0, 0, 1, 1) = true;
  EXPECT_TRUE(T.transposed().slice(1, 1, 0, 0, 2, 1).item());
  EXPECT_TRUE(T.reshape(72).slice(63).item());
}

TEST(Tensor, ViewsShareStorage) {
  const Matrix X = counting(3, 4);
  EXPECT_THAT(values(X.slice(Range{1, 3}, Range{2, 4}).transposed()), ElementsAre(6, 10, 7, 11));
  X.slice(2, all).host_write()(1) = -1;
  EXPECT_EQ(X.host_read()(2, 1), -1);
  EXPECT_THAT(values(X.slice(Range{3, 3}, Range{4, 4})), IsEmpty());
}

TEST(Tensor, StepsPermutesAndBroadcastsWithoutCopying) {
  const Matrix X = counting(3, 4);
  const Matrix corners = X.slice(Range{2, -1, -2}, Range{0, 4, 3});
  const auto cube = X.reshape(3, 2, 2).permute(2, 0, 1);
  const auto repeated = X.slice(all, Range{0, 1}).broadcast_to(5, 3, 2);
  static_assert(std::is_same_v<decltype(repeated), const Tensor<const int, 3>>);
  X.host_write()(2, 0) = -8;
  EXPECT_THAT(values(corners), ElementsAre(-8, 11, 0, 3));
  EXPECT_THAT(values(corners.clone(Order::column_major)), ElementsAre(-8, 11, 0, 3));
  EXPECT_EQ(corners.clone(Order::column_major).stride(0), 1);
  EXPECT_THAT(values(cube.slice(0, all, all)), ElementsAre(0, 2, 4, 6, -8, 10));
  EXPECT_THAT(values(repeated.clone().slice(4, all, all)), ElementsAre(0, 0, 4, 4, -8, -8));

  EXPECT_THAT([&] { X.permute(1, 1); }, ThrowsMessage<RangeError>(HasSubstr("is given axis 1 twice")));
  EXPECT_THROW(X.permute(0, 2), RangeError);
  EXPECT_THAT([&] { X.broadcast_to(3, 8); },
              ThrowsMessage<ShapeError>(HasSubstr("(3, 4) cannot be broadcast to (3, 8)")));
  EXPECT_THROW(X.broadcast_to(-1, 3, 4), ShapeError);
}

TEST(Tensor, OverwritingAColumnKeepsTheOthers) {
  const Matrix X = counting(3, 2);
  overwrite(X.slice(all, 0), 9);
  EXPECT_THAT(values(X), ElementsAre(9, 1, 9, 3, 9, 5));
  overwrite(X.slice(all, 0), 8);
  const auto column = X.slice(all, 1).host_overwrite();
  for (int i = 0; i < 3; ++i) column(i) = 7;
  EXPECT_THAT(values(X.clone()), ElementsAre(8, 7, 8, 7, 8, 7));
}

TEST(Tensor, NamedLayoutsAreChecked) {
  const Matrix X = counting(2, 3);
  EXPECT_EQ(X.host_read<Kokkos::LayoutRight>()(1, 0), 3);
  EXPECT_EQ(X.transposed().host_read<Kokkos::LayoutLeft>()(0, 1), 3);
  EXPECT_EQ(X.slice(Range{1, 2}, all).host_read<Kokkos::LayoutLeft>()(0, 2), 5);
  EXPECT_THAT([&] { X.device_read<Kokkos::LayoutLeft>(); },
              ThrowsMessage<ShapeError>("weft::Tensor::device_read: \"X\" of shape (2, 3) has strides (3, 1), which "
                                        "are not those of LayoutLeft"));
  EXPECT_THROW(X.slice(all, Range(0, 2)).host_write<Kokkos::LayoutRight>(), ShapeError);
}

TEST(Tensor, ReshapesWhereNoCopyIsNeeded) {
  const Matrix X = counting(4, 6);
  const Matrix left = X.slice(all, Range{0, 4});
  EXPECT_EQ(values(X.reshape(3, 8)), values(X));
  EXPECT_EQ(left.reshape(2, 2, 1, 2, 2).slice(1, 0, 0, 1, 1).item(), 15);
  EXPECT_THAT(values(X.slice(all, Range{1, 2}).reshape(2, 2)), ElementsAre(1, 7, 13, 19));
  EXPECT_EQ(X.slice(Range{1, 2}, Range{1, 2}).reshape().item(), 7);
  EXPECT_EQ(Matrix("empty", 0, 3).reshape(5, 0).extent(0), 5);

  EXPECT_THAT([&] { left.reshape(16); }, ThrowsMessage<ShapeError>(HasSubstr("(4, 4) cannot become (16,) without")));
  EXPECT_THROW(left.reshape(2, 8), ShapeError);
  EXPECT_THROW(X.transposed().reshape(4, 6), ShapeError);
  EXPECT_THROW(X.reshape(5, 5), ShapeError);
  EXPECT_THROW(X.reshape(-4, -6), ShapeError);
}

TEST(Tensor, ClonesAreContiguous) {
  const auto check = [](const auto& X) {
    const auto block = X.slice(Range{1, 3}, Range{1, 4}).transposed();
    EXPECT_TRUE(values(block.clone()) == values(block));
    EXPECT_EQ(block.clone().stride(0), 2);
    EXPECT_TRUE(values(X.transposed().clone()) == values(X.transposed()));
    EXPECT_EQ(X.transposed().clone().stride(0), 1);
  };
  check(counting<std::int16_t>(3, 5));
  check(counting<float>(3, 5));
  check(counting<double, Kokkos::HostSpace>(3, 5));
}

TEST(Tensor, RefusesBadShapesAndIndices) {
  const Matrix X("X", 3, 4);
  EXPECT_THAT([&] { X.slice(all, 4); },
              ThrowsMessage<RangeError>("weft::Tensor::slice: \"X\" of shape (3, 4) has no index 4 on axis 1"));
  EXPECT_THROW(X.slice(-1, all), RangeError);
  EXPECT_THROW(X.extent(2), RangeError);
  EXPECT_THROW(Matrix("X", 3, -4), ShapeError);
  EXPECT_THROW(Matrix("X", Index{1} << 32, Index{1} << 32), ShapeError);
  EXPECT_THROW((Tensor<int, 0>().item()), Error);
}

TEST(Tensor, ResultsAndTheirItemsAllocateNothingAfterWarmUp) {
  const auto compute = [](int value) {
    const auto x = detail::uninitialized_tensor<int, 1, detail::DefaultMemorySpace>(Exec(), "x", {50});
    test::keep_busy(Exec());
    overwrite(x, value);
    return x.slice(49).item();
  };
  EXPECT_EQ(compute(1), 1);
  const test::Recorder recorder;
  EXPECT_EQ(compute(2), 2);
  EXPECT_THAT(recorder.allocations, IsEmpty());
}

TEST(Operand, DescribesViewsWithoutCopying) {
  const Kokkos::View<float**, Kokkos::LayoutLeft> view("V", 5, 4);
  const auto part = Kokkos::subview(view, std::pair(1, 4), Kokkos::ALL);
  const Array array = describe(part);
  EXPECT_EQ(array.data, reinterpret_cast<std::byte*>(view.data() + 1));
  EXPECT_THAT(array.strides, ElementsAre(1, 5, 0, 0, 0, 0));
  EXPECT_EQ(array.element_size, 4);
  EXPECT_EQ(array.label(), "V");
  EXPECT_EQ(shape_text(array), "(3, 4)");
  EXPECT_EQ(shape_text(describe(Kokkos::View<double>("s"))), "()");
}

TEST(Operand, RefusesImpossiblePointerViews) {
  int element = 0;
  EXPECT_THROW(describe(PointerView<int>(&element, -1)), ShapeError);
  EXPECT_THROW(describe(PointerView<int>(nullptr, 1)), Error);
}

TEST(Operand, OnlyAcquiringCopies) {
  const Buffer<int> b("b", 10, Mirror::separate);
  b.host_write()[0] = 1;
  const Array array = describe(b);
  EXPECT_EQ(b.transfers().bytes_to_device, 0);
  acquire(array, Exec(), detail::Intent::read);
  EXPECT_EQ(b.transfers().bytes_to_device, 40);
}

TEST(Operand, IntoKeepsItsTargetsAlive) {
  const auto out = [] {
    const auto matrix = counting(2, 2);
    const Buffer<int> buffer("b", 3);
    return into(matrix.slice(1, all), buffer);
  }();
  EXPECT_EQ(std::get<0>(out.targets).slice(1).item(), 3);
  EXPECT_EQ(std::get<1>(out.targets).size(), 3);
}

TEST(Overlap, IsExactForLargeInterleavedViews) {
  std::vector<std::byte> memory(1 << 24);
  const auto at = [&](Index first, detail::Dimensions extents, detail::Dimensions strides) {
    return Array{memory.data() + 4 * first, 2, 4, extents, strides};
  };
  const Index m = 200'000;
  EXPECT_FALSE(overlap(at(0, {m, 10}, {20, 2}), at(1, {m, 10}, {20, 2})));
  EXPECT_FALSE(overlap(at(0, {m, 7}, {20, 1}), at(7, {13, m}, {1, 20})));
  EXPECT_TRUE(overlap(at(0, {m, 8}, {20, 1}), at(7, {13, m}, {1, 20})));
  EXPECT_FALSE(overlap(at(0, {m, 1}, {4, 1}), at(1, {m, 1}, {6, 1})));
}

TEST(Overlap, AgreesWithListingTheBytes) {
  std::vector<std::byte> memory(4096);
  std::mt19937 random(1);
  const auto between = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  const auto random_array = [&] {
    Array array{memory.data() + between(2000, 2060), between(0, 3), 1 << between(0, 3)};
    for (int axis = 0; axis < array.rank; ++axis) {
      array.extents[axis] = between(0, 4);
      array.strides[axis] = between(-12, 12);
    }
    return array;
  };
  const auto bytes_of = [](const Array& array) {
    std::set<std::byte*> bytes;
    for (Index i = 0; i < array.size(); ++i) {
      Index offset = 0;
      Index rest = i;
      for (int axis = 0; axis < array.rank; ++axis) {
        offset += rest % array.extents[axis] * array.strides[axis];
        rest /= array.extents[axis];
      }
      for (int byte = 0; byte < array.element_size; ++byte) {
        bytes.insert(array.data + offset * array.element_size + byte);
      }
    }
    return bytes;
  };

  for (int trial = 0; trial < 20'000; ++trial) {
    const Array a = random_array();
    const Array b = random_array();
    std::set<std::byte*> in_a = bytes_of(a);
    std::set<std::byte*> in_b = bytes_of(b);
    ASSERT_EQ(overlaps_itself(a), std::ssize(in_a) < a.size() * a.element_size) << "trial " << trial;
    in_a.merge(in_b);  // Leaves the common ones behind.
    ASSERT_EQ(overlap(a, b), !in_b.empty()) << "trial " << trial;
  }
}

}  // namespace
}  // namespace weft
