// Derivatives as programs that run in kernels: their results' types, their passes and their errors.
#include <derivatives/differences.hpp>
#include <support/recorder.hpp>

#include <type_traits>

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

constexpr auto logistic = fuse("logistic", [](auto X, auto w, auto y) { return sum(logaddexp(0, -y * matmul(X, w))); });

TEST(Gradients, ShareOnePassWithTheValue) {
  const auto x = matrix(301, 37, 1);
  const auto w = vector(37, 2), y = vector(301, 3);
  const reference::Array margin = y * matmul(x, w);
  for (const Layout layout : layouts) {
    const auto X = tensor<float>(x, layout);
    const auto [loss, gradient] = value_and_grad<1>(logistic)(X, tensor<float>(w), tensor<float>(y));
    static_assert(std::is_same_v<decltype(gradient), const Tensor<float, 1>>);
    EXPECT_TRUE(all_close(loss, sum(log(1 + exp(0 - margin)))));
    EXPECT_TRUE(all_close(gradient, matmul(transpose(x), 0 - y * sigmoid(0 - margin))));
    EXPECT_THAT(value_and_grad<1>(logistic).explain(X, tensor<float>(w), tensor<float>(y)), StartsWith("1 pass"));
  }
}

TEST(Gradients, KeepTheNameAndAllocateNothingWhenRepeated) {
  const Tensor<float, 2> X("X", 300, 7);
  const Tensor<float, 1> w("w", 7), y("y", 300), gradient("gradient", 7);
  const Tensor<float, 0> loss("loss");
  value_and_grad<1>(logistic)(into(loss, gradient), X, w, y);
  const Recorder recorder;
  value_and_grad<1>(logistic)(into(loss, gradient), X, w, y);
  EXPECT_THAT(recorder.allocations, testing::IsEmpty());
  EXPECT_THAT(recorder.kernels, testing::AllOf(testing::Contains("logistic"), Each(StartsWith("logistic"))));
}

TEST(HessianProducts, AreOnePass) {
  constexpr auto product = jvp<1>(grad<1>(logistic));
  const auto x = matrix(301, 37, 1);
  const auto w = vector(37, 2), y = vector(301, 3), v = vector(37, 4);
  const reference::Array p = sigmoid(y * matmul(x, w));
  const auto X = tensor<float>(x);
  const auto W = tensor<float>(w), Y = tensor<float>(y), V = tensor<float>(v);
  EXPECT_TRUE(all_close(product(X, W, Y, along(V)), matmul(transpose(x), y * y * p * (1 - p) * matmul(x, v))));
  EXPECT_THAT(product.explain(X, W, Y, along(V)), StartsWith("1 pass"));
  EXPECT_THAT([&] { product(X, W, Y, along(Y)); },
              ThrowsMessage<ShapeError>(HasSubstr("weft::along of 'X' of shape (301,)")));
}

constexpr auto scaled_squares = [](auto x, auto b, auto h) { return sum(h * x * b * b); };

TEST(Gradients, SumAnExtentOfOneThatWasBroadcast) {
  for (const Index m : {1100, 1, 0}) {
    const auto x = matrix(m, 5, 1);
    for (const auto& [rows, cols] : {std::pair<Index, Index>{1, 5}, {m, 1}, {1, 1}, {m, 5}}) {
      const auto b = matrix(rows, cols, 2);
      const auto [by_b, by_h] =
          grad<1, 2>(scaled_squares)(tensor<double>(x), tensor<double>(b, Layout::column_major), 3.0);
      const reference::Array terms = 6 * x * b, in_rows = cols == 1 ? row_sum(terms) : terms;
      EXPECT_TRUE(all_close(by_b, rows == 1 ? col_sum(in_rows) : in_rows))
          << m << " rows, b " << rows << " by " << cols;
      EXPECT_TRUE(all_close(by_h, sum(x * b * b)));
    }
  }
}

TEST(Gradients, FuseIntoAnotherProgram) {
  constexpr auto descend = fuse([](auto x, auto b) { return b - 0.25 * grad<1>(scaled_squares)(x, b, 1.0); });
  const Tensor<Half, 1> x("x", {Half(1), Half(4)}), b("b", {Half(8), Half(3)}), one("one", {Half(8)});
  EXPECT_THAT(to_vector<float>(descend(x, b)), ElementsAre(4, -3));
  EXPECT_THAT(descend.explain(x, b), StartsWith("1 pass"));
  EXPECT_THAT(to_vector<float>(descend(x, one)), ElementsAre(-12));
  EXPECT_THAT(descend.explain(x, one), HasSubstr("an extent of 1 was broadcast"));
}

TEST(Gradients, OfANormThatIsBroadcastToNoRows) {
  constexpr auto loss = [](auto target, auto x, auto gain, auto bias) {
    const auto miss = layer_norm(x, gain, bias) - target;
    return sum(miss * miss) + sum(x * x);
  };
  const auto x = matrix(1, 5, 3);
  const Tensor<double, 1> gain("gain", 5);
  const auto [by_x, by_gain, by_bias] =
      grad<1, 2, 3>(loss)(tensor<double>(matrix(0, 5, 1)), tensor<double>(x), gain, gain);
  EXPECT_TRUE(all_close(by_x, 2 * x));
  EXPECT_EQ(to_vector(by_gain), to_vector(gain));
  EXPECT_EQ(to_vector(by_bias), to_vector(gain));
}

TEST(Gradients, KeepAPenaltyOnABiasThatNoRowUses) {
  constexpr auto penalised = [](auto x, auto b) { return sum(x * b) + sum(b * b); };
  const auto b = matrix(1, 5, 3);
  for (const Index m : {0, 3}) {
    const auto x = matrix(m, 5, 1);
    EXPECT_TRUE(all_close(grad<1>(penalised)(tensor<double>(x), tensor<double>(b)), col_sum(x) + 2 * b)) << m;
  }
}

TEST(Gradients, OfABiasThatTwoBatchesShare) {
  constexpr auto step = fuse([](auto x, auto y, auto b) {
    return b - grad<2>([](auto p, auto q, auto c) { return sum(p * c) + sum(q * c * c); })(x, y, b);
  });
  const auto b = matrix(1, 5, 3);
  for (const auto& [m, k] : {std::pair{1100, 37}, {37, 1100}, {1, 1}, {0, 2}}) {
    const auto x = matrix(m, 5, 1), y = matrix(k, 5, 2);
    const auto B = tensor<double>(b, Layout::strided);
    step(into(B), tensor<double>(x), tensor<double>(y, Layout::column_major), B);
    EXPECT_TRUE(all_close(B, b - col_sum(x) - 2 * col_sum(y) * b)) << m << " and " << k << " rows";
  }
}

}  // namespace
}  // namespace weft::test
