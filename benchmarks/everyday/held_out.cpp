// Programs that were chosen after the tuning and before any was timed. Do not tune the library for them.
#include "suite.hpp"

namespace weft::bench {
namespace {

const bool has_held_out = add_group("held_out", {});

}  // namespace
}  // namespace weft::bench
