// The inner steps of Krylov solvers and eigensolvers.
#include "suite.hpp"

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

const bool has_solvers = add_group("everyday", {{"conjugate_gradients", conjugate_gradients},
                                                {"gram_matrix", gram_matrix},
                                                {"orthogonalise", orthogonalise},
                                                {"symmetrise", symmetrise}});

}  // namespace
}  // namespace weft::bench
