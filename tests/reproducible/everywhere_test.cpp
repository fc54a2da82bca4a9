// The same programs on the same values, in every place.
#include <reproducible/outcomes.hpp>

#include <algorithm>
#include <utility>

namespace weft::test::same_bits {
namespace {

using Shape = std::pair<Index, Index>;

// Short and odd rows, more terms than Digits hold on either axis, and rows that are split.
constexpr Shape small_shapes[] = {{1, 1}, {0, 4}, {37, 13}, {70, 5}, {9, 128}, {3, 700}};
constexpr Shape large_shapes[] = {{131, 100}, {20'011, 3}, {40, 4096}, {2, 140'001}};

Outcomes expected_for(Shape shape) {
  planned_threads = 1;
  Outcomes expected = on_cpu({shape.first, shape.second});
  for (const Outcome& each : expected) EXPECT_TRUE(!each.is_error || shape.first == 0) << each.bytes;
  return expected;
}

void for_each_shape(bool large_too, auto check) {
  const auto one = [&](Shape shape) {
    SCOPED_TRACE(testing::PrintToString(shape));
    check(shape.first, shape.second, expected_for(shape));
  };
  for (const Shape& shape : small_shapes) one(shape);
  for (const Shape& shape : large_shapes) large_too ? one(shape) : void();
}

TEST(SameBits, OnAnyThreadsAndLayouts) {
  for_each_shape(true, [](Index m, Index n, const Outcomes& expected) {
    for (const auto& [threads, layout] : {std::pair{2, Layout::column_major},
                                          {3, Layout::misaligned},
                                          {4, Layout::strided},
                                          {32, Layout::column_major}}) {
      planned_threads = threads;
      EXPECT_TRUE(are_same(on_cpu({m, n, layout}), expected)) << threads << " threads";
    }
  });
}

TEST(SameBits, AreNearThoseOfPlainPrograms) {
  for (const auto& [m, n] : small_shapes) {
    const Setting setting{m, n, Layout::row_major, 1};
    const Outcomes got = on_cpu(setting), plain = plainly(setting);
    ASSERT_EQ(got.size(), plain.size());
    // The second half has special values, at which the order of a plain sum decides whether it overflows.
    for (std::size_t i = 0; i < got.size() / 2; ++i) {
      const auto are_near = [](std::complex<double> a, std::complex<double> b) {
        return a == b || std::abs(a - b) <= 2e-3 * (1e-2 + std::abs(b)) || (a != a && b != b);
      };
      EXPECT_TRUE(std::ranges::equal(got[i].values, plain[i].values, are_near)) << got[i].name << ", " << m << " rows";
    }
  }
}

TEST(SameBits, OnAGpu) {
  for_each_shape(has_gpu, [](Index m, Index n, const Outcomes& expected) {
    for (const Layout layout : {Layout::row_major, Layout::column_major})
      EXPECT_TRUE(are_same(on_gpu({m, n, layout}), expected)) << "layout " << static_cast<int>(layout);
  });
}

#ifdef WEFT_TEST_ANY_CPU
TEST(SameBits, WithAnyInstructions) {
  for_each_shape(true, [](Index m, Index n, const Outcomes& expected) {
    planned_threads = 3;
    for (const Layout layout : {Layout::row_major, Layout::column_major})
      EXPECT_TRUE(are_same(on_any_cpu({m, n, layout}), expected)) << "layout " << static_cast<int>(layout);
  });
}
#endif

TEST(SameBits, OfRandomPrograms) {
  std::size_t compared = 0;
  for (int trial = 0; trial < 12; ++trial) {
    planned_threads = 1;
    const Outcomes expected = random_on_cpu(trial, 0);
    for (planned_threads = 2; planned_threads <= 4; ++planned_threads)
      EXPECT_TRUE(are_same(random_on_cpu(trial, planned_threads), expected)) << "trial " << trial;
    EXPECT_TRUE(are_same(random_on_gpu(trial, 5), expected)) << "trial " << trial;
#ifdef WEFT_TEST_ANY_CPU
    EXPECT_TRUE(are_same(random_on_any_cpu(trial, 6), expected)) << "trial " << trial;
#endif
    compared += expected.size();
  }
  EXPECT_GT(compared, 36U);
}

}  // namespace
}  // namespace weft::test::same_bits
