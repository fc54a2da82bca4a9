// Programs that sum across rows. Each is transpose(X) G, where a row of G depends on that of X V. Fused, they read X
// once; as BLAS calls with a kernel between them, twice.
#include "peers/peers.hpp"
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <tuple>
#include <type_traits>

namespace weft::bench {
namespace {

constexpr auto weighted_product = fuse([](auto X, auto w, auto v) { return matmul(transpose(X), w * matmul(X, v)); });

constexpr auto svm = fuse([](auto X, auto y, auto v) {
  auto h = maximum(1 - y * matmul(X, v), 0);
  return std::tuple{matmul(transpose(X), h * y), sum(h * h)};
});

constexpr auto multinomial_hessian = fuse([](auto X, auto P, auto V) {
  auto Q = P * matmul(X, V);
  return matmul(transpose(X), Q - P * row_sum(Q));
});

constexpr auto k_means = fuse([](auto X, auto C) {
  auto D = transpose(row_sum(C * C)) - 2 * matmul(X, transpose(C));
  auto A = col_index(D) == row_argmin(D);
  return std::tuple{matmul(transpose(A), X), col_sum(A), sum(row_min(D))};
});

}  // namespace

enum class SumProgram { weighted_product, svm, multinomial_hessian, k_means };

/// Turns rows of X V into rows of G, in place, with a few lanes to a row. Gives the sum of the program's other results.
struct Between {
  using value_type = double;

  SumProgram program;
  Matrix<double> g, p;
  Vector<double> squares;  // of the columns of V

  template <class Range>
  KOKKOS_FUNCTION double run(Index i, const Range& range) const {
    if (program == SumProgram::multinomial_hessian) {
      double total = 0;
      Kokkos::parallel_reduce(
          range, [&](int c, double& sum) { sum += p(i, c) * g(i, c); }, total);
      Kokkos::parallel_for(range, [&](int c) { g(i, c) = p(i, c) * (g(i, c) - total); });
      return 0;
    }
    if (program == SumProgram::k_means) {
      const auto distance = [&](int c) { return squares(c) - 2 * g(i, c); };
      int nearest = 0;
      for (int c = 1; c < g.extent_int(1); ++c) nearest = distance(c) < distance(nearest) ? c : nearest;
      const double least = distance(nearest);
      for (int c = 0; c < g.extent_int(1); ++c) g(i, c) = c == nearest ? 1 : 0;
      return least + 1;
    }
    const double h = std::fmax(1 - p(i, 0) * g(i, 0), 0.0);
    g(i, 0) = p(i, 0) * (program == SumProgram::svm ? h : g(i, 0));
    return program == SumProgram::svm ? h * h : 0;
  }

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team, double& others) const {
    const Index first = Index{team.league_rank()} * rows_a_team;
    for (Index i = first + team.team_rank(); i < first + rows_a_team && i < g.extent_int(0); i += team.team_size()) {
      const double own = run(i, Kokkos::ThreadVectorRange(team, g.extent_int(1)));
      Kokkos::single(Kokkos::PerThread(team), [&] { others += own; });
    }
  }

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    double unused = 0;
    (*this)(team, unused);
  }

  Kokkos::TeamPolicy<> policy() const {
    int lanes = 1;
    while (on_gpu && program == SumProgram::multinomial_hessian && lanes < 32 && 2 * lanes <= g.extent_int(1))
      lanes *= 2;
    return {(g.extent_int(0) + rows_a_team - 1) / rows_a_team, on_gpu ? 256 / lanes : 1, lanes};
  }

  static constexpr int rows_a_team = 256;
};

/// c = a b, by plain loops.
void plain_product(const Matrix<double>& c, const Matrix<double>& a, const Matrix<double>& b) {
  const Index k = b.extent_int(1);
  Kokkos::parallel_for(
      "product", Rows(0, static_cast<Index>(c.size())), KOKKOS_LAMBDA(Index e) {
        double sum = 0;
        for (int j = 0; j < a.extent_int(1); ++j) sum += a(e / k, j) * b(j, e % k);
        c(e / k, e % k) = sum;
      });
}

double inner_product(const Matrix<double>& a, const Matrix<double>& b) {
  double total = 0;
  Kokkos::parallel_reduce(
      "inner", Rows(0, static_cast<Index>(a.size())),
      KOKKOS_LAMBDA(Index e, double& sum) { sum += a.data()[e] * b.data()[e]; }, total);
  return total;
}

