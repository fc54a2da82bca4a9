// An exact set of element indices that stays small however they are scattered.
#pragma once

#include <weft/backends/interval.hpp>
#include <weft/core/detail/storage/interval_set.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>

namespace weft::detail {

/// Indices fall into pages. Runs of full pages are intervals, and a page that is partly full has a bit for each index.
/// So a range costs the same whatever its length, and the worst pattern costs little more than a bit an index.
class ElementSet {
 public:
  void insert(Interval indices);
  void erase(Interval indices);

  bool contains(Interval indices) const { return find(indices, false) == indices.end; }
  bool meets(Interval indices) const { return find(indices, true) != indices.end; }

  /// The first run of members within `indices`. Empty if there is none.
  Interval first_run(Interval indices) const;

  /// The heap memory in use, give or take the allocator's share.
  std::size_t memory() const;

 private:
  static constexpr std::size_t page_size = 4096;

  struct Page {
    std::array<std::uint64_t, page_size / 64> words{};
    std::size_t members = 0;
  };

  void set(Interval indices, bool member);
  void set_within_page(Interval indices, bool member);

  /// The first of `indices` that is a member, or that is not, or else their end.
  std::size_t find(Interval indices, bool member) const;

  IntervalSet full_pages_;
  std::map<std::size_t, Page> mixed_pages_;
};

}  // namespace weft::detail
