#include <weft/ops/ready_made/instantiate.hpp>

namespace weft::detail {

template const Executable& kernels_in_library<LayerNorm>(Type, const Stream&);

}  // namespace weft::detail
