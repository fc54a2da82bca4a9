// An array of rank 0 to 6 on the same tracked storage as a Buffer.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/backends/view_owners.hpp>
#include <weft/backends/views.hpp>
#include <weft/core/buffer.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/nested_list.hpp>
#include <weft/core/detail/storage/handle.hpp>
#include <weft/core/mirror.hpp>
#include <weft/core/pointer_view.hpp>
#include <weft/core/range.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace weft {

/// Copies, slices, transposes and reshapes share storage. Elements are reached through the six calls of a Buffer, which
/// here return an unmanaged Kokkos::View: strided, or in a named layout that is checked.
template <detail::Element T, int Rank, detail::MemorySpace Space = detail::DefaultMemorySpace>
class Tensor {
  static_assert(Rank >= 0 && Rank <= detail::max_rank, "weft::Tensor: the rank must be from 0 to 6");
  using Intent = detail::Intent;

 public:
  /// The type of an element.
  using value_type = T;
  /// Where the elements are.
  using memory_space = Space;
  /// Where a call runs if it is given no instance.
  using execution_space = typename Space::execution_space;
  /// The number of axes.
  static constexpr int rank = Rank;

  Tensor() = default;

  /// Zeros, row-major unless an Order comes before the extents.
  template <detail::ExecutionSpaceFor<Space> Exec, std::integral... Extents>
  Tensor(const Exec& exec, std::string label, Order order, Extents... extents)
      : handle_(detail::Handle::zeroed(
            "weft::Tensor", exec, std::move(label),
            {detail::memory_kind<Space>(), sizeof(T), Rank, {static_cast<Index>(extents)...}, order})) {
    static_assert(sizeof...(Extents) == Rank, "weft::Tensor: give one extent for each axis");
  }
  template <detail::ExecutionSpaceFor<Space> Exec, std::integral... Extents>
  Tensor(const Exec& exec, std::string label, Extents... extents)
      : Tensor(exec, std::move(label), Order::row_major, extents...) {}
  template <std::integral... Extents>
  Tensor(std::string label, Order order, Extents... extents)
      : Tensor(execution_space(), std::move(label), order, extents...) {}
  template <std::integral... Extents>
  explicit Tensor(std::string label, Extents... extents)
      : Tensor(execution_space(), std::move(label), Order::row_major, extents...) {}

  /// Row-major, from nested lists: `Tensor<int, 2>("A", {{1, 2}, {3, 4}})`.
  template <detail::ExecutionSpaceFor<Space> Exec>
  Tensor(const Exec& exec, std::string label, detail::NestedList<std::remove_const_t<T>, Rank> values)
      : handle_(detail::handle_from_lists<std::remove_const_t<T>, Rank>(exec, detail::memory_kind<Space>(),
                                                                        std::move(label), values)) {}
  Tensor(std::string label, detail::NestedList<std::remove_const_t<T>, Rank> values)
      : Tensor(execution_space(), std::move(label), values) {}

  /// A share of a buffer, which `reshape` can then give more axes.
  explicit Tensor(const Buffer<T, Space>& buffer) : handle_(detail::HandleAccess::of(buffer)) {
    static_assert(Rank == 1, "weft::Tensor: a buffer makes a tensor of rank 1; reshape that");
  }
  explicit Tensor(Buffer<T, Space>&& buffer) : Tensor(buffer) { buffer = {}; }

  /// A read-only share of a mutable tensor.
  template <detail::MutableOf<T> U>
  Tensor(const Tensor<U, Rank, Space>& other) : handle_(detail::HandleAccess::of(other)) {}

  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;

  /// Rebinds. On a temporary, as in `X.slice(0, all) = y`, that would do nothing, so it does not compile.
  Tensor& operator=(const Tensor&) & = default;
  Tensor& operator=(Tensor&&) & noexcept = default;

  /// The number of places on an axis.
  Index extent(Index axis) const { return handle_.array().extents[handle_.checked_axis("weft::Tensor::extent", axis)]; }
  /// In elements.
  Index stride(Index axis) const { return handle_.array().strides[handle_.checked_axis("weft::Tensor::stride", axis)]; }
  /// The number of elements.
  Index size() const { return handle_.array().size(); }
  /// The name that it was made with.
  std::string label() const { return handle_.label(); }
  /// Counted over the whole storage.
  Transfers transfers() const { return handle_.transfers(); }

  /// A view with the axes reversed.
  Tensor transposed() const& { return detail::HandleAccess::wrap<Tensor>(handle_.transposed()); }

  /// A view whose axis `i` is this one's axis `axes[i]`.
  template <std::integral... Axes>
  Tensor permute(Axes... axes) const& {
    static_assert(sizeof...(Axes) == Rank, "weft::Tensor::permute: name each axis once");
    return detail::HandleAccess::wrap<Tensor>(handle_.permute({static_cast<Index>(axes)...}));
  }

