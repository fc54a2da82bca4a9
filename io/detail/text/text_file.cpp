#include <weft/io/detail/text/text_file.hpp>

#include <weft/core/error.hpp>

#include <sys/mman.h>

#include <algorithm>

namespace weft::detail {
namespace {

constexpr std::size_t longest_line = std::size_t{1} << 28;

// Characters beyond U+FFFF, which no number holds, come out as two question marks.
std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::string text;
  const auto put = [&](unsigned byte) { text.push_back(static_cast<char>(byte)); };
  const auto byte = [&](std::size_t i) -> unsigned { return static_cast<unsigned char>(bytes[i]); };
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const unsigned unit = big_endian ? byte(i) << 8 | byte(i + 1) : byte(i + 1) << 8 | byte(i);
    if (unit < 0x80) {
      put(unit);
    } else if (unit < 0x800) {
      put(0xC0 | unit >> 6);
      put(0x80 | (unit & 0x3F));
    } else if (unit >= 0xD800 && unit < 0xE000) {
      put('?');
    } else {
      put(0xE0 | unit >> 12);
      put(0x80 | (unit >> 6 & 0x3F));
      put(0x80 | (unit & 0x3F));
    }
  }
  return text;
}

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

}  // namespace

TextFile::TextFile(std::string_view operation, const std::string& path, bool shared) : InputFile(operation, path) {
  if (shared && !size()) fail("it is a pipe or a device, so each Part would see different bytes. Save it as a file");
  load();
  decode();
  survey();
}

void TextFile::Unmap::operator()(char* data) const { munmap(data, bytes); }

void TextFile::load() {
  const auto bytes = static_cast<std::size_t>(size().value_or(0));
  auto* const mapped = bytes > window ? mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, descriptor(), 0) : MAP_FAILED;
  if (mapped == MAP_FAILED) {  // NOLINT(performance-no-int-to-ptr)
    text_ = copy_ = read_rest();
  } else {
    mapping_ = {static_cast<char*>(mapped), Unmap{bytes}};
    text_ = {kept_from_ = mapping_.get(), bytes};
  }
}

void TextFile::decode() {
  if (const bool big_endian = text_.starts_with("\xFE\xFF"); big_endian || text_.starts_with("\xFF\xFE")) {
    if (text_.size() % 2 != 0) fail("it ends in the middle of a UTF-16 character");
    require_room(std::ssize(text_), 2);
    text_ = copy_ = from_utf16(text_, big_endian);
    mapping_.reset();
  }
  while (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  if (text_.ends_with('\x1A')) text_.remove_suffix(1);  // The end-of-file mark of DOS.
  if (text_.empty()) fail("it is empty");
}

void TextFile::survey() {
  std::size_t line_start = 0;
  for (std::size_t at = 0; at < text_.size(); at += window) {
    const std::string_view piece = text_.substr(at, window);
    reach(piece);
    if (const auto zero = piece.find('\0'); zero != std::string_view::npos) {
      fail("it is not text: line " + std::to_string(lines_ + count_line_ends(piece.substr(0, zero), '\0')) +
           " holds a zero byte. Unpack it if it is compressed, or save it as UTF-8 text");
    }
    const Index ends = count_line_ends(piece, at + window < text_.size() ? text_[at + window] : '\0');
    if (at + (ends > 0 ? piece.find_first_of("\r\n") : piece.size()) - line_start > longest_line + 1)
      fail("line " + std::to_string(lines_) + " is over the limit of 256 MiB");
    if (ends > 0) line_start = at + piece.find_last_of("\r\n");
    lines_ += ends;
  }
}

void TextFile::move_window(const char* to) const {
  // A reader that goes back starts again, so nothing of its last round is kept.
  const std::size_t from = (kept_from_ - mapping_.get()) / window * window;
  const std::size_t end = to < kept_from_ ? mapping_.get_deleter().bytes : (to - mapping_.get()) / window * window;
  madvise(mapping_.get() + from, end - from, MADV_DONTNEED);
  kept_from_ = to;
}

Index TextFile::line_of(std::string_view piece) const {
  const auto at = static_cast<std::size_t>(piece.data() - text_.data());
  return 1 + count_line_ends(text_.substr(0, at), at < text_.size() ? text_[at] : '\0');
}

void TextFile::fail(std::string_view piece, Index column, const std::string& cause) const {
  throw FileError(subject() + ", line " + std::to_string(line_of(piece)) + ", column " + std::to_string(column + 1) +
                  ": " + cause);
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
