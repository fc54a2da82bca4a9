#include <weft/io/detail/text/csv_header.hpp>

#include <weft/io/detail/text/csv_names.hpp>
#include <weft/io/detail/text/number.hpp>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

constexpr std::size_t most_header_lines = 10000;
constexpr std::size_t most_bytes_of_mixed_lines = 1 << 24;

bool has_number(const CsvRow& row) { return std::any_of(row.begin(), row.end(), is_number); }
bool has_name(const CsvRow& row) { return std::any_of(row.begin(), row.end(), is_name); }

// R's write.table quotes names and row labels but not numbers, and gives the labels no cell in the header.
bool lacks_cell_for_labels(const CsvLine& header, const CsvLine& row) {
  const auto is_all_quoted = [](const CsvLine& line) {
    return std::ranges::count(line.written, '"') >= 2 * std::ssize(line.cells);
  };
  const std::string_view label = row.cells.front();
  return row.cells.size() == header.cells.size() + 1 && has_name(header.cells) && is_all_quoted(header) &&
         row.written.starts_with('"') && !is_all_quoted(row) &&
         (!is_number(label) || label.find_first_not_of("0123456789") == std::string_view::npos);
}

void refuse_matrix_market(const TextFile& file, std::string_view first_cell) {
  std::string start(first_cell.substr(0, 15));
  for (char& c : start) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  if (start.starts_with('%') && start.find("matrixmarket") <= 2) file.fail("it is a Matrix Market file, not CSV");
}

class TopFinder {
  using Lines = std::vector<CsvLine>;

 public:
  TopFinder(const TextFile& file, CsvRows rows, const CsvOptions& options)
      : file_(file),
        rows_(rows),
        window_(rows.rest()),
        options_(options),
        names_(std::get_if<ColumnChoice::Names>(&options.columns.value)) {}

  std::optional<CsvTop> find() {
    if (options_.header.answer) return *options_.header.answer ? under_first_row() : from_first_row();
    while (lines_.size() <= most_header_lines && read_line()) {
      if (names_ && lines_.size() > 1 && has_all_names(lines_.end()[-2])) return under(lines_.end()[-2]);
      if (!is_numbers(lines_.end() - 1) || (names_ && has_all_names(lines_.back()))) continue;
      return above(lines_.end() - 1);
    }
    // No row is numbers alone. The first that is not names alone is taken for data, and so will be reported.
    const auto mixed = std::find_if(lines_.begin(), lines_.end(), [&](const CsvLine& line) {
      return (has_number(line.cells) || !has_name(line.cells)) && !heads_labels(line);
    });
    const bool at_limit = lines_.size() > most_header_lines;
    if (mixed != lines_.end() && (at_limit || file_.is_last() || window_.size() > most_bytes_of_mixed_lines))
      return above(mixed);
    if (at_limit) file_.fail("its first 10000 lines hold no rows of numbers. Pass over them with .skip_rows");
    return no_more_rows();
  }

 private:
  bool read_line() {
    CsvRow cells;
    if (!rows_.read(cells)) return false;
    refuse_matrix_market(file_, cells.front());
    require_closed_quotes(file_, cells);
    CsvLine line{std::move(cells), rows_.written(), rows_.written_cells(), rows_.rest()};
    if (!lines_.empty()) {
      CsvLine& last = lines_.back();
      last.before_gap = rows_.follows_gap();
      if (!last.before_gap && lacks_cell_for_labels(last, line))
        last.cells.insert(last.cells.begin(), last.written.substr(0, 0));
    }
    lines_.push_back(std::move(line));
    return true;
  }

  std::optional<CsvTop> no_more_rows() const {
    if (!file_.is_last()) return std::nullopt;
    file_.fail(options_.skip_rows > 0 ? "it holds no rows of numbers after those that .skip_rows passes over"
               : lines_.empty()       ? "it holds no rows of numbers"
                                : "it holds no rows of numbers. If its cells are not split right, give .delimiter");
  }

  static CsvTop under(const CsvLine& header) { return {header, true, header.after}; }

  CsvTop starting_with(Lines::const_iterator row) const {
    return {*row, false, row == lines_.begin() ? window_ : row[-1].after};
  }

  std::optional<CsvTop> from_first_row() { return read_line() ? starting_with(lines_.begin()) : no_more_rows(); }

