// Programs that are captured in a CUDA graph, and replayed on other data.
#include <support/capture.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <ops/harness.hpp>
#include <support/streams.hpp>

namespace weft::test {
namespace {

/// Captures a call on arrays of another instance, with nothing in the pool. Each replay must give the bits of a plain
/// call.
template <class Program>
void expect_replays(const Program& program, Index rows, Index cols) {
  const Exec exec = new_instance();
  const Tensor<double, 2> x("x", rows, cols), replayed("replayed", rows, cols), called("called", rows, cols);
  program(into(called), x);
  release_pool();
  const Captured graph(exec, [&] { program(exec, into(replayed), x); });
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    assign(exec, x, random_uniform({rows, cols}, seed, 0.0, 1.0));
    graph.replay();
    const auto found = to_vector(Exec(), replayed);
    program(into(called), x);
    EXPECT_TRUE(found == to_vector(called)) << program.explain(x);
  }
}

TEST(Graphs, ReplayProgramsThatNeedScratch) {
  constexpr Index n = 2'000'003;
  expect_replays(fuse([](auto x) { return (x - col_mean(x)) / sqrt(col_var(x)); }), n, 3);
  expect_replays(fuse([](auto x) { return cumsum(x); }), 2, n);
  expect_replays(fuse([](auto x) { return softmax(x); }), 2, n);
}

TEST(Graphs, RefuseAProgramThatChecksIndices) {
  const Exec exec = new_instance();
  const Tensor<double, 2> logits(exec, "logits", 5, 3);
  const Tensor<Index, 1> labels(exec, "labels", 5);
  const Tensor<double, 1> losses(exec, "losses", 5);
  const auto call = [&] { cross_entropy(exec, into(losses), logits, labels); };
  EXPECT_THAT([&] { Captured(exec, call); }, testing::ThrowsMessage<Error>(testing::HasSubstr("check its indices")));
}

}  // namespace
}  // namespace weft::test

#endif
