#include <weft/io/detail/files/output_file.hpp>

#include <weft/core/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

namespace weft::detail {
namespace {

constexpr std::size_t gathered_bytes = 1 << 16;

/// The name that a symbolic link leads to, which need not exist yet. It is empty if the way leads through a file
/// that a process has open, as /dev/stdout does.
std::filesystem::path behind_links(std::filesystem::path path) {
  std::error_code error;
  for (int links = 0; links < 40 && std::filesystem::is_symlink(path, error); ++links) {
    if (std::filesystem::canonical(path.parent_path(), error).string().starts_with("/proc/")) return {};
    path = path.parent_path() / std::filesystem::read_symlink(path, error);
  }
  return path;
}

}  // namespace

OutputFile::OutputFile(std::string_view operation, const std::string& path)
    : subject_(file_subject(operation, path)), target_(behind_links(path)) {
  // This opening changes nothing, and refuses a file that is read-only.
  file_ = Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC | (target_.empty() ? O_APPEND : 0)));
  struct stat old {};
  const bool exists = file_.number() >= 0;
  if (exists ? fstat(file_.number(), &old) != 0 : errno != ENOENT || target_.empty()) fail("cannot open it");
  if (exists && (!S_ISREG(old.st_mode) || target_.empty())) return;
  open_beside_target();
  if (!exists) return;
  // Not every user or file system may do either.
  [[maybe_unused]] const int owned = fchown(file_.number(), old.st_uid, old.st_gid);
  fchmod(file_.number(), old.st_mode & 0777);
}

void OutputFile::open_beside_target() {
  const std::filesystem::path target = target_;
  const std::string name = target.filename().string().substr(0, 200) + ".partial-";
  std::random_device random;
  for (int number = -1; number < 0;) {
    temporary_ = target.parent_path() / (name + std::to_string(random()));
    number = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (number < 0 && errno != EEXIST) fail("cannot create it");
    file_ = Descriptor(number);
  }
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  if (pending_.size() + bytes.size() > gathered_bytes) {
    write_now(pending_);
    pending_.clear();
  }
  if (bytes.size() > gathered_bytes) return write_now(bytes);
  pending_ += bytes;
}

void OutputFile::write_now(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file_.number(), bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 30));
    if (count < 0 && errno != EINTR) fail("cannot write it");
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void OutputFile::commit() {
  write_now(pending_);
  if ((!temporary_.empty() && fsync(file_.number()) != 0 && errno != EINVAL) || !file_.close()) fail("cannot write it");
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail("cannot replace it");
  temporary_.clear();
}

void OutputFile::fail(const char* what) const {
  const std::string cause = system_cause();
  throw FileError(subject_ + ": " + what + ": " + cause);
}

}  // namespace weft::detail
