#include <weft/core/wrap.hpp>

#include <weft/core/error.hpp>

namespace weft::detail {

void require_dynamic_rank(const std::string& label, int rank, int wanted) {
  if (rank == wanted) return;
  throw ShapeError("weft::wrap: the DynRankView \"" + label + "\" has rank " + std::to_string(rank) + ", not " +
                   std::to_string(wanted));
}

}  // namespace weft::detail
