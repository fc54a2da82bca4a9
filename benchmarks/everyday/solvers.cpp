// The inner steps of Krylov solvers and eigensolvers.
#include "suite.hpp"

#include <algorithm>
#include <random>

namespace weft::bench {
namespace {

/// The 7-point Laplacian of a cube, with the 32-bit indices of PETSc and SciPy.
struct Poisson {
  Buffer<std::int32_t> offsets, columns;
  Buffer<double> values;

  static Poisson of_side(int side) {
    std::vector<std::int32_t> offsets{0}, columns;
    std::vector<double> values;
    for (int row = 0; row < side * side * side; ++row) {
      for (const int step : {-side * side, -side, -1, 0, 1, side, side * side}) {
        if (step != 0 && row / std::abs(step) % side == (step < 0 ? 0 : side - 1)) continue;
        columns.push_back(row + step);
        values.push_back(step == 0 ? 6 : -1);
      }
      offsets.push_back(static_cast<std::int32_t>(columns.size()));
    }
    return {{"offsets", offsets}, {"columns", columns}, {"values", values}};
  }
};

/// One iteration, whose scalars stay on the device. Its two sums part it into three passes, of 10 vectors in all.
void conjugate_gradients(benchmark::State& state) {
  constexpr auto step = fuse([](auto A, auto x, auto r, auto p, auto rho) {
    auto q = matmul(A, p);
    auto alpha = rho / sum(p * q);
    auto next_r = r - alpha * q;
    auto next_rho = sum(next_r * next_r);
    return std::tuple{x + alpha * p, next_r, next_r + next_rho / rho * p, next_rho};
  });
  const Poisson parts = Poisson::of_side(on_gpu ? 200 : 128);
  const Index n = parts.offsets.size() - 1;
  const CsrMatrix<double, std::int32_t, Buffer<double>::memory_space, std::int32_t> A("A", n, n, parts.offsets,
                                                                                      parts.columns, parts.values);
  const auto x = uniform<double>({n}), r = uniform<double>({n}), p = r.clone();
  const auto rho = empty<double>({1}).slice(0);
  assign(rho, blas::dot(r, r));
  using Indices = Tensor<std::int32_t, 1>;
  check_and_time(state,
                 {.read = {Indices(parts.offsets), Indices(parts.columns), Tensor<double, 1>(parts.values)},
                  .updated = {x, r, p, rho},
                  .bytes = static_cast<double>(12 * parts.values.size() + (4 + 10 * 8) * n)},
                 [&] { step(into(x, r, p, rho), A, x, r, p, rho); });
}

/// Of a block of vectors, as in Cholesky QR and LOBPCG.
void gram_matrix(benchmark::State& state) {
  constexpr auto gram = fuse([](auto V) { return matmul(transpose(V), V); });
  const auto V = uniform<double>({2'200'000 * scale, 16}, -1, 1, Order::column_major);
  const auto G = empty<double>({16, 16});
  check_and_time(state, {.read = {V}, .written = {G}}, [&] { gram(into(G), V); });
}

/// Classical Gram-Schmidt, as in GMRES, which must read the basis twice.
void orthogonalise(benchmark::State& state) {
  constexpr auto project = fuse([](auto V, auto w) {
    auto h = matmul(transpose(V), w);
    auto rest = w - matmul(V, h);
    return std::tuple{h, rest, sqrt(sum(rest * rest))};
  });
  const Index n = 1'200'000 * scale, k = 30;
  const double most = std::sqrt(3.0 / n);
  const auto V = uniform<double>({n, k}, -most, most, Order::column_major);
  const auto w = uniform<double>({n}), rest = w.clone(), h = empty<double>({k});
  const auto norm = empty<double>({1}).slice(0);
  check_and_time(state, {.read = {V, w}, .written = {h, rest, norm}, .bytes = 8.0 * n * (2 * k + 3)},
                 [&] { project(into(h, rest, norm), V, w); });
}

void symmetrise(benchmark::State& state) {
  constexpr auto symmetric_part = fuse([](auto A) { return (A + transpose(A)) / 2; });
  const Index n = on_gpu ? 10000 : 5000;
  const auto A = uniform<double>({n, n}), S = A.clone();
  check_and_time(state, {.read = {A}, .written = {S}}, [&] { symmetric_part(into(S), A); });
}

/// A row lists the pages that link to one, 16 on average. Each page shares its rank among its links.
struct RandomLinks {
  Buffer<std::int32_t> offsets, columns;
  Buffer<float> values;