namespace {

/// `x` itself, or a copy of it in another layout.
template <class Layout>
Matrix<double, Layout> laid_out(const Matrix<double>& x) {
  if constexpr (std::is_same_v<Layout, Kokkos::LayoutRight>) {
    return x;
  } else {
    Matrix<double, Layout> copy("X by columns", x.extent(0), x.extent(1));
    Kokkos::deep_copy(copy, x);
    return copy;
  }
}

/// The peer always has X row-major.
template <SumProgram P, class Layout = Kokkos::LayoutRight>
void across_rows(benchmark::State& state) {
  const Index n = state.range(0), k = P >= SumProgram::multinomial_hessian ? state.range(1) : 1,
              m = elements<double> / n;
  const auto x = random_view<Matrix<double>>("X", 2, m, n), v = random_view<Matrix<double>>("V", 4, n, k);
  const auto p = random_view<Matrix<double>>("P", 3, P == SumProgram::k_means ? 0 : m, k),
             g = random_view<Matrix<double>>("G", 1, m, k);
  const Matrix<double> result("result", n, k), centres("centres", k, n);
  const Between between{P, g, p, Vector<double>("squares", k)};
  const Tensor<double, 0> total("total");
  const Tensor<Index, 1> counts("counts", k);
  assign(centres, transpose(v));
  fuse([](auto V) { return col_sum(V * V); })(into(between.squares), v);
  const auto flat = [](const Matrix<double>& a) { return Vector<double>(a.data(), a.size()); };

  // A result R is checked through a random U: <U, R> must equal <X U, G>.
  const auto u = random_view<Matrix<double>>("U", 5, n, k);
  double expected = 0, others = 0;
  {
    const auto xu = random_view<Matrix<double>>("XU", 1, m, k);
    plain_product(g, x, v);
    plain_product(xu, x, u);
    Kokkos::parallel_reduce("between", between.policy(), between, others);
    expected = inner_product(xu, g);
  }

  const auto own = laid_out<Layout>(x);
  bool is_weft = false;
  const Work program = [&] {
    if constexpr (P == SumProgram::weighted_product) weighted_product(into(result), own, flat(p), flat(v));
    if constexpr (P == SumProgram::svm) svm(into(result, total), own, flat(p), flat(v));
    if constexpr (P == SumProgram::multinomial_hessian) multinomial_hessian(into(result), own, p, v);
    if constexpr (P == SumProgram::k_means) k_means(into(transpose(result), counts, total), own, centres);
    is_weft = true;
  };
  // The peer is spared the other results.
  const Peer first = vendor_product(g, x, false, v), second = vendor_product(result, x, true, g);
  const Work unfused = [&] {
    first.work();
    Kokkos::parallel_for("between", between.policy(), between);
    second.work();
    is_weft = false;
  };
  const auto is_right = [&] {
    double own_others = total.item();
    for (const Index count : to_vector(counts)) own_others += static_cast<double>(count);
    return std::abs(inner_product(u, result) - expected) <= 1e-9 * std::abs(expected) &&
           (!is_weft || std::abs(own_others - others) <= 1e-9 * std::abs(others));
  };
  measure(
      state, static_cast<double>((x.size() + p.size()) * sizeof(double)), program,
      {{first.name, first.work ? unfused : Work()}}, [&] { Kokkos::deep_copy(result, 0); }, is_right);
}

const bool has_across_rows = [] {
  add("weighted_product", across_rows<SumProgram::weighted_product>, {{10}, {64}, {100}, {256}, {1000}});
  add("svm", across_rows<SumProgram::svm>, {{100}});
  add("multinomial_hessian", across_rows<SumProgram::multinomial_hessian>, {{100, 4}, {100, 8}, {65, 10}});
  if (on_gpu)
    add("multinomial_hessian", across_rows<SumProgram::multinomial_hessian>,
        {{785, 10}, {100, 64}, {1000, 64}, {1000, 256}});
  add("k_means", across_rows<SumProgram::k_means>, {{32, 8}});
  std::vector<std::vector<std::int64_t>> widths{{1}};
  for (Index n = 2; n <= Index{1} << 20; n *= 2) widths.insert(widths.end(), {{n}, {n + 1}});
  add("sweep/weighted_product", across_rows<SumProgram::weighted_product>, widths);
  add("sweep/column_major_product", across_rows<SumProgram::weighted_product, Kokkos::LayoutLeft>, widths);
  std::erase_if(widths, [](const auto& width) { return width[0] < 8; });
  for (auto& width : widths) width.push_back(3);
  add("sweep/column_major_hessian", across_rows<SumProgram::multinomial_hessian, Kokkos::LayoutLeft>, widths);
  return true;
}();

}  // namespace
}  // namespace weft::bench
