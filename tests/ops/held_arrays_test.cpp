// Programs, Level-1 and the savers on DualViews, OffsetViews, vectors and spans, and programs with names.
#include <weft/weft.hpp>

#include <support/dual.hpp>
#include <support/folder.hpp>
#include <support/recorder.hpp>

#include <gmock/gmock.h>
#include <Kokkos_OffsetView.hpp>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace weft::test::held_arrays {
namespace {

using testing::ElementsAre, testing::HasSubstr, testing::StartsWith, testing::ThrowsMessage;
using Vector = Kokkos::View<double*, Kokkos::LayoutRight>;
using Rows = Kokkos::View<double**, Kokkos::LayoutRight>;
using DualVector = TwoCopies<double*>;
using DualRows = TwoCopies<double**>;

inline constexpr auto squares = [](auto u, auto v) { return u * u + v * v; };
inline constexpr auto tke = fuse("shoc::tke", squares);
inline constexpr auto budget = fuse("budget", [](auto u, auto v) { return sum(tke(u, v)); });

TEST(HeldArrays, DualViewsAreSyncedAndOutputsMarked) {
  const auto in = stale_dual<DualRows>(3, 1), out = stale_dual<DualRows>(3, 3);
  const Kokkos::Experimental::OffsetView<double*, Kokkos::LayoutRight> halo(counting_view<Vector>(3), {-1});
  const auto expected = ElementsAre(1, 2, 5, 4, 5, 8, 9, 10, 13);
  tke(into(out), in, halo);
  EXPECT_THAT(memory_of(out.view_device()), expected);
  EXPECT_TRUE(out.need_sync_host());
  EXPECT_FALSE(in.need_sync_host() || in.need_sync_device());

  const auto row = stale_dual<DualVector>(3);
  EXPECT_THAT(to_vector(tke(per_row(row), halo)), expected);
  EXPECT_THAT(to_vector(tke(transpose(stale_dual<DualRows>(1, 3)), halo)), expected);
  EXPECT_THAT(to_vector(tke(per_row(halo), stale_dual<DualVector>(3))), ElementsAre(1, 4, 9, 2, 5, 10, 5, 8, 13));
  EXPECT_THAT(to_vector(sum(stale_dual<DualRows>(3, 2), Axis{0})), ElementsAre(9, 12));
}

TEST(HeldArrays, SharedSpaceServesTheHostAndKernels) {
  using Shared = detail::SharedSpace;
  const Kokkos::View<double*, Kokkos::LayoutRight, Shared> view("view", 3);
  Kokkos::fence();
  for (int i = 0; i < 3; ++i) view(i) = i;
  const Index before = pool_statistics<Shared>().bytes_in_use;
  const auto copy = wrap(view).clone();
  EXPECT_GT(pool_statistics<Shared>().bytes_in_use, before);
  blas::axpy(2, view, copy);
  tke(into(view), copy, view);
  Kokkos::fence();
  EXPECT_THAT((std::vector{view(0), view(1), view(2)}), ElementsAre(0, 10, 40));
}

TEST(HeldArrays, ADualViewLosesNothingToAPartialWriteOrAFailedCall) {
  const auto out = stale_dual<DualRows>(3, 3);
  const auto in = counting_view<Rows>(1, 3);
  const auto v = counting_view<Vector>(3);
  EXPECT_THROW(tke(into(out), in, v), ShapeError);
  EXPECT_THAT(tke.explain(into(out), out, v), HasSubstr("1 pass"));
  EXPECT_TRUE(out.need_sync_device());

  tke(into(transpose(out).slice(1, all)), in, v);
  EXPECT_THAT(memory_of(out.view_device()), ElementsAre(1, 0, 3, 4, 2, 6, 7, 8, 9));
  EXPECT_TRUE(out.need_sync_host());

  const auto in_place = stale_dual<DualRows>(1, 3);
  tke(into(in_place), in_place, v);
  EXPECT_THAT(memory_of(in_place.view_device()), ElementsAre(1, 5, 13));
}

TEST(HeldArrays, VectorsAndSpansRunOnTheHost) {
  const std::vector<double> u{1, 2, 3};
  std::vector<double> v{0, 1, 2, 3, 4}, out(3);
  tke(into(out), per_col(u), std::span(v).last(3));
  EXPECT_THAT(out, ElementsAre(5, 13, 25));

  const auto column = per_row(std::vector<double>{1, 2});
  const auto row = transpose(std::vector<double>{0, 3});
  const std::vector<double> reuses_freed_memory{-7, -7};
  EXPECT_THAT(to_vector(tke(column, row)), ElementsAre(1, 10, 4, 13));
  assign(transpose(out), 0);
  assign(per_row(v), 1);
  EXPECT_THAT(out, ElementsAre(0, 0, 0));
  EXPECT_THAT(v, ElementsAre(1, 1, 1, 1, 1));
}

TEST(HeldArrays, VectorsKeepTheOperatorsOfStd) {
  using std::clamp, std::max;
  const std::vector<double> a{1, 5}, b{2, 0};
  EXPECT_TRUE(a < b && a != b && max(a, b) == b && clamp(a, b, b) == b);
  static_assert(std::is_same_v<decltype(a == b), bool>);
}

TEST(HeldArrays, Level1TakesThem) {
  const auto x = stale_dual<DualVector>(3), y = stale_dual<DualVector>(3);
  const auto total = stale_dual<TwoCopies<double>>();
  const Kokkos::Experimental::OffsetView<double*, Kokkos::LayoutRight> halo(counting_view<Vector>(3), {7});
  blas::axpy(2, x, y);
  blas::dot(into(total), y, halo);
  EXPECT_THAT(memory_of(y.view_device()), ElementsAre(3, 6, 9));
  EXPECT_THAT(memory_of(total.view_device()), ElementsAre(24));
  EXPECT_TRUE(y.need_sync_host() && total.need_sync_host() && !x.need_sync_host());
  blas::rotm(x, halo, std::vector<double>{-1, 0, 1, 1, 0});
  EXPECT_THAT(memory_of(halo.view()), ElementsAre(1, 2, 3));

  std::vector<double> values{3, -4, 1, 1};
  EXPECT_EQ(blas::nrm2(std::span(values).first(2)), 5);
  blas::scal(2, values);
  blas::axpy(1, std::vector<double>{1, 2}, std::span(values).last(2));
  EXPECT_THAT(values, ElementsAre(6, -8, 3, 4));
}

using HeldArraysInFiles = InFolder;

TEST_F(HeldArraysInFiles, AreSaved) {
  save_csv(path, stale_dual<DualRows>(3, 2));
  EXPECT_EQ(contents(), "1,2\n3,4\n5,6\n");
  save_csv(path, std::vector<double>{0.5, 7});
  EXPECT_EQ(contents(), "0.5\n7\n");
}

TEST(NamedPrograms, LabelTheirKernels) {
  const auto u = counting_view<Rows>(3, 3);
  const auto v = counting_view<Vector>(3);
  const Recorder recorder;
  tke(u, v);
  const auto total = budget(u, v);
  fuse(squares)(u, v);
  EXPECT_THAT(recorder.kernels, ElementsAre("shoc::tke", "budget", "budget::merge", "weft::fuse::pass"));
  EXPECT_THAT(recorder.regions, ElementsAre("shoc::tke", "budget"));
  EXPECT_EQ(total.item(), 204 + 15);
}

TEST(NamedPrograms, SignTheirErrors) {
  const Rows u("u", 3, 3);
  const Vector v("v", 3), shorter("shorter", 2);
  EXPECT_THAT([&] { tke(u, shorter); }, ThrowsMessage<ShapeError>(StartsWith("shoc::tke: add of ")));
  EXPECT_THAT([&] { tke.explain(u, shorter); }, ThrowsMessage<ShapeError>(StartsWith("shoc::tke: add of ")));
  EXPECT_THAT([&] { tke(into(v), u, v); }, ThrowsMessage<ShapeError>(StartsWith("shoc::tke: weft::into: ")));

  const auto at_run_time = fuse("level " + std::to_string(7), squares);
  EXPECT_THAT([&] { at_run_time(u, shorter); }, ThrowsMessage<ShapeError>(StartsWith("level 7: ")));
  EXPECT_THAT([] { fuse(std::string(128, 'x'), squares); }, ThrowsMessage<Error>(HasSubstr("has 128 characters")));
  EXPECT_THROW(fuse(std::string(), squares), Error);

  const Recorder recorder;
  fuse(squares)(u, v);
  EXPECT_THAT(recorder.kernels, ElementsAre("weft::fuse::pass"));
}

}  // namespace
}  // namespace weft::test::held_arrays
