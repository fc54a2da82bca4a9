#include "timing.hpp"

#include <algorithm>
#include <vector>

namespace weft::bench {
namespace {

/// A GPU runs several calls back to back, so that the time to start the first and to notice the last hardly counts.
double seconds(const Work& work) {
  constexpr int calls = on_gpu ? 5 : 1;
  Kokkos::fence();
  const Kokkos::Timer timer;
  for (int i = 0; i < calls; ++i) work();
  Kokkos::fence();
  return timer.seconds() / calls;
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace

void measure(benchmark::State& state, double bytes, const Work& program, const Work& peer) {
  const auto from = randomised(Vector<double>("from", elements<float> / 2), 1);
  const Vector<double> to("to", from.size());
  const Work copy = [&] { Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), to, from); };

  std::vector<double> own, copies, peers;
  while (state.KeepRunning()) {
    copies.push_back(seconds(copy));
    own.push_back(seconds(program));
    if (peer) peers.push_back(seconds(peer));
    state.SetIterationTime(own.back());
  }
  const double copy_rate = 2.0 * static_cast<double>(from.size() * sizeof(double)) / median(copies);
  state.counters["median_ms"] = 1e3 * median(own);
  state.counters["copy_GB/s"] = copy_rate / 1e9;
  state.counters["of_copy"] = bytes / median(own) / copy_rate;
  if (peer) state.counters["speed_up"] = median(peers) / median(own);
}

void configure(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(9)->UseManualTime()->Unit(benchmark::kMillisecond);
}

}  // namespace weft::bench
