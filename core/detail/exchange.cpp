#include <weft/core/detail/exchange.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/event.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <cstring>
#include <new>

namespace weft::detail {
namespace {

// The header: the failures, then pieces of the signature with their squares, then the counts. If n pieces and their
// squares add up to n times this rank's, they have no variance, and all are equal.
constexpr Index signature_pieces = 4, first_count = 1 + 2 * signature_pieces;
constexpr Index usual_payload_words = 512, least_payload_words = 8;

template <class E>
bool is_a(const std::exception& error) {
  return dynamic_cast<const E*>(&error) != nullptr;
}

/// What the lowest rank that failed has to say.
struct Failure {
  enum Kind : int { none, shape, range, overlap, memory, other } kind = none;
  int rank = 0;
  char text[1016] = {};

  Failure() = default;
  Failure(const std::exception& error, int own_rank)
      : kind(is_a<ShapeError>(error)                                   ? shape
             : is_a<RangeError>(error)                                 ? range
             : is_a<OverlapError>(error)                               ? overlap
             : is_a<MemoryError>(error) || is_a<std::bad_alloc>(error) ? memory
                                                                       : other),
        rank(own_rank) {
    std::string_view(error.what()).copy(text, sizeof text - 1);
  }

  Failure first_among(Ranks& ranks) const {
    double words[sizeof(Failure) / sizeof(double)];
    std::memcpy(words, this, sizeof words);
    ranks.combine(words, std::ssize(words), [](const double* earlier, double* later) {
      Kind earlier_kind = none;
      std::memcpy(&earlier_kind, earlier, sizeof earlier_kind);
      if (earlier_kind != none) std::memcpy(later, earlier, sizeof(Failure));
    });
    // std::bit_cast of an array crashes nvcc 13.0 under -expt-relaxed-constexpr, which Kokkos may pass on.
    Failure first;
    std::memcpy(static_cast<void*>(&first), words, sizeof first);
    return first;
  }

  [[noreturn]] void raise() const {
    const std::string message = std::string(text) + " (on rank " + std::to_string(rank) + ")";
    if (kind == shape) throw ShapeError(message);
    if (kind == range) throw RangeError(message);
    if (kind == overlap) throw OverlapError(message);
    if (kind == memory) throw MemoryError(message);
    throw Error(message);
  }
};

std::byte* as_bytes(double* words) { return reinterpret_cast<std::byte*>(words); }

}  // namespace

Index Exchange::header_words() const { return (first_count + terms_.counts + 1) / 2 * 2; }

Index& Exchange::first_capacity() const { return ranks_.remembered(terms_.topic.bits, usual_payload_words); }

Exchange::Exchange(Ranks& ranks, const Terms& terms) : ranks_(ranks), terms_(terms), counts_(terms.counts) {}

void Exchange::plan(const Stream& stream, std::vector<Message> messages, Signature signature,
                    std::function<std::string()> shapes) {
  refuse_capture(stream, "communicates between ranks");
  messages_ = std::move(messages);
  for (const Message& message : messages_) signature.add(message.words);
  signature_ = signature.add(terms_.topic.bits);
  shapes_ = std::move(shapes);
  on_device_ = !stream.on_host() && terms_.only_adds && ranks_.adds_on_device();
  for (const Message& message : messages_) {
    const Index words = header_words() + std::max(message.words, blocks_.empty() ? first_capacity() : 0);
    blocks_.push_back(scratch_block(stream, on_device_ ? MemoryKind::device : memory_shared_with_host(stream),
                                    words * sizeof(double)));
  }
}

std::byte* Exchange::payload(std::size_t message) const {
  return blocks_[message].data() + header_words() * sizeof(double);
}

std::vector<double> Exchange::own_header() const {
  std::vector<double> header(header_words());
  for (Index i = 0; i < signature_pieces; ++i) {
    const double piece = header[1 + 2 * i] = static_cast<double>(signature_.bits >> 16 * i & 0xFFFF);
    header[2 + 2 * i] = piece * piece;
  }
  std::ranges::copy(counts_, header.begin() + first_count);
  return header;
}

/// Ranks that disagree combine nonsense, each within its own bounds, and then see from the header that they did.
void Exchange::collective(double* words, Index payload_words, const Message* filled) {
  const Index header = header_words();
  if (terms_.only_adds) return ranks_.add(words, header + payload_words);
  ranks_.combine(words, header + payload_words, [=](const double* earlier, double* later) {
    if (filled != nullptr && filled->combine) filled->combine(earlier + first_count, earlier + header, later + header);
    std::transform(earlier, earlier + header, later, later, std::plus());
  });
}

void Exchange::take_header(const std::vector<double>& sums) {
  const std::vector<double> own = own_header();
  over_ = true;
  if (sums[0] > 0) Failure().first_among(ranks_).raise();
  for (Index i = 1; i < first_count; ++i) {
    if (sums[i] != own[i] * ranks_.size())
      throw ShapeError(
          shapes_() + " on rank " + std::to_string(ranks_.rank()) +
          ", but not on every rank, or they make different calls. Only the number of distributed rows may differ");
  }
  over_ = false;
}

void Exchange::send(const Stream& stream) {
  const Message& message = messages_[sent_];
  std::vector<double> header = own_header();
  Index capacity = sent_ == 0 ? first_capacity() : message.words;
  if (message.words > capacity) {
    std::vector<double> empty = header;
    empty.resize(header_words() + capacity);
    collective(empty.data(), capacity, nullptr);
    take_header(empty);
    capacity = first_capacity() = message.words;
  }

  double* const words = reinterpret_cast<double*>(blocks_[sent_].data());
  const std::size_t header_bytes = header.size() * sizeof(double);
  const Stream mover = on_device_ ? stream : host_stream();
  const auto copy_header = [&](double* to, double* from) {
    copy_bytes(mover, own_memory(mover), as_bytes(to), as_bytes(from), header_bytes);
    wait_for(mover);
  };
  if (!on_device_) wait_for(stream);
  zero_bytes(mover, as_bytes(words + header_words() + message.words), (capacity - message.words) * sizeof(double));
  copy_header(words, header.data());
  collective(words, capacity, &message);
  copy_header(header.data(), words);
  take_header(header);

  if (sent_++ > 0) return;
  std::copy_n(header.begin() + first_count, counts_.size(), counts_.begin());
  if (capacity > 2 * message.words) first_capacity() = std::max(message.words, least_payload_words);
}

void Exchange::abandon(const std::exception& error) {
  if (!terms_.communicates || over_ || (sent_ > 0 && sent_ == messages_.size())) return;
  const Index capacity = sent_ == 0 ? first_capacity() : messages_[sent_].words;
  std::vector<double> words(header_words() + capacity);
  words[0] = 1;
  collective(words.data(), capacity, nullptr);
  Failure(error, ranks_.rank()).first_among(ranks_);
}

Index sum_over_ranks(Ranks* ranks, const std::function<Index()>& work) {
  if (ranks == nullptr) return work();
  Exchange exchange(*ranks, {.communicates = true, .counts = 1, .topic = {3}});
  return exchange.run([&] {
    exchange.counts()[0] = static_cast<double>(work());
    exchange.plan(host_stream(), {Exchange::Message()}, {}, [] { return "weft::distributed: this call is made"; });
    exchange.send(host_stream());
    return static_cast<Index>(exchange.counts()[0]);
  });
}

}  // namespace weft::detail
