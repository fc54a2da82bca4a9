// Splits delimited text into rows of cells, and finds the delimiter.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace weft::detail {

/// Pieces of the text, without their quotes and the blanks around them.
using CsvRow = std::vector<std::string_view>;

/// A position in a window of a file; copy it to look ahead. With ' ' as the delimiter, a run of spaces counts as one.
class CsvRows {
 public:
  /// `width` is the number of cells in a row of data, where that is known.
  CsvRows(std::string_view window, bool is_last, char delimiter, std::size_t width = 0)
      : next_(window.data()),
        end_(window.data() + window.size()),
        is_last_(is_last),
        delimiter_(delimiter),
        width_(width) {}

  /// Reads the next row that is neither blank nor a comment, less the empty cells at its end. If the window does not
  /// hold all of one, gives false and stays where it is.
  bool read(CsvRow& row);

  /// A quick way through the densest kind of line: if the next is nothing but integers of up to nine digits, one for
  /// each of `values`, reads it. If not, gives false and stays where it is.
  bool read_integers(std::span<int> values);

  std::string_view rest() const { return {next_, end_}; }

  /// The row last read as it is written, and the number of its cells with the empty ones.
  std::string_view written() const { return written_; }
  std::size_t written_cells() const { return written_cells_; }

  /// Whether blank lines came just before the row last read.
  bool follows_gap() const { return follows_gap_; }

  /// The comments and blank lines that the last `read` passed over.
  std::string_view skipped() const { return skipped_; }

  /// All cells of the next line, whatever it holds. Gives false at the end of the window.
  bool read_line(CsvRow& cells);

  char delimiter() const { return delimiter_; }

 private:
  bool at_line_end() const { return next_ == end_ || *next_ == '\n' || *next_ == '\r'; }
  bool at_comment() const;
  bool at_row_of_hidden_numbers() const;
  void read_cells(CsvRow& row);
  void skip_blanks();
  void skip_line();
  std::string_view read_cell();

  const char* next_;
  const char* end_;
  bool is_last_;
  char delimiter_;
  std::size_t width_;
  bool is_cut_ = false;  // whether a quote may close in the next window
  std::string_view written_;
  std::size_t written_cells_ = 0;
  bool follows_gap_ = false;
  std::string_view skipped_;
};

/// The delimiter that yields most numbers in the first rows.
char likeliest_delimiter(std::string_view window);

}  // namespace weft::detail
