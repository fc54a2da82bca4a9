// How a resident kernel asks later rows of an operand into the GPU's cache. Each group asks for about the row that lies
// `ahead` of its own number, and no two for the same element.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/rolled.hpp>
#include <weft/ops/bind/frame.hpp>

namespace weft::detail {

/// For contiguous rows, of which a lane holds `Held` elements. A multiprocessor has only a few long rows, so memory
/// would stand idle while it works on them.
template <class T, int Held, LaneGroup Lanes>
WEFT_INLINE void prefetch_later_row(const Domain& domain, const MatrixBinding& matrix, const Lanes& lanes,
                                    Index ahead) {
  const Index row = lanes.group() + ahead;
  const int warp = lanes.warp_size();
  if (lanes.lane() % warp != 0 || row >= domain.rows || matrix.col_stride != 1) return;
  const int first = lanes.lane() * Held, left = static_cast<int>(domain.wide) - first;
  prefetch_stretch(reinterpret_cast<const T*>(matrix.data) + row * matrix.row_stride + first,
                   left < warp * Held ? left : warp * Held);
}

/// For contiguous columns. A team needs a short piece of every column, and memory gives long pieces sooner. So
/// neighbouring teams deal out the columns, and each asks for the rows of them all.
template <class T, LaneGroup Lanes>
WEFT_INLINE void prefetch_later_columns(const Domain& domain, const MatrixBinding& matrix, const Lanes& lanes,
                                        Index ahead) {
  constexpr int neighbours = 8;
  if (matrix.row_stride != 1 || matrix.col_stride == 0 || lanes.own_groups() == 1) return;
  const int turn = static_cast<int>(lanes.team()) & (neighbours - 1), rows = neighbours * lanes.own_groups();
  const Index first = (lanes.team() - turn) * lanes.own_groups() + ahead;
  if (lanes.group() != lanes.first_group_of_team() || first + rows > domain.rows) return;
  WEFT_ROLLED
  for (int j = lanes.lane() * neighbours + turn; j < domain.wide; j += lanes.size() * neighbours)
    prefetch_stretch(reinterpret_cast<const T*>(matrix.data) + first + j * matrix.col_stride, rows);
}

}  // namespace weft::detail
