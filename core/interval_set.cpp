#include <weft/core/interval_set.hpp>

#include <algorithm>

namespace weft::detail {

void IntervalSet::insert(Interval bytes) {
  if (contains(bytes)) return;
  auto next = begins_.lower_bound(bytes.begin);
  while (next != begins_.end() && next->second <= bytes.end) {
    bytes = bytes.hull({next->second, next->first});
    next = begins_.erase(next);
  }
  begins_.emplace_hint(next, bytes.end, bytes.begin);
}

void IntervalSet::erase(Interval bytes) {
  if (bytes.empty()) return;
  auto next = begins_.upper_bound(bytes.begin);
  while (next != begins_.end() && next->second < bytes.end) {
    if (next->second < bytes.begin) begins_.emplace_hint(next, bytes.begin, next->second);
    if (next->first > bytes.end) {
      next->second = bytes.end;
    } else {
      next = begins_.erase(next);
    }
  }
}

bool IntervalSet::contains(Interval bytes) const {
  if (bytes.empty()) return true;
  const auto found = begins_.lower_bound(bytes.end);
  return found != begins_.end() && found->second <= bytes.begin;
}

std::vector<Interval> IntervalSet::within(Interval bytes) const {
  std::vector<Interval> pieces;
  if (bytes.empty()) return pieces;
  for (auto next = begins_.upper_bound(bytes.begin); next != begins_.end() && next->second < bytes.end; ++next) {
    pieces.push_back({std::max(next->second, bytes.begin), std::min(next->first, bytes.end)});
  }
  return pieces;
}

}  // namespace weft::detail
