// Calls arrive where the table in docs/blas.md says, by what Kokkos Tools sees.
#include <blas/sample.hpp>
#include <support/recorder.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/route.hpp>
#include <weft/core/conversion.hpp>

#include <KokkosKernels_config.h>

#include <algorithm>
#include <functional>
#include <future>
#include <utility>

namespace weft::test {
namespace {

namespace level1 = detail::level1;
using detail::ElementType;

// A cuBLAS region opens even where Kokkos Kernels then falls back, so it counts only if none of its kernels ran.
std::string route_of(const std::function<void()>& call) {
  using testing::StartsWith;
  using testing::Value;
  call();  // Lets Kokkos and the pool grow their scratch.
  const Recorder seen;
  call();
  EXPECT_THAT(seen.allocations, testing::IsEmpty());
  // weft may add a kernel that sets scalars up, or finishes a sum.
  if (Value(seen.kernels, testing::Contains(StartsWith("KokkosBlas")))) return "Kernels";
  if (Value(seen.regions, testing::Contains(testing::HasSubstr("TPL_CUBLAS")))) return "cuBLAS";
  if (seen.kernels.empty()) return "none";
  if (Value(seen.kernels, testing::Each(StartsWith("weft::blas::")))) return "weft";
  return testing::PrintToString(seen.kernels);
}

/// The routines that do not come to weft's kernels, and where they go instead.
template <class T, class A>
std::string delegated(Index n, Index x_stride, Index y_stride, const A& alpha) {
  const Sample<T> x_sample(n, x_stride), y_sample(n, y_stride);
  const auto x = x_sample.view(), y = y_sample.view();
  const auto sum = in_tensor(T());
  const std::pair<const char*, std::function<void()>> calls[] = {
      {"dot", [&] { blas::dot(x, y); }},
      {"dotc", [&] { blas::dotc(into(sum), x, y); }},
      {"nrm2", [&] { blas::nrm2(y); }},
      {"asum", [&] { blas::asum(y); }},
      {"iamax", [&] { blas::iamax(y); }},
      {"iamin", [&] { blas::iamin(y); }},
      {"copy", [&] { blas::copy(x, y); }},
      {"swap", [&] { blas::swap(x, y); }},
      {"scal", [&] { blas::scal(alpha, y); }},
      {"axpy", [&] { blas::axpy(alpha, x, y); }},
      {"axpby", [&] { blas::axpby(alpha, x, alpha, y); }},
      {"rot", [&] { blas::rot(x, y, 0.5, alpha); }},
  };
  std::string text;
  for (const auto& call : calls) {
    const std::string route = route_of(call.second);
    if (route != "weft") text += (text.empty() ? "" : " ") + std::string(call.first) + ':' + route;
  }
  return text;
}

#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
constexpr bool has_host_blas = true;
#else
constexpr bool has_host_blas = false;
#endif

TEST(HostBlas, TakesNoWorkFromSeveralThreads) {
  const Kokkos::DefaultHostExecutionSpace host;
  if (!has_host_blas || host.concurrency() == 1) GTEST_SKIP() << "needs a host's BLAS, and several threads";
  constexpr Index n = 300;
  const Buffer<double, Kokkos::HostSpace> ones("ones", std::vector<double>(n * n, 1)), c("c", n * n);
  const detail::GemmMatrix<double> factor{ones.device_write().data(), n, n, n, 1};
  const Recorder seen;
  detail::multiply<double>(host, {{c.device_overwrite().data(), n, n, n, 1}, factor, factor});
  blas::axpy(2, ones, c);
  blas::scal(0.5, c);
  EXPECT_THAT(seen.kernels, testing::ElementsAre("weft::gemm", "weft::blas::axpy", "weft::blas::scal"));
  EXPECT_THAT(to_vector(c), testing::Each(151));
}

class Routes : public testing::Test {
 protected:
  static constexpr Index limit = on_gpu ? level1::short_bytes_on_gpu : level1::short_bytes_on_host;
  static constexpr Index n = on_gpu ? limit + 1 : long_length;
  const ComplexDouble i{0.5, 0.5};

