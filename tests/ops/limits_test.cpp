// Mixed layouts, extreme shapes, the memory of a call, and what it refuses at run time.
#include <weft/backends/kokkos_kernels.hpp>

#include <ops/harness.hpp>
#include <ops/programs.hpp>
#include <support/recorder.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using HostMatrix = Tensor<double, 2, Kokkos::HostSpace>;

constexpr auto hessian = fuse(programs::multinomial_hessian);

TEST(Layouts, MayDifferWithinACall) {
  for (const Index k : {3, 20}) {
    const auto x = matrix(41, 36, 1), p = matrix(41, k, 2), v = matrix(36, k, 3);
    const auto expected = programs::multinomial_hessian(reference::Array(x), reference::Array(p), reference::Array(v));
    for (int i = 0; i < 25; ++i) {
      const auto result = tensor<float>(v, layouts[(i + i / 5 * 2) % 5]);
      hessian(into(result), tensor<float>(x, layouts[i % 5]), tensor<float>(p, layouts[i / 5]),
              tensor<float>(v, layouts[(i + i / 5) % 5]));
      EXPECT_TRUE(all_close(result, expected)) << "k = " << k << ", layouts " << i;
    }
  }
}

TEST(Layouts, AStackGoesThroughGemmInAnyOrder) {
  const auto x = matrix(32, 6, 1), v = matrix(6, 20, 2);
  for (const Order order : {Order::row_major, Order::column_major}) {
    for (const Index layers : {1, 4, 32}) {
      const auto stack = tensor<double>(x).reshape(layers, 32 / layers, 6).clone(order);
      EXPECT_TRUE(all_close(matmul(stack, tensor<double>(v)).clone(Order::row_major).reshape(32, 20), matmul(x, v)));
    }
  }
}

TEST(Axes, EachReductionHasRowsOfItsOwn) {
  constexpr auto program = fuse([](auto t) { return std::tuple{sum(t, Axis{0}), sum(t, Axis{2})}; });
  const std::string text = program.explain(Tensor<double, 3, Kokkos::HostSpace>("T", 2, 1000, 3));
  EXPECT_THAT(text, testing::AllOf(HasSubstr(" 3000 rows of 2"), HasSubstr(" 2000 rows of 3")));
}

