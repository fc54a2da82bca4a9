// Copies and fills of raw bytes. Each is queued on a stream, and on a host stream has finished when it returns.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>

#include <array>
#include <cstddef>

namespace weft::detail {

inline constexpr int max_rank = 6;

/// Extents or strides. The entries beyond the rank are 0.
using Dimensions = std::array<Index, max_rank>;

/// Sets memory that `stream` reaches to zero.
void zero_bytes(const Stream& stream, std::byte* data, std::size_t bytes);

/// Copies between regions that do not overlap, on any stream. One lies in `kind`, the other there or on the host.
void copy_bytes(const Stream& stream, MemoryKind kind, std::byte* to, const std::byte* from, std::size_t bytes);

/// Packs strided elements in row-major order. Strides count elements, and `stream` must reach both sides.
void pack_elements(const Stream& stream, std::byte* to, const std::byte* from, int element_size, int rank,
                   const Dimensions& extents, const Dimensions& strides);

}  // namespace weft::detail
