#include <weft/core/pointer_view.hpp>

#include <weft/core/error.hpp>

#include <string>

namespace weft::detail {
namespace {

std::string view_subject(const char* member, Index size) {
  return std::string("weft::PointerView::") + member + ": a view of " + std::to_string(size) + " elements";
}

}  // namespace

void refuse_view_index(Index i, Index size) {
  throw RangeError(view_subject("at", size) + " has no index " + std::to_string(i));
}

void refuse_view_on_host(const char* space) {
  throw Error(std::string("weft::PointerView::at: the host cannot reach ") + space + " memory");
}

void refuse_view_range(Range range, Index size) {
  throw RangeError(view_subject("slice", size) + " has no " + range_text(range));
}

void refuse_view_layout(Index size, Index stride) {
  throw ShapeError(view_subject("view", size) + " at stride " + std::to_string(stride) + " does not fit the layout");
}

void refuse_reinterpretation(std::uintptr_t address, Index size, Index stride, Index old_bytes, Index new_bytes,
                             Index alignment) {
  const std::string start = view_subject("reinterpret", size) + " of " + std::to_string(old_bytes) + " bytes";
  if (const std::uintptr_t excess = address % static_cast<std::uintptr_t>(alignment); excess != 0) {
    throw ShapeError(start + " starts " + std::to_string(excess) + " bytes past the alignment of " +
                     std::to_string(alignment));
  }
  throw ShapeError(start + " at stride " + std::to_string(stride) + " does not divide into elements of " +
                   std::to_string(new_bytes) + " bytes");
}

}  // namespace weft::detail
