// The rules of `into`: outputs have their results' shapes, do not overlap each other, and may overlap the inputs.
#pragma once

#include <weft/core/detail/array.hpp>
#include <weft/ops/bind/places.hpp>

#include <span>
#include <vector>

namespace weft::detail {

/// Each output with the axes of its result, which if `extents` are given has those. Axes of extent 1 are ignored.
/// Throws ShapeError or OverlapError.
std::vector<Region> output_regions(const Program& program, const Shapes& shapes, std::span<const Array> outputs,
                                   std::span<const Extents> extents = {});

/// The same for each Write, with the axes of the node that is written.
std::vector<Region> write_regions(const Program& program, const Shapes& shapes, std::span<const Array> outputs);

/// Whether a pass with those steps does all its stores in one sweep, which takes results of one shape.
bool stores_together(const Pass& pass, std::span<const Step> steps, const Places& places);

/// Whether making Write `r` to `output` as it is computed changes no input element that is still to be read.
bool can_write_directly(const Program& program, const Places& places, int r, const Array& output);

}  // namespace weft::detail
