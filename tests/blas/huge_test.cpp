// Lengths past 2^32. These need 16 and 32 GiB, so they run only with --gtest_also_run_disabled_tests.
#include <blas/sample.hpp>

#include <cmath>

namespace weft::test {
namespace {

constexpr Index huge_length = (Index{1} << 32) + 5;

Kokkos::View<float*> huge_vector(float value) {
  Kokkos::View<float*> x(Kokkos::view_alloc("huge", Kokkos::WithoutInitializing), huge_length);
  const Buffer<float> one("one", {value});
  blas::copy(PointerView<const float>(one.device_read().data(), huge_length, 0), x);
  return x;
}

float element(const Kokkos::View<float*>& x, Index i) {
  float value = 0;
  Kokkos::deep_copy(value, Kokkos::subview(x, i));
  return value;
}

TEST(Huge, DISABLED_OneVector) {
  constexpr Index n = huge_length;
  const auto x = huge_vector(1);
  Kokkos::deep_copy(Kokkos::subview(x, n - 3), 0x1p16F);
  Kokkos::deep_copy(Kokkos::subview(x, n - 1), 0.5F);
  blas::scal(2, x);
  constexpr double squares = 4.0 * (n - 2) + 0x1p34 + 1;
  EXPECT_EQ(blas::dsdot(x, x), squares);
  EXPECT_EQ(blas::dot(x, x), static_cast<float>(squares));
  EXPECT_EQ(blas::nrm2(x), static_cast<float>(std::sqrt(squares)));
  EXPECT_EQ(blas::asum(x), static_cast<float>(2.0 * (n - 2) + 0x1p17 + 1));
  EXPECT_EQ(blas::iamax(x), n - 3);
  EXPECT_EQ(blas::iamin(x), n - 1);
  EXPECT_EQ(blas::iamax(PointerView(x).reversed()), 2);

  // Few elements, but at offsets that do not fit 32 bits.
  const auto sparse = PointerView(x).slice({2, n, 1 << 16});
  blas::scal(3, sparse);
  EXPECT_EQ(blas::dsdot(sparse, sparse), 36.0 * 0x1p16 + 9 * 0x1p34);
  EXPECT_EQ(blas::dot(sparse, sparse), static_cast<float>(36.0 * 0x1p16 + 9 * 0x1p34));
}

TEST(Huge, DISABLED_TwoVectors) {
  constexpr Index n = huge_length;
  const auto x = huge_vector(1), y = huge_vector(2);
  blas::axpy(3, x, y);                                   // 1, 5
  blas::axpby(2, y, -3, x);                              // 7, 5
  blas::swap(x, PointerView(y).reversed());              // 5, 7
  blas::rot(x, y, 2, 1);                                 // 17, 9
  blas::rotm(x, y, std::vector<float>{0, 0, -1, 2, 0});  // 35, -8
  EXPECT_EQ(blas::dsdot(x, y), -280.0 * n);
  EXPECT_EQ(element(x, n - 1), 35);
  blas::copy(y, x);
  EXPECT_EQ(blas::dsdot(x, y), 64.0 * n);
}

}  // namespace
}  // namespace weft::test
