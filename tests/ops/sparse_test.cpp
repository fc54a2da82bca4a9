// Calls with sparse arguments: what they cost, which way they go, and how they follow changes of the values.
#include <ops/harness.hpp>
#include <ops/programs.hpp>
#include <ops/wider_cases.hpp>
#include <support/recorder.hpp>

#include <numeric>
#include <vector>

namespace weft::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Csr = CsrMatrix<double>;

constexpr auto normal_product = [](auto x, auto v) { return matmul(transpose(x), matmul(x, v)); };

/// A million rows and columns, whose 10^12 elements no test could visit. Row 3 is full of ones, the other odd rows have
/// a 2 on the diagonal, and the even ones are empty.
Csr huge_matrix() {
  constexpr Index n = 1'000'000;
  std::vector<Index> rows(n, 3), columns(n);
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<double> values(n, 1);
  for (Index i = 1; i < n; i += 2) {
    if (i == 3) continue;
    rows.push_back(i);
    columns.push_back(i);
    values.push_back(2);
  }
  return Csr::from_triplets("X", n, n, rows, columns, values);
}

TEST(Sparse, CostFollowsTheEntries) {
  constexpr auto program = fuse([](auto x, auto v, auto w) {
    auto s = row_sum(x);
    return std::tuple{matmul(x, v),
                      matmul(x, w),
                      matmul(transpose(x), w),
                      row_sum(x * x),
                      col_sum(x / s),
                      col_sum(where(s > 0, x / s, 0)),
                      col_max(tanh(x) * 0 + x),
                      sum(x * v),
                      matmul(minimum(x, 1), cumsum(v))};
  });
  const Csr X = huge_matrix();
  const Index n = X.extent(1);
  const auto v = full<double>({n}, 1);
  const auto W = full<double>({n, 2}, 3);
  ASSERT_THAT(program.explain(X, v, W),
              AllOf(HasSubstr("visits only the 1499999 stored entries of 'X'"), Not(HasSubstr("expands"))));
  const auto [xv, xw, xtw, squares, spoilt, shares, greatest, total, by_scan] = program(X, v, W);
  const auto first = [](const auto& t, Index count) { return to_vector(t.reshape(t.size()).slice(Range{0, count})); };
  EXPECT_THAT(first(xv, 4), ElementsAre(0, 2, 0, n));
  EXPECT_THAT(first(xw, 4), ElementsAre(0, 0, 6, 6));
  EXPECT_THAT(first(xtw, 4), ElementsAre(3, 3, 9, 9));
  EXPECT_THAT(first(squares, 4), ElementsAre(0, 4, 0, n));
  EXPECT_THAT(first(spoilt, 2), testing::Each(testing::IsNan()));
  EXPECT_THAT(first(shares, 2), ElementsAre(1e-6, 1 + 1e-6));
  EXPECT_THAT(first(greatest, 2), ElementsAre(1, 2));
  EXPECT_EQ(total.item(), 2 * n - 2);
  EXPECT_THAT(first(by_scan, 4), ElementsAre(0, 2, 0, n * (n + 1) / 2));
}

TEST(Sparse, ExplainTellsTheWay) {
  const auto explain = [](Index n) {
    return Gpu::explain(normal_product, CsrMatrix<double, int, Gpu::Space>::from_triplets("X", 9, n, {0}, {1}, {2}),
                        Tensor<double, 1, Gpu::Space>("v", n));
  };
  EXPECT_THAT(explain(has_gpu ? 1000 : 128),
              where_tuned(AllOf(testing::StartsWith("1 pass"), HasSubstr("partial results on chip"))));
  EXPECT_THAT(explain(has_gpu ? 4000 : 129),
              where_tuned(AllOf(testing::StartsWith("2 passes"), HasSubstr("'X', through its column-ordered index"))));
  EXPECT_THAT(fuse(programs::softmax).explain(Csr::from_triplets("X", 2, 7, {0}, {1}, {2})),
              HasSubstr("dense way: expands each row of 'X' to 7 columns"));
}

TEST(Sparse, RepeatsItsBitsAndAllocatesNothing) {
  for (const Index n : {500, 4000}) {
    const auto X = tensor<double, detail::DefaultMemorySpace>(thinned(matrix(300, n, 1), 0.2), Layout::row_major);
    const auto v = tensor<double>(vector(n, 2));
    const auto first = fuse(normal_product)(X, v), again = first.clone();
    const Recorder recorder;
    fuse(normal_product)(into(again), X, v);
    EXPECT_THAT(recorder.allocations, testing::IsEmpty());
    EXPECT_EQ(to_vector(again), to_vector(first));
  }
}

