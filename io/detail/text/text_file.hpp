// The text of a file, whatever program saved it, and errors that point into it.
#pragma once

#include <weft/io/detail/files/input_file.hpp>
#include <weft/io/detail/text/encoding.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace weft::detail {

/// A window of whole lines that moves through the file, so that a reader which keeps a few rows need not hold them all.
/// A piece of the window lasts until it moves. Moving throws FileError if the file is not text, has a line of over
/// 256 MiB, or has changed since it was opened.
class TextFile : public InputFile {
 public:
  /// Throws FileError if the file is empty, or is a pipe that other processes read too.
  TextFile(std::string_view operation, const std::string& path, bool shared);

  /// Moves the window to a line, counted from 1, and gives it from there on. It is empty beyond the last line.
  std::string_view start_at(Index line);

  /// Whether the window reaches the end of the file.
  bool is_last() const { return offset_ == bytes(); }

  /// Moves on, and gives the new window: `rest`, which ends the present one, and more lines.
  std::string_view read_on(std::string_view rest);

  /// Goes through the whole file. What follows the last line end counts as a line.
  Index count_lines();

  /// The file holds no more ASCII characters than this.
  Index bytes() const { return whole_ ? std::ssize(*whole_) : size().value_or(0); }

  /// The line on which a piece of the window starts. It takes a scan of the window.
  Index line_of(std::string_view piece) const;

  using InputFile::fail;

  /// Throws a FileError about a place. `column` counts from 0 here, and from 1 in the message.
  [[noreturn]] void fail(Index line, Index column, const std::string& cause) const;
  [[noreturn]] void fail(std::string_view piece, Index column, const std::string& cause) const {
    fail(line_of(piece), column, cause);
  }

 private:
  std::optional<std::string> read_if_small(bool shared) const;
  std::string first_bytes() const;
  void rewind();
  void append(std::size_t count);

  std::optional<std::string> whole_;  // the bytes of a pipe or a small file
  Encoding encoding_;
  Index offset_ = 0;         // of the first byte that is not yet in `buffer_`
  std::string buffer_;       // the window, and the start of the next line
  std::string_view window_;  // with no byte-order mark
  Index first_line_ = 1;
};

/// `piece` in quotes, cut short and without control characters, for a message.
std::string excerpt(std::string_view piece);

}  // namespace weft::detail
