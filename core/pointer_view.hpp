// A strided run of elements that belong to someone else.
#pragma once

#include <weft/backends/spaces.hpp>

#include <type_traits>

namespace weft {
namespace detail {

/// `double` is the MutableOf `const double`.
template <class U, class T>
concept MutableOf = std::is_same_v<const U, T> && !std::is_const_v<U>;

}  // namespace detail

/// Element `i` is `data[i * stride]`, and the stride may be negative or 0. Copy it into kernels by value.
template <class T, detail::MemorySpace Space = detail::DefaultMemorySpace>
class PointerView {
 public:
  using value_type = T;
  using memory_space = Space;

  PointerView() = default;

  KOKKOS_FUNCTION constexpr PointerView(T* data, Index size, Index stride = 1)
      : data_(data), size_(size), stride_(stride) {}

  /// A view of constant elements from one of mutable elements.
  template <detail::MutableOf<T> U>
  KOKKOS_FUNCTION constexpr PointerView(const PointerView<U, Space>& other)
      : PointerView(other.data(), other.size(), other.stride()) {}

  /// Not checked.
  KOKKOS_FUNCTION constexpr T& operator[](Index i) const { return data_[i * stride_]; }

  KOKKOS_FUNCTION constexpr T* data() const { return data_; }
  KOKKOS_FUNCTION constexpr Index size() const { return size_; }
  KOKKOS_FUNCTION constexpr Index stride() const { return stride_; }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
  Index stride_ = 1;
};

}  // namespace weft
