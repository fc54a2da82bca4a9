// Tells which of the floating-point exceptions that programs trap a call raises, on any of the host's threads.
#pragma once

#include <Kokkos_Core.hpp>

#include <atomic>
#include <cfenv>
#include <functional>
#include <string>

namespace weft::test {

/// Clears the flags of all threads, and returns those that were set.
inline int take_float_flags() {
  using Host = Kokkos::DefaultHostExecutionSpace;
  std::atomic<int> flags = 0;
  const auto take = [&](int) {
    flags |= std::fetestexcept(FE_ALL_EXCEPT);
    std::feclearexcept(FE_ALL_EXCEPT);
  };
  take(0);
  Kokkos::parallel_for("test::flags", Kokkos::RangePolicy<Host>(0, Host().concurrency()).set_chunk_size(1), take);
  return flags;
}

/// Their names, or nothing.
inline std::string flags_raised_by(const std::function<void()>& call) {
  take_float_flags();
  call();
  const int flags = take_float_flags();
  return std::string((flags & FE_INVALID) != 0 ? "invalid " : "") + ((flags & FE_DIVBYZERO) != 0 ? "division " : "") +
         ((flags & FE_OVERFLOW) != 0 ? "overflow " : "");
}

}  // namespace weft::test
