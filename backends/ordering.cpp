#include <weft/backends/ordering.hpp>

#include <algorithm>
#include <limits>

namespace weft::detail {

void Ordering::Release::operator()(const Stream* stream) const noexcept {
  if (Kokkos::is_initialized()) delete stream;
}

bool Ordering::Use::is_repeated() {
  std::erase_if(graphs, [](const auto& graph) { return graph.expired(); });
  return stream && !graphs.empty();
}

void Ordering::Use::close() {
  if (!stream) return;
  end = Event(*stream);
  stream.reset();
}

void Ordering::Use::precede(const Stream& next) const {
  if (!stream) {
    end.precede(next);
  } else if (next.on_host()) {
    wait_for(*stream);
  } else {
    Event(*stream).precede(next);
  }
}

void Ordering::enter(const Stream& stream, Interval bytes, bool writes) {
  if (bytes.empty()) return;
  const std::uintptr_t id = id_of(stream);
  forget_finished();

  for (auto use = uses_.begin(); use != uses_.end();) {
    if (use->open_on(id) || !use->bytes.meets(bytes) || !(writes || use->writes)) {
      ++use;
      continue;
    }
    // A conflicting access ends the views that it meets. If it covers the use, that is all of them.
    const bool covered = bytes.covers(use->bytes) && !use->is_repeated();
    if (covered && !stream.on_host()) use->close();
    use->precede(stream);
    // Whoever would have waited for that use now waits for this one, or finds it finished.
    const bool superseded = covered && (writes || stream.on_host());
    use = superseded ? uses_.erase(use) : use + 1;
  }
  open(stream, bytes, writes);
}

void Ordering::enter_among(const Stream& stream, Interval bytes) {
  for (const Use& use : uses_) {
    if (!use.open_on(id_of(stream)) && use.bytes.meets(bytes)) use.precede(stream);
  }
  open(stream, bytes, true);
}

void Ordering::open(const Stream& stream, Interval bytes, bool writes) {
  if (stream.on_host()) return;
  const std::uintptr_t id = id_of(stream);
  const auto own =
      std::find_if(uses_.begin(), uses_.end(), [&](const Use& use) { return use.open_on(id) && use.writes == writes; });
  if (own != uses_.end()) {
    own->bytes = own->bytes.hull(bytes);
  } else {
    uses_.push_back({bytes, writes, std::unique_ptr<const Stream, Release>(new Stream(stream)), Event()});
  }
}

void Ordering::hand_over(const Stream& stream, Interval bytes) {
  enter(stream, {0, std::numeric_limits<std::size_t>::max()}, true);
  std::erase_if(uses_, [](const Use& use) { return !use.writes; });
  for (Use& use : uses_) use.bytes = bytes;
}

void Ordering::repeat(const Stream& stream, const std::shared_ptr<const runtime::Graph>& graph) {
  for (Use& use : uses_) {
    if (!use.open_on(id_of(stream))) continue;
    if (!use.is_repeated() || use.graphs.back().lock() != graph) use.graphs.push_back(graph);
  }
}

void Ordering::close() {
  for (Use& use : uses_) use.close();
}

const Stream* Ordering::captured_before(Interval bytes, bool writes) const {
  for (const Use& use : uses_) {
    if (use.stream && use.bytes.meets(bytes) && (writes || use.writes) && is_capturing(*use.stream))
      return use.stream.get();
  }
  return nullptr;
}

bool Ordering::forget(std::uintptr_t id) {
  return std::erase_if(uses_, [&](const Use& use) { return use.open_on(id); }) > 0;
}

bool Ordering::has_finished() const {
  return std::all_of(uses_.begin(), uses_.end(), [](const Use& use) { return !use.stream && use.end.passed(); });
}

void Ordering::wait_for_closed() const noexcept {
  for (const Use& use : uses_) use.end.wait();
}

void Ordering::forget_finished() {
  std::erase_if(uses_, [](const Use& use) { return !use.stream && use.end.passed(); });
}

}  // namespace weft::detail
