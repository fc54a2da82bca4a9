// The steps that only derivatives have, in kernels.
#include <derivatives/differences.hpp>

namespace weft::test {
namespace {

/// `Position` names all the arguments.
template <int... Position, class F, class... X>
void check(F loss, const X&... x) {
  const std::tuple all{x...};
  expect_gradients([&](const Point& at) { return Point{elements_of(std::apply(fuse(loss), at_point(all, at)))}; },
                   point_of(all), {{1}}, point_of(detail::as_tuple(grad<Position...>(loss)(x...))));
}

TEST(Kernels, SumProductsOverAStack) {
  Sampler<Default> any;
  check<0, 1, 2>([](auto x, auto w, auto b) { return sum(tanh(matmul(x, w) + b)); }, any(3, 7, 5), any(5, 3), any(3));
}

TEST(Kernels, PadAndMask) {
  Sampler<Default> any;
  constexpr auto energy = [](auto u, auto k) {
    const auto rise = diff(u, Axis{0});
    return sum(k * where(rise > 0, sqrt(rise + 0.01), 0));
  };
  check<0, 1>(energy, any(9, 5), any(8, 5));
}

TEST(Kernels, ScatterWhatWasGathered) {
  Sampler<Default> any;
  constexpr auto f = [](auto table, auto x) {
    const auto rows = take(table, weft::cast<int>(abs(5 * x)), Axis{0}, OutOfRange::clip);
    return sum(row_max(rows) * per_row(x));
  };
  check<0, 1>(f, any(4, 3), any(19));
}

TEST(Kernels, RunARecurrenceBackwards) {
  Sampler<Default> any;
  constexpr auto f = [](auto a, auto b) {
    return sum(scan([](auto carry, auto x, auto y) { return x * carry + y; }, 1.0, Axis{1}, a, b));
  };
  check<0, 1>(f, any(9, 7), any(9, 7));
}

TEST(Kernels, RunFourCarriesBackwards) {
  Sampler<Default> any;
  constexpr auto f = [](auto a) {
    const auto step = [](auto state, auto x) {
      const auto [p, q, r, s] = state;
      return std::tuple{x * s, p, q - p, r + x};
    };
    return sum(std::get<2>(scan(step, std::tuple{1.0, 2.0, 3.0, 4.0}, Axis{1}, a)));
  };
  check<0>(f, any(19, 7));
}

struct EitherHappens {
  KOKKOS_FUNCTION double operator()(double p, double q) const { return p + q - p * q; }
  KOKKOS_FUNCTION Kokkos::Array<double, 2> derivative(double p, double q) const { return {1 - q, 1 - p}; }
};

TEST(Kernels, DeriveAUsersReduction) {
  Sampler<Default> any;
  constexpr auto f = [](auto x, auto w) { return sum(row_reduce(EitherHappens{}, x, 0) * per_row(w)); };
  for (const Index n : {7, 1}) check<0, 1>(f, any(9, n), any(9));
  constexpr auto of_column = [](auto w) { return sum(row_reduce(EitherHappens{}, per_row(w * w), 0)); };
  check<0>(of_column, any(9));
}

}  // namespace
}  // namespace weft::test
