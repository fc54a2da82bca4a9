// Times value_and_grad beside the value alone, and beside the same gradients written by hand.
#include "../timing.hpp"
#include "programs.hpp"

#include <cstdlib>
#include <limits>

namespace weft::bench::derivatives {
namespace {

/// The large input has this many elements.
constexpr Index size = on_gpu ? Index{1} << 27 : Index{1} << 24;

template <class T, int Rank>
Tensor<T, Rank> uniform(const detail::AnyExtent (&shape)[Rank], double low = -1, double high = 1) {
  static std::uint64_t seed = 0;
  return random_uniform<T>(shape, ++seed, static_cast<T>(low), static_cast<T>(high));
}

/// The greatest difference, over the greatest magnitude.
template <class T, int Rank>
double error(const Tensor<T, Rank>& actual, const Tensor<T, Rank>& expected) {
  constexpr auto relative = fuse([](auto a, auto b) { return max(abs(a - b)) / max(abs(b)); });
  return relative(actual.reshape(actual.size()), expected.reshape(expected.size())).item();
}

/// For run.py, which checks its peers against them.
template <class... X>
void save_all(const std::string& name, const X&... arrays) {
  const char* const folder = std::getenv("WEFT_DERIVATIVES_FOLDER");
  int number = 0;
  if (folder != nullptr) (save_npy(std::string(folder) + "/" + name + std::to_string(number++) + ".npy", arrays), ...);
}

template <int... Position, class T, int Rank, class... X>
void compare(benchmark::State& state, auto loss, auto by_hand, const Tensor<T, Rank>& first, const X&... rest) {
  const auto expected = by_hand(first, rest...), results = by_hand(first, rest...);
  const auto outputs = std::apply([](const auto&... each) { return into(each...); }, results);
  // The value alone comes last, and finds the gradients that were written by hand.
  const auto reset = [&, checked = 0]() mutable {
    const auto spoil = [](const auto&... each) { (assign(each, std::numeric_limits<T>::quiet_NaN()), ...); };
    ++checked < 3 ? std::apply(spoil, results) : spoil(std::get<0>(results));
  };
  const auto is_right = [&] {
    return [&]<std::size_t... R>(std::index_sequence<R...>) {
      return ((error(std::get<R>(results), std::get<R>(expected)) < 1000 * std::numeric_limits<T>::epsilon()) && ...);
    }
    (std::make_index_sequence<1 + sizeof...(Position)>{});
  };
  const Work derived = [&] { value_and_grad<Position...>(loss)(outputs, first, rest...); };
  const Work value = [&] { loss(into(std::get<0>(results)), first, rest...); };
  const auto elements_in = [](const auto&... each) { return (each.size() + ...); };
  const double bytes = static_cast<double>(elements_in(first, rest...) + std::apply(elements_in, results)) * sizeof(T);
  measure(state, bytes, derived, {{"by hand", [&] { by_hand(outputs, first, rest...); }}, {"value", value}}, reset,
          is_right);

  derived();
  save_all("input", first, rest...);
  std::apply([](const auto&... each) { save_all("output", each...); }, results);
}

void logistic_regression(benchmark::State& state) {
  const Index n = 128, m = size / n;
  compare<2>(state, logistic, logistic_by_hand, uniform<float>({m, n}), sign(uniform<float>({m})),
             uniform<float>({n}, -0.2, 0.2));
}

void multinomial_regression(benchmark::State& state) {
  const Index n = 64, m = size / n, classes = 8;
  compare<2>(state, multinomial, multinomial_by_hand, uniform<float>({m, n}), floor(uniform<float>({m}, 0, 8)),
             uniform<float>({n, classes}));
}

void layer_normalisation(benchmark::State& state) {
  const Index n = 1024, m = size / n;
  compare<1, 2, 3>(state, normed, normed_by_hand, uniform<float>({m, n}), uniform<float>({m, n}), uniform<float>({n}),
                   uniform<float>({n}));
}

void small_network(benchmark::State& state) {
  const Index m = size / 16;
  compare<2, 3, 4>(state, network, network_by_hand, uniform<float>({m, 16}), uniform<float>({m, 4}),
                   uniform<float>({16, 32}), uniform<float>({32}), uniform<float>({32, 4}));
}

void stencil_energy(benchmark::State& state) {
  compare<0>(state, energy, energy_by_hand, uniform<double>({size / 4096, 4096}));
}

void tridiagonal_solve(benchmark::State& state) {
  const Index n = 64, m = size / 4 / n;
  compare<2, 3>(state, solved, solved_by_hand, uniform<double>({m, n}), uniform<double>({m, n}),
                uniform<double>({m, n}, 3, 5), uniform<double>({m, n}));
}

const bool added = [] {
  add("logistic", logistic_regression, {});
  add("multinomial", multinomial_regression, {});
  add("normed", layer_normalisation, {});
  add("network", small_network, {});
  add("energy", stencil_energy, {});
  add("solved", tridiagonal_solve, {});
  return true;
}();

}  // namespace
}  // namespace weft::bench::derivatives
