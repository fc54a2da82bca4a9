// A sparse matrix in compressed rows, on the same tracked storage as a Buffer.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/views.hpp>
#include <weft/core/assign.hpp>
#include <weft/core/buffer.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/sparse/csr.hpp>
#include <weft/core/detail/typed_array.hpp>
#include <weft/core/tensor.hpp>

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

template <class I>
concept CsrIndex = std::integral<I> && !std::is_const_v<I> && (sizeof(I) == 4 || sizeof(I) == 8);

/// A KokkosSparse::CrsMatrix, which is known by its members so that weft's headers need not include its own.
template <class M>
concept CrsLike = requires(const M& m) {
  m.numRows();
  m.numCols();
  m.graph.row_map.data();
  m.graph.entries.data();
  m.values.data();
};

template <class A>
concept VectorSource = ArraySource<A> && SourceTraits<A>::rank == 1;

/// The three arrays of a CsrMatrix on one side. A kernel can capture it.
template <class T, class Column, class Offset, class Space>
struct CsrView {
  PointerView<const Offset, Space> offsets;
  PointerView<const Column, Space> columns;
  PointerView<T, Space> values;
};

/// Those of a temporary, which they keep alive.
template <class T, class Column, class Offset, class Space>
struct OwningCsrView {
  OwningView<const Offset, Space> offsets;
  OwningView<const Column, Space> columns;
  OwningView<T, Space> values;

  KOKKOS_FUNCTION operator CsrView<T, Column, Offset, Space>() const { return {offsets, columns, values}; }
};

struct CsrAccess;

}  // namespace detail

/// Row i has the entries from offsets[i] up to offsets[i + 1], each with a column and a value. The values may change at
/// any time. Offsets and columns that are written through a Buffer are checked again at the next use. Copies share
/// storage. Building one waits for its instance.
template <detail::NumericElement T, detail::CsrIndex Column = std::int32_t,
          detail::MemorySpace Space = detail::DefaultMemorySpace, detail::CsrIndex Offset = Index>
class CsrMatrix {
  using Value = std::remove_const_t<T>;
  using Host = Kokkos::DefaultHostExecutionSpace;
  template <class U, class Side>
  using View = detail::CsrView<U, Column, Offset, Side>;

 public:
  /// The type of an element.
  using value_type = T;
  /// The type of a column number.
  using column_type = Column;
  /// The type of a row's offset among the entries.
  using offset_type = Offset;
  /// Where the elements are.
  using memory_space = Space;
  /// Where a call runs if it is given no instance.
  using execution_space = typename Space::execution_space;

  CsrMatrix() = default;

  /// Shares three contiguous buffers. Columns may come in any order, and those that repeat in a row add up. Throws
  /// ShapeError or RangeError if the arrays are malformed.
  template <detail::ExecutionSpaceFor<Space> Exec>
  CsrMatrix(const Exec& exec, std::string label, Index rows, Index cols, const Buffer<const Offset, Space>& offsets,
            const Buffer<const Column, Space>& columns, const Buffer<T, Space>& values)
      : csr_(exec, type, std::move(label), rows, cols,
             {detail::HandleAccess::of(offsets), detail::HandleAccess::of(columns), detail::HandleAccess::of(values)}) {
  }
  CsrMatrix(std::string label, Index rows, Index cols, const Buffer<const Offset, Space>& offsets,
            const Buffer<const Column, Space>& columns, const Buffer<T, Space>& values)
      : CsrMatrix(execution_space(), std::move(label), rows, cols, offsets, columns, values) {}

  /// The same for the arrays of a KokkosSparse::CrsMatrix, which it keeps alive. `weft::CsrMatrix S(crs)` finds the
  /// types.
  template <detail::ExecutionSpaceFor<Space> Exec, detail::CrsLike Crs>
  CsrMatrix(const Exec& exec, const Crs& crs)
      : csr_(exec, type, detail::describe(crs.values).label(), static_cast<Index>(crs.numRows()),
             static_cast<Index>(crs.numCols()), {wrap(crs.graph.row_map), wrap(crs.graph.entries), wrap(crs.values)}) {
    using Values = decltype(Crs::values);
    static_assert(std::is_convertible_v<typename Values::value_type(*)[], T(*)[]> &&
                      std::is_same_v<typename Values::memory_space, Space> &&
                      sizeof(*crs.graph.entries.data()) == sizeof(Column) &&
                      sizeof(*crs.graph.row_map.data()) == sizeof(Offset),
                  "weft::CsrMatrix: the types must be those of the CrsMatrix; let `weft::CsrMatrix S(crs)` find them");
  }
  template <detail::CrsLike Crs>
  explicit CsrMatrix(const Crs& crs) : CsrMatrix(execution_space(), crs) {}

