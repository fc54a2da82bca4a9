#include <weft/ops/bind/matrix.hpp>

namespace weft::detail {
namespace {

Matrix part_along(const Matrix& whole, int axis, Index first, Index count) {
  Dimensions extents = whole.extents.all();
  extents[axis] = count;
  const Index offset = whole.data == nullptr || count == 0 ? 0 : first * whole.strides()[axis];
  return Matrix::strided(whole.data + offset * size_of(whole.type), whole.type, extents, whole.strides());
}

}  // namespace

Matrix Matrix::strided(std::byte* data, Type type, const Dimensions& extents, Dimensions strides) {
  for (int axis = 0; axis < max_rank; ++axis) strides[axis] = extents[axis] == 1 ? 0 : strides[axis];
  return {data, type, Extents::of(extents), strides[4], strides[5], Extents::of(strides).stack};
}

Matrix Matrix::packed(std::byte* data, Type type, Extents extents, Index pitch) {
  const Dimensions all = extents.all();
  Dimensions strides{0, 0, 0, 0, pitch, 1};
  for (int axis = stack_rank - 1; axis >= 0; --axis) strides[axis] = strides[axis + 1] * all[axis + 1];
  return strided(data, type, all, strides);
}

Matrix Matrix::some_rows(Index first, Index count) const { return part_along(*this, last_axis - 1, first, count); }

Matrix Matrix::some_columns(Index first, Index count) const { return part_along(*this, last_axis, first, count); }

Matrix Matrix::permuted(const Permutation& from) const {
  return strided(data, type, detail::permuted(extents.all(), from), detail::permuted(strides(), from));
}

Dimensions permuted(const Dimensions& axes, const Permutation& from) {
  Dimensions result;
  for (int axis = 0; axis < max_rank; ++axis) result[axis] = axes[from[axis]];
  return result;
}

void copy_matrix(const Stream& stream, const MatrixCopy& copy) {
  const int bytes = size_of(copy.to.type);
  Pairing pairing{copy.to.data,          copy.from.data,    max_rank,
                  copy.to.extents.all(), copy.to.strides(), copy.from.strides()};
  for (Index& step : pairing.to_steps) step *= bytes;
  for (Index& step : pairing.from_steps) step *= bytes;
  copy_strided(stream, pairing, bytes);
}

}  // namespace weft::detail
