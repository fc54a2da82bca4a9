// An execution space instance of any enabled kind, so that code which only orders work need not be a template.
#pragma once

#include <weft/backends/spaces.hpp>

#include <utility>
#include <variant>

namespace weft::detail {

class Stream {
 public:
  template <ExecutionSpace Exec>
  Stream(const Exec& exec) : instance_(exec) {}

  /// Calls `f` with the Kokkos instance.
  template <class F>
  decltype(auto) visit(F&& f) const {
    return std::visit(std::forward<F>(f), instance_);
  }

  /// The Kokkos instance, which must be an `Exec`.
  template <ExecutionSpace Exec>
  const Exec& as() const {
    return std::get<Exec>(instance_);
  }

  bool on_host() const {
    return visit([]<class Exec>(const Exec&) { return runs_on_host<Exec>; });
  }

 private:
  std::variant<
#ifdef WEFT_HAS_GPU
      GpuSpace,
#endif
#if defined(KOKKOS_ENABLE_SERIAL) && (defined(KOKKOS_ENABLE_OPENMP) || defined(KOKKOS_ENABLE_THREADS))
      Kokkos::Serial,
#endif
      Kokkos::DefaultHostExecutionSpace>
      instance_;
};

inline Stream host_stream() { return Kokkos::DefaultHostExecutionSpace(); }

}  // namespace weft::detail
