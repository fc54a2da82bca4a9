// Tells the titles and the header of a CSV file from its data.
#pragma once

#include <weft/io/detail/text/csv_rows.hpp>
#include <weft/io/detail/text/text_file.hpp>

namespace weft::detail {

/// Moves `rows` to the first row of data, and returns the row that fixes the number of columns: the header or,
/// without one, that first row. A line that could be damaged data is left as data, so that it is reported.
CsvRow skip_csv_header(const TextFile& file, CsvRows& rows);

}  // namespace weft::detail
