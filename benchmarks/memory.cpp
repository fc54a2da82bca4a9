// Allocation, transfers and copies, each beside what Kokkos offers for the same job.
#include <weft/core/assign.hpp>
#include <weft/core/compare.hpp>
#include <weft/core/pool.hpp>
#include <weft/core/random.hpp>

#include <benchmark/benchmark.h>
#include <Kokkos_DualView.hpp>

#include <algorithm>
#include <random>

namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Pinned = weft::detail::PinnedSpace;
using benchmark::State;
using weft::Index;

constexpr Index doubles_in_mebibyte = (1 << 20) / sizeof(double);
constexpr Index transfer_size = 256 * doubles_in_mebibyte;
constexpr Index large_size = 1024 * doubles_in_mebibyte;

bool all_right = true;

void check(State& state, bool right) {
  if (!right) state.SkipWithError("wrong result");
  all_right = all_right && right;
}

/// Times `step` and the wait for its work, after one call to warm up.
template <class Step>
void measure(State& state, Index bytes, const Step& step) {
  const Exec exec;
  step();
  exec.fence();
  for ([[maybe_unused]] auto iteration : state) {
    step();
    exec.fence();
  }
  if (bytes > 0) state.SetBytesProcessed(state.iterations() * bytes);
}

template <class Space>
Kokkos::View<double*, Space> random_view(Index size) {
  Kokkos::View<double*, Space> view("random", size);
  weft::assign(view, weft::random_uniform({size}, 1));
  Kokkos::fence();
  return view;
}

template <class Array>
bool is_the_random_data(const Array& array, Index size) {
  return weft::array_equal(array, weft::random_uniform({size}, 1));
}

weft::Buffer<double> random_buffer(Index size) {
  weft::Buffer<double> buffer("random", size, weft::Mirror::separate);
  weft::assign(buffer, weft::random_uniform({size}, 1));
  buffer.host_read();
  return buffer;
}

void allocate_view(State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const Kokkos::View<double*> view(Kokkos::view_alloc("view", Kokkos::WithoutInitializing), doubles_in_mebibyte);
    benchmark::DoNotOptimize(view.data());
  }
}

void allocate_weft(State& state) {
  const Index before = weft::pool_statistics().allocations;
  for ([[maybe_unused]] auto iteration : state) {
    const weft::Buffer<double> buffer("buffer", doubles_in_mebibyte, Kokkos::WithoutInitializing);
    benchmark::DoNotOptimize(buffer.size());
  }
  check(state, weft::pool_statistics().allocations <= before + 1);
}

void allocate_zeroed_view(State& state) {
  measure(state, 0, [] { benchmark::DoNotOptimize(Kokkos::View<double*>("view", doubles_in_mebibyte).data()); });
}

void allocate_zeroed_weft(State& state) {
  measure(state, 0, [] { benchmark::DoNotOptimize(weft::Buffer<double>("buffer", doubles_in_mebibyte).size()); });
  {
    const weft::Buffer<double> dirty("dirty", doubles_in_mebibyte);
    weft::assign(dirty, 1);
  }
  check(state, weft::Buffer<double>("buffer", doubles_in_mebibyte).get(doubles_in_mebibyte - 1) == 0);
}

template <class HostSpace>
void upload_view(State& state) {
  const auto host = random_view<HostSpace>(transfer_size);
  const Kokkos::View<double*> device("device", transfer_size);
  measure(state, 8 * transfer_size, [&] { Kokkos::deep_copy(Exec(), device, host); });
  check(state, is_the_random_data(device, transfer_size));
}

void upload_weft(State& state) {
  const auto buffer = random_buffer(transfer_size);
  weft::assign(buffer, 0);  // The mirror keeps the data, and `host_overwrite` declares it the newer.
  measure(state, 8 * transfer_size, [&] {
    buffer.host_overwrite();
    buffer.device_read();
  });
  check(state, buffer.transfers().bytes_to_device == (state.iterations() + 1) * 8 * transfer_size &&
                   is_the_random_data(buffer, transfer_size));
}

