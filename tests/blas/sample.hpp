// Test vectors at any stride, with a copy on the host that a plain loop works on in higher precision.
#pragma once

#include <weft/blas/level1.hpp>
#include <weft/core/buffer.hpp>
#include <weft/core/pointer_view.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <limits>
#include <random>
#include <vector>

namespace weft::test {

using Wide = std::complex<long double>;
using ComplexFloat = Kokkos::complex<float>;
using ComplexDouble = Kokkos::complex<double>;
using RealTypes = testing::Types<float, double>;
using ComplexTypes = testing::Types<ComplexFloat, ComplexDouble>;
using BlasTypes = testing::Types<float, double, ComplexFloat, ComplexDouble>;
using detail::BlasComplex;
using detail::RealOf;

template <class T>
Wide wide(const T& x) {
  if constexpr (BlasComplex<T>) {
    return {x.real(), x.imag()};
  } else {
    return static_cast<long double>(x);
  }
}

/// Rounds, and for a real T drops the imaginary part.
template <class T>
T narrow(const Wide& x) {
  if constexpr (BlasComplex<T>) {
    return {static_cast<RealOf<T>>(x.real()), static_cast<RealOf<T>>(x.imag())};
  } else {
    return static_cast<T>(x.real());
  }
}

template <class T>
Tensor<T, 0> in_tensor(const T& value) {
  Tensor<T, 0> tensor("scalar");
  tensor.host_overwrite()() = value;
  return tensor;
}

/// Where the elements of two vectors lie. `offset` is the number of elements before the lowest.
struct Placement {
  Index size, x_stride, y_stride, offset;

  friend std::ostream& operator<<(std::ostream& out, const Placement& p) {
    return out << "n " << p.size << ", strides " << p.x_stride << " and " << p.y_stride << ", offset " << p.offset;
  }
};

/// Lengths on both sides of every threshold, at every kind of stride. An offset of 4 is aligned to a GPU's packs.
std::vector<Placement> placements(std::size_t element_size);

/// Seeded multiples of 1/8 up to 4, on which sums and products are exact on any route.
std::vector<Wide> eighths(Index count, unsigned seed, bool complex);

/// Says where the two first differ. NaN equals NaN.
testing::AssertionResult same_values(const std::vector<Wide>& actual, const std::vector<Wide>& expected);

/// A strided vector in a buffer whose other elements show any stray write.
template <class T>
class Sample {
 public:
  Sample(Index size, Index stride, Index offset = 3, unsigned seed = 1)
      : size_(size),
        stride_(stride),
        first_(offset + (stride < 0 ? reach() : 0)),
        expected_(eighths(offset + reach() + 5, seed, BlasComplex<T>)),
        buffer_("sample", std::ssize(expected_), Kokkos::WithoutInitializing) {
    upload();
  }

  explicit Sample(const std::vector<Wide>& values, Index stride = 1) : Sample(std::ssize(values), stride, 4) {
    for (Index i = 0; i < size_; ++i) (*this)[i] = wide(narrow<T>(values[i]));
    upload();
  }

  /// What to pass to weft.
  PointerView<T> view() const { return {buffer_.device_write().data() + first_, size_, stride_}; }

  /// Element `i` of the host's copy.
  Wide& operator[](Index i) { return expected_[first_ + i * stride_]; }

  /// Gives weft's side the values of the host's copy.
  void upload() { std::transform(expected_.begin(), expected_.end(), buffer_.host_overwrite().data(), narrow<T>); }

  /// Element `i` on weft's side.
  Wide actual(Index i) const { return wide(buffer_.host_read()[first_ + i * stride_]); }

  /// Whether the two sides agree, over the whole buffer.
  testing::AssertionResult agrees() const {
    std::vector<Wide> all(expected_.size());
    const T* const data = buffer_.host_read().data();
    std::transform(data, data + all.size(), all.begin(), wide<T>);
    return same_values(all, expected_);
  }

  /// Whether weft's side holds `values`, and nothing around them has changed.
  testing::AssertionResult holds(const std::vector<Wide>& values) {
    for (Index i = 0; i < size_; ++i) (*this)[i] = values.at(i);
    return agrees();
  }

 private:
  Index reach() const { return std::max<Index>(size_ - 1, 0) * std::abs(stride_); }

  Index size_;
  Index stride_;
  Index first_;
  std::vector<Wide> expected_;
  Buffer<T> buffer_;
};

inline constexpr long double not_a_number = std::numeric_limits<long double>::quiet_NaN();
inline constexpr long double infinite = std::numeric_limits<long double>::infinity();

inline constexpr bool on_gpu = !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;

/// A length at which no type takes the routes for short vectors.
inline constexpr Index long_length = on_gpu ? 270'001 : 40'003;

}  // namespace weft::test
