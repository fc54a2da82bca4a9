#include <weft/io/csv.hpp>

#include <weft/core/detail/widening.hpp>
#include <weft/core/error.hpp>
#include <weft/io/detail/files/host_elements.hpp>
#include <weft/io/detail/text/csv_header.hpp>
#include <weft/io/detail/text/csv_layout.hpp>
#include <weft/io/detail/text/csv_names.hpp>
#include <weft/io/detail/text/csv_rows.hpp>
#include <weft/io/detail/text/decimal_mark.hpp>
#include <weft/io/detail/text/number.hpp>
#include <weft/io/detail/text/number_writer.hpp>
#include <weft/io/detail/text/text_file.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <new>
#include <vector>

namespace weft::detail {
namespace {

/// One pass through the rows of data.
class CsvData {
 public:
  CsvData(TextFile& file, const CsvLayout& layout)
      : file_(file), layout_(layout), rows_(rows_in(file.start_at(layout.first_line))) {}

  Index count_rows() {
    while (read()) ++count_;
    return count_;
  }

  /// Checks every row, and writes those in `kept` to `to`. Gives the number of rows. Doubtful lines after the last one
  /// matter only if the caller `needs_all_rows`.
  template <class T>
  Index parse(Range kept, bool needs_all_rows, T* to) {
    DecimalMark mark(file_);
    std::vector<int> integers(layout_.width);
    const bool may_be_integers = layout_.width == layout_.most_width;
    const bool has_labels = !layout_.is_chosen && layout_.columns.size() < layout_.width;
    for (;; ++count_) {
      const bool keeps = count_ >= kept.begin && count_ < kept.end;
      if (may_be_integers && rows_.read_integers(integers)) {
        const auto value = [&](Index column) { return static_cast<T>(integers[column]); };
        if (keeps) to = std::transform(layout_.columns.begin(), layout_.columns.end(), to, value);
        continue;
      }
      const bool at_end = !read();
      if (!at_end || needs_all_rows) require_no_row_skipped(at_end);
      if (at_end) break;
      if (layout_.is_chosen || has_labels) require_closed_quotes(file_, row_);
      if (has_labels && count_ > 0 && labels_a_total(row_.front())) refuse_total();
      for (const Index column : layout_.columns) {
        if (column >= std::ssize(row_)) refuse_missing(column);
        const std::string_view cell = row_[column];
        const Number<T> number = parse_number<T>(cell);
        if (number.status != Parsed::number) refuse_cell(column, number.status, sizeof(T) == 4 ? "float" : "double");
        mark.note(number, cell, column);
        if (keeps) *to++ = number.value;
      }
      if (!fits()) refuse_width();
    }
    mark.check(layout_.delimiter);
    return count_;
  }

 private:
  CsvRows rows_in(std::string_view window) const { return {window, file_.is_last(), layout_.delimiter, layout_.width}; }

  bool read() {
    while (!rows_.read(row_)) {
      if (file_.is_last()) return false;
      rows_ = rows_in(file_.read_on(rows_.rest()));
    }
    return true;
  }

  /// A last column that is not read may be empty.
  std::size_t cells() const { return layout_.is_chosen ? rows_.written_cells() : row_.size(); }
  bool fits() const { return cells() >= layout_.width && row_.size() <= layout_.most_width; }

  /// To pass over a line that may be a row would move all later rows up.
  void require_no_row_skipped(bool at_end) const {
    CsvRow line;
    for (CsvRows lines(rows_.skipped(), true, layout_.delimiter); lines.read_line(line);) {
      const auto refuse = [&](const std::string& cause) {
        const bool is_top = count_ == 0;
        file_.fail(line.front(), 0,
                   cause + (is_top ? "pass over it with " + skip_option(line.front()) : "delete the line"));
      };
      if (line.front().starts_with('#')) {
        if (could_be_labelled_row(line))
          refuse(excerpt(line.front()) + " could begin a comment or label a row. Put a label in double quotes, or ");
      } else if (line.size() < layout_.width || (count_ == 0 && layout_.follows_title)) {
        continue;
      } else if (line.size() > 1) {  // as pandas writes a row of missing values
        refuse(std::string("all cells of the row are empty. Write nan for missing values, ") +
               (at_end ? "ask for a Range of the rows, or " : "or "));
      } else if (!at_end && (count_ > 0 || layout_.has_header)) {
        refuse("in a single column, a blank line could be a missing value. Write nan for that, or ");
      }
    }
  }

  /// Where the first cell is read as a number, a # before it can only make the line a comment.
  bool could_be_labelled_row(const CsvRow& line) const {
    const auto is_text = [&](Index column) {
      return column == 0 || (column < std::ssize(line) && is_name(line[column]));
    };
    const auto is_empty = [](std::string_view cell) { return cell.empty(); };
    return line.size() >= layout_.width && std::ranges::none_of(layout_.columns, is_text) &&
           std::all_of(line.begin() + std::min(std::ssize(line), static_cast<Index>(layout_.most_width)), line.end(),
                       is_empty);
  }

  std::string skip_option(std::string_view last) const { return ".skip_rows = " + std::to_string(file_.line_of(last)); }

