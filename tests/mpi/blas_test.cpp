#include <mpi/ranks.hpp>
#include <support/dual.hpp>

#include <complex>
#include <vector>

namespace weft::test {
namespace {

TEST(DistributedBlas, ReducesTheWholeVector) {
  using Z = std::complex<double>;
  const Tensor<double, 1> x("x", {1, 6, 2, -6, 6, -0.5, 0.5}), y("y", {1, 1, 2, 2, 3, 4, 8});
  const Tensor<float, 1> big("big", {0x1p24F, 1, 1, 0, 0, 0, 1}), ones = full<float>({7}, 1);
  const Tensor<Z, 1> z("z", {Z(3, 4), 0, 0, Z(-5, 12), 0, 0, Z(0, 1)});
  for (const Range cut : cuts_of(7)) {
    const auto own = [&](const auto& whole) { return spread(whole.slice(cut)); };
    const int before = collectives;
    EXPECT_EQ(blas::dot(own(x), own(y)), 19);
    EXPECT_EQ(blas::nrm2(own(y)), std::sqrt(99.0));
    EXPECT_EQ(blas::dotc(own(z), own(z)), Z(195, 0));
    EXPECT_EQ(blas::dot(own(z), own(z)), Z(-127, -96));
    EXPECT_EQ(blas::asum(own(z)), 25);
    EXPECT_EQ(blas::dsdot(own(big), own(ones)), 0x1p24 + 3);
    EXPECT_EQ(blas::sdsdot(-0x1p24F, own(big), own(ones)), 3);
    EXPECT_EQ(blas::iamax(own(x)), 1);
    EXPECT_EQ(blas::iamin(own(x)), 5);
    EXPECT_EQ(collectives - before, 9);

    const Tensor<Index, 0> position("position");
    blas::iamax(Kokkos::DefaultExecutionSpace(), into(position), own(y));
    EXPECT_EQ(position.item(), 6);
  }
}

TEST(DistributedBlas, KeepsTheSpecialCases) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  for (const Range cut : cuts_of(4)) {
    const auto own = [&](std::initializer_list<double> values) {
      return spread(Tensor<double, 1>("x", values).slice(cut));
    };
    EXPECT_DOUBLE_EQ(blas::nrm2(own({3e200, 0, 1e-200, 4e200})), 5e200);
    EXPECT_DOUBLE_EQ(blas::nrm2(own({3e-200, 0, 0, 4e-200})), 5e-200);
    EXPECT_EQ(blas::iamax(own({4, 9, nan, nan})), 2);
  }
  const Buffer<double> none("none", 0);
  EXPECT_EQ(blas::iamax(spread(none)), -1);
  EXPECT_EQ(blas::nrm2(spread(none)), 0);
}

TEST(DistributedBlas, TakesLongBlocksAndUpdatesThemInPlace) {
  constexpr Index length = 300001;
  const auto x = full<double>({length}, 1), y = full<double>({length}, 2);
  blas::axpy(own_rank(), spread(x), spread(y));
  EXPECT_EQ(blas::dot(spread(x), spread(y)), length * all_ranks() * (all_ranks() + 3) / 2);
  EXPECT_EQ(blas::iamax(spread(y)), length * (all_ranks() - 1));
}

TEST(DistributedBlas, TakesTheArraysThatCodesHold) {
  const auto dual = stale_dual<TwoCopies<double*>>(3);
  blas::scal(2, spread(dual));
  EXPECT_TRUE(dual.need_sync_host());
  EXPECT_EQ(blas::asum(spread(dual)), 12 * all_ranks());
  EXPECT_EQ(blas::asum(spread(stale_dual<TwoCopies<double*>>(3))), 6 * all_ranks());

  std::vector<double> values{1, 2};
  const auto named = distributed(values, MPI_COMM_WORLD);
  const auto temporary = distributed(std::vector<double>{10, 20}, MPI_COMM_WORLD);
  blas::axpy(1, temporary, named);
  EXPECT_EQ(values, (std::vector<double>{11, 22}));
  EXPECT_EQ(blas::dot(named, temporary), 550 * all_ranks());
}

}  // namespace
}  // namespace weft::test
