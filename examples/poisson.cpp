// Poisson's equation on a square, by conjugate gradients. On a small grid a GPU spends its time on launches, so with
// CUDA the iterations are captured in a graph once, and replayed.
#include "arguments.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using weft::Axis;
using weft::Index;
using weft::into;
using Work = std::function<void()>;

/// Gives the next u, residual r, direction p and squared norm of r. Once r is zero, it changes nothing.
constexpr auto step = weft::fuse([](auto u, auto r, auto p, auto norm) {
  auto q =
      4 * p - shift(p, 1, Axis{0}, 0) - shift(p, -1, Axis{0}, 0) - shift(p, 1, Axis{1}, 0) - shift(p, -1, Axis{1}, 0);
  auto alpha = where(norm == 0, 0, norm / sum(p * q));
  auto next = r - alpha * q;
  auto next_norm = sum(next * next);
  return std::tuple{u + alpha * p, next, next + where(norm == 0, 0, next_norm / norm) * p, next_norm};
});

#ifdef KOKKOS_ENABLE_CUDA
void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// Gives work that replays what `work` queues.
Work captured(const Exec& exec, const Work& work) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  check(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal));
  work();
  check(cudaStreamEndCapture(exec.cuda_stream(), &graph));
  check(cudaGraphInstantiate(&ready, graph, 0));
  check(cudaGraphDestroy(graph));
  const std::shared_ptr<CUgraphExec_st> owned(ready, cudaGraphExecDestroy);
  return [exec, owned] { check(cudaGraphLaunch(owned.get(), exec.cuda_stream())); };
}
#endif

/// Solves -Δu = 1 with u = 0 on the edges, at n by n inner points. `prepare` turns some steps into the work to repeat.
void solve(const char* how, const Exec& exec, Index n, const std::function<Work(const Work&)>& prepare) {
  constexpr int steps_between_looks = 20;
  const double h = 1 / static_cast<double>(n + 1), first_norm = std::pow(static_cast<double>(n) * h * h, 2);
  const weft::Tensor<double, 2> u(exec, "u", n, n), r(exec, "r", n, n), p(exec, "p", n, n);
  const weft::Tensor<double, 0> norm(exec, "norm");
  weft::assign(exec, r, h * h);
  weft::assign(exec, p, r);
  weft::assign(exec, norm, first_norm);

  const Work some_steps = prepare([&] {
    for (int i = 0; i < steps_between_looks; ++i) step(exec, into(u, r, p, norm), u, r, p, norm);
  });
  some_steps();  // The first launches load the kernels, and are not timed.
  exec.fence();
  const Kokkos::Timer timer;
  long long steps = 0;
  do {
    some_steps();
    steps += steps_between_looks;
  } while (norm.item() > 1e-24 * first_norm);
  const double microseconds = 1e6 * timer.seconds() / static_cast<double>(steps);
  std::printf("%s: %lld steps of %.1f us, peak %.10f\n", how, steps + steps_between_looks, microseconds,
              weft::max(exec, u).item());
}

constexpr const char* usage = R"(usage: poisson [POINTS]

Solves Poisson's equation at POINTS by POINTS (255) inside the unit square. With CUDA, it does so again from a graph.
)";

void run(const std::vector<std::string>& words) {
  if (words.size() > 1) throw std::invalid_argument(std::string("expected one number or none\n") + usage);
  const Index n = words.empty() ? 255 : positive_integer(words[0], "POINTS", 15);
  solve("called", Exec(), n, [](const Work& work) { return work; });
#ifdef KOKKOS_ENABLE_CUDA
  const Exec exec = Kokkos::Experimental::partition_space(Exec(), std::vector{1})[0];
  solve("replayed", exec, n, [&](const Work& work) { return captured(exec, work); });
#endif
}

}  // namespace

int main(int argc, char** argv) { return run_example("poisson", usage, argc, argv, run); }
