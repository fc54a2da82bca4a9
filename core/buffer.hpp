// A run of elements in one memory space, with a host mirror that is kept up to date range by range.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/owning_view.hpp>
#include <weft/core/detail/storage/handle.hpp>
#include <weft/core/mirror.hpp>
#include <weft/core/pointer_view.hpp>
#include <weft/core/range.hpp>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <memory>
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
  using Side = detail::Side;
  using Value = std::remove_const_t<T>;

 public:
  /// The type of an element.
  using value_type = T;
  /// Where the elements are.
  using memory_space = Space;
  /// Where a call runs if it is given no instance.
  using execution_space = typename Space::execution_space;

  Buffer() = default;

  /// `size` zeros.
  template <detail::ExecutionSpaceFor<Space> Exec, std::integral Size>
  Buffer(const Exec& exec, std::string label, Size size, Mirror mirror = detail::default_mirror())
      : handle_(detail::Handle::zeroed("weft::Buffer", exec, std::move(label), blueprint(size, mirror))) {}
  template <std::integral Size>
  Buffer(std::string label, Size size, Mirror mirror = detail::default_mirror())
      : Buffer(execution_space(), std::move(label), size, mirror) {}

  /// `size` elements with no values yet. The tag is Kokkos::WithoutInitializing.
  template <detail::ExecutionSpaceFor<Space> Exec, std::integral Size>
  Buffer(const Exec& exec, std::string label, Size size, detail::WithoutInitializing,
         Mirror mirror = detail::default_mirror())
      : handle_(detail::Handle::uninitialized(exec, std::move(label), blueprint(size, mirror), "weft::Buffer")) {}
  template <std::integral Size>
  Buffer(std::string label, Size size, detail::WithoutInitializing tag, Mirror mirror = detail::default_mirror())
      : Buffer(execution_space(), std::move(label), size, tag, mirror) {}

  /// A copy of values on the host, uploaded now. With a const T it is a constant buffer: nothing can ever write to it.
  template <detail::ExecutionSpaceFor<Space> Exec,
            detail::HostValuesOf<T> Values = std::initializer_list<std::remove_const_t<T>>>
  Buffer(const Exec& exec, std::string label, const Values& values, Mirror mirror = detail::default_mirror())
      : handle_(detail::Handle::filled("weft::Buffer", exec, std::move(label), blueprint(std::size(values), mirror),
                                       reinterpret_cast<const std::byte*>(std::data(values)))) {}
  template <detail::HostValuesOf<T> Values = std::initializer_list<std::remove_const_t<T>>>
  Buffer(std::string label, const Values& values, Mirror mirror = detail::default_mirror())
      : Buffer(execution_space(), std::move(label), values, mirror) {}

  /// Wraps contiguous memory of yours, which must outlive the buffer, as its device side.
  Buffer(std::string label, PointerView<T, Space> memory, Mirror mirror = detail::default_mirror())
      : handle_(wrap(std::move(label), memory, mirror, nullptr)) {}

  /// Wraps a contiguous View of any rank, or whatever else weft::wrap takes, and keeps it alive as that does. The
  /// elements come in the order of their addresses.
  template <detail::ViewOf<T, Space> View>
  explicit Buffer(View&& view, Mirror mirror = detail::default_mirror()) {
    const auto share = detail::share_of(std::forward<View>(view));
    const auto& elements = detail::view_of(share->array);
    handle_ = wrap(elements.label(), flattened(elements), mirror, share);
  }

  /// A read-only share of a mutable buffer.
  template <detail::MutableOf<T> U>
  Buffer(const Buffer<U, Space>& other) : handle_(detail::HandleAccess::of(other)) {}

  Buffer(const Buffer&) = default;
  Buffer(Buffer&&) noexcept = default;
  /// Rebinds. To write the elements, use weft::assign.
  Buffer& operator=(const Buffer&) & = default;
  Buffer& operator=(Buffer&&) & noexcept = default;

  /// The number of elements.
  Index size() const { return handle_.array().extents[0]; }
  /// The name that it was made with.
  std::string label() const { return handle_.label(); }
  /// The bytes copied each way so far, over the whole storage.
  Transfers transfers() const { return handle_.transfers(); }

  /// A sub-buffer. It shares the storage and its mirror, and keeps them alive.
  Buffer slice(Range range) const& { return detail::HandleAccess::wrap<Buffer>(part("weft::Buffer::slice", range)); }
  /// A temporary hands its share over, so that a write to the slice can tell whether anything else would see it.
  Buffer slice(Range range) && { return std::move(*this = slice(range)); }

  /// A contiguous copy with storage of its own.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  Buffer<Value, Space> clone(const Exec& exec = Exec()) const {
    return detail::HandleAccess::wrap<Buffer<Value, Space>>(handle_.clone(exec));
  }

  /// Moves to new storage with the same first elements, and zeros after them. As with Kokkos::resize, other buffers
  /// that shared the old storage keep it.
  template <detail::ExecutionSpaceFor<Space> Exec, std::integral Size>
  void resize(const Exec& exec, Size size) & {
    handle_ = handle_.resized(exec, detail::memory_kind<Space>(), static_cast<Index>(size));
  }
  template <std::integral Size>
  void resize(Size size) & {
    resize(execution_space(), size);
  }

  /// The newest value of one element, from whichever side has it. Makes no mirror.
  template <detail::ExecutionSpace Exec>
  Value get(const Exec& exec, Index i) const {
    Value value{};
    part("weft::Buffer::get", detail::Selection(i)).read_item(exec, reinterpret_cast<std::byte*>(&value));
    return value;
  }
  Value get(Index i) const { return get(Kokkos::DefaultHostExecutionSpace(), i); }

  /// Sets one element, on the host.
  template <detail::ExecutionSpace Exec>
  void set(const Exec& exec, Index i, const Value& value) const& {
    on_host<T, Intent::overwrite>("weft::Buffer::set", exec, detail::Selection(i))[0] = value;
  }
  void set(Index i, const Value& value) const& { set(Kokkos::DefaultHostExecutionSpace(), i, value); }

  /// Queues on `exec` the copies that a later read on the host would need.
  template <detail::ExecutionSpaceFor<Space> Exec>
  void prefetch_to_host(const Exec& exec, detail::Selection range = all) const {
    part("weft::Buffer::prefetch_to_host", range).prefetch(exec, Side::host);
  }
  void prefetch_to_host(detail::Selection range = all) const { prefetch_to_host(execution_space(), range); }
  /// Queues on `exec` the copies that a later read on the device would need.
  template <detail::ExecutionSpaceFor<Space> Exec>
  void prefetch_to_device(const Exec& exec, detail::Selection range = all) const {
    part("weft::Buffer::prefetch_to_device", range).prefetch(exec, Side::device);
  }
  void prefetch_to_device(detail::Selection range = all) const { prefetch_to_device(execution_space(), range); }

  /// Whether a read on the host would copy nothing.
  bool current_on_host(detail::Selection range = all) const {
    return part("weft::Buffer::current_on_host", range).is_current(Side::host);
  }
  /// Whether a read on the device would copy nothing.
  bool current_on_device(detail::Selection range = all) const {
    return part("weft::Buffer::current_on_device", range).is_current(Side::device);
  }

  /// A view of the mirror, brought up to date. Copies run on `exec`, and have finished on return.
  template <detail::ExecutionSpace Exec>
  PointerView<const T, Kokkos::HostSpace> host_read(const Exec& exec, detail::Selection range = all) const& {
    return on_host<const T, Intent::read>("weft::Buffer::host_read", exec, range);
  }
  PointerView<const T, Kokkos::HostSpace> host_read(detail::Selection range = all) const& {
    return host_read(Kokkos::DefaultHostExecutionSpace(), range);
  }

  /// The same, to read and change.
  template <detail::ExecutionSpace Exec>
  PointerView<T, Kokkos::HostSpace> host_write(const Exec& exec, detail::Selection range = all) const& {
    return on_host<T, Intent::write>("weft::Buffer::host_write", exec, range);
  }
  PointerView<T, Kokkos::HostSpace> host_write(detail::Selection range = all) const& {
    return host_write(Kokkos::DefaultHostExecutionSpace(), range);
  }

  /// The same, to set every element. The old contents are not copied.
  template <detail::ExecutionSpace Exec>
  PointerView<T, Kokkos::HostSpace> host_overwrite(const Exec& exec, detail::Selection range = all) const& {
    return on_host<T, Intent::overwrite>("weft::Buffer::host_overwrite", exec, range);
  }
  PointerView<T, Kokkos::HostSpace> host_overwrite(detail::Selection range = all) const& {
    return host_overwrite(Kokkos::DefaultHostExecutionSpace(), range);
  }

  /// A view for kernels on `exec`, which are ordered after any copy and any conflicting work on other instances.
  template <detail::ExecutionSpaceFor<Space> Exec>
  PointerView<const T, Space> device_read(const Exec& exec, detail::Selection range = all) const& {
    return on_device<const T, Intent::read>("weft::Buffer::device_read", exec, range);
  }
  PointerView<const T, Space> device_read(detail::Selection range = all) const& {
    return device_read(execution_space(), range);
  }

  /// The same, to read and change.
  template <detail::ExecutionSpaceFor<Space> Exec>
  PointerView<T, Space> device_write(const Exec& exec, detail::Selection range = all) const& {
    return on_device<T, Intent::write>("weft::Buffer::device_write", exec, range);
  }
  PointerView<T, Space> device_write(detail::Selection range = all) const& {
    return device_write(execution_space(), range);
  }

  /// The same, to set every element. The old contents are not copied.
  template <detail::ExecutionSpaceFor<Space> Exec>
  PointerView<T, Space> device_overwrite(const Exec& exec, detail::Selection range = all) const& {
    return on_device<T, Intent::overwrite>("weft::Buffer::device_overwrite", exec, range);
  }
  PointerView<T, Space> device_overwrite(detail::Selection range = all) const& {
    return device_overwrite(execution_space(), range);
  }

  /// On a temporary that alone owns its storage, the calls that read give a view that keeps it alive.
  template <detail::ExecutionSpace Exec>
  auto host_read(const Exec& exec, detail::Selection range = all) const&& {
    return outliving(host_read(exec, range));
  }
  auto host_read(detail::Selection range = all) const&& { return outliving(host_read(range)); }
  template <detail::ExecutionSpaceFor<Space> Exec>
  auto device_read(const Exec& exec, detail::Selection range = all) const&& {
    return outliving(device_read(exec, range));
  }
  auto device_read(detail::Selection range = all) const&& { return outliving(device_read(range)); }

  /// On such a temporary, the calls that write throw Error: nothing would see the values.
