// The types beside dense arrays that a program takes.
#pragma once

#include <weft/core/csr_matrix.hpp>
#include <weft/core/detail/distributed.hpp>

namespace weft::detail {

/// What `transpose` gives for a CsrMatrix outside a program. It shares the matrix's storage.
template <class Matrix>
struct TransposedCsr {
  Matrix matrix;
};

template <class A>
struct SparseTraits {};

template <class T, class Column, class Space, class Offset>
struct SparseTraits<CsrMatrix<T, Column, Space, Offset>> : TraitsOf<T, 2, Space> {
  static constexpr bool transposed = false;
  static const Csr& describe(const CsrMatrix<T, Column, Space, Offset>& matrix) { return CsrAccess::of(matrix); }
};

template <class Matrix>
struct SparseTraits<TransposedCsr<Matrix>> : SparseTraits<Matrix> {
  static constexpr bool transposed = true;
  static const Csr& describe(const TransposedCsr<Matrix>& view) { return CsrAccess::of(view.matrix); }
};

template <class A>
concept SparseOperand = requires {
  SparseTraits<A>::transposed;
};

/// A dense or a sparse array, or a rank's block of one.
template <class A>
concept AnyArray = Operand<A> || SparseOperand<A> || is_distributed<A>;

template <class A>
struct ArrayTraits : std::conditional_t<Operand<A>, OperandTraits<A>, SparseTraits<A>> {};
template <class A>
struct ArrayTraits<Distributed<A>> : ArrayTraits<A> {};

}  // namespace weft::detail
