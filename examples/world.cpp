#include "world.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <numeric>
#include <optional>
#include <string>
#include <thread>

namespace world {
namespace {

std::optional<std::string> failure_of(const char* name, const std::function<void()>& body) try {
  body();
  return std::nullopt;
} catch (const std::exception& error) {
  return std::string(name) + ": " + error.what() + "\n";
}

}  // namespace

#ifdef WEFT_HAS_MPI

int run(const char* name, const std::function<void()>& body) {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);  // Without mpirun, Open MPI would start a daemon.
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm ending = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &ending);
  const int rank = static_cast<int>(part().index), ranks = static_cast<int>(part().count);
  if (rank > 0 && std::freopen("/dev/null", "w", stdout) == nullptr) MPI_Abort(ending, 1);

  const std::optional<std::string> failure = failure_of(name, body);

  // A rank that fails alone, as on a bad number in its own rows, finds the others waiting elsewhere, and ends the job.
  int first_to_fail = failure ? rank : ranks, all_here = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &first_to_fail, 1, MPI_INT, MPI_MIN, ending, &request);
  for (const double deadline = MPI_Wtime() + 3; failure && all_here == 0 && MPI_Wtime() < deadline;) {
    MPI_Test(&request, &all_here, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (failure && (all_here == 0 || first_to_fail == rank)) std::fputs(failure->c_str(), stderr);
  if (failure && all_here == 0) MPI_Abort(MPI_COMM_WORLD, 1);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&ending);
  MPI_Finalize();
  return first_to_fail < ranks ? 1 : 0;
}

weft::Part part() {
  int rank = 0, ranks = 1;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return {rank, ranks};
}

std::vector<double> all_values(const std::vector<double>& own) {
  const int count = static_cast<int>(own.size());
  std::vector<int> counts(part().count), starts(counts.size());
  MPI_Allgather(&count, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::vector<double> all(starts.back() + counts.back());
  MPI_Allgatherv(own.data(), count, MPI_DOUBLE, all.data(), counts.data(), starts.data(), MPI_DOUBLE, MPI_COMM_WORLD);
  return all;
}

#else

int run(const char* name, const std::function<void()>& body) {
  const std::optional<std::string> failure = failure_of(name, body);
  if (failure) std::fputs(failure->c_str(), stderr);
  return failure ? 1 : 0;
}

weft::Part part() { return {0, 1}; }

std::vector<double> all_values(const std::vector<double>& own) { return own; }

#endif

}  // namespace world