#define WEFT_WRITE_TO_TEMPORARY(call)                                  \
  template <detail::ExecutionSpace Exec>                               \
  auto call(const Exec& exec, detail::Selection range = all) const&& { \
    return shared("weft::Buffer::" #call).call(exec, range);           \
  }                                                                    \
  auto call(detail::Selection range = all) const&& { return shared("weft::Buffer::" #call).call(range); }

  WEFT_WRITE_TO_TEMPORARY(host_write)
  WEFT_WRITE_TO_TEMPORARY(host_overwrite)
  WEFT_WRITE_TO_TEMPORARY(device_write)
  WEFT_WRITE_TO_TEMPORARY(device_overwrite)
#undef WEFT_WRITE_TO_TEMPORARY

  template <detail::ExecutionSpace Exec>
  void set(const Exec& exec, Index i, const Value& value) const&& {
    shared("weft::Buffer::set").set(exec, i, value);
  }
  void set(Index i, const Value& value) const&& { shared("weft::Buffer::set").set(i, value); }

 private:
  friend detail::HandleAccess;

  template <class Memory>
  detail::OwningView<const T, Memory> outliving(PointerView<const T, Memory> view) const {
    return {view, handle_.is_last_share() ? detail::count_holding(label(), handle_) : detail::ViewCount()};
  }

  const Buffer& shared(const char* operation) const {
    handle_.require_other_owner(operation);
    return *this;
  }

  template <std::integral Size>
  static detail::Blueprint blueprint(Size size, Mirror mirror) {
    return {detail::memory_kind<Space>(), sizeof(T), 1, {static_cast<Index>(size)}, Order::row_major, mirror};
  }

  template <class View>
  static PointerView<T, Space> flattened(const View& view) {
    if constexpr (detail::view_rank<View> == 1) {
      return view;
    } else {
      if (!detail::is_gapless(view)) detail::refuse_view_with_gaps(view.label());
      return {view.data(), static_cast<Index>(view.size())};
    }
  }

  static detail::Handle wrap(std::string label, PointerView<T, Space> memory, Mirror mirror,
                             std::shared_ptr<const detail::ViewShare> owner) {
    auto* const data = reinterpret_cast<std::byte*>(const_cast<Value*>(memory.data()));
    return detail::Handle::wrapping(std::move(label), {data, 1, sizeof(T), {memory.size()}, {memory.stride()}},
                                    detail::memory_kind<Space>(), mirror, std::move(owner));
  }

  detail::Handle part(const char* operation, detail::Selection range) const {
    return handle_.slice(operation, {range});
  }

  template <Intent intent>
  detail::Array select(const char* operation, detail::Selection range) const {
    static_assert(intent == Intent::read || !std::is_const_v<T>, "weft::Buffer: const elements cannot be written");
    return part(operation, range).array();
  }

  template <class U, Intent intent>
  PointerView<U, Kokkos::HostSpace> on_host(const char* operation, const detail::Stream& stream,
                                            detail::Selection range) const {
    const detail::Array array = select<intent>(operation, range);
    return {reinterpret_cast<U*>(detail::acquire_on_host(array, stream, intent)), array.size(), array.strides[0]};
  }

  template <class U, Intent intent>
  PointerView<U, Space> on_device(const char* operation, const detail::Stream& stream, detail::Selection range) const {
    const detail::Array array = select<intent>(operation, range);
    detail::acquire(array, stream, intent);
    return {reinterpret_cast<U*>(array.data), array.size(), array.strides[0]};
  }

  detail::Handle handle_{sizeof(T), 1};
};

}  // namespace weft
