#include <weft/core/detail/text/text_file.hpp>

#include <weft/core/error.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

namespace weft::detail {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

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

}  // namespace

TextFile::TextFile(std::string_view operation, const std::string& path)
    : prefix_(std::string(operation) + ": '" + path + "'") {
  read(path);
  decode();
}

void TextFile::read(const std::string& path) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) fail("it is a directory, not a file");
  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot open it: " + std::generic_category().message(errno));

  // A pipe has no size, so the size is only a hint.
  if (const auto size = std::filesystem::file_size(path, error); !error) text_.reserve(size);
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    text_.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail("cannot read it: " + std::generic_category().message(errno));
}

void TextFile::decode() {
  if (const bool big_endian = text_.starts_with("\xFE\xFF"); big_endian || text_.starts_with("\xFF\xFE")) {
    if (text_.size() % 2 != 0) fail("it ends in the middle of a UTF-16 character");
    text_ = from_utf16(text_, big_endian);
  }
  std::size_t start = 0;
  while (text().substr(start).starts_with("\xEF\xBB\xBF")) start += 3;
  text_.erase(0, start);
  if (text_.ends_with('\x1A')) text_.pop_back();  // The end-of-file mark of DOS.
  if (text_.empty()) fail("it is empty");
  if (const auto zero = text_.find('\0'); zero != std::string::npos) {
    fail("it is not text: line " + std::to_string(line_of(text().substr(zero))) +
         " holds a zero byte. Unpack it if it is compressed, or save it as UTF-8 text");
  }
}

Index TextFile::line_of(std::string_view piece) const {
  Index line = 1;
  for (const char* c = text_.data(); c != piece.data(); ++c) {
    if (*c == '\n' || (*c == '\r' && c[1] != '\n')) ++line;
  }
  return line;
}

void TextFile::fail(const std::string& cause) const { throw FileError(prefix_ + ": " + cause); }

void TextFile::fail(std::string_view piece, Index column, const std::string& cause) const {
  throw FileError(prefix_ + ", line " + std::to_string(line_of(piece)) + ", column " + std::to_string(column + 1) +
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
