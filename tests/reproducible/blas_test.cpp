// Level-1 BLAS with weft::reproducibly.
#include <reproducible/exact_sum.hpp>
#include <reproducible/outcomes.hpp>

#include <complex>

namespace weft::test::same_bits {
namespace {

template <class T>
std::string bytes_in(T number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// Every routine that computes, on vectors that begin at `offset` and have that stride.
template <class T, class Space>
Outcomes routines_on(const Values<2>& values, Index offset, Index stride) {
  using R = detail::RealOf<T>;
  const Index n = values.cols();
  const auto vector_of = [&](Index row) {
    std::vector<T> elements;
    for (Index j = 0; j < n; ++j) {
      if constexpr (std::is_same_v<T, R>) {
        elements.push_back(static_cast<R>(values(row, j)));
      } else {
        elements.emplace_back(static_cast<R>(values(row, j)), static_cast<R>(values(row + 2, j)));
      }
    }
    const Index first = offset + (stride < 0 ? -stride * n : 0);
    auto view =
        Tensor<T, 1, Space>("x", offset + std::abs(stride) * n + 1).slice(Range{first, first + stride * n, stride});
    assign(view, elements);
    return view;
  };
  const auto x = vector_of(0), y = vector_of(1);
  Outcomes all{{"dot", bytes_in(blas::dot(reproducibly, x, y))},
               {"dotc", bytes_in(blas::dotc(reproducibly, x, y))},
               {"nrm2", bytes_in(blas::nrm2(reproducibly, x))},
               {"asum", bytes_in(blas::asum(reproducibly, y))},
               {"iamax", bytes_in(blas::iamax(reproducibly, y))}};
  if constexpr (std::is_same_v<T, float>) all.push_back({"sdsdot", bytes_in(blas::sdsdot(reproducibly, 0.3F, x, y))});
  if constexpr (std::is_same_v<T, R>) {
    blas::rotm(reproducibly, x, y, std::array<T, 5>{-1, 0.3F, 0.7F, -1.1F, 0.9F});
  } else {
    blas::scal(reproducibly, T(0.3F, -0.7F), x);
  }
  blas::axpy(reproducibly, 0.3, x, y);
  blas::axpby(reproducibly, 1.7, y, -0.9, x);
  blas::rot(reproducibly, x, y, 0.6, 0.8);
  all.insert(all.end(), {{"x", bytes_of(x)}, {"y", bytes_of(y)}});
  return all;
}

template <class T>
void expect_same_everywhere() {
  for (const Index n : {0, 1, 37, 100'003}) {
    Values<2> values = ragged(4, n, 1, sizeof(detail::RealOf<T>) == 4 ? 30 : 490);
    for (const bool is_finite : {true, false}) {
      if (!is_finite && n > 1) values.values[0] = inf, values.values[n] = -inf, values.values[n + 1] = -nan;
      const Outcomes expected = routines_on<T, Kokkos::HostSpace>(values, 0, 1);
      for (const auto& [offset, stride] : {std::pair{0, 1}, {1, 1}, {0, 3}, {2, -1}}) {
        EXPECT_TRUE(are_same(routines_on<T, detail::DefaultMemorySpace>(values, offset, stride), expected))
            << n << " elements at stride " << stride;
      }
    }
  }
}

TEST(ReproducibleBlas, IsTheSameAtAnyStrideAndAlignment) {
  expect_same_everywhere<float>();
  expect_same_everywhere<double>();
  expect_same_everywhere<std::complex<float>>();
  expect_same_everywhere<Kokkos::complex<double>>();
}

TEST(ReproducibleBlas, AgreesWithExactArithmeticAndWithPrograms) {
  const auto x = tensor<double>(ragged(100'003, 1, 40)), y = tensor<double>(ragged(100'003, 2, 40));
  const double dot = blas::dot(reproducibly, x, y);
  EXPECT_TRUE(is_within_bound(dot, to_vector(x * y)));
  EXPECT_TRUE(is_within_bound(blas::asum(reproducibly, x), to_vector(abs(x))));
  EXPECT_EQ(reproducible([](auto a, auto b) { return matmul(a, b); })(x, y).item(), dot);
  const Tensor<double, 0> result("result");
  blas::dot(reproducibly, Kokkos::DefaultExecutionSpace(), into(result), x, y);
  EXPECT_EQ(result.item(), dot);
  blas::nrm2(reproducibly, Kokkos::DefaultExecutionSpace(), into(result), x);
  EXPECT_EQ(result.item(), blas::nrm2(reproducibly, x));

  for (const double scale : {0x1p-1070, 0x1p-482, 1.0, 0x1p478, 0x1p1020})
    EXPECT_EQ(blas::nrm2(reproducibly, Buffer<double>("x", std::vector{3 * scale, 0.0, -4 * scale})), 5 * scale);
  using Z = Kokkos::complex<double>;
  const Buffer<Z> a("a", std::vector{Z(1, 2), Z(3, -1)}), b("b", std::vector{Z(2, 5), Z(-1, 4)});
  EXPECT_EQ(blas::dot(reproducibly, a, b), Z(-7, 22));
  EXPECT_EQ(blas::dotc(reproducibly, a, b), Z(5, 12));
}

}  // namespace
}  // namespace weft::test::same_bits