  /// A read-only view that repeats the elements along new leading axes and along axes of extent 1.
  template <std::integral... Extents>
  auto broadcast_to(Extents... extents) const& {
    constexpr int new_rank = sizeof...(Extents);
    static_assert(new_rank >= Rank, "weft::Tensor::broadcast_to: the rank cannot fall");
    return detail::HandleAccess::wrap<Tensor<const T, new_rank, Space>>(
        handle_.broadcast_to(new_rank, {static_cast<Index>(extents)...}));
  }

  /// A view of a part. Each axis takes `all`, a Range, or an index, which drops the axis.
  template <detail::Selector... Selectors>
  auto slice(Selectors... selectors) const& {
    static_assert(sizeof...(Selectors) == Rank, "weft::Tensor::slice: give an index, a Range or `all` for each axis");
    constexpr int kept = (0 + ... + (std::is_integral_v<Selectors> ? 0 : 1));
    return detail::HandleAccess::wrap<Tensor<T, kept, Space>>(
        handle_.slice("weft::Tensor::slice", {detail::Selection(selectors)...}));
  }

  /// A view of the same elements, taken in row-major order. Throws where NumPy would copy.
  template <std::integral... Extents>
  auto reshape(Extents... extents) const& {
    constexpr int new_rank = sizeof...(Extents);
    return detail::HandleAccess::wrap<Tensor<T, new_rank, Space>>(
        handle_.reshape(new_rank, {static_cast<Index>(extents)...}));
  }

  /// A temporary hands its share over to the view, so that a write to that can tell whether anything else would see it.
  Tensor transposed() && {
    const Tensor own = std::move(*this);
    return own.transposed();
  }
  template <std::integral... Axes>
  Tensor permute(Axes... axes) && {
    const Tensor own = std::move(*this);
    return own.permute(axes...);
  }
  template <detail::Selector... Selectors>
  auto slice(Selectors... selectors) && {
    const Tensor own = std::move(*this);
    return own.slice(selectors...);
  }
  template <std::integral... Extents>
  auto reshape(Extents... extents) && {
    const Tensor own = std::move(*this);
    return own.reshape(extents...);
  }
  template <std::integral... Extents>
  auto broadcast_to(Extents... extents) && {
    const Tensor own = std::move(*this);
    return own.broadcast_to(extents...);
  }

