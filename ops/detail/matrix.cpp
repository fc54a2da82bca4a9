#include <weft/ops/detail/matrix.hpp>

#include <cstdint>
#include <cstdlib>

namespace weft::detail {

struct CopyElement {
  MatrixCopy copy;

  KOKKOS_FUNCTION void operator()(Index element) const {
    const Index i = element / copy.to.extents.cols, j = element % copy.to.extents.cols;
    switch (copy.to.type) {
      case Type::boolean:
        return move<bool>(i, j);
      case Type::int64:
        return move<std::int64_t>(i, j);
      case Type::float32:
        return move<float>(i, j);
      default:
        return move<double>(i, j);
    }
  }

  template <class T>
  KOKKOS_FUNCTION void move(Index i, Index j) const {
    reinterpret_cast<T*>(copy.to.data)[i * copy.to.row_stride + j * copy.to.col_stride] =
        reinterpret_cast<const T*>(copy.from.data)[i * copy.from.row_stride + j * copy.from.col_stride];
  }
};

void copy_matrix(const Stream& stream, const MatrixCopy& copy) {
  const bool by_columns = std::abs(copy.to.row_stride) < std::abs(copy.to.col_stride);
  const CopyElement body{{copy.to.flip(by_columns), copy.from.flip(by_columns)}};
  stream.visit([&]<class Exec>(const Exec& exec) {
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
    Kokkos::parallel_for("weft::fuse::copy", Policy(exec, 0, copy.to.extents.size()), body);
  });
}

}  // namespace weft::detail
