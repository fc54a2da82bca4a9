// Whether strided arrays share memory is whether a sum of bounded multiples of their strides can hit a target.
#include <weft/core/detail/array.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <numeric>

namespace weft::detail {
namespace {

/// The values of step₀·x₀ + step₁·x₁ + ... with each x between 0 and its own limit.
class BoundedSum {
 public:
  void add(Index step, Index limit) {
    if (step == 0 || limit == 0) return;
    int place = count_++;
    for (; place > 0 && terms_[place - 1].step > step; --place) terms_[place] = terms_[place - 1];
    terms_[place] = {step, limit};
  }

  /// The problem is NP-hard in general, so the search gives up in the end and says yes.
  bool may_equal(Index target) {
    merge_terms();
    for (int i = 0; i < count_; ++i) reach_[i + 1] = reach_[i] + terms_[i].step * terms_[i].limit;
    return search(count_, target);
  }

 private:
  struct Term {
    Index step;
    Index limit;
  };

  /// Where a small step fills every gap of a multiple of it, the two are one term. Contiguous axes collapse so.
  void merge_terms() {
    int kept = 0;
    for (int i = 0; i < count_; ++i) {
      const Term large = terms_[i];
      Term* const end = terms_.data() + kept;
      Term* const small = std::find_if(terms_.data(), end, [&](const Term& term) {
        return large.step % term.step == 0 && large.step / term.step <= term.limit + 1;
      });
      if (small != end) {
        small->limit += large.step / small->step * large.limit;
      } else {
        terms_[kept++] = large;
      }
    }
    count_ = kept;
  }

  /// Whether the first `count` terms can make `target`.
  bool search(int count, Index target) {
    if (target < 0 || target > reach_[count]) return false;
    if (count == 0 || --budget_ < 0) return true;

    // The largest terms make only multiples of their common divisor, and the others must supply the remainder.
    Index divisor = 0;
    for (int i = count - 1; i >= 0; --i) {
      divisor = std::gcd(divisor, terms_[i].step);
      if (target % divisor > reach_[i]) return false;
    }

    const Term largest = terms_[count - 1];
    for (Index x = std::min(largest.limit, target / largest.step); x >= 0; --x) {
      const Index rest = target - x * largest.step;
      if (rest > reach_[count - 1]) break;
      if (search(count - 1, rest)) return true;
    }
    return false;
  }

  static constexpr int capacity = 2 * max_rank + 1;

  std::array<Term, capacity> terms_{};       // By increasing step.
  std::array<Index, capacity + 1> reach_{};  // reach_[i] is the most that the first i terms can make.
  int count_ = 0;
  int budget_ = 1 << 16;
};

}  // namespace

bool overlap(const Array& a, const Array& b) {
  if (a.size() == 0 || b.size() == 0) return false;
  const Span span_a = span_of(a);
  const Span span_b = span_of(b);
  const auto b_from_a =
      static_cast<Index>(reinterpret_cast<std::uintptr_t>(b.data) - reinterpret_cast<std::uintptr_t>(a.data));
  if (b_from_a + span_b.begin >= span_a.end || b_from_a + span_b.end <= span_a.begin) return false;

  // Walk up from the first byte of a and down from the last byte of b. They meet if the steps add up to the distance.
  BoundedSum steps;
  steps.add(1, a.element_size - 1 + b.element_size - 1);
  for (const Array* array : {&a, &b}) {
    for (int axis = 0; axis < array->rank; ++axis) {
      steps.add(std::abs(array->strides[axis]) * array->element_size, array->extents[axis] - 1);
    }
  }
  return steps.may_equal(b_from_a + span_b.end - 1 - span_a.begin);
}

bool overlaps_itself(const Array& array) {
  if (array.size() == 0 || is_contiguous(array, Order::row_major)) return false;
  // Two such indices first differ on some axis, by 1 or more. On each later axis they differ by any amount either way.
  for (int first = 0; first < array.rank; ++first) {
    if (array.extents[first] == 1) continue;
    BoundedSum steps;
    steps.add(std::abs(array.strides[first]), array.extents[first] - 2);
    Index target = -std::abs(array.strides[first]);
    for (int axis = first + 1; axis < array.rank; ++axis) {
      steps.add(std::abs(array.strides[axis]), 2 * (array.extents[axis] - 1));
      target += std::abs(array.strides[axis]) * (array.extents[axis] - 1);
    }
    if (steps.may_equal(target)) return true;
  }
  return false;
}

}  // namespace weft::detail
