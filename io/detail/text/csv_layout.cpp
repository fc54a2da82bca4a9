#include <weft/io/detail/text/csv_layout.hpp>

#include <weft/core/error.hpp>
#include <weft/io/detail/text/csv_header.hpp>
#include <weft/io/detail/text/csv_names.hpp>
#include <weft/io/detail/text/number.hpp>

#include <algorithm>
#include <limits>
#include <string>

namespace weft::detail {
namespace {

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
  return CsvRows(text, true, ' ').read(row) && row.size() > 1 && std::all_of(row.begin(), row.end(), is_number);
}

// With no header to count the columns, the first row must leave no doubt about a delimiter that was guessed.
void require_clear_delimiter(const TextFile& file, const CsvLine& row, const CsvLayout& layout) {
  const auto refuse = [&](const std::string& doubt) { file.fail(row.written, 0, excerpt(row.written) + doubt); };
  if (layout.follows_title && could_be_one_number(row.cells, layout.delimiter)) {
    refuse(" could be one number or " + std::to_string(row.cells.size()) + ". Give .delimiter = '" + layout.delimiter +
           "' if that parts columns, and .delimiter = ';' if there is only one");
  }
  const std::string_view cells(row.cells.front().data(), row.cells.back().data() + row.cells.back().size());
  if (layout.delimiter == ',' && could_split_at_spaces(cells))
    refuse(" could be split at commas or at spaces. Say which with .delimiter");
  const auto holds_delimiter = [](std::string_view cell) {
    return !is_number(cell) && cell.find_first_of(",;\t|") != std::string_view::npos;
  };
  if (layout.is_chosen && std::ranges::any_of(row.cells, holds_delimiter))
    refuse(" could be split in more than one way. Say which with .delimiter");
}

// Some headers have no name in them.
void require_clear_data(const TextFile& file, const CsvLine& row, const CsvLayout& layout) {
  const auto refuse = [&](const std::string& doubt) {
    const std::string skip = layout.follows_title ? ", with .skip_rows = " + std::to_string(layout.model_line - 1) : "";
    file.fail(row.written, 0,
              excerpt(row.written) + doubt + ". Give .header = false for data or .header = true for a header" + skip);
  };
  if (counts_from_zero(row.cells)) refuse(" could be a row of data, or the header that pandas gives a bare array");
  if (row.cells.size() > 1 && row.cells.front().empty())
    refuse(" could be a header above row labels, or a row of data whose first cell is empty");
}

Index column_named(const TextFile& file, const CsvTop& top, const std::string& name) {
  const CsvRow& cells = top.model.cells;
  const auto count = top.has_header ? std::ranges::count(cells, name) : 0;
  if (count == 1) return std::ranges::find(cells, name) - cells.begin();
  file.fail(
      top.model.written, 0,
      ".columns asks for " + excerpt(name) + ", but " +
          (!top.has_header ? "no header above this row has all its names. Check .header, .skip_rows and .delimiter"
           : count == 0    ? "the header " + excerpt(top.model.written) + " has no such name"
                           : "the header has it more than once. Give the columns' numbers"));
}

std::vector<Index> columns_to_read(const TextFile& file, const CsvTop& top, const ColumnChoice& choice, Index width) {
  const auto refuse = [&](const std::string& wanted) {
    throw RangeError(file.subject() + ": .columns asks for " + wanted + ", but line " +
                     std::to_string(file.line_of(top.model.written)) + " has the columns from 0 to " +
                     std::to_string(width - 1));
  };
  std::vector<Index> columns;
  if (const auto* const names = std::get_if<ColumnChoice::Names>(&choice.value)) {
    for (const std::string& name : *names) columns.push_back(column_named(file, top, name));
  } else if (const auto* const numbers = std::get_if<ColumnChoice::Numbers>(&choice.value)) {
    for (const Index column : *numbers)
      if (column < 0 || column >= width) refuse("column " + std::to_string(column));
    columns = *numbers;
  } else {
    const auto* const given = std::get_if<Range>(&choice.value);
    const Range range = given ? *given : Range{top.has_header ? label_columns(top.model.cells) : 0, width};
    const Index count = count_within(range, width);
    if (count < 0) refuse(range_text(range));
    for (Index i = 0; i < count; ++i) columns.push_back(range.begin + i * range.step);
  }
  return columns;
}

void require_possible(const TextFile& file, const CsvOptions& options) {
  if (options.skip_rows < 0 || options.skip_rows == std::numeric_limits<Index>::max())
    throw RangeError(file.subject() + ": .skip_rows cannot be " + std::to_string(options.skip_rows));
  if (options.delimiter && std::string_view("\"\r\n\0", 4).find(*options.delimiter) != std::string_view::npos)
    throw RangeError(file.subject() + ": .delimiter cannot be a quote, a line end or a zero byte");
}

}  // namespace

CsvLayout find_csv_layout(TextFile& file, CsvOptions options) {
  require_possible(file, options);
  std::string_view window = file.start_at(options.skip_rows + 1);
  if (window.starts_with("sep=") && window.size() > 5 && (window[5] == '\r' || window[5] == '\n')) {
    options.delimiter = options.delimiter.value_or(window[4]);
    window = file.start_at(options.skip_rows + 2);
  }
  CsvLayout layout;
  std::optional<CsvTop> top;
  for (;; window = file.read_on(window)) {
    layout.delimiter = options.delimiter ? *options.delimiter : likeliest_delimiter(window);
    top = find_csv_top(file, CsvRows(window, file.is_last(), layout.delimiter), options);
    if (top) break;
  }

  const CsvLine& model = top->model;
  layout.first_line = file.line_of(top->data);
  layout.model_line = file.line_of(model.written);
  layout.has_header = top->has_header;
  layout.follows_title = !top->has_header && top->data.data() != window.data();
  layout.is_chosen = !options.columns.is_all();
  layout.width = model.cells.size();
  layout.most_width = layout.is_chosen ? std::max(layout.width, model.written_cells) : layout.width;
  if (!top->has_header && !options.delimiter) require_clear_delimiter(file, model, layout);
  if (!top->has_header && !options.header.answer) require_clear_data(file, model, layout);
  layout.columns = columns_to_read(file, *top, options.columns, static_cast<Index>(layout.most_width));
  return layout;
}

}  // namespace weft::detail
