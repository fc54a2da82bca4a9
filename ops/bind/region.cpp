#include <weft/ops/bind/region.hpp>

#include <weft/backends/plane.hpp>

namespace weft::detail {

Region Region::strided(std::byte* data, Type type, const Extents& extents, Dimensions strides) {
  for (int axis = 0; axis < max_rank; ++axis) strides[axis] = extents[axis] == 1 ? 0 : strides[axis];
  return {data, type, extents, strides};
}

Region Region::packed(std::byte* data, Type type, const Extents& extents) {
  Dimensions strides{0, 0, 0, 0, 0, 1};
  for (int axis = rows_axis; axis >= 0; --axis) strides[axis] = strides[axis + 1] * extents[axis + 1];
  return strided(data, type, extents, strides);
}

Region Region::part(int axis, Index first, Index count) const {
  const Index offset = data == nullptr || count == 0 ? 0 : first * strides[axis];
  return strided(data + offset * size_of(type), type, extents.with(axis, count), strides);
}

Region Region::reversed(int axis) const {
  Region other = part(axis, extents[axis] - 1, extents[axis]);
  other.strides[axis] = -other.strides[axis];
  return other;
}

void copy_region(const Stream& stream, const RegionCopy& copy) {
  const int bytes = size_of(copy.to.type);
  Pairing pairing{copy.to.data, copy.from.data, max_rank, copy.to.extents.of, copy.to.strides, copy.from.strides};
  for (Index& step : pairing.to_steps) step *= bytes;
  for (Index& step : pairing.from_steps) step *= bytes;
  copy_strided(stream, pairing, bytes);
}

void copy_alone(const Matrix& to, const Matrix& from, bool uncached) {
  const int size = size_of(to.type);
  copy_plane({to.data, to.row_stride * size, to.col_stride * size},
             {from.data, from.row_stride * size, from.col_stride * size}, to.rows, to.cols, size, uncached);
}

}  // namespace weft::detail
