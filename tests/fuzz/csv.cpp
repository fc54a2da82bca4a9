#include "harness.hpp"

#include <weft/io/csv.hpp>

#include <functional>

template <class T>
void check_as(const std::string& path) {
  weft::fuzz::check([&](auto rows) { return weft::load_csv<T>(path, rows); },
                    [&](const auto& x) { weft::save_csv(path, x); }, std::identity());
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  check_as<float>(weft::fuzz::file_with(data, size));
  check_as<double>(weft::fuzz::file_with(data, size));
  return 0;
}
