// Test vectors at any stride, with a copy on the host that a plain loop can work on.
#pragma once

#include <weft/core/buffer.hpp>
#include <weft/core/pointer_view.hpp>

#include <algorithm>
#include <cstdlib>
#include <random>
#include <vector>

namespace weft::test {

/// A strided vector at an odd offset in a buffer whose other elements show any stray write.
template <class T>
class Sample {
 public:
  /// Random multiples of 1/8 up to 4, on which small sums and products are exact on any route.
  Sample(Index size, Index stride, unsigned seed = 1)
      : size_(size),
        stride_(stride),
        first_(margin + (stride < 0 ? reach() : 0)),
        expected_(static_cast<std::size_t>(reach() + 2 * margin + 1)),
        buffer_("sample", std::ssize(expected_)) {
    std::mt19937 random(seed);
    for (T& value : expected_) value = static_cast<T>(std::uniform_int_distribution(-32, 32)(random)) / 8;
    upload();
  }

  explicit Sample(const std::vector<T>& values, Index stride = 1) : Sample(std::ssize(values), stride) {
    for (Index i = 0; i < size_; ++i) (*this)[i] = values[static_cast<std::size_t>(i)];
    upload();
  }

  /// What to pass to weft.
  PointerView<T> view() { return {buffer_.device_write().data() + first_, size_, stride_}; }

  /// Element `i` of the host's copy.
  T& operator[](Index i) { return expected_[static_cast<std::size_t>(first_ + i * stride_)]; }

  /// The whole of the host's copy, and the whole of what weft was given.
  const std::vector<T>& expected() const { return expected_; }
  std::vector<T> actual() const {
    const auto all = buffer_.host_read();
    return {all.data(), all.data() + all.size()};
  }

  /// Element `i` of what weft was given.
  T actual(Index i) const { return buffer_.host_read()[first_ + i * stride_]; }

 private:
  static constexpr Index margin = 3;

  Index reach() const { return std::max<Index>(size_ - 1, 0) * std::abs(stride_); }
  void upload() { std::copy(expected_.begin(), expected_.end(), buffer_.host_overwrite().data()); }

  Index size_;
  Index stride_;
  Index first_;
  std::vector<T> expected_;
  Buffer<T> buffer_;
};

}  // namespace weft::test
