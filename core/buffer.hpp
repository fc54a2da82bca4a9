// A run of elements in one memory space, with a host mirror that is kept up to date range by range.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/array.hpp>
#include <weft/core/handle.hpp>
#include <weft/core/mirror.hpp>
#include <weft/core/pointer_view.hpp>
#include <weft/core/range.hpp>

#include <concepts>
#include <string>
#include <type_traits>
#include <utility>

namespace weft {

/// Copies share storage, as Kokkos Views do. Elements are reached through six calls that name a side and an intent.
/// Each can name a Range, whose first element is then the view's [0]. A view is good until the next conflicting access
/// to its range, and does not keep the storage alive.
template <detail::Element T, detail::MemorySpace Space = detail::DefaultMemorySpace>
class Buffer {
  using Intent = detail::Intent;

 public:
  using value_type = T;
  using memory_space = Space;
  using execution_space = typename Space::execution_space;

  Buffer() = default;

  /// `size` zeros.
  template <detail::ExecutionSpaceFor<Space> Exec, std::integral Size>
  Buffer(const Exec& exec, std::string label, Size size, Mirror mirror = detail::default_mirror())
      : handle_(detail::Handle::zeroed(
            "weft::Buffer", exec, std::move(label),
            {detail::memory_kind<Space>(), sizeof(T), 1, {static_cast<Index>(size)}, Order::row_major, mirror})) {}
  template <std::integral Size>
  Buffer(std::string label, Size size, Mirror mirror = detail::default_mirror())
      : Buffer(execution_space(), std::move(label), size, mirror) {}

  /// A read-only share of a mutable buffer.
  template <detail::MutableOf<T> U>
  Buffer(const Buffer<U, Space>& other) : handle_(detail::HandleAccess::of(other)) {}

  Buffer(const Buffer&) = default;
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(const Buffer&) & = default;
  Buffer& operator=(Buffer&&) & noexcept = default;

  Index size() const { return handle_.array().extents[0]; }
  std::string label() const { return handle_.label(); }
  Transfers transfers() const { return handle_.transfers(); }

  /// A copy with storage of its own.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  Buffer<std::remove_const_t<T>, Space> clone(const Exec& exec = Exec()) const {
    return detail::HandleAccess::wrap<Buffer<std::remove_const_t<T>, Space>>(handle_.clone(exec));
  }

  /// A view of the mirror, brought up to date. Copies run on `exec`, and have finished on return.
  template <detail::ExecutionSpace Exec>
  PointerView<const T, Kokkos::HostSpace> host_read(const Exec& exec, detail::Selection range = all) const {
    return on_host<const T, Intent::read>("weft::Buffer::host_read", exec, range);
  }
  PointerView<const T, Kokkos::HostSpace> host_read(detail::Selection range = all) const {
    return host_read(Kokkos::DefaultHostExecutionSpace(), range);
  }

  /// The same, to read and change.
  template <detail::ExecutionSpace Exec>
  PointerView<T, Kokkos::HostSpace> host_write(const Exec& exec, detail::Selection range = all) const {
    return on_host<T, Intent::write>("weft::Buffer::host_write", exec, range);
  }
  PointerView<T, Kokkos::HostSpace> host_write(detail::Selection range = all) const {
    return host_write(Kokkos::DefaultHostExecutionSpace(), range);
  }

  /// The same, to set every element. The old contents are not copied.
  template <detail::ExecutionSpace Exec>
  PointerView<T, Kokkos::HostSpace> host_overwrite(const Exec& exec, detail::Selection range = all) const {
    return on_host<T, Intent::overwrite>("weft::Buffer::host_overwrite", exec, range);
  }
  PointerView<T, Kokkos::HostSpace> host_overwrite(detail::Selection range = all) const {
    return host_overwrite(Kokkos::DefaultHostExecutionSpace(), range);
  }

  /// A view for kernels on `exec`, which are ordered after any copy and any conflicting work on other instances.
  template <detail::ExecutionSpaceFor<Space> Exec>
  PointerView<const T, Space> device_read(const Exec& exec, detail::Selection range = all) const {
    return on_device<const T, Intent::read>("weft::Buffer::device_read", exec, range);
  }
  PointerView<const T, Space> device_read(detail::Selection range = all) const {
    return device_read(execution_space(), range);
  }

  /// The same, to read and change.
  template <detail::ExecutionSpaceFor<Space> Exec>
  PointerView<T, Space> device_write(const Exec& exec, detail::Selection range = all) const {
    return on_device<T, Intent::write>("weft::Buffer::device_write", exec, range);
  }
  PointerView<T, Space> device_write(detail::Selection range = all) const {
    return device_write(execution_space(), range);
  }

  /// The same, to set every element. The old contents are not copied.
  template <detail::ExecutionSpaceFor<Space> Exec>
  PointerView<T, Space> device_overwrite(const Exec& exec, detail::Selection range = all) const {
    return on_device<T, Intent::overwrite>("weft::Buffer::device_overwrite", exec, range);
  }
  PointerView<T, Space> device_overwrite(detail::Selection range = all) const {
    return device_overwrite(execution_space(), range);
  }

 private:
  friend detail::HandleAccess;

  template <Intent intent>
  detail::Array select(const char* operation, detail::Selection range) const {
    static_assert(intent == Intent::read || !std::is_const_v<T>, "weft::Buffer: const elements cannot be written");
    return handle_.slice(operation, {range}).array();
  }

  template <class U, Intent intent>
  PointerView<U, Kokkos::HostSpace> on_host(const char* operation, const detail::Stream& stream,
                                            detail::Selection range) const {
    const detail::Array part = select<intent>(operation, range);
    return {reinterpret_cast<U*>(detail::acquire_on_host(part, stream, intent)), part.size()};
  }

  template <class U, Intent intent>
  PointerView<U, Space> on_device(const char* operation, const detail::Stream& stream, detail::Selection range) const {
    const detail::Array part = select<intent>(operation, range);
    detail::acquire(part, stream, intent);
    return {reinterpret_cast<U*>(part.data), part.size()};
  }

  detail::Handle handle_{sizeof(T), 1};
};

}  // namespace weft