  static RandomLinks among(int pages) {
    std::mt19937_64 random(next_seed());
    std::geometric_distribution<int> degree(1.0 / 17);
    std::uniform_int_distribution<std::int32_t> page(0, pages - 1);
    std::vector<std::int32_t> offsets{0}, columns;
    for (int row = 0; row < pages; ++row) {
      std::generate_n(std::back_inserter(columns), degree(random), [&] { return page(random); });
      std::sort(columns.begin() + offsets.back(), columns.end());
      columns.erase(std::unique(columns.begin() + offsets.back(), columns.end()), columns.end());
      offsets.push_back(static_cast<std::int32_t>(columns.size()));
    }
    std::vector<float> links(pages), values;
    for (const std::int32_t column : columns) ++links[column];
    for (const std::int32_t column : columns) values.push_back(1 / links[column]);
    return {{"offsets", offsets}, {"columns", columns}, {"values", values}};
  }
};

/// A step of the power method, and how far it moved.
void page_rank(benchmark::State& state) {
  constexpr auto step = fuse([](auto A, auto rank, auto damping) {
    auto next = damping * matmul(A, rank) + (1 - damping) / extent(rank, 0);
    return std::tuple{next, sum(abs(next - rank))};
  });
  constexpr int n = 2'000'000 * scale;
  const RandomLinks parts = RandomLinks::among(n);
  const CsrMatrix<float, std::int32_t, Buffer<float>::memory_space, std::int32_t> A("A", n, n, parts.offsets,
                                                                                    parts.columns, parts.values);
  const auto rank = uniform<float>({n}, 0, 2.0 / n), next = rank.clone();
  const auto change = empty<float>({1}).slice(0);
  using Indices = Tensor<std::int32_t, 1>;
  check_and_time(state,
                 {.read = {Indices(parts.offsets), Indices(parts.columns), Tensor<float, 1>(parts.values), rank},
                  .written = {next, change}},
                 [&] { step(into(next, change), A, rank, 0.85); });
}

/// Eight Ritz vectors from a basis of 24, with their residuals and the norms of those, as in Davidson's method.
void ritz_residuals(benchmark::State& state) {
  constexpr auto rotate = fuse([](auto V, auto AV, auto Q, auto theta) {
    auto X = matmul(V, Q);
    auto R = matmul(AV, Q) - X * theta;
    return std::tuple{X, R, sqrt(sum(R * R, Axis{0}))};
  });
  const Index n = 600'000 * scale, basis = 24, wanted = 8;
  const auto V = uniform<double>({n, basis}, -1, 1, Order::column_major),
             AV = uniform<double>({n, basis}, -1, 1, Order::column_major),
             Q = uniform<double>({basis, wanted}, -1, 1, Order::column_major);
  const auto X = empty<double>({n, wanted}, Order::column_major), R = X.clone();
  const auto theta = uniform<double>({wanted}), norms = theta.clone();
  check_and_time(state, {.read = {V, AV, Q, theta}, .written = {X, R, norms}},
                 [&] { rotate(into(X, R, norms), V, AV, Q, theta); });
}

const bool has_solvers = add_group("everyday", {{"conjugate_gradients", conjugate_gradients},
                                                {"gram_matrix", gram_matrix},
                                                {"orthogonalise", orthogonalise},
                                                {"symmetrise", symmetrise},
                                                {"page_rank", page_rank},
                                                {"ritz_residuals", ritz_residuals}});

}  // namespace
}  // namespace weft::bench
