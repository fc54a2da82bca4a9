// The Fortran and CBLAS names of Level 1, answered by weft on the default execution space. It is loaded with
// LD_PRELOAD, and at exit lists the names that were called.
#include <weft/blas/level1.hpp>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <span>
#include <string>

namespace {

namespace blas = weft::blas;
using weft::Index;
using C = std::complex<float>;
using Z = std::complex<double>;

struct Lifetime {
  ~Lifetime() {
    for (const std::string& name : called) std::fprintf(stderr, "weft ran %s\n", name.c_str());
  }

  Kokkos::ScopeGuard kokkos;
  std::set<std::string> called;
};

void enter(const char* name) {
  // A static one would end Kokkos after cuBLAS has been torn down.
  thread_local Lifetime lifetime;
  lifetime.called.insert(name);
}

/// A BLAS vector in the default memory space, at the caller's stride. Unless T is const, it is copied back at the end.
template <class T>
class Staged {
 public:
  Staged(int n, T* host, int stride)
      : size_(std::max(n, 0)),
        stride_(stride),
        host_(host),
        buffer_("staged", std::span(host, size_ > 0 ? (size_ - 1) * std::abs(stride) + 1 : 0)) {}

  ~Staged() {  // NOLINT(bugprone-exception-escape): a failure should end the program.
    if constexpr (!std::is_const_v<T>) std::copy_n(buffer_.host_read().data(), buffer_.size(), host_);
  }

  /// At a negative stride, BLAS starts from the far end.
  weft::PointerView<T> operator*() const {
    return {buffer_.device_write().data() + (stride_ < 0 && size_ > 0 ? buffer_.size() - 1 : 0), size_, stride_};
  }

 private:
  Index size_;
  Index stride_;
  T* host_;
  weft::Buffer<std::remove_const_t<T>> buffer_;
};

}  // namespace

/// Is returned in the registers that Fortran uses for a complex number. In the namespace above, it would have nvcc
/// leave out the functions that return it.
template <class R>
struct Pair {
  R re, im;
};
template struct Pair<float>;
template struct Pair<double>;

template <class R>
Pair<R> pair(const std::complex<R>& z) {
  return {z.real(), z.imag()};
}

// Fortran passes everything by address, as a reference does. CBLAS passes integers and real scalars by value.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming)
#define DEFINE(Result, name, parameters, ...) \
  extern "C" Result name parameters {         \
    enter(#name);                             \
    return __VA_ARGS__;                       \
  }
#define X *Staged(n, x, incx)
#define Y *Staged(n, y, incy)

#define ANY_TYPE(prefix, suffix, t, T, Int, Scalar, first_index)                                                      \
  DEFINE(void, prefix##t##copy##suffix, (Int n, const T* x, Int incx, T* y, Int incy), blas::copy(X, Y))              \
  DEFINE(void, prefix##t##swap##suffix, (Int n, T * x, Int incx, T * y, Int incy), blas::swap(X, Y))                  \
  DEFINE(void, prefix##t##scal##suffix, (Int n, Scalar a, T * x, Int incx), blas::scal(a, X))                         \
  DEFINE(void, prefix##t##axpy##suffix, (Int n, Scalar a, const T* x, Int incx, T* y, Int incy), blas::axpy(a, X, Y)) \
  DEFINE(int, prefix##i##t##amax##suffix, (Int n, const T* x, Int incx),                                              \
         std::max(static_cast<int>(blas::iamax(X)) + first_index, 0))

#define NORMS(prefix, suffix, t, T, R, Int)                                        \
  DEFINE(R, prefix##t##nrm2##suffix, (Int n, const T* x, Int incx), blas::nrm2(X)) \
  DEFINE(R, prefix##t##asum##suffix, (Int n, const T* x, Int incx), blas::asum(X))

#define REAL_TYPE(prefix, suffix, t, T, Int, Scalar, first_index)                                         \
  ANY_TYPE(prefix, suffix, t, T, Int, Scalar, first_index)                                                \
  NORMS(prefix, suffix, t, T, T, Int)                                                                     \
  DEFINE(T, prefix##t##dot##suffix, (Int n, const T* x, Int incx, const T* y, Int incy), blas::dot(X, Y)) \
  DEFINE(void, prefix##t##rot##suffix, (Int n, T * x, Int incx, T * y, Int incy, Scalar c, Scalar s),     \
         blas::rot(X, Y, c, s))                                                                           \
  DEFINE(void, prefix##t##rotg##suffix, (T & a, T & b, T & c, T & s), blas::rotg(a, b, c, s))

#define REAL(t, T)                                                                                         \
  REAL_TYPE(, _, t, T, const int&, const T&, 1)                                                            \
  REAL_TYPE(cblas_, , t, T, int, T, 0)                                                                     \
  DEFINE(void, t##rotm_, (const int& n, T* x, const int& incx, T* y, const int& incy, const T(&param)[5]), \
         blas::rotm(X, Y, param))                                                                          \
  DEFINE(void, t##rotmg_, (T & d1, T & d2, T & x1, const T& y1, T(&param)[5]), blas::rotmg(d1, d2, x1, y1, param))

#define COMPLEX_DOT(name, t, T, R, routine)                                                             \
  DEFINE(Pair<R>, t##name##_, (const int& n, const T* x, const int& incx, const T* y, const int& incy), \
         pair(blas::routine(X, Y)))                                                                     \
  DEFINE(void, cblas_##t##name##_sub, (int n, const T* x, int incx, const T* y, int incy, T& sum),      \
         void(sum = blas::routine(X, Y)))

#define COMPLEX(t, T, r, R)                                                                      \
  ANY_TYPE(, _, t, T, const int&, const T&, 1)                                                   \
  ANY_TYPE(cblas_, , t, T, int, const T&, 0)                                                     \
  NORMS(, _, r##t, T, R, const int&)                                                             \
  NORMS(cblas_, , r##t, T, R, int)                                                               \
  COMPLEX_DOT(dotu, t, T, R, dot)                                                                \
  COMPLEX_DOT(dotc, t, T, R, dotc)                                                               \
  DEFINE(void, t##r##scal_, (const int& n, const R& a, T* x, const int& incx), blas::scal(a, X)) \
  DEFINE(void, cblas_##t##r##scal, (int n, R a, T* x, int incx), blas::scal(a, X))

REAL(s, float)
REAL(d, double)
COMPLEX(c, C, s, float)
COMPLEX(z, Z, d, double)
DEFINE(double, dsdot_, (const int& n, const float* x, const int& incx, const float* y, const int& incy),
       blas::dsdot(X, Y))
DEFINE(float, sdsdot_, (const int& n, const float& b, const float* x, const int& incx, const float* y, const int& incy),
       blas::sdsdot(b, X, Y))
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
