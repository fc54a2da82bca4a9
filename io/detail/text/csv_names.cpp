#include <weft/io/detail/text/csv_names.hpp>

#include <weft/io/detail/text/number.hpp>

#include <algorithm>
#include <array>
#include <string>

namespace weft::detail {
namespace {

// Beyond ASCII, a character's first byte stands for it. UTF-8 has its dashes, currency signs and full-width digits
// under C2, E2 and EF, and Windows' code pages have theirs below C0.
bool starts_letter(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (byte > 0xC2 && byte != 0xE2 && byte != 0xEF);
}

}  // namespace

bool is_name(std::string_view cell) {
  constexpr std::array<std::string_view, 11> missing{"NA",   "N/A",  "n/a",  "na",   "<NA>",   "#N/A",
                                                     "NULL", "null", "None", "none", "missing"};
  if (is_number(cell) || std::find(missing.begin(), missing.end(), cell) != missing.end()) return false;
  if (cell.starts_with('#') && (cell.ends_with('?') || cell.ends_with('!'))) return false;  // #NAME? or #DIV/0!
  const std::string_view before_digits = cell.substr(0, cell.find_first_of("0123456789"));
  return std::any_of(before_digits.begin(), before_digits.end(), starts_letter);
}

bool counts_from_zero(const CsvRow& row) {
  for (std::size_t i = 0; i < row.size(); ++i)
    if (row[i] != std::to_string(i)) return false;
  return row.size() >= 2;
}

bool labels_a_total(std::string_view label) {
  constexpr std::array<std::string_view, 5> labels{"Total", "TOTAL", "total", "Totals", "Grand Total"};
  return std::ranges::find(labels, label) != labels.end();
}

std::size_t label_columns(const CsvRow& header) {
  return std::find_if(header.begin(), header.end(), [](std::string_view cell) { return !cell.empty(); }) -
         header.begin();
}

bool heads_labelled_rows(const CsvRow& row) {
  const std::size_t labels = label_columns(row);
  if (labels == 0 || labels == row.size()) return false;
  bool named = false;
  for (std::size_t i = labels; i < row.size(); ++i) {
    const bool is_own_number = labels == 1 && row[i] == std::to_string(i - 1);
    if (!is_own_number && is_number(row[i])) return false;
    named = named || is_name(row[i]) || (is_own_number && i + 1 == row.size());
  }
  return named;
}

}  // namespace weft::detail
