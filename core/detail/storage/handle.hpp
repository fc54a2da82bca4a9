// The untyped part of Buffer and Tensor: a share in a storage, and a window on it.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/mirror.hpp>
#include <weft/core/range.hpp>

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace weft::detail {

struct ViewShare;

/// Elements are zeroed and copied as bytes. Kokkos::complex qualifies, though not every version is trivially copyable.
template <class T>
concept Element = std::is_trivially_destructible_v<T> && std::is_standard_layout_v<T> && !std::is_array_v<T> &&
                  !std::is_volatile_v<T> && (alignof(T) <= 64);

template <class Exec, class Space>
concept ExecutionSpaceFor = ExecutionSpace<Exec> && can_access<Exec, Space>;

/// Contiguous values on the host, such as a std::vector, std::array or std::span.
template <class C>
concept HostValues = requires(const C& values) {
  std::data(values);
  std::size(values);
  std::begin(values);
};

template <HostValues C>
using HostValue = std::remove_cvref_t<decltype(*std::data(std::declval<const C&>()))>;

template <class C, class T>
concept HostValuesOf = HostValues<C> && std::is_same_v<HostValue<C>, std::remove_const_t<T>>;

/// The type of Kokkos::WithoutInitializing.
using WithoutInitializing = std::remove_const_t<decltype(Kokkos::WithoutInitializing)>;

/// What to allocate.
struct Blueprint {
  MemoryKind kind;
  int element_size;
  int rank;
  Dimensions extents;
  Order order = Order::row_major;
  Mirror mirror = default_mirror();
};

/// `operation` arguments name the public call, for messages.
class Handle {
 public:
  /// Has no storage and extents of 0, as has one that was moved from.
  Handle(int element_size, int rank) : array_{.rank = rank, .element_size = element_size} {}

  Handle(const Handle&) = default;
  Handle& operator=(const Handle&) = default;
  Handle(Handle&& other) noexcept : storage_(std::move(other.storage_)), array_(other.take_array()) {}
  Handle& operator=(Handle&& other) noexcept {
    storage_ = std::exchange(other.storage_, nullptr);
    array_ = other.take_array();
    return *this;
  }

  static Handle zeroed(const char* operation, const Stream& stream, std::string label, const Blueprint& blueprint);
  static Handle uninitialized(const Stream& stream, std::string label, const Blueprint& blueprint,
                              const char* operation = "weft::Tensor");
  /// Uninitialised, with the rank, label, order and kind of mirror of `model`.
  static Handle like(const char* operation, const Stream& stream, const Array& model, MemoryKind kind, int element_size,
                     const Dimensions& extents);
  /// Holds the host's `values`, which are laid out as the blueprint says.
  static Handle filled(const char* operation, const Stream& stream, std::string label, const Blueprint& blueprint,
                       const std::byte* values);
  /// On memory that belongs to someone else, at any strides. `owner` is kept for as long as the storage.
  static Handle around(const char* operation, std::string label, const Array& array, MemoryKind kind, Mirror mirror,
                       std::shared_ptr<const ViewShare> owner);
  /// The same for a vector that must be contiguous.
  static Handle wrapping(std::string label, const Array& vector, MemoryKind kind, Mirror mirror,
                         std::shared_ptr<const ViewShare> owner);

  const Array& array() const { return array_; }
  std::string label() const;
  Transfers transfers() const;

  /// Returns `axis` if the array has it.
  int checked_axis(const char* operation, Index axis) const;
  void require_contiguous(const char* operation, Order order) const;
  /// Only a handle of rank 0 can have an element but no storage for it.
  void require_storage(const char* operation) const;
  /// Whether the storage ends with this handle.
  bool is_last_share() const { return storage_.use_count() == 1; }
  /// For a temporary that is to be written: throws if nothing else can see its elements afterwards.
  void require_other_owner(const char* operation) const;
  /// For whatever is to be written: the check of that name in dual.hpp.
  void require_markable(const char* operation) const;

  Handle transposed() const;
  /// Takes one selection for each axis.
  Handle slice(const char* operation, std::initializer_list<Selection> selections) const;
  Handle reshape(int rank, const Dimensions& extents) const;
  Handle permute(const Dimensions& axes) const;
  Handle broadcast_to(int rank, const Dimensions& extents) const;
  Handle clone(const Stream& stream, Order order) const;
  Handle clone(const Stream& stream) const { return clone(stream, order_of_copy(array_)); }
  /// A vector with new storage, which starts with this one's elements and goes on with zeros.
  Handle resized(const Stream& stream, MemoryKind kind, Index size) const;

  void prefetch(const Stream& stream, Side side) const;
  bool is_current(Side side) const;

  /// Copies element (0, 0, ...) to host memory.
  void read_item(const Stream& stream, std::byte* to) const;

 private:
  Array take_array() { return std::exchange(array_, Array{.rank = array_.rank, .element_size = array_.element_size}); }
  void attach(std::shared_ptr<Storage> storage);

  std::shared_ptr<Storage> storage_;
  Array array_;
};

/// The blueprint's shape, with contiguous strides and no address. Throws ShapeError if no array can have its extents.
Array lay_out(const char* operation, const std::string& label, const Blueprint& blueprint);

[[noreturn]] void refuse_view_with_gaps(const std::string& label);

/// The library's own way into Buffer and Tensor.
struct HandleAccess {
  template <class Owner>
  static const Handle& of(const Owner& owner) {
    return owner.handle_;
  }

  template <class Owner>
  static Owner wrap(Handle&& handle) {
    Owner owner;
    owner.handle_ = std::move(handle);
    return owner;
  }
};

}  // namespace weft::detail
