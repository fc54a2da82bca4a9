// Reductions whose results the host waits for.
#pragma once

#include <weft/backends/event.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/core/detail/scratch.hpp>

namespace weft::detail {

/// The result of reduce_indices().
template <template <class...> class Reducer, class T, class Body>
auto reduced(const char* label, const Stream& stream, Index count, const Body& body) {
  using Value = typename Reducer<T, Kokkos::HostSpace>::value_type;
  const Block block = scratch_block(stream, memory_shared_with_host(stream), sizeof(Value));
  auto* const result = reinterpret_cast<Value*>(block.data());
  reduce_indices<Reducer, T>(label, stream, count, body, result);
  wait_for(stream);
  return *result;
}

}  // namespace weft::detail
