// A text file in memory, whatever program saved it, and errors that point into it.
#pragma once

#include <weft/backends/spaces.hpp>

#include <string>
#include <string_view>

namespace weft::detail {

class TextFile {
 public:
  /// Reads all of `path`. Every message begins with `operation` and the path.
  TextFile(std::string_view operation, const std::string& path);

  /// The contents, with no byte-order mark. UTF-16 has become UTF-8; the bytes of any other encoding are as they were.
  std::string_view text() const { return text_; }

  /// The line, counted from 1, on which a piece of `text()` starts. It takes a scan, so it is for messages only.
  Index line_of(std::string_view piece) const;

  /// Throws a FileError about the whole file.
  [[noreturn]] void fail(const std::string& cause) const;

  /// Throws a FileError about a piece of `text()`. `column` counts from 0 here, and from 1 in the message.
  [[noreturn]] void fail(std::string_view piece, Index column, const std::string& cause) const;

 private:
  void read(const std::string& path);
  void decode();

  std::string prefix_;
  std::string text_;
};

/// `piece` in quotes, cut short and without control characters, for a message.
std::string excerpt(std::string_view piece);

}  // namespace weft::detail
