#include <weft/core/csv.hpp>

#include <weft/core/detail/text/csv_header.hpp>
#include <weft/core/detail/text/csv_rows.hpp>
#include <weft/core/detail/text/decimal_mark.hpp>
#include <weft/core/detail/text/number.hpp>
#include <weft/core/detail/text/text_file.hpp>
#include <weft/core/error.hpp>

#include <iterator>
#include <new>

namespace weft::detail {
namespace {

template <class T>
[[noreturn]] void refuse_cell(const TextFile& file, std::string_view cell, Index column, Parsed status) {
  if (cell.empty()) file.fail(cell, column, "the cell is empty. Write nan for a missing value");
  if (status == Parsed::not_a_number) file.fail(cell, column, excerpt(cell) + " is not a number");
  file.fail(cell, column, excerpt(cell) + " is out of the range of " + (sizeof(T) == 4 ? "float" : "double"));
}

[[noreturn]] void refuse_width(const TextFile& file, const CsvRow& row, const CsvRow& model) {
  const std::string widths = ": it has " + std::to_string(row.size()) + (row.size() == 1 ? " value" : " values") +
                             ", but line " + std::to_string(file.line_of(model.front())) + " has " +
                             std::to_string(model.size());
  if (row.size() < model.size()) file.fail(row.back(), std::ssize(row), "the row is too short" + widths);
  file.fail(row[model.size()], std::ssize(model), "the row is too long" + widths);
}

template <class T>
CsvTable<T> parse_table(const TextFile& file) {
  const std::string_view text = file.text();
  CsvRows rows = split_csv(text);
  const CsvRow model = skip_csv_header(file, rows);

  CsvTable<T> table;
  table.columns = std::ssize(model);
  // A row to a line, but no more values than the text has room for.
  std::size_t lines = 1;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++lines;
  table.values.reserve(std::min(lines, text.size() / (2 * model.size()) + 1) * model.size());

  DecimalMark mark(file);
  for (CsvRow row; rows.read(row); ++table.rows) {
    const Index width = std::min(std::ssize(row), std::ssize(model));
    for (Index column = 0; column < width; ++column) {
      const std::string_view cell = row[static_cast<std::size_t>(column)];
      const Number<T> number = parse_number<T>(cell);
      if (number.status != Parsed::number) refuse_cell<T>(file, cell, column, number.status);
      mark.note(number, cell, column);
      table.values.push_back(number.value);
    }
    if (row.size() != model.size()) refuse_width(file, row, model);
  }
  mark.check(rows.delimiter());
  return table;
}

}  // namespace

template <class T>
CsvTable<T> read_csv(const std::string& path) {
  try {
    return parse_table<T>(TextFile("load_csv", path));
  } catch (const std::bad_alloc&) {
    throw MemoryError("load_csv: '" + path + "' does not fit in the host's memory");
  }
}

template CsvTable<float> read_csv(const std::string&);
template CsvTable<double> read_csv(const std::string&);

}  // namespace weft::detail
