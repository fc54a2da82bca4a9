// How much a CPU's kernels keep in its caches, and what they store past them.
#pragma once

#include <weft/ops/detail/frame.hpp>

#include <span>

namespace weft::detail {

/// Has the abreast kernel move its column-major operands in strips, and chooses their length.
void stage_columns(const Tile& tile, std::span<const Step> steps, std::span<Binding> bindings, Domain& domain);

/// Has a CPU store past the cache the results that are too large for it.
void bypass_cache(const Kernel& kernel, std::span<const Step> steps, std::span<Binding> bindings,
                  const Hardware& hardware);

/// How many rows a CPU takes through each step together.
int choose_batch(const Domain& domain, const Pass& pass);

/// How far ahead a CPU prefetches. A batch of short rows is over before the next could arrive, and a very long row
/// leaves no room in the cache for another.
int batches_ahead(const Domain& domain, const Pass& pass);

}  // namespace weft::detail