// The sorted rows and the column-ordered index hold copies of the values.
TEST(Sparse, FollowsChangesOfItsValues) {
  constexpr Index n = 4000;
  const Buffer<double> own("values", {1, 2, 3, 4});
  const Kokkos::View<double*> view("values", 4);
  for (const bool wraps : {false, true}) {
    const CsrMatrix<double, std::int64_t> X("X", 2, n, Buffer<Index>("offsets", {0, 3, 4}),
                                            Buffer<Index>("columns", {2, 0, 2, 1}), wraps ? Buffer<double>(view) : own);
    const auto columns = [&] {
      return to_vector(matmul(transpose(X), Buffer<double>("w", {1, 10})).slice(Range{0, 3}));
    };
    const auto rows = [&] { return to_vector(row_max(X)); };
    assign(view, own);
    EXPECT_THAT(columns(), ElementsAre(2, 40, 4));
    EXPECT_THAT(rows(), ElementsAre(4, 4));
    wraps ? blas::scal(2.0, view) : blas::scal(2.0, X.values());
    EXPECT_THAT(columns(), ElementsAre(4, 80, 8));
    X.host_write().values[0] = 10;
    EXPECT_THAT(columns(), ElementsAre(4, 80, 16));
    EXPECT_THAT(rows(), ElementsAre(16, 8));
    assign(own, {1, 2, 3, 4});
  }
}

TEST(Sparse, FollowsEachChangeOfOneWrappedValue) {
  constexpr Index n = 5003;
  std::vector<Index> backwards(n);
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  const Kokkos::View<double*> view("values", n);
  const CsrMatrix<double, std::int64_t> X("X", 1, n, Buffer<Index>("offsets", {0, n}),
                                          Buffer<Index>("columns", backwards), Buffer<double>(view));
  std::vector<double> expected(n);
  for (const auto& [place, value] :
       {std::pair<Index, double>{0, 0}, {n - 1, 1}, {n - 1, 1}, {2100, 1 + 0x1p-52}, {2100, 1}, {n - 1, 0}}) {
    Kokkos::deep_copy(Kokkos::subview(view, place), expected[n - 1 - place] = value);
    EXPECT_EQ(to_vector(matmul(transpose(X), Buffer<double>("w", {1}))), expected) << place;
  }
}

TEST(Sparse, AnOutputMayBeItsValues) {
  const auto X = Csr::from_triplets("X", 3, 3, {0, 1, 2}, {2, 1, 0}, {1, 2, 3});
  fuse(normal_product)(into(X.values()), X, X.values());
  EXPECT_THAT(to_vector(X.values()), ElementsAre(9, 8, 3));
}

TEST(Sparse, FunctionsTakeItOutsideAProgram) {
  const auto X = CsrMatrix<std::int8_t>::from_triplets("X", 2, 3, {0, 1}, {2, 0}, {100, -3});
  EXPECT_THAT(to_vector(X + X), ElementsAre(0, 0, -56, -6, 0, 0));
  EXPECT_THAT(to_vector(sum(X, Axis{0})), ElementsAre(-3, 0, 100));
  EXPECT_THAT(to_vector(sum(X, Axis{-1})), ElementsAre(100, -3));
  const auto stack = full<std::int8_t>({2, 1, 1}, 1);
  EXPECT_THAT(to_vector(stack * X), ElementsAre(0, 0, 100, -3, 0, 0, 0, 0, 100, -3, 0, 0));
  const auto Z =
      CsrMatrix<Kokkos::complex<double>>::from_triplets("Z", 1, 2, {0}, {1}, {Kokkos::complex<double>(0, 2)});
  EXPECT_EQ(fuse([](auto z) { return sum(z * z + 1); })(Z).item(), Kokkos::complex<double>(-2, 0));
  EXPECT_THAT([&] { Csr::from_triplets("X", 2, 3, {}, {}, {}) + Csr(); },
              testing::ThrowsMessage<ShapeError>(HasSubstr("add of 'X' of shape (2, 3) and '' of shape (0, 0)")));
}

// But for a product, a zero that is not stored may not stand in for what the dense program would compute.
TEST(Sparse, KeepsInfinitiesAndSignsThatFiniteDataGive) {
  constexpr auto program = [](auto x, auto d) {
    return std::tuple{row_min(1 / (x / d)), row_sum(x / d), row_min(1 / (0 - x)), row_max(1 / (x / -2))};
  };
  expect_right<double>(program, Sparse(matrix_of(2, 3, {1, 0, 2, 0, 0, 4})), matrix_of(2, 3, {1, -1, 2, 0, 3, 4}));
}

