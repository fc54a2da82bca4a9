// Arrays whose rows are spread over the ranks of an MPI communicator.
#pragma once

#include <weft/core/csr_matrix.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/operand.hpp>
#include <weft/core/detail/temporaries.hpp>
#include <weft/core/error.hpp>

#include <mpi.h>

#include <type_traits>
#include <utility>

namespace weft {
namespace detail {

/// Throws Error unless MPI is running and this is an intracommunicator.
Ranks& ranks_in(MPI_Comm communicator);

/// The same for a communicator as Fortran holds it.
Ranks& ranks_of_handle(int handle);

}  // namespace detail

/// Marks `block` as this rank's rows of a larger array: a stretch of its first axis, which may be empty and follows
/// those of the lower ranks. Programs and Level-1 routines then give what one process would give on all the rows.
/// Their results that have that axis stay distributed. A check of the rows that fails on one rank throws on all.
/// The result shares the block's storage, and making it does not communicate.
template <detail::Operand A>
requires(!detail::Markable<A>) auto distributed(A&& block, MPI_Comm communicator) {
  static_assert(detail::OperandTraits<A>::rank > 0, "weft::distributed: a scalar has no rows; pass it as it is");
  using Block = decltype(detail::taken_over(std::forward<A>(block)));
  return detail::Distributed<Block>{detail::taken_over(std::forward<A>(block)),
                                    detail::Mark(detail::ranks_in(communicator))};
}

template <class T, class Column, class Space, class Offset>
auto distributed(const CsrMatrix<T, Column, Space, Offset>& block, MPI_Comm communicator) {
  return detail::Distributed<CsrMatrix<T, Column, Space, Offset>>{block, detail::Mark(detail::ranks_in(communicator))};
}

/// What is distributed already stays as it is. Throws Error if that is over another communicator.
template <detail::Markable A>
A distributed(A array, MPI_Comm communicator) {
  detail::Mark mark(detail::ranks_in(communicator));
  if (!detail::mark_of(array)) return {std::move(array).local(), std::move(mark)};
  if (detail::mark_of(array).ranks() != mark.ranks())
    throw Error("weft::distributed: the array is distributed over another communicator; mark its .local() block");
  return array;
}

}  // namespace weft
