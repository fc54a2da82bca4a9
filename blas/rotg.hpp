// Constructs a plane rotation.
#pragma once

#include <weft/blas/detail/arguments.hpp>

namespace weft::detail::level1 {

/// Each points to a number of that type on the host, except that `c` is real.
void rotg(ElementType type, std::byte* a, std::byte* b, std::byte* c, std::byte* s);

void rotg(const Stream& stream, const TypedArray& a, const Array& b, const Array& c, const Array& s);

}  // namespace weft::detail::level1

namespace weft::blas {

/// Sets c and s so that rot takes (a, b) to (r, 0), and replaces a by r. A real b is replaced by BLAS's z, which
/// encodes the rotation; a complex one stays. Nothing overflows or underflows unless the result does.
template <detail::BlasElement T>
void rotg(T& a, T& b, detail::RealOf<T>& c, T& s) {
  const auto bytes = [](auto& number) { return reinterpret_cast<std::byte*>(&number); };
  detail::level1::rotg(detail::element_type_of<T>(), bytes(a), bytes(b), bytes(c), bytes(s));
}

/// The same in four tensors of rank 0, without waiting.
template <detail::ExecutionSpace Exec, detail::BlasOperand<0> A, detail::BlasOperand<0> B, detail::BlasOperand<0> C,
          detail::BlasOperand<0> S>
void rotg(const Exec& exec, A&& a, B&& b, C&& c, S&& s) {
  static_assert(detail::level1::holds<C, detail::RealOf<detail::ElementOf<A>>>,
                "weft::blas::rotg: c must be real, with the precision of a");
  detail::level1::require_alike<Exec, A, B, S>();
  detail::level1::require_reachable<Exec, C>();
  detail::level1::require_writable("weft::blas::rotg", std::forward<A>(a), std::forward<B>(b), std::forward<C>(c),
                                   std::forward<S>(s));
  detail::level1::rotg(exec, detail::typed(a), detail::describe(b), detail::describe(c), detail::describe(s));
}

template <detail::BlasOperand<0> A, detail::BlasOperand<0> B, detail::BlasOperand<0> C, detail::BlasOperand<0> S>
void rotg(A&& a, B&& b, C&& c, S&& s) {
  blas::rotg(detail::level1::default_instance<A, B, C, S>(), std::forward<A>(a), std::forward<B>(b), std::forward<C>(c),
             std::forward<S>(s));
}

}  // namespace weft::blas
