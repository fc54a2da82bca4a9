#include <ops/shared_sweep_cases.hpp>

namespace weft::test {
namespace {

using testing::HasSubstr;

TEST(GpuSweeps, ResultsMayOverwriteWhatEachOtherReads) {
  for (const auto& [m, n] : {std::pair{3, 67}, {70, 132}, {2, has_gpu ? 300'007 : 9001}}) check_joint_stores<Gpu>(m, n);
}

TEST(GpuSweeps, ResultsOfDifferentShapesTakeTurns) { check_stores_of_different_shapes<Gpu>(); }

TEST(GpuSweeps, AVarianceOfFloatsReadsThemOnce) { check_variances_after_a_sample<Gpu>(has_gpu ? 3'000'003 : 195); }

TEST(GpuSweeps, ALossGoesBesideItsGradient) {
  constexpr auto objective = [](auto logits, auto labels) {
    return std::tuple{mean(weft::cross_entropy(logits, labels)),
                      (weft::softmax(logits) - (col_index(logits) == per_row(labels))) / extent(logits, 0)};
  };
  for (const Index n : {1000, 1001, has_gpu ? 50'257 : 4001}) {
    const Index m = 7;
    const auto x = matrix(m, n, 1, -4, 4);
    const auto chosen = col_index(x) == row_index(x) * 131;
    const auto e = exp(x);
    const auto X = tensor<float, Gpu::Space>(x);
    const Tensor<Index, 1, Gpu::Space> labels("labels", {0, 131, 262, 393, 524, 655, 786});
    const Tensor<float, 0, Gpu::Space> loss("loss");
    EXPECT_THAT(Gpu::explain(objective, X, labels), where_tuned(HasSubstr("in stretches")));
    Gpu::run(objective, into(loss, X), X, labels);
    EXPECT_TRUE(all_close(loss, sum(log(row_sum(e)) - row_sum(x * chosen)) / m));
    EXPECT_TRUE(all_close(X, (e / row_sum(e) - chosen) / m));
  }
}

TEST(GpuSweeps, EightShortFloatsMakeAPack) {
  constexpr auto centre = [](auto x) { return x - row_mean(x); };
  for (const Index n : {64, 1000, 1004, 4096}) {
    const auto x = astype<Half>(tensor<double, Gpu::Space>(matrix(9, n, 1, -100, 100)));
    EXPECT_THAT(Gpu::explain(centre, x), n % 8 == 0 ? HasSubstr("packs of 8") : HasSubstr("in registers"));
    EXPECT_TRUE(all_close(values_of(Gpu::run(centre, x)), values_of(x) - row_mean(values_of(x)), 0x1p-11));
  }
}

TEST(GpuSweeps, AGainForEachChannelLeavesRowsInPacks) {
  constexpr auto scale = [](auto x, auto gain) { return (x - min(x, Axes{0, 2, 3}, keepdims)) * gain; };
  const auto x = whole_numbers<float, Gpu>(Order::row_major, 1, 5, 3, 28, 36);
  const auto gain = whole_numbers<float, Gpu>(Order::row_major, 2, 3, 1, 1);
  for (Index c = 0; c < 3; ++c) x.host_write()(c, c, c, c) = static_cast<float>(-20 - c);
  EXPECT_THAT(Gpu::explain(scale, x, gain), testing::ContainsRegex("pass 2[^\n]*rows of 1008\n[^\n]*packs of 4"));
  const auto y = Gpu::run(scale, x, gain);
  const auto X = x.host_read(), Y = y.host_read();
  for (Index e = 0; e < x.size(); ++e) {
    const Index i = e / 3024, c = e / 1008 % 3, h = e / 36 % 28, w = e % 36;
    ASSERT_EQ(Y(i, c, h, w), (X(i, c, h, w) + static_cast<float>(20 + c)) * gain.host_read()(c, 0, 0)) << e;
  }
}

TEST(GpuSweeps, BinsOnChipCarryFromOneHalfOfAnIntegerToTheOther) {
  constexpr auto sums = [](auto values, auto ids, auto bins) { return segment_sum(values, ids, bins); };
  const Index n = has_gpu ? 1'000'003 : 9001;
  const Tensor<Index, 1, Gpu::Space> values("values", n), ids("ids", n);
  std::vector<Index> expected(5);
  for (Index i = 0; i < n; ++i) {
    values.host_write()(i) = (i * 2654435761 % 8589934583 - 4294967296) * (i % 3);
    expected[ids.host_write()(i) = i * i % 5] += values.host_read()(i);
  }
  EXPECT_THAT(Gpu::explain(sums, values, ids, 5), HasSubstr("bins on chip"));
  EXPECT_EQ(to_vector(Gpu::run(sums, values, ids, 5)), expected);
}

}  // namespace
}  // namespace weft::test
