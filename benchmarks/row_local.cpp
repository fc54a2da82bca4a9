// Programs whose rows are independent. At best they run at the speed of a copy.
#include "peers/peers.hpp"
#include "timing.hpp"

#include <weft/weft.hpp>

#include <cmath>
#include <limits>
#include <set>
#include <type_traits>

namespace weft::bench {
namespace {

constexpr auto softmax = fuse([](auto x) {
  auto e = exp(x - row_max(x));
  return e / row_sum(e);
});

constexpr auto layer_norm =
    fuse([](auto x, auto gain, auto bias) { return (x - row_mean(x)) * rsqrt(row_var(x) + epsilon) * gain + bias; });

constexpr auto add_one = fuse([](auto x) { return x + 1; });

// All their inputs are needed on both sides of a reduction.
constexpr auto three_inputs = fuse([](auto a, auto b, auto c) { return (a - row_mean(a * b)) * c + b * row_mean(c); });
constexpr auto four_inputs =
    fuse([](auto a, auto b, auto c, auto d) { return (a - row_mean(a * b)) * c + (b - row_mean(c * d)) * d; });

}  // namespace

enum class RowProgram { softmax, layer_norm, add_one, three_inputs, four_inputs };

/// Checks some rows, from the last, against plain loops in double.
template <class T, class Layout>
struct RowCheck {
  RowProgram program;
  RowOperands<T, Layout> o;
  Matrix<T, Layout> b, c, d;
  Index step;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team, Index& wrong) const {
    const Index n = o.x.extent_int(1), i = o.x.extent_int(0) - 1 - step * team.league_rank();
    const auto sum_of = [&](auto term) {
      double total = 0;
      Kokkos::parallel_reduce(
          Kokkos::TeamThreadRange(team, n), [&](Index j, double& sum) { sum += term(j); }, total);
      return total;
    };
    const auto mean_of = [&](auto term) { return sum_of(term) / static_cast<double>(n); };
    const auto x = [&](Index j) { return double{o.x(i, j)}; };
    const auto compare = [&](auto expected, bool relative) {
      const double tolerance = sizeof(T) == 4 ? 1e-4 : 1e-11;
      wrong += static_cast<Index>(sum_of([&](Index j) {
        return std::abs(o.y(i, j) - expected(j)) <= tolerance * (relative ? expected(j) : 1) ? 0 : 1;
      }));
    };
    if (program == RowProgram::softmax) {
      const double total = sum_of([&](Index j) { return std::exp(x(j)); });
      compare([&](Index j) { return std::exp(x(j)) / total; }, true);
    } else if (program == RowProgram::layer_norm) {
      const double mean = mean_of(x), variance = mean_of([&](Index j) { return (x(j) - mean) * (x(j) - mean); });
      compare([&](Index j) { return (x(j) - mean) / std::sqrt(variance + 1e-5) * o.gain(j) + o.bias(j); }, false);
    } else if (program == RowProgram::add_one) {
      compare([&](Index j) { return x(j) + 1; }, false);
    } else if (program == RowProgram::three_inputs) {
      const double ab = mean_of([&](Index j) { return x(j) * b(i, j); }),
                   mean = mean_of([&](Index j) { return double{c(i, j)}; });
      compare([&](Index j) { return (x(j) - ab) * c(i, j) + b(i, j) * mean; }, false);
    } else {
      const double ab = mean_of([&](Index j) { return x(j) * b(i, j); }),
                   cd = mean_of([&](Index j) { return double{c(i, j)} * d(i, j); });
      compare([&](Index j) { return (x(j) - ab) * c(i, j) + (b(i, j) - cd) * d(i, j); }, false);
    }
  }
};

