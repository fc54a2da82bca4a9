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

/// Two strided arrays of one shape. Steps count bytes, and no two elements of `to` may meet.
struct Pairing {
  std::byte* to;
  const std::byte* from;
  int rank;
  Dimensions extents;
  Dimensions to_steps;
  Dimensions from_steps;
};

/// Copies between arrays that `stream` reaches and that do not overlap.
void copy_strided(const Stream& stream, const Pairing& pairing, int element_size);

/// Sets each element of `pairing.to` to `value`, which is on the host and has 1, 2, 4, 8 or 16 bytes.
void fill_strided(const Stream& stream, Pairing pairing, const std::byte* value, int element_size);

/// Element `i` is at `data + indices[i] * step`, or with no indices at `data + i * step`.
struct Listed {
  std::byte* data;
  Index step;
  const Index* indices = nullptr;
};

/// Gathers or scatters in memory that `stream` reaches. A negative index in `to` skips its element.
void copy_listed(const Stream& stream, const Listed& to, const Listed& from, Index count, int element_size);

}  // namespace weft::detail
