#include "peers.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <type_traits>

namespace weft::bench {

template <class T, class Layout>
struct PlainRows {
  RowOperands<T, Layout> o;
  bool is_softmax, team_a_row;

  /// `range` is a row's columns, for the lanes that share it.
  template <class Range>
  KOKKOS_FUNCTION void run(Index i, const Range& range) const {
    const auto sum_of = [&](auto term) {
      T total = 0;
      Kokkos::parallel_reduce(
          range, [&](int j, T& sum) { sum += term(j); }, total);
      return total;
    };
    if (is_softmax) {
      T top = 0;
      Kokkos::parallel_reduce(
          range, [&](int j, T& most) { most = o.x(i, j) > most ? o.x(i, j) : most; }, Kokkos::Max<T>(top));
      const T scale = 1 / sum_of([&](int j) { return std::exp(o.x(i, j) - top); });
      Kokkos::parallel_for(range, [&](int j) { o.y(i, j) = std::exp(o.x(i, j) - top) * scale; });
    } else {
      const auto n = static_cast<T>(o.x.extent(1));
      const T mean = sum_of([&](int j) { return o.x(i, j); }) / n;
      const T scale = 1 / std::sqrt(sum_of([&](int j) { return (o.x(i, j) - mean) * (o.x(i, j) - mean); }) / n +
                                    static_cast<T>(epsilon));
      Kokkos::parallel_for(range, [&](int j) { o.y(i, j) = (o.x(i, j) - mean) * scale * o.gain(j) + o.bias(j); });
    }
  }

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    if (team_a_row) return run(team.league_rank(), Kokkos::TeamThreadRange(team, o.x.extent_int(1)));
    const Index i = Index{team.league_rank()} * team.team_size() + team.team_rank();
    if (i < o.x.extent_int(0)) run(i, Kokkos::ThreadVectorRange(team, o.x.extent_int(1)));
  }
};

template <class T, class Layout>
Peer plain_kokkos(bool is_softmax, const RowOperands<T, Layout>& operands) {
  if (!on_gpu) return {};
  const int m = operands.x.extent_int(0), n = operands.x.extent_int(1);
  const bool by_rows = std::is_same_v<Layout, Kokkos::LayoutRight>, team_a_row = by_rows && n > 2048;
  const int lanes = by_rows && !team_a_row ? std::clamp(static_cast<int>(std::bit_ceil(n / 4U)), 1, 32) : 1;
  const int threads = team_a_row ? 512 : 256 / lanes;
  const Kokkos::TeamPolicy<> policy(team_a_row ? m : (m + threads - 1) / threads, threads, lanes);
  return {"Kokkos", [=] {
            Kokkos::parallel_for("plain", policy, PlainRows<T, Layout>{operands, is_softmax, team_a_row});
          }};
}

template Peer plain_kokkos(bool, const RowOperands<float, Kokkos::LayoutRight>&);
template Peer plain_kokkos(bool, const RowOperands<float, Kokkos::LayoutLeft>&);
template Peer plain_kokkos(bool, const RowOperands<double, Kokkos::LayoutRight>&);

}  // namespace weft::bench
