// Vectors on the host whose length comes from the user's data.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/core/error.hpp>

#include <cstddef>
#include <new>
#include <string>
#include <vector>

namespace weft::detail {

/// `size` zeros. Throws MemoryError.
template <class T>
std::vector<T> host_vector(const char* operation, std::size_t size) {
  const auto refusal = [&] {
    return MemoryError(std::string(operation) + ": cannot allocate " + std::to_string(size) + " elements of " +
                       std::to_string(sizeof(T)) + " bytes in " + name_of(MemoryKind::host) + " memory");
  };
  if (size >= impossible_size / sizeof(T)) throw refusal();
  try {
    return std::vector<T>(size);
  } catch (const std::bad_alloc&) {
    throw refusal();
  }
}

}  // namespace weft::detail
