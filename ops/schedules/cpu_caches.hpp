// How much a CPU's kernels keep in its caches, and what they store past them.
#pragma once

#include <weft/ops/bind/frame.hpp>

#include <span>

namespace weft::detail {

/// Whether the step stores a result that is too large for the cache, in a type that the kernel can store past it.
bool is_worth_bypassing(const Kernel& kernel, const Step& step, std::span<const Step> steps,
                        std::span<const Binding> bindings);

/// Has a kernel that sweeps along the rows do so, where that fills whole cache lines.
void bypass_cache(const Kernel& kernel, std::span<const Step> steps, std::span<Binding> bindings);

/// How many rows a CPU takes through each step together.
int choose_batch(std::span<const Step> steps, const Domain& domain, const Pass& pass);

/// For Domain::tile_rows.
int choose_tile_rows(const Domain& domain, const Pass& pass);

/// How far ahead a CPU prefetches. A batch of short rows is over before the next could arrive, and a very long row
/// leaves no room in the cache for another.
int batches_ahead(const Domain& domain, const Pass& pass);

}  // namespace weft::detail
