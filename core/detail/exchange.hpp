// The collectives of one call on distributed rows.
//
// Each message has a header, which is summed over the ranks: how many have failed, a signature of their shapes, and
// some counts. A rank that fails joins the next collective all the same, so no other waits for ever. For that it must
// know the size of the first message without knowing the shapes, so that is the size that the last such call needed.
// Where this call needs more, the first collective carries only the header, and is repeated.
#pragma once

#include <weft/backends/pool.hpp>
#include <weft/backends/ranks.hpp>
#include <weft/backends/stream.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

/// A hash of numbers.
struct Signature {
  std::uint64_t bits = 0;

  Signature& add(std::uint64_t number) {
    bits = (bits ^ number ^ bits >> 31) * 0x9e3779b97f4a7c15 + 1;
    return *this;
  }
};

class Exchange {
 public:
  /// What every rank knows of a call whatever its arguments' values and shapes.
  struct Terms {
    bool communicates = false;
    bool only_adds = true;  // every message is doubles to be summed
    Index counts = 0;
    Signature topic{};
  };

  /// A collective.
  struct Message {
    Index words = 0;  // of 8 bytes

    /// Unless the terms say only_adds. It also sees the counts of the earlier ranks.
    std::function<void(const double* earlier_counts, const double* earlier, double* later)> combine{};
  };

  Exchange(Ranks& ranks, const Terms& terms);

  Ranks& ranks() const { return ranks_; }

  /// Calls `work`, which may plan and send. If it throws on any rank before the last collective, it throws on all.
  template <class Work>
  auto run(Work work) {
    try {
      return work();
    } catch (const std::exception& error) {
      abandon(error);
      throw;
    }
  }

  /// This rank's part of each count, and after the first send() the sums.
  std::span<double> counts() { return counts_; }

  /// Announces all collectives of the call, and takes their memory. `shapes` says in words what the signature covers.
  void plan(const Stream& stream, std::vector<Message> messages, Signature signature,
            std::function<std::string()> shapes);

  /// Where kernels on the stream find the words of a message, before and after it is sent.
  std::byte* payload(std::size_t message) const;

  /// Waits for the stream, and runs the next collective. Throws ShapeError if the signatures differ, and otherwise what
  /// another rank has failed with.
  void send(const Stream& stream);

 private:
  Index header_words() const;
  Index& first_capacity() const;
  std::vector<double> own_header() const;
  void collective(double* words, Index payload_words, const Message* filled);
  void take_header(const std::vector<double>& sums);
  void abandon(const std::exception& error);

  Ranks& ranks_;
  Terms terms_;
  std::vector<double> counts_;
  std::vector<Message> messages_;
  std::vector<Block> blocks_;
  Signature signature_;
  std::function<std::string()> shapes_;
  bool on_device_ = false, over_ = false;
  std::size_t sent_ = 0;
};

/// The sum of what `work` gives on each rank, by one collective. If it throws on any rank, this throws on all.
/// Without ranks it only calls `work`.
Index sum_over_ranks(Ranks* ranks, const std::function<Index()>& work);

}  // namespace weft::detail
