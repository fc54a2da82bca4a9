#include <weft/ops/schedules/merge.hpp>

#include <ops/shared_sweep_cases.hpp>

#include <vector>

namespace weft::test {
namespace {

TEST(CpuSweeps, ResultsMayOverwriteWhatEachOtherReads) {
  for (const auto& [m, n] : {std::pair{1, 1}, {3, 67}, {129, 517}}) check_joint_stores<Host>(m, n);
}

TEST(CpuSweeps, ResultsOfDifferentShapesTakeTurns) { check_stores_of_different_shapes<Host>(); }

TEST(CpuSweeps, LargeResultsMayBeginAnywhereInACacheLine) {
  constexpr Index n = (1 << 24) + 37;
  const auto a = whole_numbers<float>(Order::row_major, 1, 1, n), b = whole_numbers<float>(Order::row_major, 2, 1, n);
  const Tensor<float, 2, Host::Space> first("first", 1, n + 8), second("second", 1, n + 8);
  const Tensor<float, 0, Host::Space> total("total");
  for (const auto& [i, j] : {std::pair<Index, Index>{0, 0}, {3, 3}, {0, 5}, {7, 2}}) {
    const auto y = first.slice(all, Range{i, i + n}), z = second.slice(all, Range{j, j + n});
    const bool bypasses = detail::stores_uncached<float, detail::simd_bytes / 4>;
    EXPECT_EQ(testing::Value(Host::explain(turn_pair, into(y, z, total), a, b),
                             testing::HasSubstr("too large for the cache")),
              bypasses);
    Host::run(turn_pair, into(y, z, total), a, b);
    const auto A = a.host_read(), B = b.host_read(), Y = y.host_read(), Z = z.host_read();
    Index wrong = 0;
    for (Index e = 0; e < n; ++e) wrong += Y(0, e) == A(0, e) + 2 * B(0, e) && Z(0, e) == A(0, e) * B(0, e) - 1 ? 0 : 1;
    EXPECT_EQ(wrong, 0) << i << ' ' << j;
  }
}

TEST(CpuSweeps, AVarianceOfFloatsReadsThemOnce) {
  for (const Index m : {195, 300'003}) check_variances_after_a_sample<Host>(m);
}

TEST(CpuSweeps, ManyPartialResultsAreMergedInTwoRounds) {
  using namespace detail;
  constexpr Index groups = 20'011;
  std::vector<double> partials(groups * 3);
  for (Index p = 0; p < groups; ++p) partials[3 * p] = 1, partials[3 * p + 1] = static_cast<double>(p);
  float means[2]{};
  const Extents two = Extents::of_matrix(1, 2);
  const Merge merge{Region::packed(reinterpret_cast<std::byte*>(means), Type::float32, two),
                    key_of<Mean>,
                    Region::packed(reinterpret_cast<std::byte*>(partials.data()), Type::float64, two),
                    groups,
                    groups,
                    24};
  merge_partials(Kokkos::DefaultHostExecutionSpace(), {&merge, 1});
  EXPECT_THAT(means, testing::ElementsAre(1, 10'005));
}

}  // namespace
}  // namespace weft::test
