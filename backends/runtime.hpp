// What weft needs of a GPU's runtime, and Kokkos does not offer. Each back end's folder defines these.
#pragma once

#include <weft/backends/grid.hpp>
#include <weft/backends/spaces.hpp>

#include <cstddef>
#include <functional>
#include <memory>

namespace weft::detail::runtime {

/// The numbers of GPUs: that of Kokkos's default instance, that of another, and the one that holds some device memory.
int default_device();
int device_of(const GpuSpace& exec);
int device_holding(const std::byte* data);

/// The GPU's facts, without clusters.
Hardware hardware_of(const GpuSpace& exec);

/// An instance on that GPU that waits for no other.
GpuSpace new_instance(int device);

bool is_capturing(const GpuSpace& exec);

/// Stands for the graph that `exec` is being captured in, and lasts until that, its copies and their replays have all
/// ended. Null if there is none, or if weft cannot follow it and allocate for it.
struct Graph {};
std::shared_ptr<const Graph> graph_of(const GpuSpace& exec);

/// Calls `f`, whose allocations must not end a capture.
void beside_capture(const std::function<void()>& f);

/// Either end of a copy may be in any memory.
void queue_zeros(const GpuSpace& exec, std::byte* data, std::size_t bytes);
void queue_copy(const GpuSpace& exec, std::byte* to, const std::byte* from, std::size_t bytes);

/// Has finished on return, and waits for no instance.
void copy_aside(std::byte* to, const std::byte* from, std::size_t bytes);

/// The end of the work that an instance held at one time.
struct Mark;
std::shared_ptr<const Mark> mark_end(const GpuSpace& exec);
bool has_passed(const Mark& mark);
void wait_for(const Mark& mark);
void hold_back(const GpuSpace& exec, const Mark& mark);

}  // namespace weft::detail::runtime
