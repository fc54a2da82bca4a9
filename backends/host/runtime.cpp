// Without a GPU, the host's own memory and instance stand for its, and all work has finished when its call returns.
#include <weft/backends/runtime.hpp>

#include <weft/backends/foreign.hpp>

#ifndef WEFT_HAS_GPU

#include <cstring>

namespace weft::detail::runtime {

int default_device() { return 0; }
int device_of(const GpuSpace&) { return 0; }
int device_holding(const std::byte*) { return 0; }
void require_gpu() {}
Whereabouts memory_at(const std::byte*) { return {MemoryKind::host, 0}; }
GpuSpace instance_on(std::uintptr_t) { return {}; }
GpuSpace new_instance(int) { return {}; }
bool is_capturing(const GpuSpace&) { return false; }
std::shared_ptr<const Graph> graph_of(const GpuSpace&) { return nullptr; }
void beside_capture(const std::function<void()>& f) { f(); }

void queue_zeros(const GpuSpace&, std::byte* data, std::size_t bytes) { std::memset(data, 0, bytes); }
void queue_copy(const GpuSpace&, std::byte* to, const std::byte* from, std::size_t bytes) {
  copy_aside(to, from, bytes);
}
void copy_aside(std::byte* to, const std::byte* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

std::shared_ptr<const Mark> mark_end(const GpuSpace&) { return nullptr; }
bool has_passed(const Mark&) { return true; }
void wait_for(const Mark&) {}
void hold_back(const GpuSpace&, const Mark&) {}

}  // namespace weft::detail::runtime

#endif
