// Scalars that stay on the device, and calls from several threads.
#include <blas/sample.hpp>
#include <support/capture.hpp>
#include <support/gate.hpp>
#include <support/streams.hpp>

#include <weft/backends/parallel.hpp>

#include <optional>
#include <thread>

namespace weft::test {
namespace {

struct Quotient {
  double* to;
  const double *numerator, *denominator;
  double sign;

  KOKKOS_FUNCTION void operator()(Index) const { *to = sign * *numerator / *denominator; }
};

/// Lets the next kernel of its stream start at once, where a GPU can, and writes only much later.
struct LateWrite {
  double* to;

  KOKKOS_FUNCTION void operator()(Index) const {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
    Spin()(0);
    *static_cast<volatile double*>(to) = 3;
  }
};

/// The product with tridiag(-1, 4, -1).
void multiply(const Exec& exec, const Buffer<double>& x, const Buffer<double>& y) {
  const Range head{0, x.size() - 1}, tail{1, x.size()};
  blas::axpby(exec, 4, x, 0, y);
  blas::axpy(exec, -1, x.slice(head), y.slice(tail));
  blas::axpy(exec, -1, x.slice(tail), y.slice(head));
}

TEST(Streams, ConjugateGradientsNeverWaitForTheDevice) {
  constexpr Index n = long_length;
  const Exec exec = new_instance();
  std::vector<double> solution(n);
  for (Index i = 0; i < n; ++i) solution[i] = static_cast<double>(i * i % 17);
  const Buffer<double> exact("exact", solution), x("x", n), r("r", n), p("p", n), q("q", n);
  const Tensor<double, 0> old_rr("old_rr"), rr("rr"), pq("pq"), step("step");
  const auto divide = [&](const auto& a, const auto& b, double sign) {
    const Quotient quotient{step.device_overwrite(exec).data(), a.device_read(exec).data(), b.device_read(exec).data(),
                            sign};
    detail::for_each_index("test::divide", exec, 1, quotient);
  };
  const auto iterate = [&] {
    multiply(exec, p, q);
    blas::dot(exec, into(old_rr), r, r);
    blas::dot(exec, into(pq), p, q);
    divide(old_rr, pq, 1);
    blas::axpy(exec, step, p, x);
    divide(old_rr, pq, -1);
    blas::axpy(exec, step, q, r);
    blas::dot(exec, into(rr), r, r);
    divide(rr, old_rr, 1);
    blas::axpby(exec, 1, r, step, p);
  };
  multiply(exec, exact, r);
  blas::copy(exec, r, p);
  iterate();  // Loading a kernel for the first time may wait.
  {
    std::optional<Gate> gate;
    if (Gate::can_hold()) gate.emplace(std::vector{exec});
    for (int i = 0; i < 24; ++i) iterate();
    EXPECT_TRUE(!gate || gate->is_holding());
  }
  for (const auto& scalar : {old_rr, rr, pq, step}) EXPECT_EQ(scalar.transfers().bytes_to_host, 0);
  blas::axpy(exec, -1, exact, x);
  EXPECT_LT(blas::nrm2(exec, x), 1e-12 * blas::nrm2(exec, exact));
}

TEST(Streams, AlphaMayComeFromThePreviousKernelOnAnyStream) {
  const Exec first = new_instance();
  for (const Exec& second : {first, new_instance()}) {
    const Buffer<double> x("x", {1, 2, 3}), y("y", {1, 0, 1});
    const auto alpha = in_tensor(100.0);
    keep_busy(first);
    blas::dot(first, into(alpha), x, y);
    blas::axpy(second, alpha, x, y);
    blas::scal(first, alpha, x);
    EXPECT_EQ(y.host_read()[2], 13);
    EXPECT_EQ(x.host_read()[2], 12);
  }
}

TEST(Streams, AKernelThatStartsEarlyAwaitsTheOneBefore) {
  const Exec exec = new_instance();
  const Buffer<double> memory("x", 1);
  for (int round = 0; round < 3; ++round) {  // Loading a kernel for the first time may wait.
    const auto x = memory.device_write(exec);
    detail::for_each_index("test::late_write", exec, 1, LateWrite{x.data()});
    blas::scal(exec, 2, x);
    blas::scal(exec, 5, x);
    EXPECT_EQ(memory.host_read()[0], 30);
  }
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(Streams, AGraphReplaysRightOrItsCaptureThrows) {
  const Exec exec = new_instance();
  const Buffer<double> x(exec, "x", std::vector<double>(long_length, 1)), y(exec, "y", long_length);
  const Tensor<double, 0> s("s");
  const auto waits = [&] { blas::asum(exec, x); };
  EXPECT_THAT([&] { Captured(exec, waits); }, testing::ThrowsMessage<Error>(testing::HasSubstr("cannot be captured")));
  blas::dot(exec, into(s), x, y);
  const Captured graph(exec, [&] {
    blas::axpy(exec, 2, x, y);
    blas::dot(exec, into(s), x, y);
  });
  for (int replays = 1; replays <= 3; ++replays) {
    graph.replay();
    EXPECT_EQ(s.item(), 2.0 * replays * long_length);
  }
}
#endif

TEST(Streams, ThreadsMayCallAtOnce) {
  // Raw pointers are ordered by their stream alone. A step out of order, or another thread's result, changes a value.
  const auto work = [](const Exec& exec, Index n, double c) {
    const Buffer<double> seed(exec, "seed", std::vector{c}), x_memory(exec, "x", n), y_memory(exec, "y", n);
    const PointerView<const double> fill(seed.device_read(exec).data(), n, 0);
    const auto x = x_memory.device_write(exec), y = y_memory.device_write(exec);
    for (int round = 0; round < 50; ++round) {
      blas::copy(exec, fill, x);
      blas::copy(exec, fill, y);
      blas::axpy(exec, 5, x, y);
      blas::scal(exec, 0.5, y);
      blas::swap(exec, x, y);
      ASSERT_EQ(blas::dot(exec, x, y), 3 * c * c * static_cast<double>(n));
      ASSERT_EQ(blas::asum(exec, x.slice({0, n, 2})), 1.5 * c * static_cast<double>(n));
      ASSERT_DOUBLE_EQ(blas::nrm2(exec, y), c * std::sqrt(n));
    }
  };
  for (const Index n : {1024, on_gpu ? 1 << 18 : 1 << 16}) {
    for (const bool share_instance : {true, false}) {
      const std::jthread one(work, share_instance ? Exec() : new_instance(), n, 1.0);
      const std::jthread another(work, share_instance ? Exec() : new_instance(), n, 2.0);
      work(Exec(), n, 4.0);
    }
  }
}

}  // namespace
}  // namespace weft::test