  /// A contiguous copy: column-major if this one is contiguous that way, and otherwise row-major.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  Tensor<std::remove_const_t<T>, Rank, Space> clone(const Exec& exec = Exec()) const {
    return detail::HandleAccess::wrap<Tensor<std::remove_const_t<T>, Rank, Space>>(handle_.clone(exec));
  }

  /// A contiguous copy in that order.
  template <detail::ExecutionSpaceFor<Space> Exec>
  Tensor<std::remove_const_t<T>, Rank, Space> clone(const Exec& exec, Order order) const {
    return detail::HandleAccess::wrap<Tensor<std::remove_const_t<T>, Rank, Space>>(handle_.clone(exec, order));
  }
  Tensor<std::remove_const_t<T>, Rank, Space> clone(Order order) const { return clone(execution_space(), order); }

  /// Queues on `exec` the copies that a later read on the host would need.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  void prefetch_to_host(const Exec& exec = Exec()) const {
    handle_.prefetch(exec, detail::Side::host);
  }
  /// Queues on `exec` the copies that a later read on the device would need.
  template <detail::ExecutionSpaceFor<Space> Exec = execution_space>
  void prefetch_to_device(const Exec& exec = Exec()) const {
    handle_.prefetch(exec, detail::Side::device);
  }

  /// Whether the host has the newest value of every element.
  bool current_on_host() const { return handle_.is_current(detail::Side::host); }
  /// Whether the device has the newest value of every element.
  bool current_on_device() const { return handle_.is_current(detail::Side::device); }

  /// The value of a tensor of rank 0. Waits for the instance that writes it.
  template <detail::ExecutionSpace Exec = Kokkos::DefaultHostExecutionSpace>
  std::remove_const_t<T> item(const Exec& exec = Exec()) const {
    static_assert(Rank == 0, "weft::Tensor::item: the rank must be 0; slice out one element first");
    std::remove_const_t<T> value{};
    handle_.read_item(exec, reinterpret_cast<std::byte*>(&value));
    return value;
  }

  /// A Kokkos::View of the mirror, brought up to date. Copies run on `exec`, and have finished on return.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride,
            detail::ExecutionSpace Exec = Kokkos::DefaultHostExecutionSpace>
  auto host_read(const Exec& exec = Exec()) const& {
    return on_host<const T, Layout, Intent::read>("weft::Tensor::host_read", exec);
  }

  /// The same, to read and change.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride,
            detail::ExecutionSpace Exec = Kokkos::DefaultHostExecutionSpace>
  auto host_write(const Exec& exec = Exec()) const& {
    return on_host<T, Layout, Intent::write>("weft::Tensor::host_write", exec);
  }

  /// The same, to set every element. The old contents are not copied.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride,
            detail::ExecutionSpace Exec = Kokkos::DefaultHostExecutionSpace>
  auto host_overwrite(const Exec& exec = Exec()) const& {
    return on_host<T, Layout, Intent::overwrite>("weft::Tensor::host_overwrite", exec);
  }

  /// A Kokkos::View for kernels on `exec`, ordered after any copy and any conflicting work on other instances.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride, detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_read(const Exec& exec = Exec()) const& {
    return on_device<const T, Layout, Intent::read>("weft::Tensor::device_read", exec);
  }

  /// The same, to read and change.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride, detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_write(const Exec& exec = Exec()) const& {
    return on_device<T, Layout, Intent::write>("weft::Tensor::device_write", exec);
  }

  /// The same, to set every element. The old contents are not copied.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride, detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_overwrite(const Exec& exec = Exec()) const& {
    return on_device<T, Layout, Intent::overwrite>("weft::Tensor::device_overwrite", exec);
  }

  /// On a temporary that alone owns its storage, the calls that read give a View that keeps it alive.
  template <detail::ViewLayout Layout = Kokkos::LayoutStride,
            detail::ExecutionSpace Exec = Kokkos::DefaultHostExecutionSpace>
  auto host_read(const Exec& exec = Exec()) const&& {
    return outliving(host_read<Layout>(exec));
  }
  template <detail::ViewLayout Layout = Kokkos::LayoutStride, detail::ExecutionSpaceFor<Space> Exec = execution_space>
  auto device_read(const Exec& exec = Exec()) const&& {
    return outliving(device_read<Layout>(exec));
  }

  /// On such a temporary, the calls that write throw Error: nothing would see the values.
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define WEFT_WRITE_TO_TEMPORARY(call, Concept, Default)                               \
  template <detail::ViewLayout Layout = Kokkos::LayoutStride, Concept Exec = Default> \
  auto call(const Exec& exec = Exec()) const&& {                                      \
    handle_.require_other_owner("weft::Tensor::" #call);                              \
    return call<Layout>(exec);                                                        \
  }

  WEFT_WRITE_TO_TEMPORARY(host_write, detail::ExecutionSpace, Kokkos::DefaultHostExecutionSpace)
  WEFT_WRITE_TO_TEMPORARY(host_overwrite, detail::ExecutionSpace, Kokkos::DefaultHostExecutionSpace)
  WEFT_WRITE_TO_TEMPORARY(device_write, detail::ExecutionSpaceFor<Space>, execution_space)
  WEFT_WRITE_TO_TEMPORARY(device_overwrite, detail::ExecutionSpaceFor<Space>, execution_space)
#undef WEFT_WRITE_TO_TEMPORARY
  // NOLINTEND(bugprone-macro-parentheses)

 private:
  friend detail::HandleAccess;

  template <class View>
  auto outliving(const View& view) const {
    return detail::counted(handle_.is_last_share() ? detail::count_holding(label(), handle_) : detail::ViewCount(),
                           view);
  }

  template <class Layout, Intent intent>
  const detail::Array& checked_array(const char* operation) const {
    static_assert(intent == Intent::read || !std::is_const_v<T>, "weft::Tensor: const elements cannot be written");
    handle_.require_storage(operation);
    if (std::is_same_v<Layout, Kokkos::LayoutRight>) handle_.require_contiguous(operation, Order::row_major);
    if (std::is_same_v<Layout, Kokkos::LayoutLeft>) handle_.require_contiguous(operation, Order::column_major);
    return handle_.array();
  }

  template <class U, class Layout, Intent intent>
  auto on_host(const char* operation, const detail::Stream& stream) const {
    const detail::Array& array = checked_array<Layout, intent>(operation);
    U* const data = reinterpret_cast<U*>(detail::acquire_on_host(array, stream, intent));
    return detail::unmanaged_view<U, Rank, Layout, Kokkos::HostSpace>(data, array.extents, array.strides);
  }

  template <class U, class Layout, Intent intent>
  auto on_device(const char* operation, const detail::Stream& stream) const {
    const detail::Array& array = checked_array<Layout, intent>(operation);
    detail::acquire(array, stream, intent);
    U* const data = reinterpret_cast<U*>(array.data);
    return detail::unmanaged_view<U, Rank, Layout, Space>(data, array.extents, array.strides);
  }

  detail::Handle handle_{sizeof(T), Rank};
};

namespace detail {

/// A result from the pool, aligned to 64 bytes or better, that kernels on `stream` may write at once.
template <class T, int Rank, class Space>
Tensor<T, Rank, Space> uninitialized_tensor(const Stream& stream, std::string label,
                                            const std::array<Index, static_cast<std::size_t>(Rank)>& extents,
                                            bool column_major = false) {
  Blueprint blueprint{memory_kind<Space>(), sizeof(T), Rank, {}, column_major ? Order::column_major : Order::row_major};
  for (int axis = 0; axis != Rank; ++axis) blueprint.extents[axis] = extents[axis];
  return HandleAccess::wrap<Tensor<T, Rank, Space>>(Handle::uninitialized(stream, std::move(label), blueprint));
}

}  // namespace detail
}  // namespace weft
