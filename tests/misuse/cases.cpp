// Common mistakes. With -DMISTAKE=n, this must give exactly one error, with the text that follows `error:`.
#include <weft/weft.hpp>

#include <string>

using weft::fuse, weft::into;

struct Stateful {
  double factor;
  KOKKOS_FUNCTION double operator()(double x) const { return factor * x; }
};

void mistake([[maybe_unused]] const weft::Tensor<double, 2>& X, [[maybe_unused]] const weft::Tensor<double, 1>& y,
             [[maybe_unused]] const weft::Tensor<Kokkos::complex<double>, 2>& Z, [[maybe_unused]] double scale) {
#if MISTAKE == 1  // error: say per_row(y) or per_col(y)
  fuse([](auto x, auto v) { return v - row_sum(x); })(X, y);
#elif MISTAKE == 2   // error: the lambda must capture nothing
  auto result = fuse([scale](auto x) { return x * scale; })(X);
#elif MISTAKE == 3   // error: the lambda must return a value computed from its arguments
  auto result = fuse([](auto x) { row_sum(x); })(X);
#elif MISTAKE == 4   // error: one auto parameter for each argument
  auto result = fuse([](auto x, auto v) { return x * v; })(X);
#elif MISTAKE == 5   // error: the arguments must be numbers, or tensors, Views or CSR matrices of numbers
  auto result = fuse([](auto x, auto v) { return x * v; })(X, std::string("y"));
#elif MISTAKE == 6   // error: one output for each result
  fuse([](auto x) { return std::tuple{x + 1, sum(x)}; })(into(X), X);
#elif MISTAKE == 7   // error: each output must have its result's element type
  fuse([](auto x) { return x > 0; })(into(X), X);
#elif MISTAKE == 8   // error: the element-wise one is maximum
  fuse([](auto x) { return max(x, 0); })(X);
#elif MISTAKE == 9   // error: the element-wise one is minimum
  using namespace std;
  fuse([](auto a, auto b) { return min(a, b); })(X, X);
#elif MISTAKE == 10  // error: cannot branch on its values
  fuse([](auto x) { return sum(x) > 0 ? x : -x; })(X);
#elif MISTAKE == 11  // error: takes no complex numbers
  fuse([](auto z) { return z - row_max(z); })(Z);
#elif MISTAKE == 12  // error: take bools or integers
  fuse([](auto x) { return x & 1; })(X);
#elif MISTAKE == 13  // error: would drop the imaginary part
  weft::cast<double>(Z);
#elif MISTAKE == 14  // error: a functor must be a stateless struct
  weft::map(Stateful{scale}, X);
#elif MISTAKE == 15  // error: make a vector a column with per_row(y)
  weft::hstack(X, y);
#elif MISTAKE == 16  // error: the indices must be integers
  weft::take_along_row(X, X);
#elif MISTAKE == 17  // error: matmul takes no scalars
  fuse([](auto x) { return matmul(x, 2); })(X);
#endif
}
