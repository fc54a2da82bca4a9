// Which kernels a pass is compiled into. At run time, the first of those that fit with the least work is taken.
#pragma once

#include <weft/backends/pack.hpp>
#include <weft/ops/detail/frame.hpp>
#include <weft/ops/detail/list.hpp>
#include <weft/ops/detail/plan.hpp>

#include <algorithm>

namespace weft::detail {

/// The threads in a team of several groups.
inline constexpr int shared_team_size = 128;

/// The most lanes that the streaming schedule puts on a row of a GPU.
inline constexpr int max_streaming_lanes = 512;

/// A resident tile whose groups have at most `max_lanes`, or as many as the registers of a multiprocessor allow.
constexpr Tile resident_tile(const Pass& pass, int pack, int steps, int narrow, int max_lanes) {
  constexpr int register_file = 65536, overhead = 28;
  const int registers = pack * steps * (pass.wide_words + narrow * pass.cross_words) + 2 * narrow + overhead;
  int threads = 256;
  for (const int more : {384, 512, 768, 1024}) threads = registers <= register_file / more ? more : threads;
  return {pack, steps, narrow, std::min(max_lanes, threads), threads, pass.accumulates || pass.has_narrow};
}

template <class Target>
constexpr List<Tile, 10> tiles_for(const Pass& pass) {
  const int pack = 16 / pass.widest;
  List<Tile, 10> tiles;
  if (Target::is_gpu && pass.two_widths && pass.has_narrow) {
    // A lane holds a column of each side matrix and outer product for each of its own, so it can hold only a few.
    tiles.push(resident_tile(pass, pack, 2, 4, 1024));
    tiles.push(resident_tile(pass, 1, 2 * pack, 4, 1024));
    tiles.push(resident_tile(pass, 1, 2 * pack, 8, 1024));
    tiles.push(resident_tile(pass, 1, 3 * pack / 2, 16, 1024));
    tiles.push(resident_tile(pass, 1, 2 * pack, 16, 1024));
  } else if (Target::is_gpu && pass.two_widths && pack == 1) {
    tiles.push(resident_tile(pass, 1, 2, 1, 256));
    tiles.push(resident_tile(pass, 1, 5, 1, 1024));
  } else if (Target::is_gpu && pass.two_widths) {
    // Lanes come in powers of two, so the numbers of steps in between are what keeps few lanes idle.
    if (!pass.accumulates) tiles.push(resident_tile(pass, pack, 3, 1, 256));
    tiles.push(resident_tile(pass, pack, 4, 1, 256));
    tiles.push(resident_tile(pass, pack, 8, 1, 1024));
    if (!pass.accumulates) tiles.push(resident_tile(pass, pack == 2 ? 2 : 1, pack == 2 ? 2 : 8, 1, 256));
    if (!pass.accumulates) tiles.push(resident_tile(pass, 1, 5, 1, 256));
    tiles.push(resident_tile(pass, 1, 10, 1, 256));
    if (!pass.accumulates) tiles.push(resident_tile(pass, 1, 13, 1, 256));
    const bool more = pack == 4 && !pass.accumulates;
    tiles.push(resident_tile(pass, 1, 16, 1, more ? 256 : 1024));
    if (more) tiles.push(resident_tile(pass, 1, 32, 1, 1024));
  }
  if (!Target::is_gpu && is_vector_width<2> && pass.two_widths && !pass.foldable && !pass.has_complex)
    tiles.push({.pack = Target::pack_bytes / pass.widest, .abreast = true});
  // On a CPU, a pack is one register, also when it holds partial results, whose elements have 8 bytes or more.
  const int streaming_pack =
      Target::pack_bytes / std::max(pass.widest, pass.has_partial_lines && !Target::is_gpu ? 8 : 0);
  // Sparse rows wait for memory, and need as many warps as will fit.
  const int gpu_lanes = pass.sparse ? 2 * max_streaming_lanes : max_streaming_lanes;
  tiles.push({.pack = streaming_pack, .max_lanes = Target::is_gpu ? gpu_lanes : 1});
  return tiles;
}

}  // namespace weft::detail
