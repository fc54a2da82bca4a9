#include <weft/core/detail/storage/element_set.hpp>

#include <algorithm>
#include <bit>

namespace weft::detail {
namespace {

constexpr std::uint64_t all_bits = ~std::uint64_t{0};

}  // namespace

void ElementSet::insert(Interval indices) { set(indices, true); }
void ElementSet::erase(Interval indices) { set(indices, false); }

Interval ElementSet::first_run(Interval indices) const {
  const std::size_t begin = find(indices, true);
  return {begin, find({begin, indices.end}, false)};
}

std::size_t ElementSet::memory() const {
  constexpr std::size_t node = 6 * sizeof(std::size_t);
  return full_pages_.interval_count() * node + mixed_pages_.size() * (node + sizeof(Page));
}

void ElementSet::set(Interval indices, bool member) {
  const Interval pages{(indices.begin + page_size - 1) / page_size, indices.end / page_size};
  if (pages.begin > pages.end) return set_within_page(indices, member);
  set_within_page({indices.begin, pages.begin * page_size}, member);
  set_within_page({pages.end * page_size, indices.end}, member);
  mixed_pages_.erase(mixed_pages_.lower_bound(pages.begin), mixed_pages_.lower_bound(pages.end));
  member ? full_pages_.insert(pages) : full_pages_.erase(pages);
}

void ElementSet::set_within_page(Interval indices, bool member) {
  if (indices.empty()) return;
  const std::size_t number = indices.begin / page_size;
  const Interval this_page{number, number + 1};
  auto found = mixed_pages_.find(number);
  if (found == mixed_pages_.end()) {
    const bool full = full_pages_.contains(this_page);
    if (full == member) return;
    found = mixed_pages_.try_emplace(number).first;
    if (full) {
      found->second.words.fill(all_bits);
      found->second.members = page_size;
      full_pages_.erase(this_page);
    }
  }

  Page& page = found->second;
  for (std::size_t i = indices.begin; i < indices.end;) {
    const std::size_t count = std::min(64 - i % 64, indices.end - i);
    std::uint64_t& word = page.words[i % page_size / 64];
    const std::uint64_t changed = (all_bits >> (64 - count) << i % 64) & (member ? ~word : word);
    const auto changes = static_cast<std::size_t>(std::popcount(changed));
    word ^= changed;
    page.members = member ? page.members + changes : page.members - changes;
    i += count;
  }
  if (page.members == page_size) full_pages_.insert(this_page);
  if (page.members == page_size || page.members == 0) mixed_pages_.erase(found);
}

std::size_t ElementSet::find(Interval indices, bool member) const {
  std::size_t i = indices.begin;
  while (i < indices.end) {
    const std::size_t number = i / page_size;
    const auto mixed = mixed_pages_.lower_bound(number);
    if (mixed != mixed_pages_.end() && mixed->first == number) {
      for (; i < indices.end && i / page_size == number; i += 64 - i % 64) {
        const std::uint64_t word = mixed->second.words[i % page_size / 64];
        const std::uint64_t wanted = (member ? word : ~word) >> i % 64;
        if (wanted != 0) return std::min(i + static_cast<std::size_t>(std::countr_zero(wanted)), indices.end);
      }
      continue;
    }
    const Interval full = full_pages_.first_from(number);
    const bool in_full = !full.empty() && full.begin <= number;
    if (in_full == member) return i;
    i = full.empty() ? indices.end : (in_full ? full.end : full.begin) * page_size;
    if (mixed != mixed_pages_.end()) i = std::min(i, mixed->first * page_size);
  }
  return indices.end;
}

}  // namespace weft::detail
