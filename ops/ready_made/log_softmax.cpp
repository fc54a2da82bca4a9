#include <weft/ops/ready_made/instantiate.hpp>

namespace weft::detail {

template const Executable& kernels_in_library<LogSoftmax>(Type, const Stream&);
template const Executable& kernels_in_library<LogSumExp>(Type, const Stream&);

}  // namespace weft::detail