TEST(Sparse, MasksGoThroughStacksAndComplexProducts) {
  using Complex = Kokkos::complex<double>;
  const auto X = Csr::from_triplets("X", 2, 2, {0, 1}, {0, 1}, {1, 2});
  const Tensor<double, 2> W("W", {{3, 4}, {INFINITY, 5}});
  constexpr auto stacked = fuse([](auto x, auto s, auto w) { return transpose(x * s) * w; });
  EXPECT_THAT(to_vector(stacked(X, full<double>({1, 1, 1}, 1), W.slice(all, Range{0, 1}))),
              ElementsAre(3, 0, 0, INFINITY));
  constexpr auto product = fuse([](auto x, auto w, auto z) { return matmul(columns(x, 0, 2), w * z); });
  EXPECT_THAT(to_vector(product(X, W, Complex(0, 1)).slice(0, all)), ElementsAre(Complex(0, 3), Complex(0, 4)));
}

TEST(Sparse, AnElementIsFoundWhereItsRowsExtremeWas) {
  expect_right<float>([](auto x) { return row_argmax(exp(x)); }, thinned(matrix(200, 40, 1), 0.3));
}

TEST(Sparse, NothingOverflowsOrRoundsOnTheWay) {
  constexpr auto program = fuse([](auto x, auto y, auto ones, auto s) {
    return std::tuple{row_prod(x), col_mean(y), matmul(ones, cast<float>(s))};
  });
  const auto [product, mean, sum] =
      program(Csr::from_triplets("X", 2, 3, {0, 0, 1, 1}, {1, 2, 1, 2}, {1e200, 1e200, 1, INFINITY}),
              CsrMatrix<float>::from_dense(full<float>({8, 1}, 1e38F)), full<float>({1, 2}, 1),
              Csr::from_triplets("S", 2, 1, {0, 1}, {0, 0}, {1e8 + 1, -1e8}));
  EXPECT_THAT(to_vector(product), ElementsAre(0, testing::IsNan()));
  EXPECT_THAT(to_vector(mean), ElementsAre(1e38F));
  EXPECT_THAT(to_vector(sum), ElementsAre(0));
}

TEST(Sparse, AFunctorSeesNoZeroThatIsNotThere) {
  constexpr auto program = fuse([](auto x) { return row_sum(weft::map(Quotient{}, 100, x)); });
  EXPECT_THAT(to_vector(program(CsrMatrix<Index>::from_triplets("X", 1, 2, {0, 0}, {0, 1}, {2, 5}))), ElementsAre(70));
}

// The programs of the catalogue that patterns.hpp does not run.
TEST(Sparse, Algorithms) {
  constexpr auto k_means = [](auto x, auto c) {
    auto d = transpose(row_sum(c * c)) - 2 * matmul(x, transpose(c));
    auto a = col_index(d) == row_argmin(d);
    return std::tuple{matmul(transpose(a), x), col_sum(a), sum(row_min(d))};
  };
  constexpr auto update = [](auto x, auto r, auto p, auto alpha) {
    return std::tuple{x + alpha * p, r - alpha * p, sum((r - alpha * p) * (r - alpha * p))};
  };
  const auto x = thinned(matrix(70, 45, 1), 0.2);
  expect_right<double>(k_means, x, matrix(5, 45, 2));
  expect_right<double>(update, thinned(matrix(1, 45, 1), 0.5), thinned(matrix(1, 45, 2), 0.5), vector(45, 3), 0.5);
  expect_right<double>([](auto a, auto v) { return v * a / row_sum(v * a); }, thinned(matrix(70, 45, 1), 0.002),
                       vector(45, 2));

  const auto X = tensor<double, detail::DefaultMemorySpace>(x, Layout::row_major);
  const auto [soft, log_soft, log_sum, layer, rms] = fuse([](auto a) {
    return std::tuple{weft::softmax(a), log_softmax(a), logsumexp(a), layer_norm(a), rms_norm(a)};
  })(X);
  const reference::Array a = x;  // NOLINT(performance-unnecessary-copy-initialization)
  EXPECT_TRUE(all_close(soft, programs::softmax(a)));
  EXPECT_TRUE(all_close(log_soft, log(programs::softmax(a))));
  EXPECT_TRUE(all_close(per_row(log_sum), log(row_sum(exp(a)))));
  EXPECT_TRUE(all_close(layer, programs::normalise(a)));
  EXPECT_TRUE(all_close(rms, a * rsqrt(row_mean(a * a) + 1e-5)));
}

}  // namespace
}  // namespace weft::test
