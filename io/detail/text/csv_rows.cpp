#include <weft/io/detail/text/csv_rows.hpp>

#include <weft/io/detail/text/byte_scan.hpp>
#include <weft/io/detail/text/number.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(const char* first, const char* last) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::string_view text(first, last);
  while (!text.empty()) {
    if (is_blank(text.front())) {
      text.remove_prefix(1);
    } else if (is_blank(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(no_break_space)) {
      text.remove_prefix(no_break_space.size());
    } else if (text.ends_with(no_break_space)) {
      text.remove_suffix(no_break_space.size());
    } else {
      break;
    }
  }
  return text;
}

// The first `delimiter`, CR or LF.
const char* find_cell_end(const char* c, const char* end, char delimiter) {
  c = skip_towards(c, end, [=](EightBytes b) { return b.equal(delimiter) | b.equal('\n') | b.equal('\r'); });
  while (c != end && *c != delimiter && *c != '\n' && *c != '\r') ++c;
  return c;
}

// The quote that ends the cell opened at `open`, or `end`. Two in a row stand for one inside the cell.
const char* closing_quote(const char* open, const char* end) {
  const char* quote = std::find(open + 1, end, '"');
  while (end - quote >= 2 && quote[1] == '"') quote = std::find(quote + 2, end, '"');
  return quote;
}

// How many numbers the first rows hold when split this way. Rows of nothing but numbers count double, which tells
// "1,5;2,5" at semicolons (1.5, 2.5) from the same at commas (1, a word, 5).
std::size_t fit(CsvRows rows) {
  constexpr int sample_rows = 64;
  std::size_t score = 0;
  CsvRow row;
  for (int i = 0; i < sample_rows && rows.read(row); ++i) {
    std::size_t numbers = 0;
    bool words = false;
    for (const auto cell : row) {
      const bool holds_likelier_delimiter = rows.delimiter() == ' ' && cell.find(',') != std::string_view::npos;
      if (!holds_likelier_delimiter && is_number(cell)) {
        ++numbers;
      } else if (!cell.empty()) {
        words = true;
      }
    }
    score += words ? numbers : 2 * numbers;
  }
  return score;
}

}  // namespace

bool CsvRows::read(CsvRow& row) {
  const char* const start = next_;
  row.clear();
  follows_gap_ = is_cut_ = false;
  skipped_ = {};
  while (row.empty() && next_ != end_) {
    if (*next_ != '#' || !at_comment()) {
      skip_blanks();
      const bool blank = at_line_end();
      read_cells(row);
      // A line that is only "" is how writers tell a missing value in a single column from a blank line.
      const bool missing_value = !blank && row.size() == 1;
      while (!missing_value && !row.empty() && row.back().empty()) row.pop_back();
      if (row.empty()) follows_gap_ = true;
    }
    skip_line();
    if (row.empty()) skipped_ = {start, next_};
  }
  if (is_cut_) row.clear();
  if (row.empty()) next_ = start;
  return !row.empty();
}

bool CsvRows::read_line(CsvRow& cells) {
  if (next_ == end_) return false;
  const char* const first = next_;
  while (!at_line_end()) ++next_;
  cells.clear();
  CsvRows({first, next_}, true, delimiter_).read_cells(cells);
  skip_line();
  return true;
}

void CsvRows::read_cells(CsvRow& row) {
  const char* const first = next_;
  for (;; ++next_) {  // Steps over the delimiter.
    const std::string_view cell = read_cell();
    row.emplace_back(cell.data(), cell.size());
    if (at_line_end()) break;
  }
  written_ = {first, next_};
  written_cells_ = row.size();
}

bool CsvRows::read_integers(std::span<int> values) {
  const char* c = next_;
  for (int& value : values) {
    if (&value != values.data() && (c == end_ || *c++ != delimiter_)) return false;
    const bool negative = c != end_ && *c == '-';
    const char* const first = c += negative ? 1 : 0;
    int digits = 0;
    for (const char* const stop = c + std::min<std::ptrdiff_t>(end_ - c, 9); c != stop && *c >= '0' && *c <= '9'; ++c)
      digits = 10 * digits + (*c - '0');
    if (c == first || (negative && digits == 0)) return false;
    value = negative ? -digits : digits;
  }
  const bool odd_delimiter = delimiter_ >= '0' && delimiter_ <= '9';
  if (odd_delimiter || delimiter_ == '-' || (c != end_ && *c != '\n' && *c != '\r')) return false;
  next_ = c;
  skip_line();
  return true;
}

// A spreadsheet's #N/A or #DIV/0! is a cell, so a comment needs a space or a second # after the first. So is the ####
// that stands for a number too wide to show, if a delimiter other than a space follows or the line fits the table.
bool CsvRows::at_comment() const {
  const char* const after = std::find_if(next_, end_, [](char c) { return c != '#'; });
  if (after - next_ > 1 && at_row_of_hidden_numbers()) return false;
  if (after == end_ || *after == ' ' || *after == '\r' || *after == '\n') return true;
  return after - next_ > 1 && *after != delimiter_;
}

bool CsvRows::at_row_of_hidden_numbers() const {
  CsvRow row;
  CsvRows(*this).read_cells(row);
  while (!row.empty() && row.back().empty()) row.pop_back();
  const auto is_hidden = [](std::string_view cell) { return cell.find_first_not_of('#') == std::string_view::npos; };
  const auto fits = [&](std::string_view cell) { return is_hidden(cell) || is_number(cell); };
  return row.size() == width_ && std::all_of(row.begin(), row.end(), fits);
}

void CsvRows::skip_blanks() {
  while (next_ != end_ && (*next_ == ' ' || (*next_ == '\t' && delimiter_ != '\t'))) ++next_;
}

void CsvRows::skip_line() {
  while (!at_line_end()) ++next_;
  if (next_ != end_ && *next_ == '\r') ++next_;
  if (end_ - next_ >= 2 && next_[0] == '\r' && next_[1] == '\n') ++next_;  // CRLF written in Windows' text mode.
  if (next_ != end_ && *next_ == '\n') ++next_;
}

// Stops at the delimiter or the line's end. A cell with stray quotes keeps them, and so is not a number.
inline std::string_view CsvRows::read_cell() {
  skip_blanks();
  const char* const first = next_;
  const bool opens_quote = first != end_ && *first == '"';
  const char* const quote = opens_quote ? closing_quote(first, end_) : end_;
  if (opens_quote && quote == end_ && !is_last_) is_cut_ = true;
  next_ = find_cell_end(quote == end_ ? first : quote + 1, end_, delimiter_);
  const bool quoted = quote != end_ && trimmed(quote + 1, next_).empty();
  return quoted ? trimmed(first + 1, quote) : trimmed(first, next_);
}

char likeliest_delimiter(std::string_view window) {
  char best = ',';
  std::size_t best_fit = 0;
  for (const char delimiter : {',', '\t', ';', '|', ' '}) {
    if (const std::size_t score = fit({window, true, delimiter}); score > best_fit) {
      best = delimiter;
      best_fit = score;
    }
  }
  return best;
}

}  // namespace weft::detail
