#include <weft/ops/run/fold.hpp>

#include <weft/backends/math.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/core/half.hpp>
#include <weft/ops/bind/program_name.hpp>

namespace weft::detail {
namespace {

constexpr Index terms_per_thread = 32;

/// In each block of `pitch` layers of `inner` elements, adds the first `count` layers into the first `kept`.
template <class T>
struct AddLayers {
  T* data;
  Index pitch, inner, count, kept;

  WEFT_INLINE void operator()(Index i) const {
    T* const block = data + i / (kept * inner) * pitch * inner;
    const Index first = i % (kept * inner);
    double sum = 0;
    for (Index e = first; e < count * inner; e += kept * inner) sum += static_cast<double>(block[e]);
    block[first] = static_cast<T>(math::with_one_nan(sum));
  }
};

template <class T>
void sum_axis(const Stream& stream, const Region& room, int axis) {
  const Index pitch = room.extents[axis], inner = room.strides[axis], blocks = room.extents.size() / (pitch * inner);
  for (Index count = pitch; count > 1;) {
    const Index kept = divide_up(count, terms_per_thread);
    for_each_index(kernel_label("weft::fuse::fold"), stream, blocks * kept * inner,
                   AddLayers<T>{reinterpret_cast<T*>(room.data), pitch, inner, count, kept});
    count = kept;
  }
}

}  // namespace

Fold::Fold(Arena& arena, Type type, const Extents& terms, const Extents& sums)
    : terms_(terms), sums_(sums), room_(arena.region(type, terms.size() > 0 ? terms : sums)) {}

void Fold::run(const Stream& stream) const {
  if (sums_.size() == 0) return;
  if (terms_.size() == 0)
    return zero_bytes(stream, room_.data, static_cast<std::size_t>(sums_.size() * size_of(room_.type)));
  const auto sum = room_.type == Type::float64   ? sum_axis<double>
                   : room_.type == Type::float32 ? sum_axis<float>
                   : room_.type == Type::float16 ? sum_axis<Half>
                                                 : sum_axis<BFloat16>;
  for (int axis = 0; axis < max_rank; ++axis) {
    if (terms_[axis] != sums_[axis]) sum(stream, room_, axis);
  }
}

}  // namespace weft::detail
