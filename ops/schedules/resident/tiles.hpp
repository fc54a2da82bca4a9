// Which resident kernels a pass is compiled into. At run time, the first of those that fit with the least work is
// taken.
#pragma once

#include <weft/backends/pack.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/plan.hpp>
#include <weft/ops/schedules/schedule.hpp>

#include <algorithm>

namespace weft::detail {

/// The threads of a multiprocessor, if each needs that many registers for its values.
constexpr int threads_with(int registers) {
  constexpr int overhead = 28;
  int threads = 256;
  for (const int more : {384, 512, 768, max_team_size})
    threads = registers + overhead <= processor_registers / more ? more : threads;
  return threads;
}

/// A resident tile whose groups have at most `max_lanes`, or as many as the registers of a multiprocessor allow.
constexpr Tile resident_tile(const Pass& pass, int pack, int steps, int narrow, int max_lanes,
                             int spare_registers = 0) {
  const int words = pass.wide_words + narrow * (pass.side_words + pass.outer_words);
  const int threads = threads_with(pack * steps * words + 2 * narrow + spare_registers);
  return {.pack = pack,
          .steps = steps,
          .narrow = narrow,
          .max_lanes = std::min(max_lanes, threads),
          .threads_per_processor = threads,
          .loops = pass.accumulates || pass.has_narrow};
}

/// Adds a tile that multiplies by warps, with as many of those steps as the registers and the chip have room for.
constexpr void add_warp_tile(Tiles& tiles, const Pass& pass, int steps, int narrow) {
  constexpr int most_side_bytes = 32 * 1024;
  for (; steps >= 2; steps /= 2) {
    Tile tile{.steps = steps, .narrow = narrow, .max_lanes = block_lanes, .loops = true, .by_warps = true};
    const int words = pass.wide_words * (tile.loads_ahead() ? 2 : 1) + narrow / block_size * pass.outer_words;
    const int registers = steps * words + 2 * narrow + 8;
    if (registers > max_thread_registers || pass.side_words / 2 * tile.side_bytes() > most_side_bytes) continue;
    tile.threads_per_processor = threads_with(registers);
    tiles.intern(tile);
    return;
  }
}

constexpr void add_tiles_with_products(Tiles& tiles, const Pass& pass, bool by_warps) {
  const int pack = 16 / pass.widest;
  // A lane holds a column of each side matrix and outer product for each of its own, so it can hold only a few.
  // With two side matrices, few teams fit in any case, and half as many lanes repeat the work on each narrow row.
  const int words = pack * (pass.wide_words + 4 * (pass.side_words + pass.outer_words));
  tiles.push(resident_tile(pass, pack, words > 40 && words <= 52 ? 4 : 2, 4, max_team_size));
  tiles.push(resident_tile(pass, 1, 2 * pack, 4, max_team_size));
  tiles.push(resident_tile(pass, 1, 2 * pack, 8, max_team_size));
  if (by_warps) {
    for (const int steps : {8, 16, 32}) add_warp_tile(tiles, pass, steps, 8);
    add_warp_tile(tiles, pass, 32, 16);
  } else {
    tiles.push(resident_tile(pass, 1, 3 * pack / 2, 16, max_team_size));
    tiles.push(resident_tile(pass, 1, 2 * pack, 16, max_team_size));
  }
}

/// Lanes come in powers of two, so the numbers of steps in between are what keeps few lanes idle.
constexpr void add_row_local_tiles(Tiles& tiles, const Pass& pass) {
  const int pack = 16 / pass.widest;
  const auto add = [&](int size, int steps, int max_lanes, int spare_registers = 0) {
    return tiles.push(resident_tile(pass, size, steps, 1, max_lanes, spare_registers));
  };
  const auto add_stretches = [&](int size, int steps, int spare_registers = 0) {
    tiles[add(size, steps, max_team_size, spare_registers)].in_stretches = true;
  };
  // Rare steps hold about six numbers beside the row. Without registers for those, all rows spill to memory. The
  // longest tiles go without, so as to hold as long a row.
  const int for_rare_steps = pass.has_rare_steps ? 6 * pass.widest / 4 : 0;
  // With half the threads on a long row, a multiprocessor has registers to spare for what the row is combined with.
  if (!pass.foldable && pack * pass.wide_words <= 4) {
    add_stretches(pack, 16);
    tiles[0].min_lanes = 129;
  }
  if (!pass.foldable) {
    add_stretches(pack, 8, for_rare_steps);
    if (pass.wide_words <= 2) add_stretches(1, 32);
    add_stretches(1, 16, for_rare_steps);
  }
  add(pack, 3, 256);
  add(pack, 4, 256);
  if (pass.foldable) add(pack, 8, max_team_size);
  // One pack is too little to pay for what a lane spends on a doubt.
  if (pass.has_rare_steps && pack == 4) add(pack, 2, 32);
  // With one pack to a lane, too few loads are in flight to cover a reduction between warps.
  if (!pass.foldable || pack == 2) add(pack, 4 / pack, pack == 4 ? 32 : 256);
  if (pack == 4) add(1, 8, 256);
  if (!pass.foldable && pack == 4) add(1, 2, 256);
  if (!pass.foldable) add(1, 3, 256);
  for (const int steps : {5, 10, 13}) add(1, steps, 256, for_rare_steps);
  // Sixteen doubles just fit in 64 registers, but leave none for addresses, and run an eighth slower.
  add(1, 16, max_team_size, pack == 2 ? 8 : 0);
  if (pack == 4) add(1, 32, max_team_size);
}

/// A long formula, unrolled for many elements, would outgrow the cache for instructions. So a lane has only as many as
/// keep memory busy.
constexpr void add_tiles_for_formulas(Tiles& tiles, const Pass& pass) {
  const int pack = 16 / pass.widest, steps = pack * pass.wide_words >= 12 ? 1 : 2;
  tiles.push(resident_tile(pass, pack, steps, 1, max_team_size));
  tiles.intern(resident_tile(pass, 1, pack * steps, 1, max_team_size));
}

/// For a loss beside its gradient. With a partial result for each long row, the kernel need not loop.
constexpr void add_tiles_for_totals(Tiles& tiles, const Pass& pass) {
  const int pack = 16 / std::max(pass.widest_moved, 4), spare_registers = 12;
  for (Tile tile : {resident_tile(pass, pack, 8, 1, max_team_size, spare_registers),
                    resident_tile(pass, 1, pass.wide_words <= 2 ? 32 : 16, 1, max_team_size, spare_registers)}) {
    tile.loops = false, tile.in_stretches = true;
    tiles.push(tile);
  }
}

/// Lanes scan their packs in the order of the columns if they share a warp, or hold stretches. None is for a cluster.
constexpr void add_tiles_for_scans(Tiles& tiles, const Pass& pass) {
  constexpr int spare_registers = 16;
  const int pack = 16 / pass.widest;
  const auto add = [&](int size, int steps, bool in_stretches) {
    Tile tile = resident_tile(pass, size, steps, 1, in_stretches ? max_team_size : 32, spare_registers);
    tile.in_stretches = in_stretches;
    tiles.intern(tile);
  };
  add(pack, 8, true);
  add(pack, 4, false);
  if (pack == 1) return;
  add(pack, 2, false);
  add(1, 16, true);
  add(1, 5, false);
  add(1, 10, false);
}

/// Each binned sum costs a lane many instructions for a row, so it takes at least a few elements.
constexpr void add_tiles_for_bins(Tiles& tiles, const Pass& pass) {
  constexpr int spare_registers = 16;
  const int pack = 16 / pass.widest, most = pass.has_partial_lines ? 8 : 16;
  const auto add = [&](int size, int steps) {
    tiles.intern(resident_tile(pass, size, steps, 1, max_team_size, spare_registers));
  };
  add(pack, most / pack);
  if (!pass.accumulates && pack == 4) add(pack, 8);
  add(1, 5);
  add(1, most);
}

/// A kernel takes as long again to compile for clusters. Long rows need only the tile that holds most, of those with
/// whole packs, with single elements in stretches, and with single elements at any stride.
constexpr void allow_clusters(Tiles& tiles) {
  for (Tile& tile : tiles) {
    const auto holds_more = [&](const Tile& other) {
      const bool is_alike = other.pack == tile.pack && (tile.pack > 1 || other.in_stretches == tile.in_stretches);
      return is_alike && other.narrow == tile.narrow && other.steps > tile.steps;
    };
    // Wider side matrices are left to GEMM.
    tile.in_clusters = tile.narrow <= 4 && std::none_of(tiles.begin(), tiles.end(), holds_more);
  }
}

constexpr Tiles resident_tiles(const Pass& pass, bool has_matrix_instruction, bool has_clusters) {
  const int pack = 16 / pass.widest;
  Tiles tiles;
  if (pass.bins && !pass.bins_plainly()) return tiles;
  if (pass.scans) {
    if (!pass.is_long && !pass.shifts && !pass.has_narrow) add_tiles_for_scans(tiles, pass);
    return tiles;
  }
  if (pass.is_long || pass.shifts) {
    // Registers spare it only the computing again of what several sweeps need, and one tile will do for that.
    if (!pass.foldable) tiles.push(resident_tile(pass, 1, 4, pass.has_narrow ? 8 : 1, max_team_size));
    return tiles;
  }
  if (pass.bins) {
    add_tiles_for_bins(tiles, pass);
    return tiles;
  }
  if (pass.has_narrow) {
    add_tiles_with_products(tiles, pass, has_matrix_instruction && !pass.multiplies_floats);
  } else if (pack == 1) {
    tiles.push(resident_tile(pass, 1, 2, 1, 256));
    tiles.push(resident_tile(pass, 1, 5, 1, max_team_size));
  } else if (pass.accumulates) {
    tiles.push(resident_tile(pass, pack, 4, 1, 256));
    tiles.push(resident_tile(pass, pack, 8, 1, max_team_size));
    if (pass.layers != 0) tiles.push(resident_tile(pass, 1, 4, 1, 256));
    tiles.push(resident_tile(pass, 1, 10, 1, 256));
    tiles.push(resident_tile(pass, 1, 16, 1, max_team_size));
    if (!pass.sums_columns && pass.rounds > 0) add_tiles_for_totals(tiles, pass);
  } else if (pass.foldable && pass.cost >= 48) {
    add_tiles_for_formulas(tiles, pass);
  } else {
    add_row_local_tiles(tiles, pass);
  }
  if (has_clusters && !pass.foldable) allow_clusters(tiles);
  for (Tile& tile : tiles) {
    tile.repeats = pass.may_repeat_loads() && !tile.loops;
    if (pass.moves_short_floats() && tile.pack == 4 && tile.steps % 4 == 0) tile.pack *= 2, tile.steps /= 2;
  }
  return tiles;
}

}  // namespace weft::detail
