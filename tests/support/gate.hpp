// Stalls instances of a GPU, to show that something does not wait for them.
#pragma once

#include <weft/backends/event.hpp>
#include <weft/backends/memory.hpp>

#include <support/streams.hpp>

#include <algorithm>
#include <vector>

namespace weft::test {

/// Gives up in the end, so that a wait for it fails a test instead of hanging it.
struct AwaitFlag {
  const volatile int* flag;

  KOKKOS_FUNCTION void operator()(int) const {
    for (int i = 0; i < 10'000'000 && *flag == 0; ++i) continue;
  }
};

/// Holds the instances back for as long as it exists.
class Gate {
 public:
  /// Kernels on the host are never in flight, and on SYCL's CPU device one that waits would keep the cores from others.
  static bool can_hold() {
#ifdef KOKKOS_ENABLE_SYCL
    return Exec().sycl_queue().get_device().is_gpu();
#else
    return !detail::runs_on_host<Exec>;
#endif
  }

  explicit Gate(const std::vector<Exec>& instances) {
    *flag() = 0;
    for (const Exec& exec : instances) {
      Kokkos::parallel_for("test::gate", Kokkos::RangePolicy<Exec>(exec, 0, 1), AwaitFlag{flag()});
      ends_.emplace_back(exec);
    }
  }
  ~Gate() {
    *flag() = 1;
    for (const detail::Event& end : ends_) end.wait();
  }

  bool is_holding() const {
    return std::none_of(ends_.begin(), ends_.end(), [](const detail::Event& end) { return end.passed(); });
  }

 private:
  volatile int* flag() const { return reinterpret_cast<volatile int*>(memory_.data()); }

  detail::Allocation memory_{detail::memory_kind<PinnedSpace>(), "test::gate", sizeof(int)};
  std::vector<detail::Event> ends_;
};

}  // namespace weft::test
