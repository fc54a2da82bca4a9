// Each Level-1 routine on tensors, in turns with the vendor's BLAS and with each of the routes that it might take.
#include "../timing.hpp"
#include "problem.hpp"

#include <weft/blas/detail/route.hpp>
#include <weft/blas/level1.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

namespace weft::bench {
namespace {

constexpr Index long_bytes = Index{1} << (on_gpu ? 30 : 29);

struct Entry {
  const char* name;
  Routine routine;
  int vectors_moved;
  bool alpha_in_tensor = false;
};

constexpr Entry entries[] = {{"dot", Routine::dot, 2},     {"nrm2", Routine::nrm2, 1},
                             {"asum", Routine::asum, 1},   {"iamax", Routine::iamax, 1},
                             {"iamin", Routine::iamin, 1}, {"copy", Routine::copy, 2},
                             {"swap", Routine::swap, 4},   {"scal", Routine::scal, 2},
                             {"axpy", Routine::axpy, 3},   {"axpy_by_tensor", Routine::axpy, 3, true},
                             {"axpby", Routine::axpby, 3}, {"rot", Routine::rot, 4},
                             {"rotm", Routine::rotm, 4}};

struct Size {
  const char* name;
  Index n, stride;
};

template <class T>
Call weft_call(const Entry& entry, const Problem<T>& p, const Tensor<T, 1>& x, const Tensor<T, 1>& y) {
  if (entry.alpha_in_tensor) {
    const Tensor<T, 0> alpha("alpha");
    alpha.host_overwrite()() = p.alpha;
    return [&, alpha] { return blas::axpy(alpha, x, y), 0; };
  }
  return [&]() -> double {
    switch (p.routine) {
      case Routine::dot:
        return Kokkos::complex<double>(blas::dotc(x, y)).real();
      case Routine::nrm2:
        return blas::nrm2(x);
      case Routine::asum:
        return blas::asum(x);
      case Routine::iamax:
        return static_cast<double>(blas::iamax(x));
      case Routine::iamin:
        return static_cast<double>(blas::iamin(x));
      case Routine::copy:
        return blas::copy(x, y), 0;
      case Routine::swap:
        return blas::swap(x, y), 0;
      case Routine::scal:
        return blas::scal(p.alpha, x), 0;
      case Routine::axpy:
        return blas::axpy(p.alpha, x, y), 0;
      case Routine::axpby:
        return blas::axpby(p.alpha, x, p.beta, y), 0;
      case Routine::rot:
        return blas::rot(x, y, p.c, p.s), 0;
      case Routine::rotm:
        if constexpr (Problem<T>::is_real) blas::rotm(x, y, p.param);
    }
    return 0;
  };
}

using detail::level1::Routing;

Call routed(const Call& call, Routing routing) {
  return [=] { return detail::level1::routing() = routing, call(); };
}

/// The call's result from fresh vectors, and a checksum of what it leaves in them.
template <class R>
std::array<double, 2> outcome(const Call& call, const Vector<R>& x, const Vector<R>& y) {
  randomised(x, 1);
  randomised(y, 2);
  const double result = call();
  double checksum = 0;
  Kokkos::parallel_reduce(
      "checksum", Rows(0, static_cast<Index>(x.size())),
      KOKKOS_LAMBDA(Index i, double& sum) { sum += static_cast<double>(i % 7 + 1) * (x(i) + 3.0 * y(i)); }, checksum);
  return {result, checksum};
}

double seconds_each(const Call& call, int repeats) {
  Kokkos::fence();
  const Kokkos::Timer timer;
  for (int i = 0; i < repeats; ++i) benchmark::DoNotOptimize(call());
  Kokkos::fence();
  return timer.seconds() / repeats;
}

template <class T>
void level1(benchmark::State& state, const Entry& entry, const Size& size) {
  const Index n = size.n, stride = size.stride;
  using R = typename Problem<T>::Real;
  const Tensor<T, 1> x_whole("x", n * stride), y_whole("y", n * stride);
  const Range range{0, n * stride, stride};
  const Tensor<T, 1> x = x_whole.slice(range), y = y_whole.slice(range);
  const Problem<T> p{entry.routine, static_cast<int>(n), static_cast<int>(stride), x.device_write().data(),
                     y.device_write().data()};
  const Call weft = weft_call(entry, p, x, y);
  const Call calls[] = {routed(weft, Routing::by_speed), vendor_call(p), routed(weft, Routing::kokkos_kernels),
                        routed(weft, Routing::own)};

  // The peers sum floats in float, so that their long sums agree only roughly.
  const std::size_t reals = static_cast<std::size_t>(n * stride) * sizeof(T) / sizeof(R);
  const Vector<R> x_reals(reinterpret_cast<R*>(p.x), reals), y_reals(reinterpret_cast<R*>(p.y), reals);
  const auto own = outcome(calls[0], x_reals, y_reals), peer = outcome(calls[calls[1] ? 1 : 3], x_reals, y_reals);
  const double tolerance = sizeof(R) == 4 ? 2e-2 : 1e-9;
  for (int k = 0; k < 2; ++k) {
    if (std::abs(own[k] - peer[k]) <= tolerance * (1 + std::abs(peer[k]))) continue;
    return state.SkipWithError(
        ("weft has " + std::to_string(own[k]) + ", its peer " + std::to_string(peer[k])).c_str());
  }

  const int repeats = static_cast<int>(std::clamp<Index>((Index{1} << 24) / n, on_gpu ? 3 : 1, on_gpu ? 200 : 2000));
  std::vector<double> times[4];
  while (state.KeepRunning()) {
    for (int k = 0; k < 4; ++k) times[k].push_back(calls[k] ? seconds_each(calls[k], repeats) : 0);
    state.SetIterationTime(times[0].back());
  }
  double medians[4];
  for (int k = 0; k < 4; ++k) medians[k] = median(times[k]);
  state.counters["ms"] = 1e3 * medians[0];
  state.counters["GB/s"] = static_cast<double>(n * entry.vectors_moved * Index{sizeof(T)}) / medians[0] / 1e9;
  if (calls[1]) state.counters[on_gpu ? "ms:cuBLAS" : "ms:OpenBLAS"] = 1e3 * medians[1];
  state.counters["ms:Kokkos Kernels"] = 1e3 * medians[2];
  state.counters["ms:own kernel"] = 1e3 * medians[3];
}

template <class T>
void register_type(const std::string& type) {
  constexpr Index n = long_bytes / Index{sizeof(T)};
  const Size sizes[] = {{"long", n, 1},
                        {"stride2", n / 2, 2},
                        {"stride9", n / 9, 9},
                        {"large", (32 << 20) / Index{sizeof(T)}, 1},
                        {"medium", (2 << 20) / Index{sizeof(T)}, 1},
                        {"medium_stride2", (2 << 20) / Index{sizeof(T)}, 2},
                        {"short", 1000, 1},
                        {"short_stride2", 1000, 2}};
  for (const Size& size : sizes) {
    for (const Entry& entry : entries) {
      if (entry.routine == Routine::rotm && !Problem<T>::is_real) continue;
      benchmark::RegisterBenchmark((type + '/' + size.name + '/' + entry.name).c_str(), level1<T>, entry, size)
          ->Iterations(size.n < 10'000 ? 41 : 15)
          ->UseManualTime()
          ->Unit(benchmark::kMicrosecond);
    }
  }
}

const bool registered = [] {
  register_type<double>("double");
  register_type<float>("float");
  register_type<Kokkos::complex<double>>("complex_double");
  register_type<Kokkos::complex<float>>("complex_float");
  return true;
}();

}  // namespace
}  // namespace weft::bench
