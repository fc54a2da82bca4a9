// Common mistakes. Each must give exactly one error, with the text above it.
#include <weft/weft.hpp>

#include <Kokkos_DynRankView.hpp>

#include <array>
#include <string>
#include <vector>

using weft::fuse, weft::into;
using Matrix = weft::Tensor<double, 2>;
using Vector = weft::Tensor<double, 1>;

struct Stateful {
  double factor;
  KOKKOS_FUNCTION double operator()(double x) const { return factor * x; }
};

void in_the_lambda(const Matrix& X, const Vector& y, double scale, int n) {
  // error: say per_row(y) or per_col(y)
  fuse([](auto x, auto v) { return v - row_sum(x); })(X, y);
  // error: the lambda must capture nothing
  auto captured = fuse([scale](auto x) { return x * scale; })(X);
  // error: the lambda must return a value computed from its arguments
  auto nothing = fuse([](auto x) { row_sum(x); })(X);
  // error: one auto parameter for each argument
  auto too_few = fuse([](auto x, auto v) { return x * v; })(X);
  // error: no_such_member
  auto misspelt = fuse([](auto x) { return x.no_such_member(); })(X);
  // error: the element-wise one is maximum
  fuse([](auto x) { return max(x, 0); })(X);
  // error: cannot branch on its values
  fuse([](auto x) { return sum(x) > 0 ? x : -x; })(X);
  // error: take bools or integers
  fuse([](auto x) { return x & 1; })(X);
  // error: matmul takes no scalars
  fuse([](auto x) { return matmul(x, 2); })(X);
  // error: a division such as n / 2
  fuse([](auto q, auto k) { return columns(q, 0, k / 2); })(X, n);
  // error: an axis is named twice
  fuse([](auto x) { return sum(x, weft::Axes{1, -1}); })(X);
  // error: name each axis once
  fuse([](auto x) { return permute(x, weft::Axes{0}); })(X);
  // error: the value has no such axis
  fuse([](auto x) { return sum(x, weft::Axis{2}); })(X);
  using namespace std;
  // error: the element-wise one is minimum
  fuse([](auto a, auto b) { return min(a, b); })(X, X);
}

void in_the_operands(const Matrix& X, const Vector& y, const weft::Tensor<Kokkos::complex<double>, 2>& Z) {
  // error: one output for each result
  fuse([](auto x) { return std::tuple{x + 1, sum(x)}; })(into(X), X);
  // error: each output must have its result's element type
  fuse([](auto x) { return x > 0; })(into(X), X);
  // error: takes no complex numbers
  fuse([](auto z) { return z - row_max(z); })(Z);
  // error: would drop the imaginary part
  weft::cast<double>(Z);
  // error: pass one with state to the program as an argument
  fuse([](auto x) { return weft::map(Stateful{2}, x); })(X);
  // error: the distance of roll or shift must be an integer on the host
  fuse([](auto x) { return roll(x, 0.5, weft::Axis{0}); })(X);
  // error: the step must return as many values as the start has
  fuse([](auto x) { return scan([](auto c, auto a) { return std::tuple{c, a}; }, 0, weft::Axis{0}, x); })(X);
  // error: the start must have fewer axes
  fuse([](auto x) { return scan([](auto c, auto a) { return c + a; }, x, weft::Axis{0}, x); })(X);
  // error: take: the indices must be integers
  fuse([](auto x) { return take(x, x, weft::Axis{0}); })(X);
  // error: the ids of segment_sum and bincount must be an array of integers
  weft::bincount(y, 3);
  // error: the points and their values must be vectors
  weft::interp(y, X, y);
  // error: make a vector a column with per_row(y)
  weft::hstack(X, y);
  // error: take_along_row: the indices must be integers
  weft::take_along_row(X, X);
}

void in_the_arguments(const Matrix& X, double* pointer, const Kokkos::View<double*******>& seven) {
  const auto product = fuse([](auto x, auto v) { return x * v; });
  const Kokkos::DefaultExecutionSpace exec;
  // error: argument 2 is a string
  auto named = product(X, std::string("y"));
  // error: argument 1 is a container on the host; pass a std::span
  product(std::array<double, 3>(), X);
  // error: argument 4 is a pointer; pass what it points to
  product(exec, into(X), X, pointer);
  // error: argument 3 is an into(...); put one, with all outputs, before the inputs
  product(X, X, into(X));
  // error: argument 2 is an execution space instance; put it first
  product(into(X), exec, X, X);
  // error: argument 2 is a weft::Axis or another option; write it inside the lambda
  product(X, weft::Axis{0});
  // error: argument 2 is a number of a type that programs lack; cast it
  product(X, 2.0L);
  // error: argument 2 has elements of a type that programs lack
  product(X, weft::Buffer<Stateful>());
  // error: argument 1 is a View of more than 6 axes
  product(seven, 2);
  // error: argument 2 is neither a number nor an array
  product(X, std::pair{1, 2});
  // error: a call needs an argument
  product(into(X));
}

