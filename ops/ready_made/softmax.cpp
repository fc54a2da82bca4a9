#include <weft/ops/ready_made/instantiate.hpp>

namespace weft::detail {

template const Executable& kernels_in_library<Softmax>(Type, const Stream&);
template const Executable& kernels_in_library<Normalize>(Type, const Stream&);

}  // namespace weft::detail
