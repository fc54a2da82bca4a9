#include <weft/io/csv.hpp>

#include <weft/core/error.hpp>
#include <weft/io/detail/files/host_elements.hpp>
#include <weft/io/detail/text/csv_header.hpp>
#include <weft/io/detail/text/csv_rows.hpp>
#include <weft/io/detail/text/decimal_mark.hpp>
#include <weft/io/detail/text/number.hpp>
#include <weft/io/detail/text/number_writer.hpp>
#include <weft/io/detail/text/text_file.hpp>

#include <algorithm>
#include <iterator>
#include <new>
#include <vector>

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

Index count_rows(const TextFile& file, CsvRows rows) {
  Index count = 0;
  for (CsvRow row; rows.read(row); ++count) file.reach(row.front());
  return count;
}

/// Checks every row, and writes those in `kept` to `to`. Gives the number of rows.
template <class T>
Index parse_rows(const TextFile& file, CsvRows rows, const CsvRow& model, Range kept, T* to) {
  DecimalMark mark(file);
  Index count = 0;
  std::vector<int> integers(model.size());
  for (CsvRow row;; ++count) {
    file.reach(rows.rest());
    const bool keeps = count >= kept.begin && count < kept.end;
    if (rows.read_integers(integers)) {
      if (keeps) to = std::transform(integers.begin(), integers.end(), to, [](int i) { return static_cast<T>(i); });
      continue;
    }
    if (!rows.read(row)) break;
    if (count > 0 && rows.empty_row().cells >= model.size())
      file.fail(rows.empty_row().first_cell, 0,
                "all cells of the row are empty. Write nan for missing values, or delete the line");
    const Index width = std::min(std::ssize(row), std::ssize(model));
    for (Index column = 0; column < width; ++column) {
      const std::string_view cell = row[static_cast<std::size_t>(column)];
      const Number<T> number = parse_number<T>(cell);
      if (number.status != Parsed::number) refuse_cell<T>(file, cell, column, number.status);
      mark.note(number, cell, column);
      if (keeps) *to++ = number.value;
    }
    if (row.size() != model.size()) refuse_width(file, row, model);
  }
  mark.check(rows.delimiter());
  return count;
}

}  // namespace

template <CsvElement T>
Handle read_csv(const Stream& stream, const std::string& path, MemoryKind kind, const RowChoice& choice) try {
  const TextFile file("load_csv", path, choice.is_shared());
  CsvRows rows = split_csv(file.text());
  const CsvRow model = skip_csv_header(file, rows);
  const Index cols = std::ssize(model);

  // A row takes a line, and a value two characters. Where it must be exact, the count takes a pass of its own.
  const Index most = std::min(file.lines(), (std::ssize(file.text()) + 1) / (2 * cols));
  const Range kept = choice.is_all() ? Range{0, most} : choice.of(count_rows(file, rows), file.subject());
  const Index room = std::min(kept.end - kept.begin, most);
  file.require_room(room * cols, sizeof(T));
  const Handle table =
      Handle::uninitialized(stream, "weft::load_csv(" + path + ")", {kind, sizeof(T), 2, {room, cols}}, "load_csv");
  T* const to = reinterpret_cast<T*>(acquire_on_host(table.array(), host_stream(), Intent::overwrite));
  const Index count = parse_rows(file, rows, model, Range{kept.begin, kept.begin + room}, to);
  return table.slice("load_csv", {Range{0, std::min(count, room)}, all});
} catch (const std::bad_alloc&) {
  throw MemoryError("load_csv: '" + path + "' does not fit in the host's memory");
}

template Handle read_csv<float>(const Stream&, const std::string&, MemoryKind, const RowChoice&);
template Handle read_csv<double>(const Stream&, const std::string&, MemoryKind, const RowChoice&);

void write_csv(const Stream& stream, const std::string& path, const TypedArray& table) {
  if (table.array.size() == 0)
    throw ShapeError("save_csv: " + label_and_shape(table.array) +
                     " has no elements, which CSV cannot tell; use save_npy");
  const HostElements elements("save_csv", stream, table, true);
  const Array& x = elements.array();
  const Index cols = x.rank == 2 ? x.extents[1] : 1;
  OutputFile file("save_csv", path);
  for (Index i = 0; i < x.extents[0]; ++i) {
    for (Index j = 0; j < cols; ++j)
      write_number(file, elements.type(), x.data + (i * x.strides[0] + j * x.strides[1]) * x.element_size,
                   j + 1 < cols ? ',' : '\n');
  }
  file.commit();
}

}  // namespace weft::detail
