#include <weft/ops/ready_made/instantiate.hpp>

namespace weft::detail {

template const Executable& kernels_in_library<CrossEntropy>(Type, const Stream&);
template const Executable& kernels_in_library<LabelCrossEntropy>(Type, const Stream&);

}  // namespace weft::detail
