#include <weft/core/compare.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/backends/walk.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/detail/widening.hpp>

namespace weft::detail {

/// Raises a flag. Kokkos 3 would allow a reduction only on the main thread.
struct FindDifference {
  ElementType type;
  int* found;

  template <int>
  KOKKOS_FUNCTION void run(const Stretch s) const {
    bool equal = true;
    with_element_type(type, [&](auto zero) {
      using T = decltype(zero);
      for (Index i = 0; equal && i < s.count; ++i) {
        equal =
            *reinterpret_cast<const T*>(s.to + i * s.to_step) == *reinterpret_cast<const T*>(s.from + i * s.from_step);
      }
    });
    if (!equal && *found == 0) Kokkos::atomic_exchange(found, 1);
  }
};

bool arrays_equal(const Stream& stream, const TypedArray& a, const TypedArray& b) {
  if (a.array.rank != b.array.rank || a.array.extents != b.array.extents) return false;
  if (a.array.size() == 0) return true;
  int found = 0;
  const Scratch flag(stream, sizeof found);
  zero_bytes(stream, flag.data(), sizeof found);
  acquire(a.array, stream, Intent::read);
  acquire(b.array, stream, Intent::read);
  for_each_stretch("weft::array_equal", stream, Walk(pairing_of(a.array, b.array)),
                   FindDifference{a.type, reinterpret_cast<int*>(flag.data())});
  copy_bytes(stream, own_memory(stream), reinterpret_cast<std::byte*>(&found), flag.data(), sizeof found);
  wait_for(stream);
  return found == 0;
}

}  // namespace weft::detail
