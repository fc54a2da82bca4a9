// A file that is open for reading, and errors that name it.
#pragma once

#include <weft/backends/spaces.hpp>

#include <cstddef>
#include <ctime>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace weft::detail {

/// Owns a POSIX file descriptor, or -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int number() const { return number_; }

  /// False, with errno set, if that reports an earlier write's failure.
  bool close();

 private:
  int number_;
};

/// The start of a message: "load_npy: 'a.npy'".
std::string file_subject(std::string_view operation, const std::string& path);

/// What errno says.
std::string system_cause();

class InputFile {
 public:
  /// Throws FileError.
  InputFile(std::string_view operation, const std::string& path);

  const std::string& subject() const { return subject_; }

  /// A pipe has none.
  std::optional<Index> size() const { return size_; }

  /// Reads exactly `bytes`, from a file that has a size.
  void read_at(Index offset, std::byte* to, Index bytes) const;

  /// Reads on from the last call, to the end.
  std::string read_rest() const;

  /// Throws FileError if the file has been written to since it was opened, so that what was read may be a mixture.
  void require_unchanged() const;

  /// Throws a FileError about the whole file.
  [[noreturn]] void fail(const std::string& cause) const;

  /// Throws MemoryError if the host cannot spare `count` items of that size. The system might grant them, and then
  /// kill the process that uses them.
  void require_room(Index count, Index item_bytes) const;

 private:
  std::string subject_;
  Descriptor file_;
  std::optional<Index> size_;
  std::timespec written_{};
};

}  // namespace weft::detail
