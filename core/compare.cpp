#include <weft/core/compare.hpp>

#include <weft/backends/walk.hpp>
#include <weft/core/detail/reduced.hpp>
#include <weft/core/detail/widening.hpp>

namespace weft::detail {

template <int Longest>
struct AllEqual {
  Stretches<Longest> stretches;
  ElementType type;

  KOKKOS_FUNCTION void operator()(Index stretch, int& equal) const {
    const Stretch s = stretches[stretch];
    with_element_type(type, [&](auto zero) {
      using T = decltype(zero);
      for (Index i = 0; equal != 0 && i < s.count; ++i) {
        equal =
            *reinterpret_cast<const T*>(s.to + i * s.to_step) == *reinterpret_cast<const T*>(s.from + i * s.from_step);
      }
    });
  }
};

bool arrays_equal(const Stream& stream, const TypedArray& a, const TypedArray& b) {
  if (a.array.rank != b.array.rank || a.array.extents != b.array.extents) return false;
  if (a.array.size() == 0) return true;
  acquire(a.array, stream, Intent::read);
  acquire(b.array, stream, Intent::read);
  const Walk walk(pairing_of(a.array, b.array));
  const auto in = [&]<int Longest>(const Stretches<Longest>& stretches) {
    return reduced<Kokkos::LAnd, int>("weft::array_equal", stream, stretches.size(),
                                      AllEqual<Longest>{stretches, a.type});
  };
  return (stream.on_host() ? in(Stretches<longest_stretch_on_host>(walk)) : in(Stretches<1>(walk))) != 0;
}

}  // namespace weft::detail
