#include <weft/backends/event.hpp>

#include <exception>
#include <mutex>
#include <vector>

namespace weft::detail {

void wait_for(const Stream& stream) {
  if (stream.on_host()) return;
#if KOKKOS_VERSION >= 30500
  stream.visit([](const auto& exec) { exec.fence("weft::wait"); });
#else
  stream.visit([](const auto& exec) { exec.fence(); });
#endif
}

// No public name tells instances apart once they are gone: the handle of a stream may mean another in each thread.
std::uintptr_t id_of(const Stream& stream) {
  return stream.visit([]<class Exec>([[maybe_unused]] const Exec& exec) {
    if constexpr (runs_on_host<Exec>) {
      return std::uintptr_t{0};
    } else {
      return reinterpret_cast<std::uintptr_t>(exec.impl_internal_space_instance());
    }
  });
}

Stream side_stream(int device) {
  // Never destroyed: any finalize hook may need them, and none can be made to run last.
  static auto* const instances = new std::vector<GpuSpace>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  for (const GpuSpace& instance : *instances) {
    if (runtime::device_of(instance) == device) return instance;
  }
  return instances->emplace_back(runtime::new_instance(device));
}

Event::Event(const Stream& stream) {
  if (!stream.on_host()) mark_ = runtime::mark_end(stream.as<GpuSpace>());
}

bool Event::passed() const { return !mark_ || runtime::has_passed(*mark_); }

void Event::precede(const Stream& stream) const {
  if (mark_) stream.on_host() ? runtime::wait_for(*mark_) : runtime::hold_back(stream.as<GpuSpace>(), *mark_);
}

void Event::wait() const noexcept {
  try {
    if (mark_) runtime::wait_for(*mark_);
  } catch (const std::exception&) {
    return;
  }
}

}  // namespace weft::detail
