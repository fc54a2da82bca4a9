// Ranks on an MPI communicator.
#include <weft/mpi/distributed.hpp>

#if defined(OPEN_MPI) && defined(KOKKOS_ENABLE_CUDA)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weft::detail {
namespace {

/// MPI counts in an int.
constexpr Index most_in_one_call = Index{1} << 30;

/// It matters only where the communicator's error handler returns.
void check(int status) {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw Error("weft::distributed: MPI failed: " + std::string(text, length));
}

bool takes_device_memory() {
  if (const char* const setting = std::getenv("WEFT_MPI_DEVICE_BUFFERS")) {
    const std::string_view text = setting;
    if (text == "0" || text == "1") return text == "1";
    throw Error("weft::distributed: WEFT_MPI_DEVICE_BUFFERS must be 0 or 1, not '" + std::string(text) + "'");
  }
#if defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH has MPIX_Query_cuda_support too, but in 3.4 that fails an assertion.
  int supported = 0;
  check(MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported));
  return supported != 0;
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

/// An MPI operation has no context of its own. It runs in the thread that waits for the collective.
thread_local const Ranks::Combine* combining = nullptr;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature.
void call_combining(void* earlier, void* later, int* count, MPI_Datatype*) {
  if (*count == 1) (*combining)(static_cast<const double*>(earlier), static_cast<double*>(later));
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks(MPI_Comm communicator, int rank, int size)
      : Ranks(rank, size, takes_device_memory()), communicator_(communicator) {}

  void add(double* words, Index count) override {
    for (Index first = 0; first < count; first += most_in_one_call)
      check(MPI_Allreduce(MPI_IN_PLACE, words + first, portion(count - first), MPI_DOUBLE, MPI_SUM, communicator()));
  }

  // The message is one element, so that MPI does not cut it up.
  void combine(double* words, Index count, const Combine& how) override {
    if (count > most_in_one_call) throw Error("weft::distributed: results other than sums are limited to 8 GiB a pass");
    MPI_Comm alive = communicator();
    MPI_Datatype message = MPI_DATATYPE_NULL;
    MPI_Op operation = MPI_OP_NULL;
    check(MPI_Type_contiguous(portion(count), MPI_DOUBLE, &message));
    check(MPI_Type_commit(&message));
    check(MPI_Op_create(call_combining, 0, &operation));
    combining = &how;
    const int status = MPI_Allreduce(MPI_IN_PLACE, words, 1, message, operation, alive);
    combining = nullptr;
    MPI_Op_free(&operation);
    MPI_Type_free(&message);
    check(status);
  }

  void broadcast(std::byte* bytes, Index count, int root) override {
    for (Index first = 0; first < count; first += most_in_one_call)
      check(MPI_Bcast(bytes + first, portion(count - first), MPI_BYTE, root, communicator()));
  }

  void transfer(std::span<const Transfer> transfers, const std::function<void()>& meanwhile) override {
    if (own_ == MPI_COMM_NULL) check(MPI_Comm_dup(communicator(), &own_));
    std::vector<MPI_Request> requests;
    for (const auto& [bytes, count, peer, sends] : transfers) {
      for (Index first = 0; first < count; first += most_in_one_call) {
        MPI_Request* const request = &requests.emplace_back();
        check(sends ? MPI_Isend(bytes + first, portion(count - first), MPI_BYTE, peer, 0, own_, request)
                    : MPI_Irecv(bytes + first, portion(count - first), MPI_BYTE, peer, 0, own_, request));
      }
    }
    const auto finish = [&] {
      check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
    };
    try {
      meanwhile();
    } catch (...) {
      finish();
      throw;
    }
    finish();
  }

  void forget_communicator() {
    int ended = 0;
    MPI_Finalized(&ended);
    if (own_ != MPI_COMM_NULL && ended == 0) MPI_Comm_free(&own_);
    communicator_ = own_ = MPI_COMM_NULL;
  }

 private:
  MPI_Comm communicator() const {
    int ended = 0;
    MPI_Finalized(&ended);
    if (ended == 0 && communicator_ != MPI_COMM_NULL) return communicator_;
    throw Error("weft::distributed: the communicator of this array has ended; for this rank's block, use .local()");
  }

  static int portion(Index count) { return static_cast<int>(std::min(count, most_in_one_call)); }

  MPI_Comm communicator_;
  MPI_Comm own_ = MPI_COMM_NULL;  // a duplicate, for messages
};

/// What a communicator holds.
using Attribute = std::shared_ptr<MpiRanks>;

int new_attribute_key() {
  const auto destroy = [](MPI_Comm, int, void* attribute, void*) {
    const std::unique_ptr<Attribute> ranks(static_cast<Attribute*>(attribute));
    (*ranks)->forget_communicator();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy, &key, nullptr));
  return key;
}

void require_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (started == 0 || ended != 0) throw Error("weft::distributed: call it between MPI_Init and MPI_Finalize");
}

}  // namespace

Ranks& ranks_of_handle(int handle) {
  require_running();
  MPI_Comm communicator = MPI_Comm_f2c(handle);
  if (communicator == MPI_Comm{}) throw Error("weft::distributed: " + std::to_string(handle) + " is no communicator");
  return ranks_in(communicator);
}

Ranks& ranks_in(MPI_Comm communicator) {
  int found = 0, joins_two = 0, rank = 0, size = 0;
  require_running();
  if (communicator == MPI_COMM_NULL) throw Error("weft::distributed: the communicator is MPI_COMM_NULL");

  static const int key = new_attribute_key();
  Attribute* known = nullptr;
  check(MPI_Comm_get_attr(communicator, key, &known, &found));
  if (found != 0) return **known;

  check(MPI_Comm_test_inter(communicator, &joins_two));
  if (joins_two != 0) throw Error("weft::distributed: the communicator must not be an intercommunicator");
  check(MPI_Comm_rank(communicator, &rank));
  check(MPI_Comm_size(communicator, &size));
  auto ranks = std::make_unique<Attribute>(std::make_shared<MpiRanks>(communicator, rank, size));
  check(MPI_Comm_set_attr(communicator, key, ranks.get()));
  return **ranks.release();
}

}  // namespace weft::detail
