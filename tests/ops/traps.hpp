// Floating-point traps, as the debug builds of simulation codes set them.
#pragma once

#include <Kokkos_Core.hpp>

#include <cfenv>

namespace weft::test {

inline constexpr int trappable = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

/// While it lives, an operation that raises one of those `flags` on any host thread ends the program with SIGFPE.
class Traps {
 public:
  explicit Traps(int flags = trappable) { set(flags); }
  Traps(const Traps&) = delete;
  Traps& operator=(const Traps&) = delete;
  ~Traps() { set(0); }

 private:
  static void set(int flags) {
    using Threads = Kokkos::DefaultHostExecutionSpace;
    const auto on_this_thread = [flags](int) {
      std::feclearexcept(FE_ALL_EXCEPT);
      fedisableexcept(FE_ALL_EXCEPT);
      feenableexcept(flags);
    };
    Kokkos::parallel_for("test::traps", Kokkos::RangePolicy<Threads>(0, Threads().concurrency()).set_chunk_size(1),
                         on_this_thread);
    on_this_thread(0);
  }
};

}  // namespace weft::test
