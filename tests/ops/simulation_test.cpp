#include <ops/simulation_cases.hpp>

namespace weft::test {
namespace {

using testing::AllOf, testing::ElementsAre, testing::HasSubstr, testing::IsEmpty, testing::IsNan, testing::StartsWith,
    testing::ThrowsMessage;
using HostVector = Tensor<double, 1, Kokkos::HostSpace>;
using HostIndices = Tensor<int, 1, Kokkos::HostSpace>;

TEST(Simulation, Stencils) { check_stencils<Host>({{1, 1}, {2, 3}, {70, 5}, {37, 131}, {1, 9001}}); }
TEST(Simulation, StencilsOnLargePlanesGoTileByTile) {
  constexpr auto program = [](auto u) {
    auto next = roll(u, 1, Axis{0}) - shift(u, -1, Axis{1}, edge);
    return std::tuple{next, sum(next)};
  };
  constexpr Index planes = 5, m = 101, n = 700;
  const auto u = matrix(planes * m, n, 1);
  const auto wanted = tabulated(planes * m, n, [&](Index row, Index j) {
    return u((row + (planes - 1) * m) % (planes * m), j) - u(row + (row % m < m - 1 ? 1 : 0), j);
  });
  const auto U = tensor<double, Kokkos::HostSpace>(u).reshape(planes, m, n);
  EXPECT_THAT(Host::explain(program, U), HasSubstr("in tiles of"));
  const auto [next, total] = Host::run(program, U);
  EXPECT_TRUE(all_close(next.reshape(planes * m, n), wanted));
  EXPECT_TRUE(all_close(values_of(total), sum(wanted), 1e-11));
}

TEST(Simulation, Tridiagonal) { check_tridiagonal<Host>({{1, 1}, {3, 2}, {131, 72}, {1, 1001}}); }
TEST(Simulation, Scatter) { check_scatter<Host>(100'003, {0, 1, 10, 32'768, 32'769, 70'001}); }
TEST(Simulation, NeighbourSums) { check_neighbour_sums<Host>(5003); }
TEST(Simulation, StackedProducts) { check_stacked_products<Host>({{5003, 2}, {3, 131}}); }
TEST(Simulation, FunctorsWithState) { check_functor_with_state<Host>(); }

TEST(Simulation, ScatterKeepsInfinitiesAndExtremesToTheirBins) {
  constexpr double most = std::numeric_limits<double>::max(), least = std::numeric_limits<double>::denorm_min();
  const HostVector w("w", {HUGE_VAL, 1, -HUGE_VAL, HUGE_VAL, -HUGE_VAL, NAN, most, most, -most, least, least, NAN});
  const HostIndices ids("ids", {0, 0, 1, 2, 2, 3, 4, 4, 4, 5, 5, 7});
  EXPECT_THAT(to_vector(segment_sum(w, ids, 7)),
              ElementsAre(HUGE_VAL, -HUGE_VAL, IsNan(), IsNan(), most, 2 * least, 0));
}

TEST(Simulation, BadInputIsRefusedBeforeAnyWrite) {
  const HostVector x("x", {1, 2, 3}), out("out", {9, 9}), none("none", 0);
  for (const int bad : {-1, 3}) {
    EXPECT_THAT(
        [&] {
          take(into(out), x, HostIndices("J", {0, bad}), Axis{0});
        },
        ThrowsMessage<RangeError>(HasSubstr("take of 'x' of shape (3,): the index " + std::to_string(bad))));
  }
  const HostIndices two("J", {0, 1});
  EXPECT_THAT([&] { take(into(out), none, two, Axis{0}, OutOfRange::clip); },
              ThrowsMessage<ShapeError>(HasSubstr("there are no elements")));
  EXPECT_THAT([&] { take(into(out), x, two, Axis{1}); }, ThrowsMessage<RangeError>(HasSubstr("has no axis 1")));
  EXPECT_THAT([&] { segment_sum(into(out), x, two, 2); },
              ThrowsMessage<ShapeError>(AllOf(HasSubstr("'x' of shape (3,)"), HasSubstr("'J' of shape (2,)"))));
  EXPECT_THAT([&] { segment_sum(into(out), out, two, -2); }, ThrowsMessage<RangeError>(HasSubstr("-2 bins")));
  EXPECT_THAT([&] { segment_sum(out, two, Index{1} << 62); },
              ThrowsMessage<ShapeError>(HasSubstr("too many elements")));
  EXPECT_THAT([&] { interp(into(out), out, x, out); }, ThrowsMessage<ShapeError>(HasSubstr("interp of 'x'")));
  EXPECT_THAT([&] { interp(into(out), out, none, none); }, ThrowsMessage<ShapeError>(HasSubstr("no elements")));
  EXPECT_THAT(to_vector(out), ElementsAre(9, 9));
  EXPECT_THAT(to_vector(take(none, HostIndices("J", 0), Axis{0})), IsEmpty());
}

TEST(Simulation, EmptyPartsOfAJoinAreNotReadAndRaiseNoFlag) {
  constexpr auto program = [](auto x, auto k) {
    return 2 * hstack(1 / columns(roll(hstack(x, 4), 1, Axis{0}), 0, k), x);
  };
  const HostVector x("x", {1, 2});
  const Traps traps(trappable);
  EXPECT_THAT(to_vector(Host::run(program, x, 0)), ElementsAre(2, 4));
  EXPECT_THAT(to_vector(Host::run(program, x, 2)), ElementsAre(0.5, 2, 2, 4));
}

TEST(Simulation, TablesMayHaveAnyStride) {
  const Tensor<double, 2, Kokkos::HostSpace> table("table", {{1, 10}, {2, 30}, {2, 40}, {4, 0}});
  const HostVector x("x", {0, 1.5, 2, 3, 4, 9, NAN}), points = table.slice(all, 0).clone();
  for (const HostVector& xp : {points, HostVector(table.slice(all, 0))}) {
    EXPECT_THAT(to_vector(interp(x, xp, table.slice(all, 1))), ElementsAre(10, 20, 40, 20, 0, 0, IsNan()));
    EXPECT_THAT(to_vector(searchsorted(xp, x)), ElementsAre(0, 1, 1, 3, 3, 4, 4));
  }
  EXPECT_THAT(to_vector(interp(x, points.slice(Range{1, 2}), points.slice(Range{3, 4}))), testing::Each(4));
}

TEST(Simulation, ARollBackReadsNoNeighbour) {
  constexpr auto program = [](auto u) { return roll(roll(roll(u, 1, Axis{0}), 1, Axis{1}) * u, -1, Axis{0}); };
  constexpr auto direct = [](auto u) { return roll(u, 1, Axis{1}) * roll(u, -1, Axis{0}); };
  const auto u = tensor<double, Kokkos::HostSpace>(matrix(5, 7, 1));
  EXPECT_EQ(Host::explain(program, u), Host::explain(direct, u));
  EXPECT_TRUE(array_equal(Host::run(program, u), Host::run(direct, u)));
}

TEST(Simulation, CarriesTakeTheTypesThatReachThem) {
  constexpr auto delay = [](auto carries, auto a) { return std::tuple{a, std::get<0>(carries), std::get<1>(carries)}; };
  const Tensor<float, 1, Kokkos::HostSpace> x("x", {0.5, 1.5, 2.5, 3.5});
  const Tensor<float, 1, Kokkos::HostSpace> late = std::get<2>(scan(delay, std::tuple{0, 0.0, 0}, Axis{0}, x));
  EXPECT_THAT(to_vector(late), ElementsAre(0, 0, 0.5, 1.5));
  constexpr auto exchange = [](auto carries, auto) { return std::tuple{std::get<1>(carries), std::get<0>(carries)}; };
  EXPECT_THAT(to_vector(std::get<0>(scan(exchange, std::tuple{1, 0.5}, Axis{0}, x))), ElementsAre(0.5, 1, 0.5, 1));
}

struct SquareAndCube {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(double x) const { return {x * x, x * x * x}; }
};

TEST(Simulation, SeveralResultsOfAFunctorGoAnywhere) {
  constexpr auto program = [](auto x) {
    auto [square, cube] = weft::map(SquareAndCube{}, sum(x, Axis{1}));
    constexpr auto add_cubes = [](auto carry, auto a) { return carry + std::get<1>(weft::map(SquareAndCube{}, a)); };
    return scan(add_cubes, 0, Axis{0}, cube - mean(square));
  };
  EXPECT_THAT(to_vector(Host::run(program, Tensor<double, 2, Kokkos::HostSpace>("x", {{1, 0}, {1, 2}}))),
              ElementsAre(-64, 10584));
}

TEST(Simulation, NeedsNoPassBeyondItsOwn) {
  const Tensor<double, 2, Kokkos::HostSpace> u("u", 300, 200);
  const auto expect_one = [&](auto program) { EXPECT_THAT(Host::explain(program, u), StartsWith("1 pass, 0 bytes")); };
  expect_one([](auto x) { return diff(exp(diff(x, Axis{1})), Axis{1}); });
  expect_one([](auto x) { return 2 * flip(x * x, Axis{0}); });
  expect_one([](auto x) { return exp(concatenate(Axis{0}, x * x, 1, x)); });
  expect_one([](auto x) { return take(x, row_argmax(x), Axis{0}, OutOfRange::wrap); });
  constexpr auto both_ways = [](auto x) {
    constexpr auto decay = [](auto carry, auto a) { return carry / 2 + a; };
    return flip(scan(decay, 0, Axis{1}, flip(scan(decay, 0, Axis{1}, x), Axis{1})), Axis{1});
  };
  EXPECT_THAT(Host::explain(both_ways, u), StartsWith("1 pass"));
  EXPECT_THAT(to_vector(Host::run(both_ways, Tensor<double, 2, Kokkos::HostSpace>("u", {{8, 0, 4}}))),
              ElementsAre(11.5, 7, 6));
}

}  // namespace
}  // namespace weft::test
