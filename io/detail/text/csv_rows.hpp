// Splits delimited text into rows of cells, and finds the delimiter.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace weft::detail {

/// Pieces of the text, without their quotes and the blanks around them.
using CsvRow = std::vector<std::string_view>;

/// A position in the text; copy it to look ahead. With ' ' as the delimiter, a run of spaces counts as one.
class CsvRows {
 public:
  CsvRows(std::string_view text, char delimiter)
      : next_(text.data()), end_(text.data() + text.size()), delimiter_(delimiter) {}

  /// Reads the next row that is neither blank nor a comment, less the empty cells at its end. False if there is none.
  bool read(CsvRow& row);

  /// A quick way through the densest kind of line: if the next is nothing but integers of up to nine digits, one for
  /// each of `values`, reads it. If not, gives false and stays where it is.
  bool read_integers(std::span<int> values);

  std::string_view rest() const { return {next_, end_}; }

  /// Whether blank lines came just before the row last read.
  bool follows_gap() const { return follows_gap_; }

  /// Among those blank lines, the one with most empty cells.
  struct EmptyRow {
    std::string_view first_cell;
    std::size_t cells = 0;
  };
  const EmptyRow& empty_row() const { return empty_row_; }

  char delimiter() const { return delimiter_; }

 private:
  bool at_line_end() const { return next_ == end_ || *next_ == '\n' || *next_ == '\r'; }
  bool at_comment() const;
  void skip_blanks();
  void skip_line();
  std::string_view read_cell();

  const char* next_;
  const char* end_;
  char delimiter_;
  bool follows_gap_ = false;
  EmptyRow empty_row_;
};

/// The rows of `text`, split at the delimiter that a first line `sep=;` names, or else at the one that fits best.
CsvRows split_csv(std::string_view text);

}  // namespace weft::detail
