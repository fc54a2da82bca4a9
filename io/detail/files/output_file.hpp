// A file that takes the place of an old one only once it is whole.
#pragma once

#include <weft/io/detail/files/input_file.hpp>

#include <string>
#include <string_view>

namespace weft::detail {

/// It grows under another name in the same folder. Every failure is a FileError, and leaves `path` as it was. A pipe,
/// a device or a standard stream is written directly.
class OutputFile {
 public:
  OutputFile(std::string_view operation, const std::string& path);
  ~OutputFile();

  /// Small pieces are gathered.
  void write(std::string_view bytes);

  /// Has the bytes reach the disk, and then gives them the name.
  void commit();

 private:
  void open_beside_target();
  void write_now(std::string_view bytes);
  [[noreturn]] void fail(const char* what) const;

  std::string subject_, target_, temporary_, pending_;
  Descriptor file_;
};

}  // namespace weft::detail
