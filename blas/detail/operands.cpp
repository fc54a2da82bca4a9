#include <weft/blas/detail/operands.hpp>

#include <weft/backends/copy.hpp>
#include <weft/blas/reproducibly.hpp>
#include <weft/core/error.hpp>

#include <cstdint>
#include <string>

namespace weft::detail::level1 {
namespace {

[[noreturn]] void refuse_lengths(Routine routine, const Array& x, const Array& y) {
  throw ShapeError(std::string(name_of(routine)) + ": x \"" + x.label() + "\" has length " +
                   std::to_string(x.extents[0]) + ", but y \"" + y.label() + "\" has length " +
                   std::to_string(y.extents[0]));
}

/// A stride that is never taken counts as 1.
Index stride_of(const Array& vector) { return vector.extents[0] > 1 ? vector.strides[0] : 1; }

}  // namespace

void require_disjoint(Routine routine, std::initializer_list<const Array*> outputs) {
  for (const auto* a = outputs.begin(); a != outputs.end(); ++a) {
    for (const auto* b = a + 1; b != outputs.end(); ++b) {
      if (!overlap(**a, **b)) continue;
      throw OverlapError(std::string(name_of(routine)) + ": the outputs " + label_and_shape(**a) + " and " +
                         label_and_shape(**b) + " share memory");
    }
  }
}

void require_five(Routine routine, const Array& param) {
  if (param.extents[0] == 5) return;
  throw ShapeError(std::string(name_of(routine)) + ": param \"" + param.label() + "\" has length " +
                   std::to_string(param.extents[0]) + ", but needs 5");
}

Operands::Operands(Routine routine, const Stream& stream, const TypedArray& x, const TypedArray& y)
    : stream_(stream),
      exchange_(x.array.exchange),
      call_{routine, x.type, x.array.extents[0]},
      x_{x.array.data, stride_of(x.array)},
      y_{y.array.data, stride_of(y.array)} {
  routing();  // A bad WEFT_BLAS must throw before an access call discards anything.
  if (y.array.extents[0] != call_.length) refuse_lengths(routine, x.array, y.array);
  const int outputs = outputs_of(routine);
  if (outputs > 0) outputs_[0] = &y.array;
  if (outputs > 1) outputs_[1] = &x.array;

  // Shared memory is harmless if the loop runs in order, or if each element meets only itself.
  call_.repeats_output = (outputs > 0 && y_.stride == 0) || (outputs > 1 && x_.stride == 0);
  const bool same = x_.first == y_.first && x_.stride == y_.stride;
  if (outputs == 2 && !(same && routine == Routine::swap)) {
    require_disjoint(routine, {&x.array, &y.array});
  }
  if (&x != &y) acquire(x.array, stream, outputs == 2 ? Intent::write : Intent::read);
  if (outputs == 1 && !call_.repeats_output && !same && overlap(x.array, y.array)) {
    const Array copy = copy_of(x.array);
    x_ = {copy.data, stride_of(copy)};
  }
  acquire(y.array, stream, outputs == 0 ? Intent::read : routine == Routine::copy ? Intent::overwrite : Intent::write);

  if (x_.stride < 0 && y_.stride < 0 && routine != Routine::iamax && routine != Routine::iamin) {
    for (Walk* walk : {&x_, &y_}) {
      *walk = {walk->first + (call_.length - 1) * walk->stride * x.array.element_size, -walk->stride};
    }
  }
  call_.distributed = exchange_ != nullptr;
  call_.reproducible = ReproducibleCall::is_under_way();
  call_.x_stride = x_.stride;
  call_.y_stride = y_.stride;
  const auto addresses = reinterpret_cast<std::uintptr_t>(x_.first) | reinterpret_cast<std::uintptr_t>(y_.first);
  call_.aligned = (addresses & (x.array.element_size - 1)) == 0;
}

Array Operands::input(const Array& array) {
  acquire(array, stream_, Intent::read);
  for (const Array* output : outputs_) {
    if (output != nullptr && overlap(array, *output)) return copy_of(array);
  }
  return array;
}

Array Operands::copy_of(const Array& array) {
  const bool repeats = array.rank == 0 || array.strides[0] == 0;
  const Array from{array.data, 1, array.element_size, {repeats ? 1 : array.extents[0]}, array.strides};
  Array to{copies_.emplace_back(stream_, from.byte_count()).data(), 1, array.element_size, from.extents, {1}};
  copy_strided(stream_, pairing_of(to, from), array.element_size);
  return {to.data, array.rank, array.element_size, array.extents, {repeats ? 0 : 1}};
}

}  // namespace weft::detail::level1
