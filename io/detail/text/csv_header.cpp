#include <weft/io/detail/text/csv_header.hpp>

#include <weft/io/detail/text/number.hpp>

#include <algorithm>
#include <array>
#include <string>

namespace weft::detail {
namespace {

constexpr std::size_t most_header_lines = 10000;

bool is_number(std::string_view cell) { return parse_number<double>(cell).status != Parsed::not_a_number; }

// Whether a cell is text that someone chose, rather than a mistyped number or the mark of a missing one.
bool is_name(std::string_view cell) {
  constexpr std::array<std::string_view, 11> missing{"NA",   "N/A",  "n/a",  "na",   "<NA>",   "#N/A",
                                                     "NULL", "null", "None", "none", "missing"};
  if (is_number(cell) || std::find(missing.begin(), missing.end(), cell) != missing.end()) return false;
  // A spreadsheet's #NAME? or #DIV/0!, and 1.#INF as old C libraries print it.
  if ((cell.starts_with('#') && (cell.ends_with('?') || cell.ends_with('!'))) || cell.find("1.#") <= 1) return false;
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c & 0x80) != 0; };
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto letters = std::count_if(cell.begin(), cell.end(), is_letter);
  const auto first = std::find_if(cell.begin(), cell.end(), [&](char c) { return is_letter(c) || is_digit(c); });
  return letters > 2 || (letters > 0 && is_letter(*first));
}

bool has_number(const CsvRow& row) { return std::any_of(row.begin(), row.end(), is_number); }
bool has_name(const CsvRow& row) { return std::any_of(row.begin(), row.end(), is_name); }

// Whether a row such as "1,5" or "12,345,678" could be one number that the delimiter has cut up.
bool could_be_one_number(const CsvRow& row, char delimiter) {
  std::string joined(row.front());
  bool thousands = true;
  for (std::size_t i = 1; i < row.size(); ++i) {
    if (row[i].data() != row[i - 1].data() + row[i - 1].size() + 1) return false;
    (joined += delimiter) += row[i];
    thousands = thousands && row[i].size() == 3;
  }
  return row.size() > 1 && (is_number(joined) || (delimiter == ',' && thousands && row.front().size() <= 3));
}

// Whether a row such as "1,5 200,5", split at commas, could as well be split at spaces and have decimal commas.
bool could_split_at_spaces(std::string_view text) {
  CsvRow row;
  return CsvRows(text, ' ').read(row) && row.size() > 1 && std::all_of(row.begin(), row.end(), is_number);
}

// What is skipped as a title must not hide data, or be the mark of another format.
void require_plain_title(const TextFile& file, const CsvRow& row) {
  std::string start(row.front().substr(0, 15));
  for (char& c : start) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (start.starts_with('%') && start.find("matrixmarket") <= 2) file.fail("it is a Matrix Market file, not CSV");
  for (Index column = 0; const std::string_view cell : row) {
    if (cell.starts_with('"') && cell.find_first_of("\r\n") != std::string_view::npos)
      file.fail(cell, column, "a quote opens here, and does not close at the end of a cell");
    ++column;
  }
}

// A line above the first row that has numbers and no names.
struct Line {
  CsvRows start;
  CsvRow cells;
  bool before_gap = false;
};

}  // namespace

CsvRow skip_csv_header(const TextFile& file, CsvRows& rows) {
  std::vector<Line> lines;
  CsvRow data;
  for (CsvRows ahead = rows; ahead.read(data); rows = ahead) {
    if (!lines.empty()) lines.back().before_gap = ahead.follows_gap();
    if (!has_name(data)) break;
    require_plain_title(file, data);
    lines.push_back({rows, data});
    if (lines.size() > most_header_lines) {
      data.clear();
      break;
    }
  }
  if (data.empty()) {  // Every line has a name in it: point at the first that has a number as well.
    const auto mixed = std::find_if(lines.begin(), lines.end(), [](const Line& l) { return has_number(l.cells); });
    if (mixed == lines.end())
      file.fail(lines.size() > most_header_lines ? "its first 10000 lines hold no rows of numbers"
                                                 : "it holds no rows of numbers");
    rows = mixed->start;
    return mixed->cells;
  }

  // The header is the first line as wide as the data, unless a gap sets it off from another such line.
  const auto could_be_header = [&](const Line& l) { return l.cells.size() == data.size() && !has_number(l.cells); };
  auto header = std::find_if(lines.begin(), lines.end(), could_be_header);
  for (auto line = header; line != lines.end() && line + 1 != lines.end(); ++line) {
    if (line->before_gap && could_be_header(line[1])) header = line + 1;
  }

  // Titles come before it. One with a number in it, such as "Samples,150", must not pass for a row of data.
  const auto is_title = [&](const Line& l) {
    if (!has_number(l.cells)) return true;
    return header != lines.end() && is_name(l.cells.front()) && (l.cells.size() != data.size() || l.before_gap);
  };
  const auto not_title = std::find_if_not(lines.begin(), header, is_title);
  if (not_title != header) {
    rows = not_title->start;
    return not_title->cells;
  }
  if (header != lines.end()) {
    if (header + 1 != lines.end()) rows = header[1].start;
    return header->cells;
  }

  // No line is as wide as the data. One that names several columns is a header that the first row does not fit.
  const auto names = std::find_if(lines.rbegin(), lines.rend(), [](const Line& l) { return l.cells.size() > 1; });
  if (names != lines.rend() && !names->before_gap && has_number(data) && rows.delimiter() != ' ') return names->cells;

  // With no header to count the columns, the first row must leave no doubt.
  const std::string_view text(data.front().data(), data.back().data() + data.back().size());
  if (!lines.empty() && could_be_one_number(data, rows.delimiter())) {
    file.fail(text, 0,
              excerpt(text) + " could be one number or " + std::to_string(data.size()) +
                  ". Name every column in a header, or write the numbers with a decimal point and no separators");
  }
  if (rows.delimiter() == ',' && could_split_at_spaces(text)) {
    file.fail(text, 0, excerpt(text) + " could be split at commas or at spaces. Put semicolons between the columns");
  }
  return data;
}

}  // namespace weft::detail
