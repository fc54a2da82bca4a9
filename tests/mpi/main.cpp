#include <mpi/ranks.hpp>

int weft::test::collectives = 0;

// The profiling interface of MPI lets the tests count what weft calls.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int MPI_Allreduce(const void* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  ++weft::test::collectives;
  return PMPI_Allreduce(from, to, count, type, op, comm);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (weft::test::own_rank() > 0) GTEST_FLAG_SET(brief, true);
  testing::InitGoogleMock(&argc, argv);
  int status = 0;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = RUN_ALL_TESTS();
  }
  MPI_Finalize();
  return status;
}
