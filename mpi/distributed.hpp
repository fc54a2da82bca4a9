// Arrays whose rows are spread over the ranks of an MPI communicator.
#pragma once

#include <weft/core/csr_matrix.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/operand.hpp>

#include <mpi.h>

namespace weft {
namespace detail {

/// It lives as long as the communicator. Throws Error unless MPI is running and this is an intracommunicator.
Ranks& ranks_in(MPI_Comm communicator);

}  // namespace detail

/// Marks `block` as this rank's rows of a larger array: a stretch of its first axis, which may be empty and follows
/// those of the lower ranks. Programs and Level-1 routines then give what one process would give on all the rows.
/// A call that communicates throws on every rank if it does on one. One that does not, such as a softmax of each row,
/// throws only where it fails: that rank must then tell the others, or call MPI_Abort.
/// The result shares the block's storage, and making it does not communicate.
template <detail::Operand A>
detail::Distributed<A> distributed(const A& block, MPI_Comm communicator) {
  static_assert(detail::OperandTraits<A>::rank > 0, "weft::distributed: a scalar has no rows; pass it as it is");
  return {block, &detail::ranks_in(communicator)};
}

template <class T, class Column, class Space, class Offset>
auto distributed(const CsrMatrix<T, Column, Space, Offset>& block, MPI_Comm communicator) {
  return detail::Distributed<CsrMatrix<T, Column, Space, Offset>>{block, &detail::ranks_in(communicator)};
}

}  // namespace weft
