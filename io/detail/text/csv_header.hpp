// Tells the titles and the header of a CSV file from its data.
#pragma once

#include <weft/io/csv_options.hpp>
#include <weft/io/detail/text/csv_rows.hpp>
#include <weft/io/detail/text/text_file.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace weft::detail {

/// A row near the top of the file. Its pieces lie in the file's window.
struct CsvLine {
  CsvRow cells;
  std::string_view written;
  std::size_t written_cells = 0;
  std::string_view after;  // the rest of the window
  bool before_gap = false;
};

struct CsvTop {
  CsvLine model;  // the header or, without one, the first row: it fixes the number of columns
  bool has_header = false;
  std::string_view data;  // the window after the titles and the header
};

/// A line that could be damaged data is left as data, so that it is reported. Gives nothing if the window, in which
/// `rows` stands, is too short to tell.
std::optional<CsvTop> find_csv_top(const TextFile& file, CsvRows rows, const CsvOptions& options);

/// A stray quote takes the lines up to the next one into its cell. That must not go unseen where cells are not read.
void require_closed_quotes(const TextFile& file, const CsvRow& row);

}  // namespace weft::detail
