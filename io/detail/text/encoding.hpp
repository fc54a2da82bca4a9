// Turns the bytes of a file into text.
#pragma once

#include <weft/io/detail/files/input_file.hpp>

#include <iconv.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft::detail {

/// UTF-16 or UTF-32 where a byte-order mark says so. Other bytes are text as they are: UTF-8 and the 8-bit code pages
/// agree on digits and delimiters.
class Encoding {
 public:
  /// `start` is the file's first four bytes, or more.
  Encoding(const InputFile& file, std::string_view start);

  /// Replaces the bytes of `text` from `first` on by UTF-8. Gives how many it used: the rest begin a character that
  /// goes on after them, which is a FileError if they are the file's last.
  std::size_t decode(std::string& text, std::size_t first, bool are_last) const;

 private:
  const InputFile& file_;
  std::string name_;
  std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter_{nullptr, iconv_close};
};

}  // namespace weft::detail
