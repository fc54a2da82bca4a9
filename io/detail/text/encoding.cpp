#include <weft/io/detail/text/encoding.hpp>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <iterator>

namespace weft::detail {
namespace {

struct ByteOrderMark {
  std::string_view bytes;
  const char* encoding;
};

/// The first begins as the third does.
constexpr ByteOrderMark byte_order_marks[] = {{{"\xFF\xFE\0\0", 4}, "UTF-32LE"},
                                              {{"\0\0\xFE\xFF", 4}, "UTF-32BE"},
                                              {"\xFF\xFE", "UTF-16LE"},
                                              {"\xFE\xFF", "UTF-16BE"}};

}  // namespace

Encoding::Encoding(const InputFile& file, std::string_view start) : file_(file) {
  const auto* const mark =
      std::ranges::find_if(byte_order_marks, [&](const ByteOrderMark& m) { return start.starts_with(m.bytes); });
  if (mark == std::end(byte_order_marks)) return;
  name_ = mark->encoding;
  iconv_t converter = iconv_open("UTF-8", mark->encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) file.fail("cannot read " + name_ + ": " + system_cause());
  converter_.reset(converter);
}

std::size_t Encoding::decode(std::string& text, std::size_t first, bool are_last) const {
  if (!converter_) return text.size() - first;
  std::string bytes = text.substr(first);
  std::size_t unused = bytes.size(), room = 2 * bytes.size();
  text.resize(first + room);
  char *from = bytes.data(), *to = text.data() + first;
  if (iconv(converter_.get(), &from, &unused, &to, &room) == static_cast<std::size_t>(-1)) {
    if (errno != EINVAL) file_.fail("it is not the " + name_ + " that its byte-order mark names");
    if (are_last) file_.fail("it ends in the middle of a " + name_ + " character");
  }
  text.resize(text.size() - room);
  return bytes.size() - unused;
}

}  // namespace weft::detail
