#include <weft/ops/distributed/halo.hpp>

#include <weft/core/detail/scratch.hpp>

#include <algorithm>

namespace weft::detail {

Halo::Halo(const Stream& stream, const Region& block, int axis, Reach reach, const std::vector<Index>& starts, int rank)
    : block_(block), axis_(axis), held_{{block}} {
  const Index total = starts.back();
  // Every rank lists the stretches in this order, by which messages find each other.
  for (int needy = 0; needy + 1 < std::ssize(starts); ++needy) {
    const Index begin = starts[needy], end = starts[needy + 1];
    if (begin == end) continue;
    for (const auto& [first, last] : {std::pair{begin - reach.before, begin}, std::pair{end, end + reach.after}}) {
      for (Index row = first, count = 0; row < last; row += count) {
        const Index source = (row % total + total) % total;
        const auto owner = static_cast<int>(std::ranges::upper_bound(starts, source) - starts.begin() - 1);
        count = std::min(last - row, starts[owner + 1] - source);
        const Index own = source - starts[owner];
        if (needy == rank && owner == rank) {
          held_.push_back({block.part(axis, own, count), row - begin});
        } else if (needy == rank) {
          held_.push_back({buffer(stream, count), row - begin, owner});
        } else if (owner == rank) {
          sent_.push_back({buffer(stream, count), own, needy});
        }
      }
    }
  }
}

Region Halo::buffer(const Stream& stream, Index rows) {
  const Extents extents = block_.extents.with(axis_, rows);
  const auto bytes = static_cast<std::size_t>(std::max<Index>(extents.size(), 1) * size_of(block_.type));
  return Region::packed(memory_.emplace_back(scratch_block(stream, memory_shared_with_host(stream), bytes)).data(),
                        block_.type, extents);
}

void Halo::pack(const Stream& stream, std::vector<Ranks::Transfer>& transfers) const {
  const auto add = [&](const Stretch& stretch, bool sends) {
    transfers.push_back({stretch.rows.data, stretch.rows.extents.size() * size_of(block_.type), stretch.peer, sends});
  };
  for (const Stretch& stretch : held_) {
    if (stretch.peer >= 0) add(stretch, false);
  }
  for (const Stretch& stretch : sent_) {
    copy_region(stream, {stretch.rows, block_.part(axis_, stretch.first, stretch.rows.extents[axis_])});
    add(stretch, true);
  }
}

void Halo::unpack(const Stream& stream, const Region& slab, Index first) const {
  for (const Stretch& stretch : held_) {
    const Index begin = std::max(first, stretch.first);
    const Index count = std::min(first + slab.extents[axis_], stretch.first + stretch.rows.extents[axis_]) - begin;
    if (count > 0)
      copy_region(stream,
                  {slab.part(axis_, begin - first, count), stretch.rows.part(axis_, begin - stretch.first, count)});
  }
}

}  // namespace weft::detail