  /// From the row, column and value of each entry, in any order; those in one place add up. Each of the three is a
  /// vector, or values on the host. Throws RangeError for an index outside the matrix.
  template <detail::ExecutionSpaceFor<Space> Exec, detail::VectorSource Rows = std::initializer_list<Index>,
            detail::VectorSource Columns = std::initializer_list<Index>,
            detail::VectorSource Values = std::initializer_list<Value>>
  static CsrMatrix from_triplets(const Exec& exec, std::string label, Index rows, Index cols, const Rows& row_indices,
                                 const Columns& column_indices, const Values& values) {
    using namespace detail;
    static_assert(
        IntegerElement<ElementOf<Rows>> && IntegerElement<ElementOf<Columns>> && ConvertsTo<ElementOf<Values>, T>,
        "weft::CsrMatrix::from_triplets takes integer rows and columns, and values that convert");
    static_assert(can_copy_with<Exec, Rows> && can_copy_with<Exec, Columns> && can_copy_with<Exec, Values>,
                  "weft::CsrMatrix::from_triplets: the execution space cannot reach the triplets");
    for (const Mark& mark : {mark_of(row_indices), mark_of(column_indices), mark_of(values)})
      require_unmarked("weft::CsrMatrix::from_triplets", mark);
    return CsrMatrix(Csr::from_triplets(exec, type, std::move(label), rows, cols, typed(row_indices),
                                        typed(column_indices), typed(values)));
  }
  template <detail::VectorSource Rows = std::initializer_list<Index>,
            detail::VectorSource Columns = std::initializer_list<Index>,
            detail::VectorSource Values = std::initializer_list<Value>>
  static CsrMatrix from_triplets(std::string label, Index rows, Index cols, const Rows& row_indices,
                                 const Columns& column_indices, const Values& values) {
    return from_triplets(execution_space(), std::move(label), rows, cols, row_indices, column_indices, values);
  }

  /// The elements of a tensor or View that are not zero. Of a distributed result, it gives what weft::distributed
  /// does of a matrix.
  template <detail::ExecutionSpaceFor<Space> Exec, detail::Operand Dense>
  static auto from_dense(const Exec& exec, const Dense& dense) {
    static_assert(detail::OperandTraits<Dense>::rank == 2 && detail::can_access<Exec, detail::MemoryOf<Dense>> &&
                      detail::element_type_of<detail::ElementOf<Dense>>() == type.element,
                  "weft::CsrMatrix::from_dense takes a matrix of its own element type, in memory that it reaches");
    CsrMatrix matrix(detail::Csr::from_dense(exec, type, detail::describe(dense)));
    if constexpr (detail::Markable<Dense>) {
      const detail::Mark mark = detail::mark_of(dense);
      if (mark.axis() > 0)
        throw ShapeError("weft::CsrMatrix::from_dense: only rows may be distributed; transpose, or use .local()");
      return detail::Distributed<CsrMatrix>{std::move(matrix), mark};
    } else {
      return matrix;
    }
  }
  template <detail::Operand Dense>
  static auto from_dense(const Dense& dense) {
    return from_dense(execution_space(), dense);
  }

