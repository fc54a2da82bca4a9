// Kokkos's parallel_reduce for a partial result that is not one of Kokkos's own.
#pragma once

#include <weft/backends/parallel.hpp>
#include <weft/backends/reduction.hpp>

namespace weft::detail {

/// A Kokkos reducer for the states T of a Reduction R.
template <class R, class T, MemorySpace Space>
struct Merged {
  using reducer = Merged;
  using value_type = T;
  using result_view_type = Kokkos::View<T, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  T* result;

  KOKKOS_FUNCTION void init(T& value) const { value = R::template init<T>(); }
  KOKKOS_FUNCTION void join(T& value, const T& other) const { value = R::merge(value, other); }
#if KOKKOS_VERSION < 30700
  void join(volatile T& value, const volatile T& other) const {
    join(const_cast<T&>(value), const_cast<const T&>(other));
  }
#endif
  KOKKOS_FUNCTION T& reference() const { return *result; }
  KOKKOS_FUNCTION result_view_type view() const { return result_view_type(result); }
  KOKKOS_FUNCTION bool references_scalar() const { return false; }
};

/// Queues a reduction into which `body(i, value)` merges, in any order. `result` is in the instance's own memory.
template <class R, ExecutionSpace Exec, class Body, class T>
void merge_indices(const char* label, const Exec& exec, Index count, const Body& body, T* result) {
  reduce_with(label, exec, count, body, Merged<R, T, typename Exec::memory_space>{result});
}

}  // namespace weft::detail
