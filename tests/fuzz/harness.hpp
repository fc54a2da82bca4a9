// What the fuzzers share. Any input must give a weft::Error or an array, of which a Part gives the same rows, and which
// reads back the same once it is saved.
#pragma once

#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>
#include <weft/io/part.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace weft::fuzz {

/// A file with those bytes, in a folder of this process's own.
inline std::string file_with(const std::uint8_t* data, std::size_t size) {
  static const struct Setting {
    Kokkos::ScopeGuard kokkos;
    std::filesystem::path folder = std::filesystem::temp_directory_path() / ("weft_fuzz_" + std::to_string(getpid()));

    Setting() {
      const rlimit memory{1 << 20, 1 << 20};  // The readers refuse sizes beyond this, which would only take time.
      setrlimit(RLIMIT_RSS, &memory);
      std::filesystem::create_directory(folder);
    }
    ~Setting() { std::filesystem::remove_all(folder); }
  } setting;
  std::string path = setting.folder / "input";
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  return path;
}

template <class A>
void require_same(const A& a, const A& b) {
  const auto same = [](auto x, auto y) { return x == y || (x != x && y != y); };
  if (!std::ranges::equal(to_vector(a), to_vector(b), same)) std::abort();
}

/// `load(rows)` reads the file, and `save(array)` replaces it. `dense` gives a matrix to compare.
template <class Load, class Save, class Dense>
void check(Load load, Save save, Dense dense) {
  std::optional<decltype(load(all))> whole;
  try {
    whole = load(all);
  } catch (const Error&) {
    return;
  }
  if (std::max(whole->extent(0), whole->extent(1)) > 256) return;
  const auto values = dense(*whole);
  require_same(dense(load(Part{1, 2})), values.slice(Part{1, 2}.of(values.extent(0)), all));
  save(*whole);
  require_same(dense(load(all)), values);
}

}  // namespace weft::fuzz
