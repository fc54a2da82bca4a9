// The operands of one call, checked, ordered on the stream and ready for a kernel.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/blas/detail/arguments.hpp>
#include <weft/blas/detail/reals.hpp>
#include <weft/blas/detail/route.hpp>
#include <weft/core/detail/scratch.hpp>

#include <initializer_list>
#include <vector>

namespace weft::detail::level1 {

/// Calls `f.operator()<R>()` with the RealOf an element type.
template <class F>
void with_real_type(ElementType type, F f) {
  is_single(type) ? f.template operator()<float>() : f.template operator()<double>();
}

/// Calls `f.operator()<R, Parts>()`, with two parts if the arithmetic is `complex`.
template <class F>
void with_arithmetic(ElementType type, bool complex, F f) {
  with_real_type(type, [&]<class R>() { complex ? f.template operator()<R, 2>() : f.template operator()<R, 1>(); });
}

/// Throws OverlapError if any two share memory.
void require_disjoint(Routine routine, std::initializer_list<const Array*> outputs);

/// Throws ShapeError unless `param` has the five elements of a modified rotation.
void require_five(Routine routine, const Array& param);

class Operands {
 public:
  /// Checks the vectors and makes their access calls. Unless the routine gives an index, it may take them last first.
  /// A routine with one vector has it as both x and y. The arguments must outlive this object.
  Operands(Routine routine, const Stream& stream, const TypedArray& x, const TypedArray& y);
  Operands(Routine routine, const Stream& stream, const TypedArray& x) : Operands(routine, stream, x, x) {}

  const Stream& stream() const { return stream_; }
  /// Null unless the vectors are distributed.
  Exchange* exchange() const { return exchange_; }
  const char* label() const { return name_of(call_.routine); }

  /// The vectors must have R as their RealOf.
  template <class R>
  Reals<R> x() const {
    return reals<R>(x_);
  }
  template <class R>
  Reals<R> y() const {
    return reals<R>(y_);
  }

  /// Makes the access call for a further input. If that shares memory with an output, this gives a copy, taken now.
  Array input(const Array& array);

  template <class R, int Parts = 1>
  Coefficient<R, Parts> coefficient(const ScalarArgument& scalar) {
    call_.complex_arithmetic |= Parts == 2;
    if (!scalar.tensor) {
      const Coefficient<R, Parts> number{static_cast<R>(scalar.value.real()), static_cast<R>(scalar.value.imag())};
      call_.zero_scalar |= number.is_zero();
      call_.real_scalar |= number.im == 0;
      return number;
    }
    call_.tensor_scalar = true;
    const R* const address = reinterpret_cast<const R*>(input(scalar.tensor->array).data);
    return {0, 0, address, scalar.may_be_complex() ? address + 1 : nullptr};
  }

  /// The facts so far. Take the coefficients first.
  const Call& call() const { return call_; }
  Route route() const { return choose_route(stream_, call_); }

 private:
  struct Walk {
    std::byte* first;
    Index stride;  // In elements.
  };

  template <class R>
  Reals<R> reals(const Walk& walk) const {
    const int parts = holds_complex(call_.type) ? 2 : 1;
    R* const data = reinterpret_cast<R*>(walk.first);
    if (walk.stride == 1) return {data, call_.length * parts, 1, 0};
    return {data, call_.length * parts, walk.stride * parts, parts - 1};
  }

  Array copy_of(const Array& array);

  const Stream& stream_;
  Exchange* exchange_;
  Call call_;
  Walk x_;
  Walk y_;
  const Array* outputs_[2] = {};
  std::vector<Scratch> copies_;
};

}  // namespace weft::detail::level1
