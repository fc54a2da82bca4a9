#include <weft/io/detail/files/exact_conversion.hpp>

#include <weft/core/detail/widening.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

namespace weft::detail {
namespace {

template <class A, class B>
bool same_value(A a, B b) {
  if constexpr (has_parts<A> && has_parts<B>) {
    return same_value(a.real, b.real) && same_value(a.imag, b.imag);
  } else if constexpr (has_parts<A>) {
    return same_value(a.real, b) && a.imag == 0;
  } else if constexpr (has_parts<B> || (std::is_integral_v<A> && !std::is_integral_v<B>)) {
    return same_value(b, a);
  } else if constexpr (std::is_integral_v<A>) {
    return std::cmp_equal(a, b);
  } else if constexpr (std::is_integral_v<B>) {
    // The greatest integer rounds up to a real that saturates back to it.
    return static_cast<double>(b) == a && converted<B>(a) == b && a != (std::is_signed_v<B> ? 0x1p63 : 0x1p64);
  } else {
    return a == b || (a != a && b != b);
  }
}

template <class Wide, class NewWide>
Index convert_through(const Elements& to, const Elements& from, Index count) {
  constexpr Index block = 256;
  Wide before[block]{};
  NewWide after[block]{};
  for (Index first = 0; first < count; first += block) {
    const Index n = std::min(block, count - first);
    std::byte* const target = to.data + first * to.size;
    load_wide(from.type, from.data + first * from.size, from.size, n, before);
    if constexpr (has_parts<Wide> && !has_parts<NewWide>) {
      for (Index i = 0; i < n; ++i) store_wide(to.type, target + i * to.size, 0, 1, &before[i].real);
    } else {
      store_wide(to.type, target, to.size, n, before);
    }
    load_wide(to.type, target, to.size, n, after);
    const Index same =
        std::mismatch(before, before + n, after, [](Wide a, NewWide b) { return same_value(a, b); }).first - before;
    if (same < n) return first + same;
  }
  return -1;
}

}  // namespace

Index convert_exactly(const Elements& to, const Elements& from, Index count) {
  Index lost = -1;
  with_wide_type(from.type, [&]<class Wide>(Wide) {
    with_wide_type(to.type, [&]<class NewWide>(NewWide) { lost = convert_through<Wide, NewWide>(to, from, count); });
  });
  return lost;
}

}  // namespace weft::detail
