// The text of a file, whatever program saved it, and errors that point into it.
#pragma once

#include <weft/io/detail/files/input_file.hpp>

#include <memory>
#include <string>
#include <string_view>

namespace weft::detail {

/// A large file is mapped, so that a reader which keeps a few of its rows need not hold them all.
class TextFile : public InputFile {
 public:
  /// Throws FileError if the file is empty, is not text, or has a line of over 256 MiB, or if it is a pipe that
  /// other processes read too.
  TextFile(std::string_view operation, const std::string& path, bool shared);

  /// The contents, with no byte-order mark. UTF-16 has become UTF-8; the bytes of any other encoding are as they were.
  std::string_view text() const { return text_; }

  Index lines() const { return lines_; }

  /// Says that a reader has come as far as this piece of `text()`. What lies behind it leaves memory, but stays
  /// readable.
  void reach(std::string_view piece) const {
    if (mapping_ && static_cast<std::size_t>(piece.data() - kept_from_) > window) move_window(piece.data());
  }

  /// The line, counted from 1, on which a piece of `text()` starts. It takes a scan, so it is for messages only.
  Index line_of(std::string_view piece) const;

  using InputFile::fail;

  /// Throws a FileError about a piece of `text()`. `column` counts from 0 here, and from 1 in the message.
  [[noreturn]] void fail(std::string_view piece, Index column, const std::string& cause) const;

 private:
  static constexpr std::size_t window = 1 << 20;

  struct Unmap {
    std::size_t bytes;
    void operator()(char* data) const;
  };

  void load();
  void decode();
  void survey();
  void move_window(const char* to) const;

  std::unique_ptr<char, Unmap> mapping_{nullptr, Unmap{0}};
  std::string copy_;
  std::string_view text_;
  mutable const char* kept_from_ = nullptr;
  Index lines_ = 1;
};

/// `piece` in quotes, cut short and without control characters, for a message.
std::string excerpt(std::string_view piece);

}  // namespace weft::detail