  /// Row-major.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  Tensor<Value, 2, Space> to_dense(const Exec& exec = Exec()) const {
    return detail::HandleAccess::wrap<Tensor<Value, 2, Space>>(csr_.to_dense(exec));
  }

  /// A copy with storage of its own.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  CsrMatrix<Value, Column, Space, Offset> clone(const Exec& exec = Exec()) const {
    return CsrMatrix<Value, Column, Space, Offset>(csr_.clone(exec));
  }

  /// The number of rows for axis 0, and of columns for axis 1.
  Index extent(Index axis) const { return csr_.extent(axis); }
  /// The number of stored entries, with any that are zero or repeat a column.
  Index nnz() const { return csr_.entries(); }
  /// The name that it was made with.
  std::string label() const { return csr_.label(); }
  /// Those of the three arrays together.
  Transfers transfers() const { return csr_.transfers(); }

  /// A share of the offsets at which the rows begin, and the last one ends.
  Buffer<const Offset, Space> offsets() const& { return share<const Offset>(csr_.arrays().offsets); }
  /// A share of the entries' column numbers.
  Buffer<const Column, Space> columns() const& { return share<const Column>(csr_.arrays().columns); }
  /// A share of the entries' values.
  Buffer<T, Space> values() const& { return share<T>(csr_.arrays().values); }
  /// A temporary hands its share over, so that an access to the array can tell whether anything else owns it.
  Buffer<const Offset, Space> offsets() && {
    const CsrMatrix own = std::move(*this);
    return own.offsets();
  }
  Buffer<const Column, Space> columns() && {
    const CsrMatrix own = std::move(*this);
    return own.columns();
  }
  Buffer<T, Space> values() && {
    const CsrMatrix own = std::move(*this);
    return own.values();
  }

  /// As for a Buffer, but gives three pointer views: `offsets`, `columns` and `values`.
  template <detail::ExecutionSpace Exec = Host>
  auto host_read(const Exec& exec = Exec()) const& {
    return on_host(exec, checked_values(exec).host_read(exec));
  }
  /// The same views, to read and change the values.
  template <detail::ExecutionSpace Exec = Host>
  auto host_write(const Exec& exec = Exec()) const& {
    return on_host(exec, checked_values(exec).host_write(exec));
  }
  /// The same views, to set every value.
  template <detail::ExecutionSpace Exec = Host>
  auto host_overwrite(const Exec& exec = Exec()) const& {
    return on_host(exec, checked_values(exec).host_overwrite(exec));
  }
  /// Those three views, for kernels on `exec`.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_read(const Exec& exec = Exec()) const& {
    return on_device(exec, checked_values(exec).device_read(exec));
  }
  /// The same views, to read and change the values.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_write(const Exec& exec = Exec()) const& {
    return on_device(exec, checked_values(exec).device_write(exec));
  }
  /// The same views, to set every value.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_overwrite(const Exec& exec = Exec()) const& {
    return on_device(exec, checked_values(exec).device_overwrite(exec));
  }

  /// On a temporary, the calls that read give views that keep the arrays alive.
  template <detail::ExecutionSpace Exec = Host>
  auto host_read(const Exec& exec = Exec()) const&& {
    return outliving(host_read(exec));
  }
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_read(const Exec& exec = Exec()) const&& {
    return outliving(device_read(exec));
  }

  /// On a temporary that alone owns its values, the calls that write throw Error.
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_WRITE_TO_TEMPORARY(call, Concept, Default)  \
  template <Concept Exec = Default>                      \
  auto call(const Exec& exec = Exec()) const&& {         \
    csr_.require_other_owner("weft::CsrMatrix::" #call); \
    return call(exec);                                   \
  }

  WEFT_WRITE_TO_TEMPORARY(host_write, detail::ExecutionSpace, Host)
  WEFT_WRITE_TO_TEMPORARY(host_overwrite, detail::ExecutionSpace, Host)
  WEFT_WRITE_TO_TEMPORARY(device_write, detail::ExecutionSpaceFor<Space>, execution_space)
  WEFT_WRITE_TO_TEMPORARY(device_overwrite, detail::ExecutionSpaceFor<Space>, execution_space)
#undef WEFT_WRITE_TO_TEMPORARY
  // NOLINTEND(bugprone-macro-parentheses)

 private:
  friend detail::CsrAccess;
  template <detail::NumericElement, detail::CsrIndex, detail::MemorySpace, detail::CsrIndex>
  friend class CsrMatrix;

  static constexpr detail::CsrType type{detail::memory_kind<Space>(), detail::element_type_of<T>(), sizeof(T),
                                        sizeof(Column), sizeof(Offset)};

  explicit CsrMatrix(detail::Csr csr) : csr_(std::move(csr)) {}

  template <class KokkosView>
  static detail::Handle wrap(const KokkosView& view) {
    const detail::Array array = detail::describe(view);
    return detail::Handle::wrapping(array.label(), array, type.kind, detail::default_mirror(), detail::share_of(view));
  }

  template <class U>
  static Buffer<U, Space> share(detail::Handle array) {
    return detail::HandleAccess::wrap<Buffer<U, Space>>(std::move(array));
  }

  template <class Side>
  detail::OwningCsrView<const T, Column, Offset, Side> outliving(const View<const T, Side>& view) const {
    const detail::ViewCount count = detail::count_holding(label(), csr_.arrays());
    return {{view.offsets, count}, {view.columns, count}, {view.values, count}};
  }

  Buffer<T, Space> checked_values(const detail::Stream& stream) const {
    csr_.check(stream);
    return values();
  }

  template <class Exec, class U>
  View<U, Kokkos::HostSpace> on_host(const Exec& exec, PointerView<U, Kokkos::HostSpace> elements) const {
    return {offsets().host_read(exec), columns().host_read(exec), elements};
  }

  template <class Exec, class U>
  View<U, Space> on_device(const Exec& exec, PointerView<U, Space> elements) const {
    return {offsets().device_read(exec), columns().device_read(exec), elements};
  }

  detail::Csr csr_{type};
};

template <detail::CrsLike Crs>
CsrMatrix(const Crs& crs) -> CsrMatrix<typename Crs::value_type, std::remove_const_t<typename Crs::ordinal_type>,
                                       typename Crs::memory_space, std::remove_const_t<typename Crs::size_type>>;
template <detail::ExecutionSpace Exec, detail::CrsLike Crs>
CsrMatrix(const Exec&, const Crs& crs)
    -> CsrMatrix<typename Crs::value_type, std::remove_const_t<typename Crs::ordinal_type>, typename Crs::memory_space,
                 std::remove_const_t<typename Crs::size_type>>;

namespace detail {

/// The library's own way into a CsrMatrix.
struct CsrAccess {
  template <class Matrix>
  static constexpr CsrType type_of = Matrix::type;

  template <class Matrix>
  static const Csr& of(const Matrix& matrix) {
    return matrix.csr_;
  }

  template <class Matrix>
  static Matrix wrap(Csr csr) {
    return Matrix(std::move(csr));
  }
};

}  // namespace detail
}  // namespace weft
