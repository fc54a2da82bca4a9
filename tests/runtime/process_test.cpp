// Each of these starts and ends Kokkos, and so runs in a process of its own.
#include <weft/weft.hpp>

#include <gmock/gmock.h>

#include <filesystem>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace weft::test {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
using testing::Each;

/// Calls from every layer, each long enough for all threads.
template <class Exec>
void check_calls() {
  using Space = typename Exec::memory_space;
  constexpr Index n = 100'000;
  const Exec exec;
  const Buffer<double, Space> zeros(exec, "zeros", n);
  const Tensor<double, 2, Space> X(exec, "X", n, 8);
  assign(exec, X, 0.5);
  const auto sums = row_sum(exec, X).slice(all, 0);
  blas::axpy(exec, 2, sums, zeros);
  blas::axpby(exec, 1, sums, 0.5, zeros);
  blas::scal(exec, 0.25, zeros);
  EXPECT_EQ(blas::dot(exec, zeros, sums), 8.0 * n);
  EXPECT_THAT(to_vector<int>(exec, zeros.clone(exec)), Each(2));
  EXPECT_EQ((CsrMatrix<double, int, Space>::from_dense(exec, X).nnz()), 8 * n);

  const std::string path = testing::TempDir() + "weft_" + std::to_string(std::random_device()());
  save_csv(exec, path, X.slice(Range{0, n / 4}, all));
  EXPECT_THAT(to_vector(load_csv<double, Space>(path)), Each(0.5));
  std::filesystem::remove(path);
}

template <class Outer, class Inner>
void check_calls_in_kernel() {
  Kokkos::parallel_for("test::outer", Kokkos::RangePolicy<Outer>(0, 2).set_chunk_size(1),
                       [](int) { check_calls<Inner>(); });
}

TEST(Nested, InAHostKernel) {
  const Kokkos::ScopeGuard kokkos;
  check_calls_in_kernel<Host, Host>();
  check_calls_in_kernel<Host, Kokkos::DefaultExecutionSpace>();
#ifdef KOKKOS_ENABLE_SERIAL
  check_calls_in_kernel<Kokkos::Serial, Kokkos::Serial>();
#endif
}

TEST(Nested, InAHostKernelThatAToolWatches) {
  const Kokkos::ScopeGuard kokkos;
  Kokkos::Tools::Experimental::set_begin_parallel_for_callback([](const char*, std::uint32_t, std::uint64_t*) {});
  check_calls_in_kernel<Host, Host>();
}

TEST(Nested, InAnOpenMpRegion) {
#ifdef KOKKOS_ENABLE_OPENMP
  const Kokkos::ScopeGuard kokkos;
#pragma omp parallel num_threads(3)
  check_calls<Host>();
#else
  GTEST_SKIP() << "needs OpenMP";
#endif
}

TEST(Nested, OnAThreadOfTheApplication) {
  const Kokkos::ScopeGuard kokkos;
  const std::jthread other(check_calls<Host>);
  check_calls<Host>();
}

/// On a GPU, such scattered elements come to the host through a stream of weft's own.
std::vector<int> write_and_read(const Buffer<int>& b, int value) {
  const auto even = b.slice({0, b.size(), 2});
  assign(even, value);
  return to_vector(even);
}

TEST(Finalize, AHookMayMakeTheFirstCall) {
  int runs = 0;
  Kokkos::initialize();
  Kokkos::push_finalize_hook([&] {
    ++runs;
    EXPECT_THAT(write_and_read(Buffer<int>("b", 1000), 3), Each(3));
  });
  Kokkos::finalize();
  EXPECT_EQ(runs, 1);
}

TEST(Finalize, TheLastHookMayReadABuffer) {
  Buffer<int> b;
  std::vector<int> read;
  Kokkos::initialize();
  Kokkos::push_finalize_hook([&] { read = write_and_read(b, 4); });
  b = Buffer<int>("b", 1000);
  write_and_read(b, 3);
  Kokkos::finalize();
  EXPECT_EQ(read, std::vector<int>(500, 4));
}

TEST(Finalize, ThePoolMayBeReleasedAfterwards) {
  Kokkos::initialize();
  write_and_read(Buffer<int>("b", 1000), 3);
  Kokkos::finalize();
  release_pool();
  EXPECT_EQ(pool_statistics().bytes_idle, 0);
}

}  // namespace
}  // namespace weft::test
