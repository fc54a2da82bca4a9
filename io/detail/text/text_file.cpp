#include <weft/io/detail/text/text_file.hpp>

#include <weft/core/error.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

constexpr std::size_t window_bytes = 1 << 18;  // It stays in cache between the read and the parser.
constexpr std::size_t longest_line = std::size_t{1} << 28;

/// A line ends in LF, or in a CR that no LF follows. `next` is the character after the text, if there is one.
Index count_line_ends(std::string_view text, char next) {
  Index count = 0;
  for (; text.size() > 1; text.remove_prefix(std::min<std::size_t>(text.size() - 1, 128))) {
    unsigned char some = 0;  // A narrow count lets the compiler test many characters at once.
    for (std::size_t i = 0; i < std::min<std::size_t>(text.size() - 1, 128); ++i)
      some =
          static_cast<unsigned char>(some + (int{text[i] == '\n'} | (int{text[i] == '\r'} & int{text[i + 1] != '\n'})));
    count += some;
  }
  return count + (text == "\n" || (text == "\r" && next != '\n') ? 1 : 0);
}

/// The length of the lines that are surely whole. A CR at the very end may yet be followed by LF.
std::size_t length_of_whole_lines(std::string_view text) {
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  const auto last_other = std::find_if_not(text.rbegin(), text.rend(), is_line_end);
  return text.rend() - std::find_if(last_other, text.rend(), is_line_end);
}

}  // namespace

TextFile::TextFile(std::string_view operation, const std::string& path, bool shared)
    : InputFile(operation, path), whole_(read_if_small(shared)), encoding_(*this, first_bytes()) {
  rewind();
  if (window_.empty()) fail("it is empty");
}

// The size that the system gives for one of its own small files, as in /proc, is not that of the contents.
std::optional<std::string> TextFile::read_if_small(bool shared) const {
  if (shared && !size()) fail("it is a pipe or a device, so each Part would see different bytes. Save it as a file");
  if (size() > Index{window_bytes}) return std::nullopt;
  return read_rest();
}

std::string TextFile::first_bytes() const {
  if (whole_) return whole_->substr(0, 4);
  std::string start(4, '\0');
  read_at(0, reinterpret_cast<std::byte*>(start.data()), 4);
  return start;
}

void TextFile::rewind() {
  offset_ = 0;
  first_line_ = 1;
  buffer_.clear();
  window_ = buffer_;
  read_on(window_);
  while (window_.starts_with("\xEF\xBB\xBF")) window_.remove_prefix(3);
}

void TextFile::append(std::size_t count) {
  const std::size_t first = buffer_.size();
  const Index taken = std::min(static_cast<Index>(count), bytes() - offset_);
  if (whole_) {
    buffer_.append(*whole_, offset_, taken);
  } else {
    buffer_.resize(first + taken);
    read_at(offset_, reinterpret_cast<std::byte*>(buffer_.data() + first), taken);
  }
  const bool are_last = offset_ + taken == bytes();
  if (are_last) require_unchanged();
  offset_ += static_cast<Index>(encoding_.decode(buffer_, first, are_last));
  window_ = buffer_;
  if (const auto zero = window_.find('\0', first); zero != std::string_view::npos) {
    fail("it is not text: line " + std::to_string(line_of(window_.substr(zero))) +
         " holds a zero byte. Unpack it if it is compressed, or save it as UTF-8 text");
  }
}

std::string_view TextFile::read_on(std::string_view rest) {
  first_line_ = line_of(rest);
  buffer_.erase(0, rest.data() - buffer_.data());
  std::size_t length = 0;
  do {
    if (buffer_.size() > longest_line)
      fail("line " + std::to_string(first_line_) + " is over the limit of 256 MiB, or opens a quote that stays open");
    // Doubling keeps the time linear for a reader that starts again on what it could not finish.
    append(std::min(std::max(window_bytes, buffer_.size()), longest_line + 4 - buffer_.size()));
    length = is_last() ? buffer_.size() : length_of_whole_lines(buffer_);
  } while (length <= rest.size() && !is_last());
  window_ = window_.substr(0, length);
  if (is_last() && window_.ends_with('\x1A')) window_.remove_suffix(1);  // The end-of-file mark of DOS.
  return window_;
}

std::string_view TextFile::start_at(Index line) {
  if (line < first_line_) rewind();
  const auto end = [&] { return window_.substr(window_.size()); };
  while (!is_last() && line_of(end()) <= line) read_on(end());
  std::string_view rest = window_;
  for (Index at = first_line_; at < line && !rest.empty(); ++at) {
    rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size() - 1));
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  }
  return rest;
}

Index TextFile::count_lines() {
  while (!is_last()) read_on(window_.substr(window_.size()));
  return line_of(window_.substr(window_.size()));
}

Index TextFile::line_of(std::string_view piece) const {
  const auto at = static_cast<std::size_t>(piece.data() - window_.data());
  return first_line_ + count_line_ends(window_.substr(0, at), at < window_.size() ? window_[at] : '\0');
}

void TextFile::fail(Index line, Index column, const std::string& cause) const {
  throw FileError(subject() + ", line " + std::to_string(line) + ", column " + std::to_string(column + 1) + ": " +
                  cause);
}

std::string excerpt(std::string_view piece) {
  std::size_t length = std::min<std::size_t>(piece.size(), 40);
  while (length > 0 && length < piece.size() && (piece[length] & 0xC0) == 0x80) --length;  // Keep characters whole.
  std::string text(piece.substr(0, length));
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return "'" + text + (length < piece.size() ? "...'" : "'");
}

}  // namespace weft::detail
