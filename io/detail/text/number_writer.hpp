// Writes numbers with the fewest digits that read back as the same value, whatever the locale.
#pragma once

#include <weft/core/detail/element_type.hpp>
#include <weft/io/detail/files/output_file.hpp>

#include <cstddef>

namespace weft::detail {

/// Writes the number at `element`, and then `after`. The parts of a complex one have a blank between them.
void write_number(OutputFile& file, ElementType type, const std::byte* element, char after);

void write_integer(OutputFile& file, Index number, char after);

}  // namespace weft::detail
