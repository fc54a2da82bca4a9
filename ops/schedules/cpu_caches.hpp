// How much a CPU's kernels keep in its caches, and what they store past them.
#pragma once

#include <weft/ops/bind/frame.hpp>

#include <span>

namespace weft::detail {

/// What the abreast kernel keeps of a step for one block of rows, which may be nothing.
Index tile_bytes(const Tile& tile, const Step& step, const Domain& domain);

/// Turning rows costs a few instructions a pack, and reducing along one a few dozen a row. Streaming column-major rows
/// takes a cache line for each element, so those go abreast even if their tiles leave the cache.
bool suits_abreast(const Tile& tile, std::span<const Step> steps, std::span<const Binding> bindings,
                   const Domain& domain);

/// Has the abreast kernel move its column-major operands in strips, and chooses their length.
void stage_columns(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, const Hardware& hardware,
                   Domain& domain);

/// Has a CPU store past the cache the results that are too large for it.
void bypass_cache(const Kernel& kernel, std::span<const Step> steps, std::span<Binding> bindings,
                  const Hardware& hardware);

/// How many rows a CPU takes through each step together.
int choose_batch(std::span<const Step> steps, const Domain& domain, const Pass& pass);

/// How far ahead a CPU prefetches. A batch of short rows is over before the next could arrive, and a very long row
/// leaves no room in the cache for another.
int batches_ahead(const Domain& domain, const Pass& pass);

}  // namespace weft::detail
