#include <weft/io/detail/files/npy_header.hpp>

#include <weft/io/detail/text/text_file.hpp>

#include <algorithm>
#include <bit>
#include <charconv>
#include <iterator>
#include <set>
#include <string_view>

namespace weft::detail {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr Index longest_npy_header = 1 << 20;
constexpr char own_byte_order = std::endian::native == std::endian::little ? '<' : '>';

struct NpyType {
  std::string_view code;
  const char* name;
  int size;
};

/// In the order of ElementType.
constexpr NpyType npy_types[] = {
    {"b1", "bool", 1},   {"i1", "int8", 1},    {"i2", "int16", 2},   {"i4", "int32", 4},     {"i8", "int64", 8},
    {"u1", "uint8", 1},  {"u2", "uint16", 2},  {"u4", "uint32", 4},  {"u8", "uint64", 8},    {"f2", "float16", 2},
    {"", "bfloat16", 2}, {"f4", "float32", 4}, {"f8", "float64", 8}, {"c8", "complex64", 8}, {"c16", "complex128", 16}};

/// Reads {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), } in any order and spacing.
class NpyDictionary {
 public:
  NpyDictionary(const InputFile& file, std::string_view text) : file_(file), text_(text), rest_(text) {}

  NpyHeader read() {
    NpyHeader header;
    std::set<std::string_view> keys;
    expect("{");
    read_items("}", [&] {
      const std::string_view key = quoted();
      if (!keys.insert(key).second) file_.fail("its header has " + excerpt(key) + " twice");
      expect(":");
      read_value(key, header);
    });
    if (keys.size() < 3) file_.fail("its header lacks one of 'descr', 'fortran_order' and 'shape'");
    skip_blanks();
    if (!rest_.empty()) refuse("the end");
    return header;
  }

 private:
  void read_value(std::string_view key, NpyHeader& header) {
    if (key == "descr") {
      read_type(header);
    } else if (key == "fortran_order") {
      header.order = take("True") ? Order::column_major : Order::row_major;
      if (header.order == Order::row_major && !take("False")) refuse("True or False");
    } else if (key == "shape") {
      expect("(");
      read_items(")", [&] { header.shape.push_back(extent()); });
    } else {
      file_.fail("its header has the unknown key " + excerpt(key));
    }
  }

  void read_type(NpyHeader& header) {
    if (take("[")) file_.fail("it holds records. Save each field as an array of its own");
    const std::string_view text = quoted();
    const bool has_order = text.find_first_of("<>|=") == 0;
    const std::string_view code = text.substr(has_order ? 1 : 0);
    const auto* const found = std::ranges::find(npy_types, code, &NpyType::code);
    if (code.empty() || found == std::end(npy_types))
      file_.fail("it holds elements of type " + excerpt(text) + ", which weft does not have");
    header.type = static_cast<ElementType>(found - npy_types);
    header.element_size = found->size;
    header.swapped = text[0] == (own_byte_order == '<' ? '>' : '<') && found->size > 1;
  }

  template <class Read>
  void read_items(std::string_view closer, Read read_one) {
    while (!take(closer)) {
      read_one();
      if (!take(",")) return expect(closer);
    }
  }

  Index extent() {
    skip_blanks();
    Index number = -1;
    const char* const stop = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number).ptr;
    if (number < 0) refuse("an extent");
    rest_.remove_prefix(stop - rest_.data());
    take("L");  // as Python 2 wrote long integers
    return number;
  }

  std::string_view quoted() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t length = rest_.find(quote);
    if (quote == '\0' || length == std::string_view::npos) refuse("a string in quotes");
    return std::exchange(rest_, rest_.substr(length + 1)).substr(0, length);
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool take(std::string_view word) {
    skip_blanks();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) refuse(excerpt(word));
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    file_.fail("its header has " + (rest_.empty() ? "nothing" : excerpt(rest_)) + " at column " +
               std::to_string(text_.size() - rest_.size() + 1) + ", where " + wanted + " should be");
  }

  const InputFile& file_;
  std::string_view text_, rest_;
};

/// Up to that many bytes.
std::string bytes_at(const InputFile& file, Index offset, Index most) {
  std::string bytes(std::min(most, file.size().value_or(0) - offset), '\0');
  file.read_at(offset, reinterpret_cast<std::byte*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

void require_promised_data(const InputFile& file, const NpyHeader& header) {
  Index bytes = header.element_size;
  for (const Index extent : header.shape) {
    if (extent > (Index{1} << 56) / bytes) file.fail("no file can hold an array of the shape in its header");
    bytes *= std::max<Index>(extent, 1);
  }
  if (std::ranges::count(header.shape, 0) > 0) bytes = 0;
  const Index held = file.size().value_or(0) - header.data_offset;
  // Arrays can be saved one after another into one file.
  if (held == bytes || (held > bytes && bytes_at(file, header.data_offset + bytes, 6) == npy_magic)) return;
  file.fail("its header promises " + std::to_string(bytes) + " bytes of data, but it holds " + std::to_string(held));
}

}  // namespace

NpyHeader read_npy_header(const InputFile& file) {
  if (!file.size()) file.fail("it is a pipe or a device, not a file");
  const std::string start = bytes_at(file, 0, 12);
  if (start.empty()) file.fail("it is empty");
  if (start.starts_with("PK")) file.fail("it is a zip archive, such as .npz. Unpack it, and load an array in it");
  if (!start.starts_with(npy_magic)) file.fail("it does not begin as a .npy file does");
  if (start.size() < 12) file.fail("it ends in its header");
  const auto byte = [&](Index i) { return Index{static_cast<unsigned char>(start[i])}; };
  if (byte(6) < 1 || byte(6) > 3 || byte(7) != 0)
    file.fail("it has version " + std::to_string(byte(6)) + "." + std::to_string(byte(7)) + ", not 1.0, 2.0 or 3.0");

  const Index offset = byte(6) == 1 ? 10 : 12;
  Index length = 0;
  for (Index i = offset - 1; i >= 8; --i) length = length << 8 | byte(i);
  if (length > longest_npy_header)
    file.fail("its header of " + std::to_string(length) + " bytes is over the limit of 1 MiB");
  const std::string text = bytes_at(file, offset, length);
  if (std::ssize(text) < length) file.fail("it ends in its header");
  NpyHeader header = NpyDictionary(file, text).read();
  header.data_offset = offset + length;
  require_promised_data(file, header);
  return header;
}

std::string npy_header_for(const Array& array, ElementType type) {
  std::string text = std::string("{'descr': '") + (array.element_size == 1 ? '|' : own_byte_order);
  text += npy_types[static_cast<int>(type)].code;
  text += std::string("', 'fortran_order': ") + (is_contiguous(array, Order::row_major) ? "False" : "True");
  text += ", 'shape': " + shape_text(array) + ", }";
  text.append(63 - (10 + text.size()) % 64, ' ') += '\n';  // The data starts at a multiple of 64.
  const char version_and_length[] = {1, 0, static_cast<char>(text.size() & 0xFF), static_cast<char>(text.size() >> 8)};
  return std::string(npy_magic).append(version_and_length, 4) + text;
}

const char* numpy_name(ElementType type) { return npy_types[static_cast<int>(type)].name; }

}  // namespace weft::detail