TEST(Scratch, DoesNotGrowWithTheRows) {
  // Rows that all share one row's memory will do for explain.
  const auto scratch = [](Index m, Index n, Index k) {
    const std::string text =
        hessian.explain(Tensor<float, 2>("X", 1, n).broadcast_to(m, n), Tensor<float, 2>("P", 1, k).broadcast_to(m, k),
                        Tensor<float, 2>("V", n, k));
    return std::stoll(text.substr(text.find(", ") + 2));
  };
  for (const auto& [n, k] : {std::pair{100, 4}, {100, 64}, {100000, 2}}) {
    EXPECT_GT(scratch(1'000'000, n, k), 0);
    EXPECT_EQ(scratch(1'000'000, n, k), scratch(1'000'000'000, n, k));
  }
}

TEST(Scratch, ARepeatedCallThroughGemmAllocatesNothing) {
  const Tensor<float, 2> X("X", 500, 170), P("P", 500, 40), V("V", 170, 40), R("R", 170, 40);
  ASSERT_THAT(hessian.explain(X, P, V), takes_gemm_if_any<Default>());
  hessian(into(R), X, P, V);
  const Recorder recorder;
  hessian(into(R), X, P, V);
  EXPECT_THAT(recorder.allocations, testing::IsEmpty());
  // The products are weft's or a vendor's, so no kernel of Kokkos Kernels shows.
  EXPECT_THAT(recorder.kernels, Each(testing::StartsWith("weft::")));
  EXPECT_EQ(testing::Value(recorder.regions, testing::Contains(HasSubstr("gemm[TPL_"))),
            detail::kokkos_kernels::has_vendor_blas(Kokkos::DefaultExecutionSpace()));
}

TEST(Extents, OneColumnOrOneRowOfMillions) {
  constexpr Index n = 3'000'001;
  const auto zeros = Tensor<float, 2>("X", 1, n);
  EXPECT_THAT(to_vector(weft::softmax(zeros)), Each(1.0F / n));
  EXPECT_THAT(to_vector(weft::softmax(zeros.reshape(n, 1))), Each(1));
}

// On a GPU, each of these rows takes a team or a cluster of its own.
TEST(Extents, MoreTeamsThanAFloatCanCount) {
  const Index m = has_gpu ? (Index{1} << 24) + 1001 : 5;
  for (const Index n : {4096, 24593}) {
    const Tensor<float, 1> result("result", m);
    weft::logsumexp(into(result), Tensor<float, 2>("X", 1, n).broadcast_to(m, n));
    const std::vector<float> values = to_vector(result);
    const auto [least, greatest] = std::ranges::minmax(values);
    EXPECT_NEAR(least, std::log(n), 1e-5);
    EXPECT_NEAR(greatest, std::log(n), 1e-5);
  }
}

// It needs 16 GiB, so it runs only with --gtest_also_run_disabled_tests.
TEST(Huge, DISABLED_SoftmaxOfMoreThan2To32Elements) {
  const Tensor<float, 2> X("X", (Index{1} << 22) + 1, 1024);
  const auto expect_everywhere = [](const auto& x, float value) {
    const auto [least, greatest, total] = fuse([](auto a) { return std::tuple{min(a), max(a), sum(a > 0)}; })(x);
    EXPECT_EQ(least.item(), value);
    EXPECT_EQ(greatest.item(), value);
    EXPECT_EQ(total.item(), x.size());
  };
  weft::softmax(into(X), X);
  expect_everywhere(X, 1.0F / 1024);
  for (const Index n : {1, 4, 10'000'000}) {  // Billions of rows, and then very long ones.
    const auto Y = X.reshape(X.size()).slice(Range{0, X.size() / n * n}).reshape(X.size() / n, n);
    assign(Y, 3);
    weft::softmax(into(Y), Y);
    expect_everywhere(Y, 1.0F / static_cast<float>(n));
  }
}

TEST(Columns, TwoRangesAreNotMerged) {
  constexpr auto program = fuse([](auto x) { return row_sum(columns(x, 0, 2)) - row_sum(columns(x, 1, 3)); });
  EXPECT_THAT(to_vector(program(HostMatrix("X", {{1, 1, 3}}))), ElementsAre(-2));
}

TEST(Columns, MayBeMovedInPlace) {
  constexpr auto rotate = fuse([](auto x, auto n) { return hstack(columns(x, n - 1, n), columns(x, 0, n - 1)); });
  const HostMatrix X("X", {{1, 2, 3}, {4, 5, 6}});
  rotate(into(X), X, 3);
  EXPECT_THAT(to_vector(X), ElementsAre(3, 1, 2, 6, 4, 5));
  cumsum(into(X), X);
  EXPECT_THAT(to_vector(X), ElementsAre(3, 4, 6, 6, 10, 15));
  EXPECT_THAT([&] { rotate(into(X), X, 4); },
              ThrowsMessage<RangeError>(HasSubstr("columns of 'X' of shape (2, 3): range [3, 4) is not within")));
  EXPECT_THROW(rotate(X, 0), RangeError);
  EXPECT_EQ(rotate(HostMatrix("X", 0, 3), 1).extent(1), 1);
  EXPECT_THAT([&] { hstack(X, HostMatrix("Y", 1, 3)); },
              ThrowsMessage<ShapeError>(HasSubstr("hstack of 'X' of shape (2, 3) and 'Y' of shape (1, 3)")));
}

TEST(Take, ChecksItsIndicesBeforeWritingAnything) {
  constexpr auto program = fuse([](auto x, auto i) { return std::tuple{x + 1, take_along_row(x, i + 1)}; });
  const Tensor<double, 2> X("X", {{1, 2, 3}, {4, 5, 6}}), taken("taken", 2, 1);
  using Indices = Tensor<std::int32_t, 2>;
  EXPECT_THAT(
      [&] {
        program(into(X, taken), X, Indices("i", {{0}, {2}}));
      },
      ThrowsMessage<RangeError>(HasSubstr("take_along_row of 'X' of shape (2, 3): the index 3 names no column")));
  EXPECT_THROW(program(into(X, taken), X, Indices("i", {{0}, {-5}})), RangeError);
  EXPECT_THROW(program(X, Indices("i", 3, 1)), ShapeError);
  program(into(X, taken), X, Indices("i", {{1}, {-4}}));
  EXPECT_THAT(to_vector(X), ElementsAre(2, 3, 4, 5, 6, 7));
  EXPECT_THAT(to_vector(taken), ElementsAre(3, 4));
  EXPECT_EQ(std::get<1>(program(X, Indices("i", 2, 0))).size(), 0);
}

TEST(Take, NeedsNoCheckForAnArgmaxOfRowsThatAreNoWider) {
  constexpr auto program = fuse([](auto x, auto key) { return take_along_row(x, row_argmax(key)); });
  const HostMatrix X("X", {{1, 2}}), narrow("key", {{0, 9}}), wide("key", {{0, 0, 9}});
  EXPECT_THAT(program.explain(X, narrow), testing::StartsWith("1 pass"));
  EXPECT_THAT(to_vector(program(X, narrow)), ElementsAre(2));
  EXPECT_THAT(program.explain(X, wide), HasSubstr("check the indices"));
  EXPECT_THROW(program(X, wide), RangeError);
}

TEST(Refusals, NameTheAxisTheNumberOrBothShapes) {
  const Tensor<std::uint8_t, 3, Kokkos::HostSpace> bytes("bytes", 2, 3, 4);
  EXPECT_THAT([&] { sum(bytes, Axis{3}); }, ThrowsMessage<RangeError>(HasSubstr("of shape (2, 3, 4) has no axis 3")));
  EXPECT_THROW(sum(bytes, Axis{-4}), RangeError);
  EXPECT_THAT([&] { bytes + 256; },
              ThrowsMessage<RangeError>(HasSubstr("the number 256: it does not fit std::uint8_t")));
  EXPECT_THROW(bytes + -1, RangeError);
  EXPECT_THROW(fuse([](auto x, auto k) { return x + -k; })(bytes, 1), RangeError);
  EXPECT_THAT(
      [&] {
        max(bytes.slice(all, Range{0, 0}, all), Axis{1});
      },
      ThrowsMessage<ShapeError>(HasSubstr("of shape (2, 0, 4): there are no elements on axis 1")));
  EXPECT_THAT(to_vector(bytes + 255), Each(255));
  EXPECT_THAT([&] { bytes + bytes.reshape(3, 2, 4); },
              ThrowsMessage<ShapeError>(testing::ContainsRegex("shape .2, 3, 4. and .* shape .3, 2, 4.")));
}

}  // namespace
}  // namespace weft::test
