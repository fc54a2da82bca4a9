#include <weft/ops/schedules/on_chip/placement.hpp>

#include <weft/ops/schedules/on_chip/products.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

/// A value's bytes, from the step that gives it to the last that reads it.
struct Tenancy {
  int first, last;
  Index bytes, offset = 0;

  bool clashes_with(const Tenancy& other) const {
    return first <= other.last && other.first <= last && offset < other.offset + other.bytes &&
           other.offset < offset + bytes;
  }
};

/// For each step, the last one whose sweep reads it, or -1 if none does.
std::vector<int> last_sweeps(std::span<const Step> steps) {
  std::vector<int> last(steps.size(), -1);
  for (int s = static_cast<int>(steps.size()) - 1; s >= 0; --s) {
    const Step& step = steps[s];
    const int when = step.computes() && !step.kept && step.width != Width::one ? last[s] : s;
    for (int i = 0; i < step.arity; ++i) {
      if (step.width != Width::one || steps[step.in[i]].width != Width::one)
        last[step.in[i]] = std::max({last[step.in[i]], when, s});
    }
  }
  return last;
}

}  // namespace

Placement::Placement(const BoundPass& pass, int tile_rows, int tile_columns)
    : rows(tile_rows), columns(tile_columns), offsets(pass.steps.size(), -1) {
  const int count = static_cast<int>(pass.steps.size());
  const std::vector<int> last = last_sweeps(pass.steps);
  std::vector<Tenancy> tenancies;
  Index shared = 0;  // as in Tile::shares
  for (int s = 0; s < count; ++s) {
    const Step& step = pass.steps[s];
    const int size = size_of(step.type);
    if (step.action == Action::side) {
      tenancies.push_back({s, s, pass[step].rows * round_up(pass[step].cols, strip_cols) * size});
    } else if (lies_on_chip(step.action, step.width, step.by_row, step.kept)) {
      const Index cols = pass.facts.is_element_wise ? columns : pass[step].cols;
      tenancies.push_back({s, last[s], cols * chip_pitch(rows, size) * size});
    } else if (step.width == Width::one && step.by_row && last[s] >= 0) {
      shared += Index{rows} * size;
    }
    // The lanes' sums meet here once the tiles are done.
    if (step.action == Action::across) bytes = std::max(bytes, Index{tile_lanes} * step.state_bytes());
  }

  const auto is_side = [&](const Tenancy& t) { return pass.steps[t.first].action == Action::side; };
  std::ranges::stable_sort(tenancies, {}, [&](const Tenancy& t) { return std::pair{!is_side(t), -t.bytes}; });
  for (auto own = tenancies.begin(); own != tenancies.end(); ++own) {
    const auto clashes = [&](const Tenancy& other) { return own->clashes_with(other); };
    own->offset = shared;
    for (auto other = tenancies.begin(); (other = std::find_if(tenancies.begin(), own, clashes)) != own;)
      own->offset = other->offset + other->bytes;
    offsets[own->first] = own->offset;
    bytes = std::max(bytes, own->offset + own->bytes);
    if (is_side(*own)) shared += own->bytes;  // It stays from one tile to the next.
  }
  bytes = std::max(bytes, shared);
}

}  // namespace weft::detail
