#include <weft/io/csv_options.hpp>

namespace weft::detail {

ColumnChoice::ColumnChoice(All) {}
ColumnChoice::ColumnChoice(Range range) : value(range) {}
ColumnChoice::ColumnChoice(std::initializer_list<Index> numbers) : value(Numbers(numbers)) {}
ColumnChoice::ColumnChoice(std::initializer_list<std::string> names) : value(Names(names)) {}
ColumnChoice::ColumnChoice(const Numbers& numbers) : value(numbers) {}
ColumnChoice::ColumnChoice(const Names& names) : value(names) {}

bool ColumnChoice::is_all() const { return std::holds_alternative<All>(value); }

}  // namespace weft::detail
