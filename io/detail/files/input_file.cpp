#include <weft/io/detail/files/input_file.hpp>

#include <weft/core/error.hpp>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <locale>
#include <system_error>

namespace weft::detail {
namespace {

/// The number after the word `key` in one of the system's files, or with no key the first.
std::optional<Index> system_number(const std::string& path, std::string_view key = {}) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  Index number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

Index spare_host_bytes() {
  Index spare = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (const auto kibibytes = system_number("/proc/meminfo", "MemAvailable:")) spare = *kibibytes * 1024;
  // A batch system limits a job through one of the control groups above it.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1) + '/';
    for (std::size_t end = 0; end != std::string::npos; end = group.find('/', end + 1)) {
      const std::string folder = (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory") + group.substr(0, end);
      spare =
          std::min(spare, system_number(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes")).value_or(spare));
    }
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_RSS}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) spare = static_cast<Index>(std::min<rlim_t>(spare, limit.rlim_cur));
  }
  return spare;
}

}  // namespace

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

std::string file_subject(std::string_view operation, const std::string& path) {
  return std::string(operation) + ": '" + path + "'";
}

std::string system_cause() { return std::generic_category().message(errno); }

InputFile::InputFile(std::string_view operation, const std::string& path)
    : subject_(file_subject(operation, path)), file_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  struct stat facts {};
  if (file_.number() < 0 || fstat(file_.number(), &facts) != 0) fail("cannot open it: " + system_cause());
  if (S_ISDIR(facts.st_mode)) fail("it is a directory, not a file");
  if (S_ISREG(facts.st_mode)) size_ = facts.st_size;
  written_ = facts.st_mtim;
}

void InputFile::read_at(Index offset, std::byte* to, Index bytes) const {
  for (Index done = 0; done < bytes;) {
    const ssize_t count = pread(file_.number(), to + done, std::min(bytes - done, Index{1} << 30), offset + done);
    if (count == 0) fail("it became shorter while it was read");
    if (count < 0 && errno != EINTR) fail("cannot read it: " + system_cause());
    done += std::max<Index>(count, 0);
  }
}

std::string InputFile::read_rest() const {
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (const ssize_t count = read(file_.number(), block.data(), block.size())) {
    if (count < 0 && errno != EINTR) fail("cannot read it: " + system_cause());
    if (bytes.size() + block.size() > bytes.capacity()) require_room(std::ssize(bytes), 2);
    bytes.append(block.data(), std::max<Index>(count, 0));
  }
  return bytes;
}

void InputFile::require_unchanged() const {
  if (!size_) return;
  struct stat facts {};
  if (fstat(file_.number(), &facts) != 0) fail("cannot read it: " + system_cause());
  if (facts.st_size < *size_) fail("it became shorter while it was read");
  if (facts.st_size > *size_ || facts.st_mtim.tv_sec != written_.tv_sec || facts.st_mtim.tv_nsec != written_.tv_nsec)
    fail("it changed while it was read");
}

void InputFile::fail(const std::string& cause) const { throw FileError(subject_ + ": " + cause); }

void InputFile::require_room(Index count, Index item_bytes) const {
  if (count <= (Index{1} << 24) / item_bytes) return;  // not worth asking
  const Index spare = spare_host_bytes();
  if (count <= spare / item_bytes) return;
  throw MemoryError(subject_ + " does not fit in the host's memory: it needs " + std::to_string(count) + " times " +
                    std::to_string(item_bytes) + " bytes, and " + std::to_string(spare) + " are free");
}

}  // namespace weft::detail
