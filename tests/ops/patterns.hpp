// Runs a program of the catalogue against the reference, and shows that it reads its first argument in one pass,
// whether that is dense or sparse.
#pragma once

#include <ops/harness.hpp>

#include <algorithm>

namespace weft::test {

constexpr auto proportions = [](auto a) { return a / row_sum(a); };

/// Random operands: x, y and z are m by n, u has m elements, v has n, p is m by k and w is n by k.
struct Operands {
  Index m, n, k;
  Values<2> x = matrix(m, n, 1, 0.25, 1), y = matrix(m, n, 2, 0.25, 1), z = matrix(m, n, 3, 0.25, 1);
  Values<2> signed_x = matrix(m, n, 4), p = matrix(m, k, 5), w = matrix(n, k, 6);
  Values<1> u = vector(m, 7), v = vector(n, 8, -0.3, 0.6);
};

template <class F, class... A>
constexpr int passes_over_first() {
  using namespace detail;
  int count = 0;
  const Program& program =
      Compiled<TargetOf<Kokkos::DefaultExecutionSpace>, typename TraceFor<F, A...>::Source>::Plan::program;
  for (const Pass& pass : program.passes) {
    const auto steps = program.steps_of(pass);
    count += std::any_of(steps.begin(), steps.end(), [&](const Step& step) {
      return step.reads_memory() && viewed_by(program.nodes.data(), step.source.node) == 0;
    });
  }
  return count;
}

/// The arguments are members of Operands.
template <class T = double, class F, class... Members>
void expect_pattern(F program, Values<2> Operands::*first, Members... members) {
  EXPECT_EQ((passes_over_first<F, Tensor<T, 2>, decltype(tensor<T>(Operands{}.*members))...>()), 1);
  EXPECT_EQ((passes_over_first<F, CsrMatrix<T>, decltype(tensor<T>(Operands{}.*members))...>()), 1);
  for (const Operands& in : {Operands{67, 5, 3}, Operands{33, 68, 4}, Operands{19, 1031, 7}}) {
    for (const Layout layout : {Layout::row_major, Layout::column_major, Layout::misaligned})
      expect_right<T>(layout, program, in.*first, in.*members...);
    // The second has empty rows, unless they are long.
    for (const double share : {0.9, 0.04}) expect_right<T>(program, thinned(in.*first, share), in.*members...);
  }
}

inline constexpr auto X = &Operands::x, Y = &Operands::y, Z = &Operands::z, signed_X = &Operands::signed_x;
inline constexpr auto P = &Operands::p, W = &Operands::w;
inline constexpr auto U = &Operands::u, V = &Operands::v;

}  // namespace weft::test