namespace {

template <RowProgram P, class T, class Layout = Kokkos::LayoutRight, bool WithPeers = true>
void row_local(benchmark::State& state) {
  constexpr int inputs = P == RowProgram::four_inputs ? 4 : P == RowProgram::three_inputs ? 3 : 1;
  const Index n = state.range(0), m = elements<T> / (on_gpu ? 1 : inputs) / n;
  const auto matrix = [&](int i) { return random_view<Matrix<T, Layout>>("x", 5 + i, i <= inputs ? m : 0, n); };
  const RowOperands<T, Layout> o{matrix(1), matrix(0), random_view<Vector<T>>("gain", 3, n),
                                 random_view<Vector<T>>("bias", 4, n)};
  const RowCheck<T, Layout> check{P, o, matrix(2), matrix(3), matrix(4), m / 100 + 1};
  const Work program = [&] {
    if constexpr (P == RowProgram::softmax) softmax(into(o.y), o.x);
    if constexpr (P == RowProgram::layer_norm) layer_norm(into(o.y), o.x, o.gain, o.bias);
    if constexpr (P == RowProgram::add_one) add_one(into(o.y), o.x);
    if constexpr (P == RowProgram::three_inputs) three_inputs(into(o.y), o.x, check.b, check.c);
    if constexpr (P == RowProgram::four_inputs) four_inputs(into(o.y), o.x, check.b, check.c, check.d);
  };
  std::vector<Peer> peers;
  if constexpr (WithPeers && P <= RowProgram::layer_norm) {
    peers.push_back(plain_kokkos(P == RowProgram::softmax, o));
    if constexpr (std::is_same_v<Layout, Kokkos::LayoutRight>) peers.push_back(eigen(P == RowProgram::softmax, o));
  }
  const auto is_right = [&] {
    Index wrong = 0;
    Kokkos::parallel_reduce("check", Kokkos::TeamPolicy<>(static_cast<int>((m - 1) / check.step + 1), Kokkos::AUTO),
                            check, wrong);
    return wrong == 0;
  };
  measure(
      state, static_cast<double>((inputs + 1) * o.x.size() * sizeof(T)), program, peers, [&] { randomised(o.y, 1); },
      is_right);
}

/// From 1 to 2^20: the shortest widths, each that fills a kernel's lanes, its neighbours, and primes in between.
std::vector<std::vector<std::int64_t>> swept_widths() {
  std::set<Index> widths{3,   5,   6,    7,    9,    11,    13,    23,    39,    47,    79,     97,     159,   191,
                         383, 769, 1543, 3079, 6151, 12289, 24593, 49157, 98304, 98317, 196613, 393241, 786433};
  for (Index n = 1; n <= Index{1} << 20; n *= 2) {
    widths.insert(n);
    if (n >= 16) widths.insert({n - 1, n + 1, n + 4});
    if (n <= 256) widths.insert({10 * n, 10 * n + 1, 12 * n, 12 * n + 4, 13 * n, 13 * n + 1});
  }
  std::vector<std::vector<std::int64_t>> arguments;
  for (const Index n : widths) {
    if (n <= Index{1} << 20) arguments.push_back({n});
  }
  return arguments;
}

template <RowProgram P>
void add_with_peers(const std::string& name) {
  add(name + "/float", row_local<P, float>,
      {{5}, {8}, {32}, {128}, {1000}, {1001}, {4096}, {16384}, {32768}, {50257}, {262144}});
  add(name + "/double", row_local<P, double>, {{4}, {16}, {64}, {500}, {2048}, {8192}, {16384}, {25129}, {131072}});
  add(name + "/column_major", row_local<P, float, Kokkos::LayoutLeft>, {{8}, {64}, {100}, {512}, {4096}});
}

const bool has_row_local = [] {
  add_with_peers<RowProgram::softmax>("softmax");
  add_with_peers<RowProgram::layer_norm>("layer_norm");
  add("add_one/float", row_local<RowProgram::add_one, float>, {{1001}});
  add("four_inputs/float", row_local<RowProgram::four_inputs, float>, {{8}, {128}, {1001}, {4096}, {16384}});
  add("sweep/softmax", row_local<RowProgram::softmax, float, Kokkos::LayoutRight, false>, swept_widths());
  add("sweep/layer_norm", row_local<RowProgram::layer_norm, float, Kokkos::LayoutRight, false>, swept_widths());
  add("sweep/double", row_local<RowProgram::layer_norm, double, Kokkos::LayoutRight, false>, swept_widths());
  add("sweep/three_inputs", row_local<RowProgram::three_inputs, float, Kokkos::LayoutRight, false>, swept_widths());
  add("sweep/column_major", row_local<RowProgram::softmax, float, Kokkos::LayoutLeft, false>, swept_widths());
  add("sweep/four_inputs", row_local<RowProgram::four_inputs, float, Kokkos::LayoutRight, false>, swept_widths());
  return true;
}();

}  // namespace
}  // namespace weft::bench
