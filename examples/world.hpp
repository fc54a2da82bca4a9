// The processes that run an example: the ranks of MPI_COMM_WORLD, or in a build without MPI just this one.
#pragma once

#include <weft/io/part.hpp>

#ifdef WEFT_HAS_MPI
#include <weft/mpi/distributed.hpp>
#endif

#include <functional>
#include <vector>

namespace world {

/// Runs `body` between the start and the end of MPI, with the standard output of all ranks but the first shut off.
/// Gives the exit status, which is 1 after an exception, whose message one rank prints.
int run(const char* name, const std::function<void()>& body);

/// The share of the rows that this process holds.
weft::Part part();

/// Those of each process, one after another.
std::vector<double> all_values(const std::vector<double>& own);

/// Marks an argument as this process's rows.
template <class Array>
auto rows(const Array& own) {
#ifdef WEFT_HAS_MPI
  return weft::distributed(own, MPI_COMM_WORLD);
#else
  return own;
#endif
}

}  // namespace world
