// The cost of a call on a small input, beside that of an empty Kokkos kernel.
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <vector>

namespace weft::bench {

struct Nothing {
  KOKKOS_FUNCTION void operator()(int) const {}
};

namespace {

bool is_softmax(const std::vector<float>& y, const std::vector<float>& x, Index n) {
  for (Index first = 0; first < std::ssize(x); first += n) {
    double total = 0;
    for (Index i = first; i < first + n; ++i) total += std::exp(x[i]);
    for (Index i = first; i < first + n; ++i) {
      if (!(std::abs(y[i] * total / std::exp(x[i]) - 1) < 1e-5)) return false;
    }
  }
  return true;
}

template <class Array>
void small_call(benchmark::State& state) {
  constexpr auto softmax = fuse([](auto x) {
    auto e = exp(x - row_max(x));
    return e / row_sum(e);
  });
  const Index n = state.range(0);
  const Array x("x", n, n), y("y", n, n);
  assign(x, random_view<Matrix<float>>("x", 1, n, n));
  const Kokkos::DefaultExecutionSpace exec;
  const Work program = [&] { softmax(exec, into(y), x); };
  const Work empty = [&] { Kokkos::parallel_for("empty", Kokkos::RangePolicy<>(exec, 0, 1), Nothing()); };
  program();
  if (!is_softmax(to_vector(y), to_vector(x), n)) return state.SkipWithError("wrong result from weft");
  std::vector<double> own, peer;
  while (state.KeepRunning()) {
    own.push_back(seconds(program, 2000));
    peer.push_back(seconds(empty, 2000));
    state.SetIterationTime(own.back());
  }
  state.counters["ms"] = 1e3 * median(own);
  state.counters["ms:empty kernel"] = 1e3 * median(peer);
}

const bool has_small_calls = [] {
  add("small/view", small_call<Matrix<float>>, {{1}, {64}});
  add("small/tensor", small_call<Tensor<float, 2>>, {{64}});
  return true;
}();

}  // namespace
}  // namespace weft::bench
