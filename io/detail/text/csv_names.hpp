// Tells names from numbers, and from what was meant to be a number.
#pragma once

#include <weft/io/detail/text/csv_rows.hpp>

#include <cstddef>
#include <string_view>

namespace weft::detail {

/// Whether a cell is text that someone chose, rather than a mistyped number or the mark of a missing one.
bool is_name(std::string_view cell);

/// Whether a row is exactly 0, 1, 2 and so on, as pandas names the columns of a bare array.
bool counts_from_zero(const CsvRow& row);

/// Whether a row label is one that spreadsheets give the sums below a table.
bool labels_a_total(std::string_view label);

/// The number of empty cells at the start of a header. They stand above row labels.
std::size_t label_columns(const CsvRow& header);

/// Whether a row is such empty cells and then names, for which pandas' column numbers pass too: `,a,b` or `,0,1`.
bool heads_labelled_rows(const CsvRow& row);

}  // namespace weft::detail