template <class HostSpace>
void download_view(State& state) {
  const auto device = random_view<Exec::memory_space>(transfer_size);
  const Kokkos::View<double*, HostSpace> host("host", transfer_size);
  measure(state, 8 * transfer_size, [&] { Kokkos::deep_copy(Exec(), host, device); });
  Kokkos::deep_copy(device, host);
  check(state, is_the_random_data(device, transfer_size));
}

void download_weft(State& state) {
  const auto buffer = random_buffer(transfer_size);
  std::fill_n(buffer.host_overwrite().data(), transfer_size, 0.0);
  measure(state, 8 * transfer_size, [&] {
    buffer.device_overwrite();
    buffer.host_read();
  });
  buffer.host_write();
  check(state, buffer.transfers().bytes_to_host == (state.iterations() + 2) * 8 * transfer_size &&
                   is_the_random_data(buffer, transfer_size));
}

void change_one_dual_view(State& state) {
  Kokkos::DualView<double*> dual("dual", large_size);
  double value = 0;
  measure(state, 0, [&] {
    dual.view_host()(12345) = ++value;
    dual.modify_host();
    dual.sync_device();
  });
  check(state, weft::Buffer<double>(dual.view_device()).get(12345) == value);
}

/// Changes as many elements as the argument says, at random places, and then uses the whole buffer on the device.
void change_some_weft(State& state) {
  const auto buffer = random_buffer(large_size);
  std::mt19937_64 random(1);
  Index last = 0;
  double value = 0;
  measure(state, 0, [&] {
    for (Index i = 0; i < state.range(0); ++i) buffer.set(last = static_cast<Index>(random() % large_size), ++value);
    buffer.device_read();
  });
  const Index moved = buffer.transfers().bytes_to_device / (state.iterations() + 1);
  state.counters["bytes_moved"] = static_cast<double>(moved);
  check(state, moved <= 8 * state.range(0) && buffer.slice({last, last + 1}).clone().get(0) == value);
}

void fill_view(State& state) {
  const Kokkos::View<float*> view("view", 2 * large_size);
  measure(state, 8 * large_size, [&] { Kokkos::deep_copy(Exec(), view, 1.5F); });
  check(state, weft::array_equal(view, weft::full({2 * large_size}, 1.5F)));
}

void fill_weft(State& state) {
  const weft::Buffer<float> buffer("buffer", 2 * large_size);
  measure(state, 8 * large_size, [&] { weft::assign(buffer, 1.5F); });
  check(state, buffer.get(0) == 1.5F && buffer.get(2 * large_size - 1) == 1.5F);
}

template <bool WithWeft>
void convert(State& state) {
  const auto from = random_view<Exec::memory_space>(transfer_size);
  const Kokkos::View<float*> to("to", transfer_size);
  measure(state, 12 * transfer_size, [&] { WithWeft ? weft::assign(to, from) : Kokkos::deep_copy(Exec(), to, from); });
  const Kokkos::View<float*> other("other", transfer_size);
  WithWeft ? Kokkos::deep_copy(other, from) : weft::assign(other, from);
  check(state, weft::array_equal(to, other));
}

benchmark::internal::Benchmark* add(const char* name, void (*function)(State&)) {
  return benchmark::RegisterBenchmark(name, function)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const Kokkos::ScopeGuard kokkos(argc, argv);
  add("allocate_1MiB/View", allocate_view);
  add("allocate_1MiB/weft", allocate_weft);
  add("allocate_zeroed_1MiB/View", allocate_zeroed_view);
  add("allocate_zeroed_1MiB/weft", allocate_zeroed_weft);
  add("upload_256MiB/pageable_View", upload_view<Kokkos::HostSpace>);
  add("upload_256MiB/pinned_View", upload_view<Pinned>);
  add("upload_256MiB/weft", upload_weft);
  add("download_256MiB/pinned_View", download_view<Pinned>);
  add("download_256MiB/weft", download_weft);
  add("change_in_1GiB/DualView/1", change_one_dual_view);
  add("change_in_1GiB/weft", change_some_weft)->Arg(1)->Arg(10'000);
  add("fill_1GiB/deep_copy", fill_view);
  add("fill_1GiB/weft", fill_weft);
  add("double_to_float_256MiB/deep_copy", convert<false>);
  add("double_to_float_256MiB/weft", convert<true>);
  benchmark::RunSpecifiedBenchmarks();
  return all_right ? 0 : 1;
}
