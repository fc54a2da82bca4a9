// transpose(X) (w * (X v)) on sparse rows, beside two spmv calls, which are spared the product with w.
#include "peers/peers.hpp"
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>

namespace weft::bench {

/// Each row has one entry in each of `length` equal stretches of its columns. With `long_rows`, four rows have all.
CsrOperands random_rows(Index m, Index n, Index length, bool long_rows) {
  const Index period = long_rows ? m / 4 : m + 1, entries = m * length + m / period * (n - length);
  CsrOperands x{m, n, Kokkos::View<int*>("offsets", m + 1), random_view<Kokkos::View<int*>>("columns", 1, entries),
                random_view<Vector<double>>("X", 2, entries)};
  Kokkos::parallel_for(
      "columns", Rows(0, m + 1), KOKKOS_LAMBDA(Index i) {
        const Index first = i * length + i / period * (n - length), count = (i + 1) % period == 0 ? n : length;
        x.offsets(i) = static_cast<int>(first);
        for (Index e = 0; e < count && i < m; ++e) {
          const Index begin = e * n / count, room = (e + 1) * n / count - begin;
          x.columns(first + e) = static_cast<int>(begin + static_cast<Index>(random_bits(first + e, 7)) % room);
        }
      });
  return x;
}

namespace {

enum class Sparse { own, wrapped, long_rows };

/// The arguments are the columns, the entries in a row, and what the rows are divided by.
template <Sparse Kind>
void sparse_rows(benchmark::State& state) {
  constexpr auto program = fuse([](auto X, auto w, auto v) { return matmul(transpose(X), w * matmul(X, v)); });
  const Index n = state.range(0), m = (on_gpu ? Index{1} << 22 : Index{1} << 20) / state.range(2);
  const CsrOperands x = random_rows(m, n, state.range(1), Kind == Sparse::long_rows);
  const auto w = random_view<Vector<double>>("w", 3, m), v = random_view<Vector<double>>("v", 4, n);
  const Vector<double> xv("xv", m), weighted("weighted", m), result("result", n), expected("expected", n);
  const Work first = spmv(xv, x, false, v), second = spmv(result, x, true, weighted);
  first();
  fuse([](auto a, auto b) { return a * b; })(into(weighted), w, xv);
  second();
  assign(expected, result);

  release_pool();
  CsrMatrix<double, int, detail::DefaultMemorySpace, int> X("X", m, n, Buffer<int>(x.offsets), Buffer<int>(x.columns),
                                                            Buffer<double>(x.values));
  if (Kind != Sparse::wrapped) X = X.clone();
  const Work fused = [&] { program(into(result), X, w, v); };
  state.counters["first_call_ms"] = 1e3 * seconds(fused, 1);
  const Work unfused = [&] {
    first();
    second();
  };
  const auto is_right = [&] {
    blas::axpy(-1.0, expected, result);
    return blas::nrm2(result) <= 1e-12 * blas::nrm2(expected);
  };
  measure(
      state, static_cast<double>(12 * X.nnz() + 12 * m), fused, {{"spmv", unfused}}, [&] { assign(result, 0); },
      is_right);
  state.counters["peak_MB"] = static_cast<double>(pool_statistics().peak_bytes_in_use) / 1e6;
}

const bool has_sparse_rows = [] {
  add("sparse", sparse_rows<Sparse::own>,
      {{1000, 32, 1},
       {1000, 32, 10},
       {1000, 3, 1},
       {3000, 32, 1},
       {10000, 32, 1},
       {1000000, 32, 1},
       {1000000, 32, 10},
       {1000000, 3, 1}});
  add("sparse/long_rows", sparse_rows<Sparse::long_rows>, {{1000000, 32, 1}});
  add("sparse/wrapped", sparse_rows<Sparse::wrapped>, {{1000, 32, 1}, {1000000, 32, 1}});
  return true;
}();

}  // namespace
}  // namespace weft::bench
