// Times a program beside a plain copy and its peers, in turns, so that every ratio comes from one run.
#pragma once

#include <weft/backends/spaces.hpp>

#include <benchmark/benchmark.h>
#include <Kokkos_Core.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace weft::bench {

inline constexpr bool on_gpu = !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;

/// The size of the large input: 2^28 elements on a GPU, 512 MiB on a CPU.
template <class T>
inline constexpr Index elements = on_gpu ? Index{1} << 28 : (Index{1} << 29) / Index{sizeof(T)};

template <class T>
using Vector = Kokkos::View<T*>;
template <class T, class Layout = Kokkos::LayoutRight>
using Matrix = Kokkos::View<T**, Layout>;
using Rows = Kokkos::RangePolicy<Kokkos::IndexType<Index>>;

KOKKOS_INLINE_FUNCTION std::uint64_t random_bits(Index i, std::uint64_t seed) {
  const std::uint64_t z = (static_cast<std::uint64_t>(i) + (seed << 40)) * 0x9e3779b97f4a7c15;
  return (z ^ (z >> 32)) * 0xbf58476d1ce4e5b9 >> 40;
}

/// Fills a contiguous View with seeded values in [-1, 1), and returns it. On a CPU, each thread touches first the pages
/// of the rows that it will use, if those are row-major.
template <class View>
View randomised(View view, std::uint64_t seed) {
  using T = typename View::value_type;
  T* const data = view.data();
  Kokkos::parallel_for(
      "randomise", Rows(0, static_cast<Index>(view.size())),
      KOKKOS_LAMBDA(Index i) { data[i] = static_cast<T>(static_cast<double>(random_bits(i, seed)) * 0x1p-23 - 1); });
  return view;
}

/// Without the zeroing that one thread might do alone.
template <class View, class... Extents>
View random_view(const char* label, std::uint64_t seed, Extents... extents) {
  return randomised(
      View(Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), static_cast<std::size_t>(extents)...),
      seed);
}

using Work = std::function<void()>;

/// Another way to the same result. One without work is left out.
struct Peer {
  std::string name;
  Work work;
};

/// Checks each of weft's `program` and the peers: `reset`, then the work, then `is_right`. Then reports the counters
/// `ms`, the median time of the program; `of_copy`, its `bytes` per second over those of a copy, which reads and
/// writes; and each peer's median time, as `ms:` and its name.
void measure(benchmark::State& state, double bytes, const Work& program, const std::vector<Peer>& peers,
             const Work& reset, const std::function<bool()>& is_right);

/// The mean time of some calls in a row.
double seconds(const Work& work, int calls);

double median(std::vector<double> times);

/// Has the benchmark run with those arguments, and with the settings that measure() expects.
void add(const std::string& name, void (*body)(benchmark::State&),
         const std::vector<std::vector<std::int64_t>>& arguments);

}  // namespace weft::bench
