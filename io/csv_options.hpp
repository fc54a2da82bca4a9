// What a caller can say about a CSV file.
#pragma once

#include <weft/core/range.hpp>

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace weft {
namespace detail {

/// `true`, `false` or unsaid. It takes no integer, because pandas' `header=0` means `true`.
struct YesOrNo {
  YesOrNo() = default;

  template <std::same_as<bool> Bool>
  YesOrNo(Bool yes) : answer(yes) {}

  std::optional<bool> answer;
};

/// All columns, a Range of them, or a list of their numbers or of their names.
struct ColumnChoice {
  using Numbers = std::vector<Index>;
  using Names = std::vector<std::string>;

  // Were they inline, each file that includes this would compile the std::variant.
  ColumnChoice(All = {});
  ColumnChoice(Range range);
  ColumnChoice(std::initializer_list<Index> numbers);
  ColumnChoice(std::initializer_list<std::string> names);
  ColumnChoice(const Numbers& numbers);
  ColumnChoice(const Names& names);

  template <std::integral I>
  ColumnChoice(const std::vector<I>& numbers) : ColumnChoice(Numbers(numbers.begin(), numbers.end())) {}

  bool is_all() const;

  std::variant<All, Range, Numbers, Names> value;
};

}  // namespace detail

/// What is left unsaid is found from the file: `load_csv<double>(path, {.skip_rows = 1, .columns = {0, 2}})`.
struct CsvOptions {
  /// Whether the first row names the columns. Either answer also says that there is no title above it.
  detail::YesOrNo header{};

  /// Lines at the top to pass over, whatever they hold.
  Index skip_rows = 0;

  /// ' ' stands for any run of spaces.
  std::optional<char> delimiter{};

  /// The columns to read, in this order: `Range{1, 5}`, `{3, 0}` or `{"mass", "age"}`. Numbers count the file's cells
  /// from 0, row labels too. The other columns may hold anything.
  detail::ColumnChoice columns{};
};

}  // namespace weft