void in_the_arrays(const Kokkos::DynRankView<double>& any_rank, const Kokkos::View<double*******>& seven) {
  // error: argument 1 is a DynRankView; pass weft::wrap<Rank>
  fuse("twice", [](auto x) { return 2 * x; })(any_rank);
  // error: name the rank of a DynRankView
  auto unranked = weft::wrap(any_rank);
  // error: a tensor has at most 6 axes
  auto too_many = weft::wrap(seven);
  // error: written to a temporary std::vector would be lost
  weft::assign(std::vector<double>(3), 1);
  // error: a temporary std::vector would be gone before its view
  weft::PointerView dangling(std::vector<double>(3));
  const std::vector<double> constant(3);
  // error: weft::into: const elements cannot be written
  into(constant);
}

struct Underivable {
  KOKKOS_FUNCTION double operator()(double x) const { return x * x; }
};

void in_derivatives(const Matrix& X, const Vector& y, const weft::Tensor<int, 1>& counts,
                    const weft::CsrMatrix<double>& sparse) {
  using weft::along, weft::grad;
  // error: must give one real number
  const auto [value, slope] = weft::value_and_grad([](auto x) { return row_sum(x); })(X);
  // error: not by integers, bools, complex numbers
  grad<1>([](auto x, auto n) { return sum(x * n); })(y, counts);
  // error: not by a sparse matrix
  grad([](auto x) { return sum(x * x); })(sparse);
  // error: count the program's arguments from 0
  grad<1>([](auto x) { return sum(x); })(X);
  // error: must take each argument as an auto parameter
  grad([](auto x, auto v) { return sum(x * v); })(X);
  // error: Give the functor of weft::map or row_reduce
  grad([](auto x) { return sum(weft::map(Underivable{}, x)); })(X);
  // error: reproducible: erf cannot give the same bits
  weft::reproducible([](auto x) { return erf(x); })(X);
  // error: reproducible: a functor, of weft::map or row_reduce, cannot
  weft::reproducible([](auto x) { return weft::map(Underivable{}, x); })(X);
  // error: cannot pass through complex values
  grad([](auto x) { return sum(abs(weft::cast<Kokkos::complex<double>>(x))); })(X);
  // error: the last argument of jvp and vjp
  weft::jvp([](auto x) { return x * x; })(X, X);
  // error: a real tangent for each position
  weft::jvp([](auto x) { return x * x; })(X, along(y));
  // error: a real cotangent for each result
  weft::vjp([](auto x) { return std::tuple{x, x}; })(X, along(X));
  // error: must give real values
  weft::jvp([](auto x) { return x > 0; })(X, along(X));
  // error: at most 8 real carries
  grad([](auto x) {
    const auto step = [](auto c, auto a) {
      return std::apply([a](auto... each) { return std::tuple{each + a...}; }, c);
    };
    return sum(std::get<0>(scan(step, std::tuple{0., 1., 2., 3., 4., 5., 6., 7., 8.}, weft::Axis{0}, x)));
  })(y);
}

void beyond_the_limits(const Matrix& X, const weft::Tensor<int, 2>& I) {
  // error: at most 64 results
  fuse([](auto x) {
    return [x]<int... I>(std::integer_sequence<int, I...>) { return std::tuple{(void(I), x)...}; }
    (std::make_integer_sequence<int, 65>{});
  })(X);
  // error: at most 2048 distinct operations
  fuse([](auto x) {
    for (int i = 0; i < 2048; ++i) x = sin(x);
    return x;
  })(X);
  // error: at most 2048 checks of shapes
  fuse([](auto x) {
    auto square = x * x;
    for (int i = 0; i < 2048; ++i) square = x * x;
    return square;
  })(X);
  // error: at most 16 uses of take_along_row
  fuse([](auto x, auto i) {
    for (int k = 0; k < 17; ++k) x = take_along_row(x, i);
    return x;
  })(X, I);
}
