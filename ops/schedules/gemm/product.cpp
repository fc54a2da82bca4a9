#include <weft/ops/schedules/gemm/product.hpp>

#include <weft/backends/gemm.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/ops/bind/program_name.hpp>
#include <weft/ops/functions/key.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/schedules/merge.hpp>

namespace weft::detail {

/// Adds a block's product to those before it, in double.
template <class T>
struct AddBlock {
  double* sums;
  const T* block;
  bool resumes;

  WEFT_INLINE void operator()(Index i) const { sums[i] = (resumes ? sums[i] : 0) + block[i]; }
};

/// The same for complex operands, where the block has a product for each part of one with each part of the other.
template <class T>
struct AddComplexBlock {
  Complex<double>* sums;
  const T* block;
  Index cols;
  bool resumes;

  WEFT_INLINE void operator()(Index i) const {
    const T *const by_real = block + 2 * (i / cols * cols + i), *const by_imaginary = by_real + 2 * cols;
    const Complex<double> product(double{by_real[0]} - by_imaginary[1], double{by_real[1]} + by_imaginary[0]);
    sums[i] = resumes ? sums[i] + product : product;
  }
};

/// Writes each element z of a complex matrix as the two rows z and i z of one with twice as many.
template <class T>
struct RealForm {
  Matrix to, from;

  WEFT_INLINE void operator()(Index e) const {
    const Index i = e / from.cols, j = e % from.cols;
    const Complex<T> z = reinterpret_cast<const Complex<T>*>(from.data)[i * from.row_stride + j * from.col_stride];
    Complex<T>* const at = reinterpret_cast<Complex<T>*>(to.data) + 2 * i * to.row_stride + j;
    at[0] = z;
    at[to.row_stride] = {-z.im, z.re};
  }
};

namespace {

/// A matrix with contiguous rows, as the parts of its elements.
Matrix as_reals(const Matrix& m) {
  if (kind_of(m.type) == reals) return m;
  return {m.data, part_of(m.type), m.rows, 2 * m.cols, 2 * m.row_stride, 1};
}

template <class F>
void with_part_type(Type type, const F& f) {
  part_of(type) == Type::float32 ? f(0.0F) : f(0.0);
}

/// With the stride of an axis of extent 1 put back.
template <class T>
GemmMatrix<T> gemm_matrix(const Matrix& m) {
  const Index rows = m.rows, cols = m.cols;
  if (rows == 1 && (cols == 1 || m.col_stride == 1)) return {reinterpret_cast<T*>(m.data), 1, cols, cols, 1};
  return {reinterpret_cast<T*>(m.data), rows, cols, rows == 1 ? 1 : m.row_stride, cols == 1 ? 1 : m.col_stride};
}

}  // namespace

Matrix WorkMatrix::of(const Worker& worker) const {
  Matrix own = matrix;
  if (worker.is_alone()) own.data += worker.thread * bytes;
  return own;
}

Matrix GemmRows::at(const Worker& worker, Share rows) const {
  const Index count = rows.last - rows.first;
  return block.matrix.data != nullptr ? block.of(worker).some_rows(0, count) : whole.some_rows(rows.first, count);
}

void GemmRows::fetch(const Worker& worker, Share rows) const {
  if (whole.data == nullptr || block.matrix.data == nullptr) return;
  const Matrix to = at(worker, rows), from = whole.some_rows(rows.first, to.rows);
  worker.is_alone() ? copy_alone(to, from) : copy_region(worker.stream, {to.region(), from.region()});
}

void BlockProduct::start(const Stream& stream) const {
  if (complex_side.data == nullptr) return;
  with_part_type(complex_side.type, [&]<class T>(T) {
    for_each_index(kernel_label("weft::fuse::real_form"), stream, complex_side.rows * complex_side.cols,
                   RealForm<T>{right.whole, complex_side});
  });
}

void BlockProduct::run(const Worker& worker, Share rows, bool resumes) const {
  const Matrix c = as_reals(across ? to.of(worker) : to.of(worker).some_rows(0, rows.last - rows.first));
  const Matrix a = as_reals(left.at(worker, rows)).transposed(across);
  const Matrix b = as_reals(across ? right.at(worker, rows) : right.whole);
  with_part_type(c.type, [&]<class T>(T) {
    const Gemm<T> gemm{gemm_matrix<T>(c), gemm_matrix<T>(a), gemm_matrix<T>(b)};
    worker.is_alone() ? multiply_alone(worker.stream, gemm) : multiply(worker.stream, gemm);
    if (!across) return;
    const Matrix own = sums.of(worker);
    const auto add = [&](const auto& each) {
      const Index count = own.rows * own.cols;
      if (!worker.is_alone()) return for_each_index(kernel_label("weft::fuse::add_block"), worker.stream, count, each);
      for (Index i = 0; i < count; ++i) each(i);
    };
    if (own.type == Type::float64) return add(AddBlock<T>{reinterpret_cast<double*>(own.data), gemm.c.data, resumes});
    add(AddComplexBlock<T>{reinterpret_cast<Complex<double>*>(own.data), gemm.c.data, own.cols, resumes});
  });
}

void BlockProduct::finish(const Stream& stream, Index workers) const {
  const Merge merge{result.region(), key_of<Sum>, sums.matrix.region(), 0, workers, sums.bytes};
  if (across) merge_partials(stream, {&merge, 1});
}

}  // namespace weft::detail
