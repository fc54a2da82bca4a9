// A mistake that the compiler finds first, in words of its own.
#include <weft/weft.hpp>

auto twice(auto x) { return 2 * x; }

void mistake(const weft::Tensor<double, 2>& X) {
  // error: Each helper that it calls, and each outer variable that it reads, must be constexpr
  weft::fuse([](auto x) { return twice(x); })(X);
}
