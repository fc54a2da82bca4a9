// The time of one small call from C++, C and Fortran. calls.py has Python's. On a GPU, it is that of queueing the call.
#include "program.hpp"

#include <weft/bindings/detail/tensors.hpp>

#include <benchmark/benchmark.h>
#include <timed.h>

#include <cstdint>
#include <string>

extern "C" void call_from_fortran(double* y, double* x);

namespace {

template <class Exec>
void add_calls(const std::string& place, const Exec& exec, DLDevice device) {
  const Kokkos::View<double**, Kokkos::LayoutLeft, typename Exec::memory_space> x("x", 4, 4), y("y", 4, 4);
  const auto add = [&](const char* language, auto call) {
    benchmark::RegisterBenchmark((place + "/" + language).c_str(), [=](benchmark::State& state) {
      for ([[maybe_unused]] auto repeat : state) call();
      Kokkos::fence();
    });
  };
  add("C++", [=] { affine(exec, weft::into(y), x, 2.0); });
  add("C++, new result", [=] { affine(exec, x, 2.0); });
  add("C", [=] {
    std::int64_t shape[] = {4, 4}, strides[] = {1, 4};
    const DLTensor argument{x.data(), device, 2, {kDLFloat, 64, 1}, shape, strides, 0};
    DLTensor result = argument;
    result.data = y.data();
    if (scaled(&result, &argument, 2) != WEFT_SUCCESS) throw weft::Error(weft_last_error());
  });
  add("Fortran", [=] { call_from_fortran(y.data(), x.data()); });
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  add_calls("host", Kokkos::DefaultHostExecutionSpace(), {kDLCPU, 0});
#ifdef KOKKOS_ENABLE_CUDA
  weft_set_stream(Kokkos::Cuda().cuda_stream());
  add_calls("GPU", Kokkos::Cuda(), weft::detail::bindings::gpu_device());
#endif
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
}
