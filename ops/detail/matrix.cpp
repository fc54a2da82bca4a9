#include <weft/ops/detail/matrix.hpp>

#include <weft/backends/copy.hpp>

namespace weft::detail {

void copy_matrix(const Stream& stream, const MatrixCopy& copy) {
  const int bytes = size_of(copy.to.type);
  const auto steps = [&](const Matrix& m) { return Dimensions{m.row_stride * bytes, m.col_stride * bytes}; };
  const Dimensions extents{copy.to.extents.rows, copy.to.extents.cols};
  copy_strided(stream, {copy.to.data, copy.from.data, 2, extents, steps(copy.to), steps(copy.from)}, bytes);
}

}  // namespace weft::detail
