// All of weft's headers, and one fused softmax.
#include <weft/weft.hpp>

inline constexpr auto fused_softmax = weft::fuse([](auto x) {
  auto e = exp(x - row_max(x));
  return e / row_sum(e);
});

weft::Tensor<float, 2> softmax_of(const weft::Tensor<float, 2>& x) { return fused_softmax(x); }
