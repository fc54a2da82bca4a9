// What the engine makes of other axes and layouts. The random programs and the comparison with NumPy check the values.
#include <ops/harness.hpp>
#include <ops/layer_cases.hpp>

#include <cmath>

namespace weft::test {
namespace {

using testing::AllOf, testing::ElementsAre, testing::HasSubstr, testing::StartsWith, testing::ThrowsMessage;
using Stack = Tensor<double, 3, Kokkos::HostSpace>;

Index occurrences(const std::string& text, const std::string& part) {
  Index count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// The scratch of a call on a stack of that many layers, which share their memory.
template <class F>
Index scratch_of(F program, Index layers) {
  const std::string text = Host::explain(program, Stack("T", 1, 40, 50).broadcast_to(layers, 40, 50));
  EXPECT_THAT(text, StartsWith("1 pass"));
  return std::stoll(text.substr(text.find(", ") + 2));
}

TEST(Axes, NeedNoTemporary) {
  const auto expect_none = [](auto program) { EXPECT_EQ(scratch_of(program, 1000), scratch_of(program, 1'000'000)); };
  expect_none([](auto t) { return sum(exp(t), Axis{1}) + 1; });
  expect_none([](auto t) { return cumsum(t - max(t, Axis{1}, keepdims), Axis{1}); });
  expect_none([](auto t) { return sum(permute(t * t, Axes{2, 0, 1}), Axes{1, 2}); });
  expect_none([](auto t) { return row_sum(weft::slice(weft::slice(t * t, Axis{0}, 1, 900), Axis{1}, 2, 9)); });
  expect_none([](auto t) { return matmul(t + 1, permute(t, Axes{0, 2, 1})); });
}

TEST(Axes, SeveralAreReducedWithoutATemporary) {
  constexpr auto outer_and_inner = [](auto t) { return sum(t * t, Axes{0, 2}); };
  constexpr auto outer_two = [](auto t) { return max(expand_dims(t, Axis{1}), Axes{0, 2}); };
  EXPECT_EQ(scratch_of(outer_and_inner, 10'000), scratch_of(outer_and_inner, 1'000'000));
  EXPECT_EQ(scratch_of(outer_two, 10'000), scratch_of(outer_two, 1'000'000));
  constexpr auto inner_two = [](auto t) { return sum(t, Axes{1, 2}); };
  EXPECT_THAT(Host::explain(inner_two, Stack("T", 1000, 10, 50)),
              StartsWith("1 pass, 0 bytes of scratch\npass 1: 2 steps on 1000 rows of 500"));
  check_layers<ManyCores, 0, 3>(131'073);
  check_layers<ManyCores, 2, 3>(131'073);
  check_layers<ManyCores, 1, 2>(131'073);
}

TEST(Axes, JoinedResultsAreWrittenPartByPart) {
  constexpr auto layers = [](auto t) {
    return concatenate(Axis{0}, 1, t * t, weft::slice(t * position(t, Axis{0}), Axis{0}, 1, 3));
  };
  EXPECT_THAT(Host::explain(layers, Stack("T", 100, 40, 50)), HasSubstr(" 0 bytes of scratch"));
  EXPECT_THAT(to_vector(Host::run(layers, Stack("T", {{{2, 3}}, {{4, 5}}, {{6, 7}}}))),
              ElementsAre(1, 1, 4, 9, 16, 25, 36, 49, 4, 5, 12, 14));

  constexpr auto offsets = [](auto v) { return hstack(0, cumsum(v)); };
  using Vector = Tensor<int, 1, Kokkos::HostSpace>;
  EXPECT_THAT(ManyCores::explain(offsets, Vector("v", 1'000'000)), HasSubstr("segments a row"));
  EXPECT_THAT(to_vector(ManyCores::run(offsets, Vector("v", {3, 1, 2}))), ElementsAre(0, 3, 4, 6));
}

TEST(Axes, AFortranInteriorRunsAsItsCTwin) {
  constexpr auto program = [](auto u, auto v) { return u + 0.5 * v; };
  const auto interior = [] { return Stack("u", 12, 22, 32).slice(Range{1, 11}, Range{1, 21}, Range{1, 31}); };
  const auto u = interior(), v = interior(), w = interior();
  const auto schedule = [](const std::string& text) { return text.substr(text.find("schedule")); };
  const std::string fortran = Host::explain(program, into(w.transposed()), u.transposed(), v.transposed());
  EXPECT_THAT(fortran, HasSubstr("600 rows of 10, recut to rows of 30"));
  EXPECT_EQ(schedule(fortran), schedule(Host::explain(program, into(w), u, v)));
}

TEST(Axes, OutsideAProgramAreCheckedAtRunTime) {
  const Stack t("T", 2, 3, 4);
  EXPECT_THAT([&] { sum(t, Axes{0, -3}); }, ThrowsMessage<RangeError>(HasSubstr("(2, 3, 4) is given axis -3 twice")));
  EXPECT_THAT([&] { expand_dims(t, Axis{4}); }, ThrowsMessage<RangeError>(HasSubstr("can have no axis 4")));
  EXPECT_THAT([&] { weft::extent(t, 3); }, ThrowsMessage<RangeError>(HasSubstr("has no axis 3")));
  EXPECT_THROW(permute(t, Axes{0, 1, 1}), RangeError);
  EXPECT_THAT(
      [&] { weft::slice(t, Axis{1}, 1, 4); },
      ThrowsMessage<RangeError>(HasSubstr("slice of 'T' of shape (2, 3, 4): range [1, 4) is not within its axis 1")));
  EXPECT_THAT([&] { concatenate(Axis{0}, t, Stack("U", 2, 1, 4)); },
              ThrowsMessage<ShapeError>(AllOf(HasSubstr("'U' of shape (2, 1, 4)"), HasSubstr("only on axis 0"))));
  EXPECT_THAT([&] { matmul(t, Stack("U", 3, 4, 1)); }, ThrowsMessage<ShapeError>(HasSubstr("stacks do not broadcast")));
}

TEST(Axes, OutsideAProgramAreRearrangedWithoutACopy) {
  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> view("view", 2, 3);
  assign(permute(expand_dims(view, Axis{1}), Axes{2, 1, 0}).slice(2, 0, all),
         Tensor<double, 1, Kokkos::HostSpace>("v", {5, 6}));
  EXPECT_THAT(to_vector(wrap(view)), ElementsAre(0, 0, 5, 0, 0, 6));
  const auto sparse = tensor<double, Kokkos::HostSpace>(Sparse(matrix(2, 3, 1)), Layout::row_major);
  EXPECT_EQ(weft::extent(transpose(sparse), 0), 3);
}

TEST(Axes, OfSparseArguments) {
  constexpr auto program = [](auto x, auto t) {
    return std::tuple{sum(expand_dims(x, Axis{1}) * t, Axes{0, 1}),
                      weft::slice(exp(x), Axis{0}, 1, 3),
                      cumsum(x, Axis{0}),
                      sum(x * sum(t, Axis{2}), Axis{0}, keepdims),
                      sum(matmul(expand_dims(x, Axis{1}), x), Axis{1}),
                      sum(concatenate(Axis{0}, x, 2) * 3, Axis{1})};
  };
  const Sparse x = thinned(matrix(6, 6, 1), 0.4);
  const auto t = tensor<double, Kokkos::HostSpace>(matrix(36, 6, 2)).reshape(6, 6, 6);
  const auto sparse = Host::run(program, tensor<double, Kokkos::HostSpace>(x, Layout::row_major), t);
  const auto dense = Host::run(program, tensor<double, Kokkos::HostSpace>(Values<2>(x)), t);
  [&]<std::size_t... R>(std::index_sequence<R...>) {
    for (const auto& close : {all_close(std::get<R>(sparse), values_of(std::get<R>(dense)))...}) EXPECT_TRUE(close);
  }
  (std::make_index_sequence<6>{});
}

TEST(Planner, AStepOfConjugateGradientsMultipliesOnce) {
  constexpr auto step = [](auto a, auto x, auto r, auto p) {
    auto q = matmul(a, p);
    auto alpha = sum(r * r) / sum(p * q);
    auto next = r - alpha * q;
    return std::tuple{x + alpha * p, next, next + sum(next * next) / sum(r * r) * p};
  };
  const Sparse a = thinned(matrix(30, 30, 1), 0.2);
  const auto x = vector(30, 2), r = vector(30, 3), p = vector(30, 4);
  expect_right<double, Host>(step, a, x, r, p);
  const auto v = tensor<double, Kokkos::HostSpace>(x);
  EXPECT_EQ(
      occurrences(Host::explain(step, tensor<double, Kokkos::HostSpace>(a, Layout::row_major), v, v, v), "sparse way"),
      1);
}

TEST(Planner, StoresOnlyWhatSparesAProductOrAMatrix) {
  const auto x = matrix(50, 20, 1), v = matrix(20, 3, 2);
  const auto X = tensor<double, Kokkos::HostSpace>(x), V = tensor<double, Kokkos::HostSpace>(v);
  constexpr auto centred_product = [](auto a, auto b) { return matmul(a, b) - col_mean(matmul(a, b)); };
  constexpr auto centred_sums = [](auto a) { return row_sum(a) - mean(row_sum(a)); };
  constexpr auto centred_shares = [](auto a) { return a / row_sum(abs(a)) - col_mean(a / row_sum(abs(a))); };
  expect_right<double, Host>(centred_product, x, v);
  expect_right<double, Host>(centred_sums, x);
  expect_right<double, Host>(centred_shares, x);
  EXPECT_THAT(Host::explain(centred_product, X, V), testing::EndsWith("reads 1224 bytes, writes 1200 bytes\n"));
  EXPECT_THAT(Host::explain(centred_sums, X), testing::EndsWith("reads 408 bytes, writes 400 bytes\n"));
  EXPECT_THAT(Host::explain(centred_shares, X), HasSubstr("reads 8000 bytes, writes 160 bytes\n"));
}

}  // namespace
}  // namespace weft::test
