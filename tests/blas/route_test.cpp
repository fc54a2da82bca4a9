#include <blas/sample.hpp>
#include <support/recorder.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/route.hpp>
#include <weft/weft.hpp>

#include <gmock/gmock.h>

#include <functional>
#include <limits>

namespace {

namespace blas = weft::blas;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using weft::Index;
using weft::test::Recorder;
using weft::test::Sample;

// Who did the work, by what Kokkos Tools saw. A cuBLAS region opens even where Kokkos Kernels then falls back, so
// it counts only if no kernel ran.
std::string route_of(const std::function<void()>& call) {
  call();  // Lets Kokkos and the pool grow their scratch.
  const Recorder seen;
  call();
  EXPECT_THAT(seen.allocations, IsEmpty());
  if (seen.kernels.empty()) return testing::Value(seen.regions, Contains(HasSubstr("TPL_CUBLAS"))) ? "cuBLAS" : "none";
  if (testing::Value(seen.kernels, ElementsAre(StartsWith("KokkosBlas::")))) return "Kokkos Kernels";
  if (testing::Value(seen.kernels, ElementsAre(StartsWith("weft::blas::")))) return "weft";
  return testing::PrintToString(seen.kernels);
}

template <class T>
class Routes : public testing::Test {
 protected:
  static constexpr Index n = 1001;
  const bool has_cublas = weft::detail::kokkos_kernels::has_cublas(Kokkos::DefaultExecutionSpace());
  const std::string vendor = has_cublas ? "cuBLAS" : "Kokkos Kernels";

  // A view of a new vector that lives as long as the test.
  weft::PointerView<T> at(Index stride) { return samples_.emplace_back(n, stride).view(); }

 private:
  std::vector<Sample<T>> samples_;
};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Routes, Reals, );

TYPED_TEST(Routes, Dot) {
  const auto route = [&](auto x, auto y) { return route_of([&] { blas::dot(x, y); }); };
  EXPECT_EQ(route(this->at(1), this->at(1)), "Kokkos Kernels");
  EXPECT_EQ(route(this->at(2), this->at(1)), "Kokkos Kernels");
  EXPECT_EQ(route(this->at(-2), this->at(-1)), "Kokkos Kernels");
  EXPECT_EQ(route(this->at(1), this->at(-1)), "weft");
  EXPECT_EQ(route(this->at(0), this->at(1)), "weft");

  const weft::Tensor<TypeParam, 0> s("s");
  const auto x = this->at(1);
  EXPECT_THAT(route_of([&] { blas::dot(weft::into(s), x, x); }),
              HasSubstr(sizeof(TypeParam) == sizeof(double) ? "Kokkos Kernels" : "KokkosBlas::dot"));
}

TYPED_TEST(Routes, Nrm2) {
  const auto route = [&](auto x) { return route_of([&] { blas::nrm2(x); }); };
  const std::string without_cublas = sizeof(TypeParam) == sizeof(double) ? "Kokkos Kernels" : "weft";
  EXPECT_EQ(route(this->at(1)), this->has_cublas ? "cuBLAS" : without_cublas);
  EXPECT_EQ(route(this->at(-1)), this->has_cublas ? "cuBLAS" : without_cublas);
  EXPECT_EQ(route(this->at(3)), without_cublas);
  EXPECT_EQ(route(this->at(0)), "weft");
}

TYPED_TEST(Routes, Axpy) {
  const auto route = [&](auto alpha, auto x, auto y) { return route_of([&] { blas::axpy(alpha, x, y); }); };
  EXPECT_EQ(route(2, this->at(1), this->at(1)), this->vendor);
  EXPECT_EQ(route(2, this->at(-1), this->at(-1)), this->vendor);
  EXPECT_EQ(route(2, this->at(1), this->at(2)), "Kokkos Kernels");
  EXPECT_EQ(route(2, this->at(-1), this->at(1)), "weft");
  EXPECT_EQ(route(2, this->at(1), this->at(0)), "weft");
  EXPECT_EQ(route(weft::Tensor<TypeParam, 0>("alpha"), this->at(1), this->at(1)), "weft");
  EXPECT_EQ(route(0, this->at(1), this->at(1)), "none");
}

TYPED_TEST(Routes, Scal) {
  const auto route = [&](auto alpha, auto x) { return route_of([&] { blas::scal(alpha, x); }); };
  EXPECT_EQ(route(2, this->at(1)), this->vendor);
  EXPECT_EQ(route(2, this->at(-1)), this->vendor);
  EXPECT_EQ(route(2, this->at(2)), "Kokkos Kernels");
  EXPECT_EQ(route(1, this->at(0)), "weft");
  EXPECT_EQ(route(0, this->at(1)), "weft");

  const auto x = this->at(1);
  const Kokkos::View<TypeParam*, Kokkos::LayoutStride> unit_stride(x.data(), Kokkos::LayoutStride(this->n, 1));
  EXPECT_EQ(route(2, unit_stride), this->vendor);
}

TEST(Routes, Nrm2StartsAgainWhereTheSquaresOverflow) {
  Sample<double> huge(std::vector{3e200, 4e200}, 2);
  const auto x = huge.view();
  EXPECT_THAT(route_of([&] { blas::nrm2(x); }), AllOf(HasSubstr("KokkosBlas::"), HasSubstr("weft::blas::nrm2")));
}

TEST(Routes, LengthsNearTheLimitOfIntStayWithWeft) {
  using namespace weft::detail::level1;
  const Kokkos::DefaultExecutionSpace exec;
  for (const Routine routine : {Routine::dot, Routine::nrm2, Routine::axpy, Routine::scal}) {
    EXPECT_EQ(choose_route(exec, {routine, false, Index{1} << 30}), Route::kokkos_kernels);
    EXPECT_EQ(choose_route(exec, {routine, false, std::numeric_limits<int>::max() - 1}), Route::parallel);
  }
}

}  // namespace
