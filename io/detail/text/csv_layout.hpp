// Where the numbers of a CSV file are, from the caller's options and the top of the file.
#pragma once

#include <weft/io/csv_options.hpp>
#include <weft/io/detail/text/text_file.hpp>

#include <cstddef>
#include <vector>

namespace weft::detail {

struct CsvLayout {
  char delimiter = ',';
  Index first_line = 1;  // after the titles and the header
  Index model_line = 1;  // that of the header or, without one, of the first row
  bool has_header = false;
  bool follows_title = false;

  /// The cells of a row. With chosen columns there may be more, as many as the model has empty ones at its end.
  std::size_t width = 0, most_width = 0;

  std::vector<Index> columns;  // those to read, in order
  bool is_chosen = false;      // whether the caller named them
};

/// Throws FileError where the top of the file leaves a doubt, and RangeError for options that it cannot meet.
CsvLayout find_csv_layout(TextFile& file, CsvOptions options);

}  // namespace weft::detail
