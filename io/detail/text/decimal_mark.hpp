// Makes sure that a file has one decimal mark, and that it is not in truth a thousands separator.
#pragma once

#include <weft/io/detail/text/number.hpp>
#include <weft/io/detail/text/text_file.hpp>

#include <string>
#include <string_view>

namespace weft::detail {

class DecimalMark {
 public:
  explicit DecimalMark(const TextFile& file) : file_(file) {}

  template <class T>
  void note(const Number<T>& number, std::string_view cell, Index column) {
    if (number.mark == 0) return;
    if (mark_ == 0) {
      mark_ = number.mark;
      first_ = excerpt(cell);
      line_ = file_.line_of(cell);
      column_ = column;
    }
    if (number.mark != mark_) {
      file_.fail(cell, column,
                 excerpt(cell) + " and " + first_ + " on line " + std::to_string(line_) +
                     " disagree on the decimal mark. Use one mark, and no thousands separators");
    }
    proven_ = proven_ || !number.may_group;
  }

  // Where every number is like 1,234, only the mark that is usual with the delimiter is believed.
  void check(char delimiter) const {
    if (mark_ == 0 || proven_ || mark_ == (delimiter == ';' ? ',' : '.')) return;
    file_.fail(line_, column_,
               first_ + " could have a decimal mark or a thousands separator, and no other number tells " +
                   "which. Remove thousands separators, or give one number a fourth decimal");
  }

 private:
  const TextFile& file_;
  char mark_ = 0;
  bool proven_ = false;
  std::string first_;  // the first number with a mark, and its place
  Index line_ = 0, column_ = 0;
};

}  // namespace weft::detail
