#include <weft/core/detail/storage/interval_set.hpp>

namespace weft::detail {

void IntervalSet::insert(Interval numbers) {
  if (contains(numbers)) return;
  auto next = begins_.lower_bound(numbers.begin);
  while (next != begins_.end() && next->second <= numbers.end) {
    numbers = numbers.hull({next->second, next->first});
    next = begins_.erase(next);
  }
  begins_.emplace_hint(next, numbers.end, numbers.begin);
}

void IntervalSet::erase(Interval numbers) {
  if (numbers.empty()) return;
  auto next = begins_.upper_bound(numbers.begin);
  while (next != begins_.end() && next->second < numbers.end) {
    if (next->second < numbers.begin) begins_.emplace_hint(next, numbers.begin, next->second);
    if (next->first > numbers.end) {
      next->second = numbers.end;
    } else {
      next = begins_.erase(next);
    }
  }
}

bool IntervalSet::contains(Interval numbers) const {
  if (numbers.empty()) return true;
  const auto found = begins_.lower_bound(numbers.end);
  return found != begins_.end() && found->second <= numbers.begin;
}

Interval IntervalSet::first_from(std::size_t number) const {
  const auto found = begins_.upper_bound(number);
  return found != begins_.end() ? Interval{found->second, found->first} : Interval{};
}

}  // namespace weft::detail
