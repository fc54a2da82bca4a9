// From described operands to the pointers that kernels take.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/backends/strided.hpp>
#include <weft/blas/detail/launch.hpp>
#include <weft/blas/detail/operands.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/core/error.hpp>

#include <optional>
#include <string>

namespace weft::detail::level1 {

/// Throws ShapeError unless `x` and `y` have one length.
inline void check_lengths(const char* routine, const Array& x, const Array& y) {
  if (x.extents[0] == y.extents[0]) return;
  throw ShapeError(std::string(routine) + ": x '" + x.label() + "' has length " + std::to_string(x.extents[0]) +
                   ", but y '" + y.label() + "' has length " + std::to_string(y.extents[0]));
}

/// An array of rank 0 or 1 as a vector. A stride that is never taken becomes 1.
template <class T>
Strided<T> as_vector(const Array& a) {
  const Index size = a.rank == 0 ? 1 : a.extents[0];
  return {reinterpret_cast<T*>(a.data), size, size > 1 ? a.strides[0] : 1};
}

/// Makes the strides positive where all are negative. The vectors still pair the same elements.
template <class... T>
void walk_forwards(Strided<T>&... x) {
  if (((x.stride < 0) && ...)) ((x = x.reversed()), ...);
}

template <class T>
struct CopyKernel {
  Strided<const T> from;
  T* to;
  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from[i]; }
};

/// An input of a routine that writes `output`. If the two share memory, it is a copy of the input, taken first.
template <class T>
class Input {
 public:
  Input(const Stream& stream, const Array& input, const Array& output) : vector_(as_vector<const T>(input)) {
    acquire(input, stream, Intent::read);
    if (!overlap(input, output)) return;
    copy_.emplace(stream, static_cast<std::size_t>(vector_.size) * sizeof(T));
    T* const copy = reinterpret_cast<T*>(copy_->data());
    for_each("weft::blas::copy_input", stream, Route::parallel, vector_.size, CopyKernel<T>{vector_, copy});
    vector_ = {copy, vector_.size, 1};
  }

  Strided<const T> vector() const { return vector_; }

 private:
  Strided<const T> vector_;
  std::optional<Scratch> copy_;
};

/// A scalar as a kernel reads it.
template <class T>
struct Coefficient {
  T value;
  const T* address;  ///< Null where `value` is the scalar.

  KOKKOS_FUNCTION T get() const { return address != nullptr ? *address : value; }
  Alpha kind() const { return address != nullptr ? Alpha::on_device : value == T(0) ? Alpha::zero : Alpha::ordinary; }
};

/// An `Input` that is a scalar, from the host or the device.
template <class T>
class ScalarInput {
 public:
  ScalarInput(const Stream& stream, const ScalarArgument<T>& scalar, const Array& output) {
    if (const Array* array = std::get_if<Array>(&scalar)) {
      coefficient_.address = input_.emplace(stream, *array, output).vector().data;
    } else {
      coefficient_.value = std::get<T>(scalar);
    }
  }

  Coefficient<T> coefficient() const { return coefficient_; }

 private:
  Coefficient<T> coefficient_{};
  std::optional<Input<T>> input_;
};

}  // namespace weft::detail::level1
