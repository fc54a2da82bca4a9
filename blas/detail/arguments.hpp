// What the public routines ask of their arguments, and the untyped forms in which compiled code receives them.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/backends/stream.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/detail/element_type.hpp>
#include <weft/core/detail/typed_array.hpp>
#include <weft/core/into.hpp>

#include <complex>
#include <concepts>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <class T>
concept BlasReal = std::same_as<T, float> || std::same_as<T, double>;

/// A Kokkos::complex or a std::complex. One call may mix the two.
template <class T>
concept BlasComplex = (holds_complex(element_type_of<T>()));

template <class T>
concept BlasElement = BlasReal<T> || BlasComplex<T>;

/// What may be distributed goes to mpi/blas.hpp.
template <class A, int Rank>
concept BlasOperand = Operand<A> && !Markable<A> && BlasElement<ElementOf<A>> && (OperandTraits<A>::rank == Rank);

template <class A>
concept BlasVector = BlasOperand<A, 1>;

template <class A>
concept BlasNumber = std::is_arithmetic_v<A> || BlasComplex<A>;

/// A number on the host, or a tensor of rank 0 that will hold one when the kernel runs.
template <class A>
concept BlasScalar = BlasNumber<A> || BlasOperand<A, 0>;

constexpr bool is_single(ElementType type) { return type == ElementType::float32 || type == ElementType::complex64; }

/// The type of the parts of a T: RealOf<std::complex<float>> is float.
template <BlasElement T>
using RealOf = std::conditional_t<is_single(element_type_of<T>()), float, double>;

template <BlasVector X>
using MagnitudeOf = RealOf<ElementOf<X>>;

namespace level1 {

template <class Exec, class A>
constexpr bool reachable() {
  if constexpr (Operand<A>) {
    return can_access<Exec, MemoryOf<A>>;
  } else {
    return true;
  }
}

template <class A, class T>
inline constexpr bool holds = element_type_of<ElementOf<A>>() == element_type_of<T>();

template <class A>
constexpr bool lies_on_gpu() {
  if constexpr (Operand<A>) {
    return kind_like<MemoryOf<A>>() == MemoryKind::device;
  } else {
    return false;
  }
}

/// The instance for a call that names none: that of the first vector's memory, unless another operand is on a GPU.
template <class X, class... Others>
auto default_instance() {
  return std::conditional_t<(lies_on_gpu<Others>() || ...), Kokkos::DefaultExecutionSpace, DefaultInstanceOf<X>>();
}

template <class Exec, class... A>
constexpr void require_reachable() {
  static_assert((reachable<Exec, A>() && ...), "weft::blas: the execution space cannot reach an operand's memory");
}

template <class Exec, class X, class... Others>
constexpr void require_alike() {
  static_assert((holds<Others, ElementOf<X>> && ...), "weft::blas: the operands must have one element type");
  require_reachable<Exec, X, Others...>();
}

template <class... A>
void require_writable(const char* operation, A&&... targets) {
  static_assert((WritableOperand<A> && ...), "weft::blas: const elements cannot be written");
  (require_lasting(operation, std::forward<A>(targets)), ...);
}

/// For a scalar that multiplies elements of type T.
template <class Exec, class T, class A>
constexpr void require_scalar() {
  if constexpr (BlasNumber<A>) {
    static_assert(BlasComplex<T> || !BlasComplex<A>, "weft::blas: this scalar must be real");
  } else {
    static_assert(holds<A, T> || holds<A, RealOf<T>>,
                  "weft::blas: a scalar in a tensor must have the precision of the vectors, and be real where a number "
                  "would have to be");
    require_reachable<Exec, A>();
  }
}

template <class Exec, class T, class S>
constexpr void require_result() {
  static_assert(OperandTraits<S>::rank == 0 && holds<S, T>,
                "weft::blas: into() needs a tensor of rank 0, of the type that the routine would return");
  require_reachable<Exec, S>();
}

/// A BlasScalar.
struct ScalarArgument {
  template <BlasScalar A>
  ScalarArgument(const A& scalar) {
    if constexpr (std::is_arithmetic_v<A>) {
      value = static_cast<double>(scalar);
    } else if constexpr (BlasComplex<A>) {
      value = {scalar.real(), scalar.imag()};
    } else {
      tensor = typed(scalar);
    }
  }

  bool may_be_complex() const { return tensor ? holds_complex(tensor->type) : value.imag() != 0; }

  std::complex<double> value;
  std::optional<TypedArray> tensor;
};

/// Where a reduction leaves its result: in a variable of the caller's, after waiting, or in a tensor of rank 0.
struct Destination {
  template <NumericElement T>
  Destination(T& result) : variable(reinterpret_cast<std::byte*>(&result)), bytes(sizeof(T)) {}

  template <class S>
  Destination(const Into<S>& result) : tensor(describe(std::get<0>(result.targets))) {}

  std::byte* variable = nullptr;
  std::size_t bytes = 0;
  std::optional<Array> tensor;
};

}  // namespace level1
}  // namespace weft::detail
