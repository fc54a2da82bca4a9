// Programs at the stated limits. Each takes a compiler long, and Clang higher limits of its own.
#include <weft/weft.hpp>

#include <gmock/gmock.h>

#include <tuple>
#include <utility>

namespace weft::test {
namespace {

using Vector = Tensor<double, 1, Kokkos::HostSpace>;

TEST(Largest, Has2048Operations) {
  constexpr auto program = fuse([](auto x) {
    auto sum = x;
    for (int i = 1; i < 2048; ++i) sum = sum + x;  // The argument is one too.
    return sum;
  });
  EXPECT_THAT(to_vector(program(Vector("x", {1, -3}))), testing::ElementsAre(2048, -6144));
}

TEST(Largest, Has64Results) {
  constexpr auto program = fuse([](auto x) {
    const auto each = [x]<int... K>(std::integer_sequence<int, K...>) { return std::tuple{x + K...}; };
    return each(std::make_integer_sequence<int, 64>{});
  });
  std::vector<std::vector<double>> results;
  std::apply([&](const auto&... result) { (results.push_back(to_vector(result)), ...); },
             program(Vector("x", {0, 0.5})));
  ASSERT_EQ(results.size(), 64);
  for (int k = 0; k < 64; ++k) EXPECT_THAT(results[k], testing::ElementsAre(k, k + 0.5));
}

}  // namespace
}  // namespace weft::test
