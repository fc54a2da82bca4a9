// The arrays that codes hold: weft::wrap, and the functions of core on DualViews, OffsetViews, vectors and spans.
#include <weft/core/assign.hpp>
#include <weft/core/compare.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/csr_matrix.hpp>
#include <weft/core/error.hpp>
#include <weft/core/indexing.hpp>
#include <weft/core/into.hpp>
#include <weft/core/wrap.hpp>

#include <support/dual.hpp>

#include <gmock/gmock.h>
#include <Kokkos_DynRankView.hpp>
#include <Kokkos_OffsetView.hpp>

#include <span>
#include <string>
#include <vector>

namespace weft::test::wrapping {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::ThrowsMessage;
using Space = detail::DefaultMemorySpace;
using Host = Kokkos::HostSpace;
using Vector = Kokkos::View<double*, Kokkos::LayoutRight>;
using Rows = Kokkos::View<double**, Kokkos::LayoutRight>;
using Columns = Kokkos::View<double**, Kokkos::LayoutLeft>;
using OffsetVector = Kokkos::Experimental::OffsetView<double*, Kokkos::LayoutRight>;
using OffsetRows = Kokkos::Experimental::OffsetView<double**, Kokkos::LayoutRight>;
using DualVector = TwoCopies<double*>;
using DualRows = TwoCopies<double**>;
using Between = std::pair<int, int>;

static_assert(detail::WritableOperand<std::vector<double>&> && !detail::WritableOperand<const std::vector<double>&>);
static_assert(detail::WritableOperand<const std::span<int, 3>&> && !detail::WritableOperand<std::span<const int>>);
static_assert(!detail::Operand<std::vector<std::string>> && !detail::Operand<const std::vector<bool>&> &&
              !detail::Operand<std::vector<int*>> && !detail::Operand<Kokkos::DynRankView<double>>);
static_assert(std::is_same_v<decltype(wrap(Kokkos::View<const float* [3]>())), Tensor<const float, 2>>);
static_assert(std::is_same_v<decltype(wrap(std::declval<const std::vector<int>&>())), Tensor<const int, 1, Host>>);
static_assert(!std::is_constructible_v<PointerView<double, Host>, const std::vector<double>&>);

TEST(Wrap, SharesAViewOfAnyLayout) {
  const auto columns = counting_view<Columns>(3, 5);
  const Tensor<double, 2> x = wrap(columns);
  EXPECT_EQ(x.label(), "counting");
  EXPECT_EQ(x.device_read<Kokkos::LayoutLeft>().data(), columns.data());
  EXPECT_THAT(to_vector(x.slice(1, all)), ElementsAre(1, 4, 7, 10, 13));

  const auto inner = wrap(Kokkos::subview(columns, Between{1, 3}, Between{1, 4}));
  EXPECT_THAT(to_vector(inner), ElementsAre(4, 7, 10, 5, 8, 11));
  assign(inner.slice(all, 2), {-1, -2});
  EXPECT_THAT(memory_of(columns), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -1, -2, 12, 13, 14));

  const auto backwards = wrap(x.slice(Range{2, -1, -2}, Range{4, -1, -3}).device_read());
  EXPECT_THAT(to_vector(backwards), ElementsAre(14, 5, 12, 3));
  EXPECT_EQ(wrap(Kokkos::subview(columns, 2, 4)).item(), 14);
  EXPECT_EQ(wrap(Rows()).size(), 0);
  EXPECT_EQ(wrap(Rows("empty", 3, 0)).extent(0), 3);
}

TEST(Wrap, LeavesTheGapsOfAStridedViewToItsOwner) {
  const auto rows = counting_view<Rows>(3, 3);
  {
    const auto middle = wrap(Kokkos::subview(rows, Kokkos::ALL, 1));
    const auto host = middle.host_write();
    for (int i = 0; i < 3; ++i) host(i) *= 10;
    assign(Kokkos::subview(rows, Kokkos::ALL, 2), -1);
  }
  EXPECT_THAT(memory_of(rows), ElementsAre(0, 10, -1, 3, 40, -1, 6, 70, -1));
}

