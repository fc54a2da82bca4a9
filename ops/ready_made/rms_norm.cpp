#include <weft/ops/ready_made/instantiate.hpp>

namespace weft::detail {

template const Executable& kernels_in_library<RmsNorm>(Type, const Stream&);
template const Executable& kernels_in_library<ScaledRmsNorm>(Type, const Stream&);

}  // namespace weft::detail
