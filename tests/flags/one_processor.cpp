// Compiled twice without optimisation, for two processors, as the function WEFT_TEST_NAME.
#include <weft/weft.hpp>

namespace weft::test {

inline constexpr auto clipped_total = fuse([](auto x) { return row_sum(where(abs(x) < 10, exp(x), 0)); });

double WEFT_TEST_NAME(Index rows, Index cols) {
  const auto in_float = clipped_total(zeros<float>({rows, cols}));
  const auto in_double = clipped_total(zeros<double>({rows, cols}));
  return to_vector(in_float).back() + to_vector(in_double).back();
}

}  // namespace weft::test
