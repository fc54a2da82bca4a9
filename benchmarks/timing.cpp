#include "timing.hpp"

#include <algorithm>
#include <optional>

namespace weft::bench {
namespace {

constexpr int rounds = 9;

/// The quicker of Kokkos's copy and a loop that all threads share.
class Copy {
 public:
  double bytes_per_second() const {
    const Kokkos::DefaultExecutionSpace exec;
    double time = seconds([&] { Kokkos::deep_copy(exec, to_, from_); }, on_gpu ? 5 : 1);
    if (!on_gpu) time = std::min(time, seconds([&] { copy_in_shares(); }, 1));
    return 2.0 * static_cast<double>(from_.size() * sizeof(double)) / time;
  }

 private:
  void copy_in_shares() const {
    const std::size_t size = from_.size(), threads = Kokkos::DefaultHostExecutionSpace().concurrency();
    Kokkos::parallel_for("copy", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, threads),
                         [&](std::size_t t) {
                           std::copy(from_.data() + size * t / threads, from_.data() + size * (t + 1) / threads,
                                     to_.data() + size * t / threads);
                         });
  }

  Vector<double> from_ = random_view<Vector<double>>("from", 1, elements<float> / 2);
  Vector<double> to_ = random_view<Vector<double>>("to", 1, elements<float> / 2);
};

const Copy& plain_copy() {
  static std::optional<Copy> copy;
  if (!copy) Kokkos::push_finalize_hook([] { copy.reset(); });
  return copy ? *copy : copy.emplace();
}

}  // namespace

double seconds(const Work& work, int calls) {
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

void measure(benchmark::State& state, double bytes, const Work& program, const std::vector<Peer>& peers,
             const Work& reset, const std::function<bool()>& is_right) {
  struct Runner : Peer {
    double first = 0;
    std::vector<double> times{};
  };
  std::vector<Runner> runners{{{"weft", program}}};
  for (const Peer& peer : peers) {
    if (peer.work) runners.push_back({peer});
  }
  for (Runner& runner : runners) {
    reset();
    runner.work();
    if (!is_right()) return state.SkipWithError(("wrong result from " + runner.name).c_str());
    runner.first = seconds(runner.work, 1);
  }

  std::vector<double> copies;
  while (state.KeepRunning()) {
    copies.push_back(plain_copy().bytes_per_second());
    for (Runner& runner : runners) {
      // A GPU runs calls back to back, so that the time to start the first and to notice the last hardly counts. Three
      // rounds are enough for a peer that is far behind.
      if (runner.times.size() < 3 || runner.first < 4 * runners[0].first)
        runner.times.push_back(seconds(runner.work, on_gpu && runner.first < 5e-3 ? 5 : 1));
    }
    state.SetIterationTime(runners[0].times.back());
  }
  for (const Runner& runner : runners)
    state.counters[&runner == runners.data() ? "ms" : "ms:" + runner.name] = 1e3 * median(runner.times);
  state.counters["copy_GB/s"] = median(copies) / 1e9;
  state.counters["of_copy"] = bytes / median(runners[0].times) / median(copies);
}

void add(const std::string& name, void (*body)(benchmark::State&),
         const std::vector<std::vector<std::int64_t>>& arguments) {
  auto* const benchmark = benchmark::RegisterBenchmark(name.c_str(), body);
  for (const auto& some : arguments) benchmark->Args(some);
  benchmark->Iterations(rounds)->UseManualTime()->Unit(benchmark::kMillisecond);
}

}  // namespace weft::bench