  const level1::Routing before = std::exchange(level1::routing(), level1::Routing::by_speed);

  ~Routes() override { level1::routing() = before; }

  void SetUp() override {
    if (on_gpu && !detail::kokkos_kernels::has_vendor_blas(Kokkos::DefaultExecutionSpace()))
      GTEST_SKIP() << "no cuBLAS";
    if (has_host_blas || Kokkos::DefaultHostExecutionSpace::name() == std::string("Serial"))
      GTEST_SKIP() << "the host has other routes";
  }

  static std::string either(const std::string& host, const std::string& gpu) { return on_gpu ? gpu : host; }
};

const std::string updates = "scal:Kernels axpy:Kernels axpby:Kernels";
const std::string vendor_updates = "scal:cuBLAS axpy:cuBLAS axpby:Kernels";
const std::string sums = "dot:Kernels dotc:Kernels nrm2:Kernels asum:Kernels";

TEST_F(Routes, Short) {
  const std::string contiguous = either("", "swap:cuBLAS " + vendor_updates);
  EXPECT_EQ(delegated<double>(limit / 8, 1, 1, 2), contiguous);
  EXPECT_EQ(delegated<float>(limit / 4, -1, -1, 2), contiguous);
  EXPECT_EQ(delegated<ComplexFloat>(limit / 8, 1, 1, i), contiguous);
  EXPECT_EQ(delegated<ComplexDouble>(9, 1, 1, 2), contiguous);
  EXPECT_EQ(delegated<double>(limit / 8, 1, 2, 2), either("", "swap:Kernels " + updates));
}

TEST_F(Routes, LongAndContiguous) {
  const std::string norms = "nrm2:Kernels asum:Kernels ";
  EXPECT_EQ(delegated<double>(limit / 8 + 1, 1, 1, 2), either(updates, sums + " swap:cuBLAS " + vendor_updates));
  EXPECT_EQ(delegated<double>(n, 1, 1, 2), either(updates, sums + " " + vendor_updates));
  EXPECT_EQ(delegated<float>(n, 1, 1, 2), either(updates, ""));
  EXPECT_EQ(delegated<ComplexDouble>(n, -1, -1, 2), either(updates, norms + vendor_updates));
  EXPECT_EQ(delegated<ComplexDouble>(n, 1, 1, i), either("", norms + vendor_updates));
  EXPECT_EQ(delegated<ComplexFloat>(n, 1, 1, i), either("", vendor_updates));
}

TEST_F(Routes, LongAndStrided) {
  const std::string on_cpu = "axpy:Kernels axpby:Kernels";
  EXPECT_EQ(delegated<double>(n, 1, 2, 2), either(on_cpu, sums + " swap:Kernels " + updates));
  EXPECT_EQ(delegated<float>(n, -2, -2, 2), either(on_cpu, "swap:Kernels " + updates));
  EXPECT_EQ(delegated<ComplexFloat>(n, 1, 2, i), either("axpby:Kernels", updates));
  const std::string complex_updates = detail::kokkos_kernels::version() >= 40300 ? on_cpu : "axpby:Kernels";
  EXPECT_EQ(delegated<ComplexDouble>(n, 1, 2, i), either("dotc:Kernels " + complex_updates, updates));
  EXPECT_EQ(delegated<ComplexFloat>(n, 1, 2, 2), "");
}

TEST_F(Routes, HugeOnAGpu) {
  if (!on_gpu) GTEST_SKIP() << "needs a GPU";
  using level1::Routine;
  const auto delegates = [](Routine routine, ElementType type, Index stride) {
    level1::Call call{routine, type, level1::huge_bytes_on_gpu, stride, stride};
    call.returns_number = true;
    return level1::choose_route(Kokkos::DefaultExecutionSpace(), call) == level1::Route::kokkos_kernels;
  };
  EXPECT_TRUE(delegates(Routine::dotc, ElementType::complex128, 1));
  for (const Index stride : {1, 2}) {
    for (const Routine routine : {Routine::nrm2, Routine::scal, Routine::rot})
      EXPECT_EQ(delegates(routine, ElementType::float64, stride), stride == 2) << name_of(routine);
  }
}

TEST_F(Routes, WhatKokkosKernelsLacksOrGetsWrong) {
  const std::string y_alone = either("scal:Kernels", "nrm2:Kernels asum:Kernels scal:cuBLAS");
  EXPECT_EQ(delegated<double>(n, -1, 1, 2), y_alone);
  EXPECT_EQ(delegated<double>(n, 0, 1, 2), y_alone);
  EXPECT_EQ(delegated<double>(n, 1, 0, 2), "");
  EXPECT_EQ(delegated<double>(n, 1, 1, in_tensor(2.0)), either("", sums));
  EXPECT_EQ(delegated<double>(n, 1, 1, 0), either("", sums + " ") + "axpy:none axpby:Kernels");

  const Buffer<ComplexDouble> x("x", n), y("y", n);
  EXPECT_EQ(route_of([&] { blas::axpby(i, x, 2, y); }), "weft");
  const Buffer<float> a("a", n), b("b", n);
  EXPECT_EQ(route_of([&] { blas::dsdot(a, b), blas::sdsdot(1, a, b); }), "weft");
  EXPECT_EQ(route_of([&] { blas::rotm(a, b, std::vector<float>(5)); }), "weft");
  const Tensor<float, 1> t(a);
  EXPECT_EQ(route_of([&] { blas::rotg(t.slice(0), t.slice(1), t.slice(2), t.slice(3)); }), "weft");
  EXPECT_EQ(route_of([&] { blas::rotmg(t.slice(0), t.slice(1), t.slice(2), t.slice(3), b.slice({0, 5})); }), "weft");
}

TEST_F(Routes, OnRequestKokkosKernelsTakesAllThatItGetsRight) {
  level1::routing() = level1::Routing::kokkos_kernels;
  const auto pairs = [](const std::string& text) { return detail::kokkos_kernels::version() >= 40100 ? text : ""; };
  const std::string vendor = either("Kernels", "cuBLAS"), norm = either("", " nrm2:Kernels");
  const std::string swap = pairs(" swap:" + vendor), rot = pairs(" rot:" + vendor);
  const std::string contiguous = " " + either(updates, vendor_updates), strided = " " + updates;
  const std::string dots = "dot:Kernels dotc:Kernels";
  EXPECT_EQ(delegated<double>(9, 1, 1, 2), dots + norm + " asum:Kernels" + swap + contiguous + rot);

  const Buffer<float> a("a", 9), b("b", 9);
  if (detail::kokkos_kernels::version() >= 40500) {
    EXPECT_EQ(delegated<float>(9, 1, 1, 2), dots + " nrm2:Kernels" + swap + contiguous + rot);
    EXPECT_EQ(delegated<float>(9, 2, 3, 2), dots + " nrm2:Kernels swap:Kernels" + strided + " rot:Kernels");
    EXPECT_EQ(delegated<float>(9, 1, 1, in_tensor(2.0F)), dots + " nrm2:Kernels" + swap + rot);
    EXPECT_EQ(delegated<ComplexDouble>(9, 2, 2, i), "dotc:Kernels" + strided);
    EXPECT_EQ(delegated<ComplexFloat>(9, 1, 1, i), "dotc:Kernels nrm2:Kernels" + swap + contiguous);
    EXPECT_EQ(route_of([&] { blas::dsdot(a, b); }), "Kernels");
    EXPECT_EQ(route_of([&] { blas::sdsdot(1, a, b); }), "Kernels");
  } else {
    EXPECT_EQ(route_of([&] { blas::dot(a, b), blas::dsdot(a, b), blas::nrm2(a); }), "weft");
  }
  EXPECT_EQ(route_of([&] { blas::rotm(a, b, std::vector<float>(5)); }), either("weft", "cuBLAS"));
}

// CTest runs this by itself, with WEFT_BLAS=cublas.
TEST(Routing, DISABLED_RefusesABadVariable) {
  const Buffer<double> x("x", 1), y("y", 1, Mirror::separate);
  y.set(0, 7);
  EXPECT_THAT([&] { blas::copy(x, y); }, testing::ThrowsMessage<Error>(testing::HasSubstr("WEFT_BLAS is \"cublas\"")));
  EXPECT_EQ(y.get(0), 7);
}

TEST_F(Routes, AxpbyWithABetaOfOneIsAxpy) {
  const Buffer<double> x("x", n), y("y", n);
  EXPECT_EQ(route_of([&] { blas::axpby(2, x, 1, y); }), either("Kernels", "cuBLAS"));
}

TEST_F(Routes, OtherInstancesAndThreadsGetTheSameBits) {
  const auto updated = [](const auto& exec, std::string* route) {
    Buffer<double, Kokkos::HostSpace> x("x", n), y("y", n);
    std::generate_n(x.host_overwrite().data(), n, [i = 0]() mutable { return 1.0 / ++i; });
    std::generate_n(y.host_overwrite().data(), n, [i = 0]() mutable { return 0.7 / (++i % 97 + 1); });
    *route = route_of([&] { blas::axpy(exec, 0.3, x, y); });
    return to_vector(y);
  };
  const Kokkos::DefaultHostExecutionSpace host;
  std::string on_main, elsewhere;
  const auto expected = updated(host, &on_main);
  EXPECT_TRUE(std::async(std::launch::async, updated, host, &elsewhere).get() == expected);
  EXPECT_EQ(on_main, "Kernels");
#ifdef KOKKOS_ENABLE_OPENMP
  EXPECT_EQ(elsewhere, KOKKOS_VERSION < 40000 ? "weft" : "Kernels");
#endif
#if defined(KOKKOS_ENABLE_SERIAL) && defined(KOKKOS_ENABLE_OPENMP)
  updated(Kokkos::Serial(), &elsewhere);
  EXPECT_EQ(elsewhere, "weft");
#endif
}

TEST_F(Routes, StdComplexMayBeAlignedOnlyAsItsParts) {
  using C = std::complex<double>;
  const Buffer<double> parts("parts", std::vector<double>(4 * n + 1, 1));
  const PointerView<C> both = parts.device_write().slice({1, 4 * n + 1}).reinterpret<C>();
  const auto x = both.slice({0, n}), y = both.slice({n, 2 * n});
  C sum;
  EXPECT_EQ(route_of([&] { blas::axpy(C(0, 1), x, y), sum = blas::dotc(x, y); }), "weft");
  EXPECT_EQ(sum, C(2.0 * n, 4.0 * n));  // After two calls y is (1 + 2i) x.
}

TEST_F(Routes, ALayoutStrideViewAtStrideOneCountsAsContiguous) {
  const Buffer<double> memory("memory", n);
  EXPECT_EQ(route_of([x = memory.device_write().view()] { blas::scal(2, x); }), either("Kernels", "cuBLAS"));
}

TEST_F(Routes, OnlyALongReductionHasASecondKernel) {
  const Index one_piece = (on_gpu ? level1::least_chunk_bytes : limit) / 8;
  for (const Index length : {one_piece, one_piece + 1}) {
    const Buffer<double> x("x", length);
    const Recorder seen;
    blas::iamax(x);
    EXPECT_EQ(seen.kernels, std::vector<std::string>(length == one_piece ? 1 : 2, "weft::blas::iamax"));
  }
}

TEST_F(Routes, LengthsNearTheLimitOfIntStayWithWeft) {
  const auto route = [](ElementType type, Index length) {
    return level1::choose_route(Kokkos::DefaultExecutionSpace(), {level1::Routine::axpy, type, length});
  };
  EXPECT_EQ(route(ElementType::float64, Index{1} << 30), level1::Route::kokkos_kernels);
  EXPECT_EQ(route(ElementType::float64, (Index{1} << 30) + 1), level1::Route::parallel);
  EXPECT_EQ(route(ElementType::complex128, (Index{1} << 29) + 1), level1::Route::parallel);
}

}  // namespace
}  // namespace weft::test
