// Times a program beside a plain copy and a peer, in turns, so that every ratio comes from one run.
#pragma once

#include <weft/backends/spaces.hpp>

#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <functional>

namespace weft::bench {

inline constexpr bool on_gpu = !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;

/// The size of the large input: 2^28 elements on a GPU, 512 MiB on a CPU.
template <class T>
inline constexpr Index elements = on_gpu ? Index{1} << 28 : (Index{1} << 29) / Index{sizeof(T)};

template <class T>
using Vector = Kokkos::View<T*>;
template <class T>
using Matrix = Kokkos::View<T**, Kokkos::LayoutRight>;
using Rows = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;

/// Fills a contiguous View with seeded values in [-1, 1), and returns it.
template <class View>
View randomised(View view, std::uint64_t seed) {
  using T = typename View::value_type;
  T* const data = view.data();
  Kokkos::parallel_for(
      "randomise", Rows(0, static_cast<Index>(view.size())), KOKKOS_LAMBDA(Index i) {
        std::uint64_t z = (static_cast<std::uint64_t>(i) + (seed << 40)) * 0x9e3779b97f4a7c15;
        z = (z ^ (z >> 32)) * 0xbf58476d1ce4e5b9;
        data[i] = static_cast<T>(static_cast<double>(z >> 40) * 0x1p-23 - 1);
      });
  return view;
}

using Work = std::function<void()>;

/// Reports the median time of `program`; `of_copy`, its `bytes` per second over those of a copy, which reads and
/// writes; and if there is a `peer`, `speed_up`, the peer's median time over the program's.
void measure(benchmark::State& state, double bytes, const Work& program, const Work& peer = {});

/// The settings that measure() expects.
void configure(benchmark::internal::Benchmark* benchmark);

}  // namespace weft::bench