TEST(Wrap, KeepsItsArrayAlive) {
  const Vector view("view", 3);
  {
    const auto share = wrap(view).slice(Range{1, 2});
    EXPECT_EQ(view.use_count(), 2);
  }
  EXPECT_EQ(view.use_count(), 1);

  const auto of_view = wrap(counting_view<Vector>(3));
  const auto of_offsets = wrap(OffsetVector(counting_view<Vector>(3), {-4}));
  const auto of_dual = wrap(stale_dual<DualVector>(3));
  std::vector<double> values{7, 8, 9};
  const double* const address = values.data();
  const auto of_vector = wrap(std::move(values));
  EXPECT_THAT(to_vector(of_view), ElementsAre(0, 1, 2));
  EXPECT_THAT(to_vector(of_offsets), ElementsAre(0, 1, 2));
  EXPECT_THAT(to_vector(of_dual), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector(of_vector), ElementsAre(7, 8, 9));
  EXPECT_EQ(of_vector.device_read().data(), address);
}

TEST(Wrap, RefusesAWriteThatNothingWouldSee) {
  const auto lost = ThrowsMessage<Error>(HasSubstr("would be lost"));
  EXPECT_THAT([] { assign(wrap(Vector("view", 3)), 1); }, lost);
  EXPECT_THAT([] { assign(wrap(std::vector<double>(3)), 1); }, lost);
  EXPECT_THAT([] { assign(OffsetVector("offsets", {-1, 1}), 1); }, lost);
  EXPECT_THAT([] { assign(DualVector::of_shape(3), 1); }, lost);
  EXPECT_THAT([] { assign(Kokkos::DualView<double*, Kokkos::LayoutRight>("dual", 3), 1); }, lost);

  const Kokkos::DualView<double*, Kokkos::LayoutRight> dual("dual", 3);
  assign(Kokkos::subview(dual, Between{1, 3}), 1);
  assign(wrap(dual).slice(Range{2, 3}), 2);
  EXPECT_THAT(memory_of(dual.view_device()), ElementsAre(0, 1, 2));
}

