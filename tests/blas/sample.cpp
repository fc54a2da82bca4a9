#include <blas/sample.hpp>

#include <weft/blas/detail/route.hpp>

#include <cmath>

namespace weft::test {

std::vector<Placement> placements(std::size_t element_size) {
  const Index one_team = detail::level1::least_chunk_bytes / static_cast<Index>(element_size);
  const Index one_thread = detail::level1::short_bytes_on_host / static_cast<Index>(element_size);
  std::vector<Placement> all;
  for (const Index n :
       std::initializer_list<Index>{0, 1, 2, 5, 37, 1031, one_team, one_team + 1, one_thread, one_thread + 1}) {
    all.insert(all.end(), {{n, 1, 1, 4},
                           {n, 1, 1, 3},
                           {n, -1, -1, 4},
                           {n, 3, 2, 3},
                           {n, -1, -2, 3},
                           {n, 1, -1, 4},
                           {n, -2, 1, 3},
                           {n, 0, 1, 4},
                           {n, 1, 0, 3},
                           {n, 0, 0, 3}});
  }
  if (on_gpu) {
    const Index n = detail::level1::short_bytes_on_gpu / static_cast<Index>(element_size);
    all.insert(all.end(), {{n, 1, 1, 4}, {n + 1, 1, 1, 3}, {n + 1, -1, -2, 4}, {n + 1, 1, -1, 4}});
  }
  return all;
}

std::vector<Wide> eighths(Index count, unsigned seed, bool complex) {
  std::minstd_rand random(seed);
  const auto next = [&] { return static_cast<float>(static_cast<int>(random() % 65) - 32) / 8; };
  std::vector<Wide> values(count);
  for (Wide& value : values) value = {next(), complex ? next() : 0};
  return values;
}

testing::AssertionResult same_values(const std::vector<Wide>& actual, const std::vector<Wide>& expected) {
  const auto same = [](long double a, long double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "there are " << actual.size();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (same(actual[i].real(), expected[i].real()) && same(actual[i].imag(), expected[i].imag())) continue;
    return testing::AssertionFailure() << "element " << i << " is " << actual[i] << ", not " << expected[i];
  }
  return testing::AssertionSuccess();
}

}  // namespace weft::test
