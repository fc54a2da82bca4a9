// Strong scaling of Xᵀ(w ∘ Xv) over MPI ranks: mpirun -n N ranks_benchmark. The rows are the same for every N.
#include <weft/weft.hpp>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace {

constexpr auto weighted_product =
    weft::fuse([](auto X, auto w, auto v) { return matmul(transpose(X), w * matmul(X, v)); });

/// The median over the calls of the slowest rank's time, in seconds, or -1 if the result is wrong.
double time_product(weft::Index rows, weft::Index cols, weft::Part part) {
  const weft::Index own = part.of(rows).end - part.of(rows).begin;
  const auto X = weft::distributed(weft::full<double>({own, cols}, 0.5), MPI_COMM_WORLD);
  const auto w = weft::distributed(weft::full<double>({own}, 2), MPI_COMM_WORLD);
  const auto v = weft::full<double>({cols}, 1), result = v.clone();
  std::vector<double> times(41);
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    weighted_product(weft::into(result), X, w, v);
    Kokkos::fence();
    time = MPI_Wtime() - start;
  }
  MPI_Allreduce(MPI_IN_PLACE, times.data(), static_cast<int>(times.size()), MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  std::ranges::sort(times);
  return weft::to_vector(result) == std::vector(cols, static_cast<double>(rows * cols) / 2) ? times[times.size() / 2]
                                                                                            : -1;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0, status = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    for (const int rows : {1 << 21, 1 << 15, 1 << 6}) {
      const double time = time_product(rows, 100, {rank, ranks});
      status |= time < 0 ? 1 : 0;
      if (rank == 0)
        std::printf(time < 0 ? "%d ranks, %d rows: wrong result\n" : "%d ranks, %d rows of 100: %.4g ms\n", ranks, rows,
                    1e3 * time);
    }
  }
  MPI_Finalize();
  return status;
}