TEST(Wrap, TakesAPointerInEitherOrder) {
  double data[6] = {0, 1, 2, 3, 4, 5};
  const Tensor<double, 2, Host> columns = wrap(data, {2, std::size_t{3}}, Order::column_major);
  EXPECT_THAT(to_vector(columns), ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_THAT(to_vector(wrap(std::as_const(data), {2, 3}).slice(all, 1)), ElementsAre(1, 4));
  assign(columns.slice(1, all), {7, 8, 9});
  EXPECT_THAT(data, ElementsAre(0, 7, 2, 8, 4, 9));

  const auto view = counting_view<Vector>(7);
  assign(wrap<Space>(view.data() + 1, {3, 1, 2}).slice(all, 0, 0), -1);
  EXPECT_THAT(memory_of(view), ElementsAre(0, -1, 2, -1, 4, -1, 6));

  double* const null = nullptr;
  EXPECT_EQ(wrap(null, {0, 3}).size(), 0);
  EXPECT_THAT([&] { wrap(null, {2, 3}); }, ThrowsMessage<ShapeError>(HasSubstr("(2, 3) has a null pointer")));
  EXPECT_THAT([&] { wrap(data, {2, -3}); }, ThrowsMessage<ShapeError>(HasSubstr("(2, -3) has a negative extent")));
  EXPECT_THROW(wrap(data, {Index{1} << 40, Index{1} << 40}), ShapeError);
}

TEST(Wrap, TakesADynRankViewOfTheRankThatIsNamed) {
  using AnyRank = Kokkos::DynRankView<double, Kokkos::LayoutLeft>;
  const AnyRank array("array", 3, 1, 2);
  assign(wrap<Space>(array.data(), {6}), {0, 1, 2, 3, 4, 5});
  EXPECT_THAT(to_vector(wrap<3>(array)), ElementsAre(0, 3, 1, 4, 2, 5));
  EXPECT_THAT(to_vector(wrap<2>(Kokkos::subview(array, Between{1, 3}, 0, Kokkos::ALL))), ElementsAre(1, 4, 2, 5));
  EXPECT_THAT([&] { wrap<2>(array); }, ThrowsMessage<ShapeError>(HasSubstr("\"array\" has rank 3, not 2")));
  const auto scalar = wrap<0>(AnyRank("scalar"));
  assign(scalar, 4);
  EXPECT_EQ(scalar.item(), 4);
  EXPECT_THROW(wrap<0>(AnyRank()), ShapeError);
}

TEST(OffsetViews, CountFromTheirFirstElement) {
  const auto rows = counting_view<Rows>(3, 3);
  const OffsetRows halo(rows, {-1, 5});
  EXPECT_TRUE(array_equal(halo, rows));
  const Kokkos::View<double*, Kokkos::LayoutStride> strided = Kokkos::subview(rows, Kokkos::ALL, 1);
  const Kokkos::Experimental::OffsetView<double*, Kokkos::LayoutStride> column(strided, {-1});
  EXPECT_THAT(to_vector(take(column, {0, 2})), ElementsAre(1, 7));
  const PointerView pointers(column);
  EXPECT_THAT(to_vector(pointers), ElementsAre(1, 4, 7));
  put(column, {0}, -1);
  assign(Buffer<double>(halo).slice(Range{8, 9}), -8);
  EXPECT_THAT(memory_of(rows), ElementsAre(0, -1, 2, 3, 4, 5, 6, 7, -8));
}

TEST(DualViews, AreSyncedToBeRead) {
  const auto stale = [] { return stale_dual<DualVector>(3); };
  const auto dual = stale();
  EXPECT_THAT(to_vector(dual), ElementsAre(1, 2, 3));
  EXPECT_THAT(memory_of(dual.view_device()), ElementsAre(1, 2, 3));
  EXPECT_FALSE(dual.need_sync_device() || dual.need_sync_host());

  EXPECT_TRUE(array_equal(stale(), dual.view_device()));
  EXPECT_THAT(to_vector(astype<int>(stale())), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector(take(stale(), {2, 0})), ElementsAre(3, 1));
  EXPECT_THAT(to_vector(take(counting_view<Vector>(4), stale_dual<TwoCopies<int*>>(3))), ElementsAre(1, 2, 3));
  EXPECT_EQ(Buffer<const double>(stale()).get(2), 3);
  EXPECT_THAT(to_vector(CsrMatrix<double>::from_dense(stale_dual<DualRows>(1, 3)).values()), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector(CsrMatrix<double>::from_triplets("S", 1, 3, {0, 0, 0}, {2, 1, 0}, stale()).values()),
              ElementsAre(3, 2, 1));

  const auto mutable_elements = stale();
  const TwoCopies<const double*> constant(mutable_elements);
  EXPECT_THAT(to_vector(constant), ElementsAre(1, 2, 3));
  EXPECT_FALSE(mutable_elements.need_sync_device());
}

TEST(DualViews, KeepWhatAWriteLeavesAndAreMarked) {
  const auto after = [](auto write) {
    const auto dual = stale_dual<DualVector>(3);
    write(dual);
    EXPECT_TRUE(dual.need_sync_host());
    return memory_of(dual.view_device());
  };
  using Write = void (*)(const DualVector&);
  for (const Write write : std::initializer_list<Write>{
           [](const DualVector& x) {
             assign(x, {1, 9, 3});
           },
           [](const DualVector& x) { put(x, {1}, 9); },
           [](const DualVector& x) { assign(wrap(x).slice(1), 9); },
           [](const DualVector& x) { wrap(x).slice(1).host_overwrite()() = 9; },
           [](const DualVector& x) { Buffer<double>(x).set(1, 9); },
           [](const DualVector& x) { put(wrap(x), {1}, 9); },
           [](const DualVector& x) { put(PointerView(x), {1}, 9); },
       }) {
    EXPECT_THAT(after(write), ElementsAre(1, 9, 3));
  }
}

TEST(DualViews, StayAsTheyWereIfACheckFails) {
  const auto dual = stale_dual<DualVector>(3);
  EXPECT_THROW(assign(dual, {1, 2}), ShapeError);
  EXPECT_THROW(put(dual, {3}, 0), RangeError);
  EXPECT_TRUE(dual.need_sync_device());
  EXPECT_THAT(memory_of(dual.view_host()), ElementsAre(1, 2, 3));
}

TEST(DualViews, AreSyncedAtEachAccessToTheirTensor) {
  auto dual = stale_dual<DualVector>(3);
  const auto x = wrap(dual);
  EXPECT_FALSE(x.current_on_device());
  for (const double value : {5, 6}) {
    dual.view_host()(1) = value;
    dual.modify_host();
    EXPECT_THAT(to_vector(x.clone()), ElementsAre(1, value, 3));
    dual.view_host()(1) = -value;
    dual.modify_host();
    EXPECT_EQ(x.host_read()(1), -value);
  }
  EXPECT_FALSE(dual.need_sync_host());
}

TEST(DualViews, LoseNothingThroughASubviewThatSharesTheirFlags) {
  const auto whole = stale_dual<DualRows>(3, 2);
  const TwoCopies<double*, Kokkos::LayoutStride> column(whole, Kokkos::ALL, 1);
  EXPECT_THAT(to_vector(column), ElementsAre(2, 4, 6));
  EXPECT_TRUE(whole.need_sync_device());

  const auto refused = ThrowsMessage<Error>(HasSubstr("\"dual\" of shape (3,) is part of a larger one"));
  EXPECT_THAT([&] { assign(column, 0); }, refused);
  EXPECT_THAT([&] { into(wrap(column)); }, refused);
  EXPECT_THAT([&] { wrap(column).device_write(); }, refused);
  EXPECT_THAT(to_vector(whole), ElementsAre(1, 2, 3, 4, 5, 6));
  assign(column, 0);
  EXPECT_TRUE(whole.need_sync_host());
  EXPECT_THAT(memory_of(whole.view_device()), ElementsAre(1, 0, 3, 0, 5, 0));

  // Three of four ints take as large an allocation as all four.
  const auto four = stale_dual<TwoCopies<int*>>(4);
  EXPECT_THAT(to_vector(TwoCopies<int*>(four, Between{0, 3})), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector(four), ElementsAre(1, 2, 3, 4));
}

TEST(DualViews, LoseNothingThroughASubviewOfUnmanagedMemory) {
  using Dual = TwoCopies<double*>;
  const Dual::t_dev device("device", 4);
  std::vector<double> host{1, 2, 3, 4};
  auto whole = Dual::of_sides(Dual::t_dev(device.data(), 4), Dual::HostView(host.data(), 4), 4);
  whole.modify_host();
  const Dual part(whole, Between{0, 2});
  EXPECT_THAT(to_vector(part), ElementsAre(1, 2));
  EXPECT_THAT([&] { assign(part, 0); }, ThrowsMessage<Error>(HasSubstr("is unmanaged, so it may be part of")));
  EXPECT_THAT(to_vector(whole), ElementsAre(1, 2, 3, 4));
}

TEST(StdArrays, AreVectorsOnTheHost) {
  std::vector<double> values{1, 2, 3, 4, 5};
  const std::span<double> last = std::span(values).last(3);
  assign(last, Tensor<int, 1>("x", {7, 8, 9}));
  put(values, {0}, -1);
  EXPECT_THAT(values, ElementsAre(-1, 2, 7, 8, 9));
  assign(last, std::span(values).subspan<1, 3>());
  EXPECT_THAT(values, ElementsAre(-1, 2, 2, 7, 8));
  assign(values, counting_view<Vector>(5));
  EXPECT_THAT(to_vector(take(values, {4, 1})), ElementsAre(4, 1));
  EXPECT_TRUE(array_equal(last, std::vector<double>{2, 3, 4}));

  EXPECT_EQ(PointerView(values).data(), values.data());
  EXPECT_EQ(PointerView(last).reversed()[0], 4);
  assign(Buffer<double, Host>(last).slice(Range{0, 1}), 6);
  assign(wrap(values).slice(Range{4, -1, -4}), {-4, -5});
  EXPECT_THAT(values, ElementsAre(-5, 1, 6, 3, -4));
  EXPECT_TRUE(to_vector(std::vector<double>()).empty());
}

}  // namespace
}  // namespace weft::test::wrapping