  std::optional<CsvTop> under_first_row() {
    if (!read_line() || !read_line()) return no_more_rows();
    const CsvLine& header = lines_.front();
    const std::string_view before(window_.data(), header.written.data());
    if (!has_name(header.cells) && before.find('#') != std::string_view::npos) {  // NumPy's savetxt writes `# a,b`.
      file_.fail(header.written, 0,
                 "the header could be this row or the comment above it. Pass over the comment with .skip_rows, and "
                 "let .header say whether this row is one");
    }
    return under(header);
  }

  bool has_all_names(const CsvLine& line) const {
    return !names_->empty() && std::ranges::all_of(*names_, [&](const std::string& name) {
      return std::ranges::count(line.cells, name) > 0;
    });
  }

  /// The cells in the columns that are asked for by number, or else all.
  CsvRow chosen(const CsvLine& line) const {
    const auto* const range = std::get_if<Range>(&options_.columns.value);
    const auto* const numbers = std::get_if<ColumnChoice::Numbers>(&options_.columns.value);
    CsvRow cells;
    const auto take = [&](Index column) {
      if (column >= 0 && column < std::ssize(line.cells)) cells.push_back(line.cells[column]);
    };
    if (numbers) std::ranges::for_each(*numbers, take);
    const Index count = range ? count_within(*range, std::ssize(line.cells)) : 0;
    for (Index i = 0; i < count; ++i) take(range->begin + i * range->step);
    return cells.empty() ? line.cells : cells;
  }

  /// A first line with an empty cell and then numbers, as `,2020,2021`, could be data with a value missing. It cannot
  /// if all columns are read and there is a name in it or below that cell.
  bool heads_labels(const CsvLine& line) const {
    if (heads_labelled_rows(line.cells)) return true;
    if (&line != &lines_.front() || !line.cells.front().empty() || !options_.columns.is_all()) return false;
    CsvRow next;
    return has_name(line.cells) ||
           (CsvRows(line.after, file_.is_last(), rows_.delimiter()).read(next) && is_name(next.front()));
  }

  bool is_numbers(Lines::const_iterator line) const {
    if (heads_labels(*line)) return false;
    CsvRow cells = chosen(*line);
    if (options_.columns.is_all() && line != lines_.begin() && line[-1].cells.size() == cells.size() &&
        heads_labels(line[-1]))
      cells.erase(cells.begin(), cells.begin() + static_cast<Index>(label_columns(line[-1].cells)));
    return has_number(cells) && !has_name(cells);
  }

  /// Sorts the lines above the first row of `data` into titles and a header.
  CsvTop above(Lines::const_iterator data) const {
    // The header is the first line as wide as the data, unless a gap sets it off from another such line.
    const auto could_be_header = [&](const CsvLine& line) {
      if (line.cells.size() != data->cells.size()) return false;
      if (!has_number(line.cells)) return has_name(chosen(line));
      return heads_labels(line) && !data->cells.front().empty();
    };
    auto header = std::find_if(lines_.begin(), data, could_be_header);
    for (auto line = header; line != data && line + 1 != data; ++line) {
      if (line->before_gap && could_be_header(line[1])) header = line + 1;
    }

    // Titles come before it. One such as "Samples,150" or "2024 results" could be damaged data if no header follows.
    const auto is_title = [&](const CsvLine& line) {
      if (!has_number(line.cells)) return header != data || has_name(chosen(line));
      return header != data && is_name(line.cells.front()) &&
             (line.cells.size() != data->cells.size() || line.before_gap);
    };
    if (const auto row = std::find_if_not(lines_.begin(), header, is_title); row != header) return starting_with(row);
    if (header != data) return under(*header);

    // No line is as wide as the data. One that names several columns is a header that the first row does not fit.
    for (auto line = data; line != lines_.begin();) {
      if ((--line)->cells.size() == 1) continue;
      if (line->before_gap) break;
      return under(*line);
    }
    // Where some columns may hold text, a row whose numbers are missing looks like a title.
    return starting_with(options_.columns.is_all() ? data : lines_.begin());
  }

  const TextFile& file_;
  CsvRows rows_;
  std::string_view window_;
  const CsvOptions& options_;
  const ColumnChoice::Names* names_;
  Lines lines_;
};

}  // namespace

std::optional<CsvTop> find_csv_top(const TextFile& file, CsvRows rows, const CsvOptions& options) {
  return TopFinder(file, rows, options).find();
}

void require_closed_quotes(const TextFile& file, const CsvRow& row) {
  for (Index column = 0; const std::string_view cell : row) {
    if (cell.starts_with('"') && cell.find_first_of("\r\n") != std::string_view::npos)
      file.fail(cell, column, excerpt(cell) + " opens a quote that does not close at the end of a cell");
    ++column;
  }
}

}  // namespace weft::detail
