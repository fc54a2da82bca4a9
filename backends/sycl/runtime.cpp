#include <weft/backends/runtime.hpp>

#ifdef KOKKOS_ENABLE_SYCL

#include <weft/backends/foreign.hpp>
#include <weft/backends/sycl/warp.hpp>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>
#include <vector>

namespace weft::detail::runtime {
namespace {

namespace info = sycl::info::device;

/// A device's number is its place in this list. Never destroyed, as the runtime may end first.
const std::vector<sycl::device>& devices() {
  static const auto* const all = new std::vector(GpuSpace().sycl_queue().get_context().get_devices());
  return *all;
}

int number_of(const sycl::device& device) {
  return static_cast<int>(std::find(devices().begin(), devices().end(), device) - devices().begin());
}

sycl::queue new_queue(const sycl::device& device) {
  return {GpuSpace().sycl_queue().get_context(), device, sycl::property::queue::in_order()};
}

/// The queue's own ext_oneapi_submit_barrier races with other threads' submissions, in oneAPI 2025.3.
sycl::event barrier(sycl::queue& queue) {
  return queue.submit([](sycl::handler& handler) { handler.ext_oneapi_barrier(); });
}

Hardware facts_of(const sycl::device& device) {
  if (std::ranges::count(device.get_info<info::sub_group_sizes>(), std::size_t{Warp::warp_size()}) == 0 ||
      device.get_info<info::max_work_group_size>() < std::size_t{max_team_size}) {
    throw std::runtime_error("weft needs sub-groups of " + std::to_string(Warp::warp_size()) + " and work-groups of " +
                             std::to_string(max_team_size) + ", which " + device.get_info<info::name>() + " lacks");
  }
  const auto on_chip_bytes = static_cast<int>(device.get_info<info::local_mem_size>());
  return {.processors = static_cast<int>(device.get_info<info::max_compute_units>()),
          .warp = Warp::warp_size(),
          .on_chip_bytes = on_chip_bytes,
          .team_bytes = on_chip_bytes - team_overhead_bytes,
          .cache_bytes =
              static_cast<int>(std::min<std::uint64_t>(device.get_info<info::global_mem_cache_size>(), 1 << 30))};
}

}  // namespace

int default_device() { return device_of(GpuSpace()); }
int device_of(const GpuSpace& exec) { return number_of(exec.sycl_queue().get_device()); }

int device_holding(const std::byte* data) {
  return number_of(sycl::get_pointer_device(data, GpuSpace().sycl_queue().get_context()));
}

void require_gpu() {
  if (sycl::device::get_devices().empty()) throw std::runtime_error("weft: SYCL finds no device");
}

Whereabouts memory_at(const std::byte* address) {
  using sycl::usm::alloc;
  const alloc kind = sycl::get_pointer_type(address, GpuSpace().sycl_queue().get_context());
  if (kind == alloc::device) return {MemoryKind::device, device_holding(address)};
  return {kind == alloc::shared ? MemoryKind::shared : kind == alloc::host ? MemoryKind::pinned : MemoryKind::host, 0};
}

GpuSpace instance_on(std::uintptr_t queue) { return GpuSpace(*std::bit_cast<const sycl::queue*>(queue)); }

Hardware hardware_of(const GpuSpace& exec) {
  thread_local int known = -1;
  thread_local Hardware facts;
  if (const int device = device_of(exec); device != known) {
    facts = facts_of(exec.sycl_queue().get_device());
    known = device;
  }
  return facts;
}

GpuSpace new_instance(int device) { return GpuSpace(new_queue(devices().at(device))); }

bool is_capturing([[maybe_unused]] const GpuSpace& exec) {
#ifdef SYCL_EXT_ONEAPI_GRAPH
  return exec.sycl_queue().ext_oneapi_get_state() == sycl::ext::oneapi::experimental::queue_state::recording;
#else
  return false;
#endif
}

std::shared_ptr<const Graph> graph_of(const GpuSpace&) { return nullptr; }
void beside_capture(const std::function<void()>& f) { f(); }

// Kokkos may be built for queues that keep no order by themselves.
void queue_zeros(const GpuSpace& exec, std::byte* data, std::size_t bytes) {
  sycl::queue& queue = exec.sycl_queue();
  queue.memset(data, 0, bytes);
  if (!queue.is_in_order()) barrier(queue);
}

void queue_copy(const GpuSpace& exec, std::byte* to, const std::byte* from, std::size_t bytes) {
  sycl::queue& queue = exec.sycl_queue();
  queue.memcpy(to, from, bytes);
  if (!queue.is_in_order()) barrier(queue);
}

void copy_aside(std::byte* to, const std::byte* from, std::size_t bytes) {
  static auto* const queue = new sycl::queue(new_queue(GpuSpace().sycl_queue().get_device()));
  queue->memcpy(to, from, bytes).wait_and_throw();
}

struct Mark {
  mutable sycl::event event;
};

std::shared_ptr<const Mark> mark_end(const GpuSpace& exec) {
  return std::make_shared<const Mark>(Mark{barrier(exec.sycl_queue())});
}

bool has_passed(const Mark& mark) {
  return mark.event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

void wait_for(const Mark& mark) { mark.event.wait_and_throw(); }
void hold_back(const GpuSpace& exec, const Mark& mark) {
  exec.sycl_queue().submit([&](sycl::handler& handler) { handler.ext_oneapi_barrier({mark.event}); });
}

}  // namespace weft::detail::runtime

#endif
