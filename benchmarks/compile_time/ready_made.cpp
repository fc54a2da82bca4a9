// All of weft's headers, and a ready-made softmax, whose kernels are in the library.
#include <weft/weft.hpp>

weft::Tensor<float, 2> ready_made_softmax_of(const weft::Tensor<float, 2>& x) { return weft::softmax(x); }
