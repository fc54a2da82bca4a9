// Each rule, in both directions, against central differences.
#include <derivatives/differences.hpp>
#include <derivatives/interpreter.hpp>

#include <tuple>

namespace weft::test {
namespace {

using std::tuple;

class Rules : public testing::Test {
 protected:
  static constexpr Axis first{0}, second{1}, third{2};

  static void once(auto program, const auto& variables, const auto&... constants) {
    expect_derivatives<Interpreted>(program, variables, constants...);
  }

  /// The second derivatives too, which are those of what the rules have added.
  template <class F, class... X>
  static void twice(F program, const tuple<X...>& variables, const auto&... constants) {
    once(program, variables, constants...);
    once(Slope<F, sizeof...(X)>{}, variables, constants...);
  }

  Sampler<Interpreted> any;
};

TEST_F(Rules, FunctionsOfOneOperand) {
  once(
      [](auto x, auto p) {
        return tuple{-x,       +x,       abs(x),   real(x),   imag(x),      conj(x),      sign(x), round(9 * x),
                     floor(x), ceil(x),  trunc(x), sqrt(p),   rsqrt(p),     cbrt(x),      exp(x),  exp2(x),
                     expm1(x), log(p),   log2(p),  log10(p),  log1p(x),     erf(x),       erfc(x), sigmoid(x),
                     sin(x),   cos(x),   tan(x),   asin(x),   acos(x),      atan(x),      sinh(x), cosh(x),
                     tanh(x),  asinh(x), atanh(x), lgamma(p), acosh(1 + p), lgamma(5 * x)};
      },
      tuple{any.between(-0.9, 0.9, 9), any.between(0.1, 30, 9)});
}

TEST_F(Rules, FunctionsOfSeveralOperands) {
  twice(
      [](auto x, auto y, auto p) {
        return tuple{x + y,
                     x - y,
                     x * y,
                     x / p,
                     (7 * x) % p,
                     floor_divide(7 * x, p),
                     minimum(x, y),
                     maximum(x, y),
                     copysign(x, y),
                     pow(p, x),
                     pow(x, 2),
                     pow(x, 3),
                     hypot(x, y),
                     logaddexp(x, y),
                     atan2(x, y),
                     clamp(x, y, p - 1),
                     where(x > y, x, p)};
      },
      tuple{any(11), any(11), any.between(0.5, 2, 11)});
}

TEST_F(Rules, ThreeDerivativesOfLgamma) {
  constexpr auto trigamma = grad([](auto x) { return sum(grad([](auto y) { return sum(lgamma(y)); })(x)); });
  once(trigamma, tuple{tensor_with<Kokkos::HostSpace>(std::array<Index, 1>{5}, {-3.3, -0.5, 0.7, 6, 40})});
}

TEST_F(Rules, Broadcasts) {
  twice([](auto x, auto b, auto s, auto h) { return exp(x * b + per_row(s)) * h / (2 + b); },
        tuple{any(3, 5), any(5), any(3), 0.7});
}

TEST_F(Rules, BroadcastsThatOnlyTheCallShows) {
  constexpr auto program = [](auto x, auto b) { return tuple{sin(x * b) + b, sum(b * b), row_sum(exp(b)) * x}; };
  for (const auto& [m, n] : {std::pair{1, 5}, {3, 1}, {1, 1}, {3, 5}}) {
    twice(program, tuple{any(3, 5), any(m, n)});
    twice(program, tuple{any(m, n), any(3, 5)});
  }
  once([](auto x, auto w) { return matmul(x, w) * x; }, tuple{any(7, 5), any(5, 1)});
}

TEST_F(Rules, AnExtentOfOneMeetsTwoLengths) {
  constexpr auto program = [](auto b, auto x, auto y) { return tuple{sin(x * b), y * b * b}; };
  for (const Index m : {1, 4}) twice(program, tuple{any(1, 3), any(5, 3), any(m, 3)});
  twice(program, tuple{any(4, 1), any(4, 2), any(4, 3)});
}

TEST_F(Rules, AnExtentOfOneIsBroadcastAfterAnOperationAlongIt) {
  constexpr auto program = [](auto b, auto x, auto w, auto end) {
    const auto linear = [](auto carry, auto a) { return carry * a + 1; };
    return tuple{x * cumsum(b * b, first),          x * shift(b, 1, first, 0.5),
                 x * scan(linear, 2.0, first, b),   x * matmul(b, w),
                 x * weft::slice(x, first, 0, end), x * concatenate(first, b, weft::slice(x, first, 0, 0))};
  };
  once(program, tuple{any(1, 3), any(4, 3), any(3, 3)}, 1);
  once(program, tuple{any(4, 3), any(4, 3), any(3, 3)}, 4);
  once([](auto d, auto x) { return x * solve_tridiagonal(0.5, d + 3, 0.5, d); }, tuple{any(4, 1), any(4, 3)});
}

TEST_F(Rules, Reductions) {
  twice(
      [](auto x) {
        return tuple{sum(x, second), mean(x * x, Axes{0, 2}), max(x, first),   min(x),
                     var(x, third),  var(x, first, Ddof{1}),  prod(x, second), prod(x + 1, Axes{0, 2})};
      },
      tuple{any(3, 4, 2)});
}

TEST_F(Rules, ProductsWithZeros) {
  twice(
      [](auto x) {
        return tuple{row_prod(x) + 1, cumprod(x) + 1};
      },
      tuple{tensor_with<Kokkos::HostSpace>(std::array<Index, 2>{3, 3}, {2, 0, 3, 0, 5, 0, 0, 0, 0})});
}

TEST_F(Rules, MatrixProducts) {
  twice(
      [](auto x, auto w, auto p, auto v, auto stack) {
        return tuple{matmul(x, w), matmul(transpose(x), p), matmul(x, v),
                     matmul(v, w), matmul(stack, w),        matmul(stack, permute(stack, Axes{0, 2, 1}))};
      },
      tuple{any(5, 3), any(3, 2), any(5, 2), any(3), any(2, 2, 3)});
}

TEST_F(Rules, RunningReductions) {
  twice(
      [](auto x) {
        return tuple{cumsum(x, first), cumprod(x, second), cummax(x, second), cummin(x, first)};
      },
      tuple{any(4, 5)});
}

TEST_F(Rules, Shifts) {
  constexpr auto program = [](auto x, auto fill, auto distance) {
    const auto e = x * x;
    return tuple{roll(e, 1, first),        roll(x, distance, second),        shift(e, -1, second, fill),
                 shift(e, 1, first, edge), shift(x, distance, second, edge), shift(x, distance, first, 0.5),
                 flip(e, second)};
  };
  for (const int distance : {2, -3, 0, 9}) twice(program, tuple{any(4, 5), 0.3}, distance);
}

TEST_F(Rules, SlicesAndJoins) {
  twice(
      [](auto x, auto k, auto h) {
        const auto n = weft::extent(x, 1);
        return tuple{diff(k * diff(x, second), second),    x * weft::slice(x, second, n - 1, n),
                     weft::slice(exp(x), first, 1, 3),     columns(cumsum(x), 1, n) - columns(x, 0, 1),
                     exp(concatenate(first, x, h, 2 * x)), hstack(cumsum(x), row_sum(x), 1)};
      },
      tuple{any(3, 5), any(4), 0.4});
}

TEST_F(Rules, GathersAndScatters) {
  twice(
      [](auto x, auto j) {
        const auto pairs = per_row(j) - per_col(j);
        return tuple{take(x * x, j, first),    take(x, pairs, second, OutOfRange::wrap),
                     take(x, 1, second),       take_along_row(x, per_row(j)),
                     take_along_row(x, pairs), segment_sum(x, 2 * j - 1, 4)};
      },
      tuple{any(4, 5)}, any.integers({3, 0, 2, 2}));
}

TEST_F(Rules, Interpolation) {
  constexpr auto program = [](auto x, auto gaps, auto values) { return interp(2 * x, cumsum(gaps) - 1.5, values); };
  for (const Index points : {4, 1}) twice(program, tuple{any(3, 5), any.between(0.3, 0.9, points), any(points)});
}

TEST_F(Rules, Recurrences) {
  twice(
      [](auto a, auto b, auto start) {
        return scan([](auto carry, auto x, auto y) { return tanh(x * carry + y); }, start, second, a, b);
      },
      tuple{any(3, 5), any(5), any(3)});
  // A pendulum, which counts its steps.
  twice(
      [](auto gravity, auto h) {
        constexpr auto step = [](auto state, auto g, auto dt) {
          const auto [angle, count, speed] = state;
          return tuple{angle + dt * speed, count + 1, speed - dt * sin(angle) * g * count};
        };
        const auto [angle, count, speed] = scan(step, tuple{h, 0, 0.5}, first, gravity, h);
        return tuple{angle, speed};
      },
      tuple{any(5, 2), 0.3});
}

TEST_F(Rules, ThreeCarriesAndAGradientInTheStep) {
  once(
      [](auto a) {
        constexpr auto step = [](auto state, auto x) {
          const auto [p, q, r] = state;
          return tuple{q * x, r - 0.5 * p, p + grad([](auto y, auto z) { return sin(y * z); })(x, q)};
        };
        return scan(step, tuple{1.0, 0.5, -1.0}, second, a);
      },
      tuple{any(2, 7)});
}

TEST_F(Rules, FourCarries) {
  twice(
      [](auto contacts, auto start) {
        constexpr auto day = [](auto state, auto rate) {
          const auto [s, e, i, r] = state;
          return tuple{s - rate * s * i, 0.75 * e + rate * s * i, 0.5 * i + 0.25 * e, r + 0.5 * i};
        };
        return std::get<3>(scan(day, tuple{1.0, 0.5, start, 0.0}, first, contacts));
      },
      tuple{any(6), 0.25});
}

TEST_F(Rules, EightCarries) {
  once(
      [](auto x) {
        constexpr auto step = [](auto state, auto input) {
          const auto [a, b, c, d, e, f, g, h] = state;
          return tuple{input * h + b, a, b - 0.5 * d, c, d * input, e, f + a, g};
        };
        return std::get<7>(scan(step, tuple{1., 2., 3., 4., 5., 6., 7., 8.}, second, x));
      },
      tuple{any(2, 11)});
}

TEST_F(Rules, AStepSeesOnlyItsOwnPlace) {
  once(
      [](auto x) {
        constexpr auto step = [](auto carry, auto a) {
          return carry * mean(a) + sum(a * a) - max(a) + grad([](auto h, auto z) { return h * h * z; })(0.5, a);
        };
        return scan(step, 0.5, second, x);
      },
      tuple{any(2, 3)});
}

TEST_F(Rules, ASliceOfAScanIsAlsoTheScanOfASlice) {
  once(
      [](auto x) {
        const auto both = [](auto of) {
          const auto step = [](auto state, auto a) { return tuple{std::get<0>(state) + a, std::get<1>(state) * a}; };
          return scan(step, tuple{0.0, 1.0}, second, of);
        };
        const auto sums = weft::slice(std::get<0>(both(x)), first, 0, 2);
        return tuple{sums, std::get<1>(both(weft::slice(x, first, 0, 2)))};
      },
      tuple{any(3, 2)});
}

TEST_F(Rules, TridiagonalSystems) {
  constexpr auto program = [](auto l, auto d, auto u, auto r) { return solve_tridiagonal(l, d + 3, u, r); };
  for (const Index n : {5, 1}) twice(program, tuple{any(3, n), any(n), 0.4, any(3, n)});
}

TEST_F(Rules, SoftmaxAndItsKin) {
  twice(
      [](auto x, auto target, auto labels) {
        return tuple{softmax(x),
                     log_softmax(x),
                     logsumexp(x),
                     cross_entropy(x, target),
                     cross_entropy(x, labels),
                     cross_entropy(2 * x, labels)};
      },
      tuple{any(2, 3), tensor_with<Kokkos::HostSpace>(std::array<Index, 2>{2, 3}, {0, 0.3, 0.7, 1, 0, 0})},
      any.integers({2, 0}));
}

TEST_F(Rules, Norms) {
  twice(
      [](auto x, auto gain, auto bias, auto epsilon) {
        return tuple{layer_norm(x, gain, bias, epsilon), rms_norm(x, gain, epsilon), normalize(x) * gain};
      },
      tuple{any(3, 5), any(5), any(5), 0.1});
}

struct ProductAndSum {
  double scale;

  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(double a, double b) const { return {scale * a * b, a + b * b}; }
  KOKKOS_FUNCTION Kokkos::Array<double, 4> derivative(double a, double b) const {
    return {scale * b, scale * a, 1, 2 * b};
  }
};

struct Cube {
  KOKKOS_FUNCTION double operator()(double x) const { return x * x * x; }
  KOKKOS_FUNCTION double derivative(double x) const { return 3 * x * x; }
};

TEST_F(Rules, Functors) {
  once([](auto a, auto b, auto f) { return weft::map(f, weft::map(Cube{}, a), b); }, tuple{any(3, 5), any(5)},
       ProductAndSum{1.5});
}

}  // namespace
}  // namespace weft::test
