// The processes that share the rows of a problem. weft::mpi implements this, so that weft itself needs no MPI.
#pragma once

#include <weft/backends/spaces.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>

namespace weft::detail {

/// Every rank must make the same calls, with the same sizes. Each call waits. Distributed arrays share in its
/// ownership; once the communicator has ended, a call throws Error.
class Ranks : public std::enable_shared_from_this<Ranks> {
 public:
  /// Takes what earlier ranks hold into what later ones do. It is associative.
  using Combine = std::function<void(const double* earlier, double* later)>;

  Ranks(int rank, int size, bool adds_on_device) : rank_(rank), size_(size), adds_on_device_(adds_on_device) {}
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  virtual ~Ranks() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Whether add() takes a GPU's memory.
  bool adds_on_device() const { return adds_on_device_; }

  /// Each leaves the result of all ranks in place, on every rank.
  virtual void add(double* words, Index count) = 0;
  virtual void combine(double* words, Index count, const Combine& how) = 0;

  virtual void broadcast(std::byte* bytes, Index count, int root) = 0;

  struct Transfer {
    std::byte* bytes;
    Index count;
    int peer;
    bool sends;  // or else receives; those between two ranks meet in order
  };

  /// Does these, apart from any message of the user's, while `meanwhile` runs. Only the peers wait for each other.
  virtual void transfer(std::span<const Transfer> transfers, const std::function<void()>& meanwhile) = 0;

  /// A number that the ranks keep alike for each kind of call. It starts as `otherwise`.
  Index& remembered(std::uint64_t topic, Index otherwise) {
    return memory_.try_emplace(topic, otherwise).first->second;
  }

 private:
  int rank_, size_;
  bool adds_on_device_;
  std::map<std::uint64_t, Index> memory_;
};

}  // namespace weft::detail