  [[noreturn]] void refuse_cell(Index column, Parsed status, const char* type) const {
    const std::string_view cell = row_[column];
    if (status == Parsed::too_large) file_.fail(cell, column, excerpt(cell) + " is out of the range of " + type);
    std::string text = cell.empty() ? "the cell is empty" : excerpt(cell) + " is not a number";
    text += ". Write nan for a missing value, or leave the column out with .columns";
    if (count_ == 0) {
      const bool is_top = !layout_.has_header && !layout_.follows_title;
      text += std::string(". If this line is no data, give ") + (is_top ? ".header = true or " : "") +
              skip_option(row_.back()) + "; if it is not split right, .delimiter";
    }
    file_.fail(cell, column, text);
  }

  [[noreturn]] void refuse_total() const {
    file_.fail(row_.front(), 0,
               "the row " + excerpt(row_.front()) +
                   " could be a total of the others. Delete it, or give .columns to read it as data");
  }

  [[noreturn]] void refuse_missing(Index column) const {
    if (!fits()) refuse_width();
    file_.fail(row_.back(), column, "the cell is empty. Write nan for a missing value, or leave it out of .columns");
  }

  [[noreturn]] void refuse_width() const {
    const bool is_short = cells() < layout_.width;
    std::string text = std::string("the row is too ") + (is_short ? "short" : "long") + ": it has " +
                       std::to_string(row_.size()) + (row_.size() == 1 ? " value" : " values") + ", but line " +
                       std::to_string(layout_.model_line) + " has " + std::to_string(layout_.width);
    if (is_short && rows_.written_cells() >= layout_.width) {
      text += ". Write nan for a missing value, or leave the column out with .columns";
    } else if (count_ == (layout_.has_header ? 0 : 1)) {
      text += ". If that line is no part of the table, give .skip_rows = " + std::to_string(layout_.model_line) +
              "; if the lines are not split right, .delimiter";
    }
    const std::size_t column = is_short ? row_.size() : layout_.most_width;
    file_.fail(row_[std::min(column, row_.size() - 1)], static_cast<Index>(column), text);
  }

  TextFile& file_;
  const CsvLayout& layout_;
  CsvRows rows_;
  CsvRow row_;
  Index count_ = 0;
};

/// Whether the first row is 0, 1, 2 and so on, which in plain digits could be taken for a header.
bool begins_by_counting(const HostElements& elements, Index cols) {
  const Array& x = elements.array();
  bool counts = cols >= 2;
  with_wide_type(elements.type(), [&]<class Wide>(Wide value) {
    for (Index j = 0; j < cols && counts; ++j) {
      load_wide(elements.type(), x.data + j * x.strides[1] * x.element_size, 0, 1, &value);
      if constexpr (!has_parts<Wide>) counts = value == static_cast<Wide>(j) && !std::signbit(value);
    }
  });
  return counts;
}

}  // namespace

template <CsvElement T>
Handle read_csv(const Stream& stream, const std::string& path, MemoryKind kind, const CsvOptions& options,
                const RowChoice& choice) try {
  TextFile file("load_csv", path, choice.is_shared());
  const CsvLayout layout = find_csv_layout(file, options);
  const Index cols = std::ssize(layout.columns), width = static_cast<Index>(layout.width);

  // A row takes a line, a cell its delimiter, and a number a digit. An exact count takes a slower pass.
  const Index least_bytes = width + (layout.is_chosen ? 0 : cols);
  const Index most = choice.is_all() ? file.count_lines() : CsvData(file, layout).count_rows();
  const Range kept = choice.of(most, file.subject());
  const Index room = std::min(kept.end - kept.begin, (file.bytes() + 1) / least_bytes);
  file.require_room(room * cols, sizeof(T));
  const Handle table =
      Handle::uninitialized(stream, "weft::load_csv(" + path + ")", {kind, sizeof(T), 2, {room, cols}}, "load_csv");
  T* const to = reinterpret_cast<T*>(acquire_on_host(table.array(), host_stream(), Intent::overwrite));
  const Index count = CsvData(file, layout).parse(Range{kept.begin, kept.begin + room}, !choice.is_range(), to);
  if (choice.is_all() ? count > room : count != most) file.fail("it changed while it was read");
  return table.slice("load_csv", {Range{0, std::min(count, room)}, all});
} catch (const std::bad_alloc&) {
  throw MemoryError("load_csv: '" + path + "' does not fit in the host's memory");
}

template Handle read_csv<float>(const Stream&, const std::string&, MemoryKind, const CsvOptions&, const RowChoice&);
template Handle read_csv<double>(const Stream&, const std::string&, MemoryKind, const CsvOptions&, const RowChoice&);

void write_csv(const Stream& stream, const std::string& path, const TypedArray& table) {
  if (table.array.size() == 0)
    throw ShapeError("save_csv: " + label_and_shape(table.array) +
                     " has no elements, which CSV cannot tell; use save_npy");
  const HostElements elements("save_csv", stream, table, true);
  const Array& x = elements.array();
  const Index cols = x.rank == 2 ? x.extents[1] : 1;
  OutputFile file("save_csv", path);
  const bool marks_zero = begins_by_counting(elements, cols);
  if (marks_zero) file.write("0.0,");
  for (Index i = 0; i < x.extents[0]; ++i) {
    for (Index j = i == 0 && marks_zero ? 1 : 0; j < cols; ++j)
      write_number(file, elements.type(), x.data + (i * x.strides[0] + j * x.strides[1]) * x.element_size,
                   j + 1 < cols ? ',' : '\n');
  }
  file.commit();
}

}  // namespace weft::detail
