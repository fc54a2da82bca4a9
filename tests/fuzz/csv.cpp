#include "harness.hpp"

#include <weft/io/csv.hpp>

#include <functional>
#include <numeric>

/// The options follow from a sum of the bytes, so that an input is a plain file.
weft::CsvOptions options_for(const std::uint8_t* data, std::size_t size) {
  const unsigned bits = std::accumulate(data, data + size, 0U);
  weft::CsvOptions options{.skip_rows = bits % 3};
  if ((bits & 1U) != 0) options.header = (bits & 2U) != 0;
  if ((bits & 4U) != 0) options.delimiter = ",;\t :-1"[bits % 7];
  if (bits % 5 == 1) options.columns = {2, 0, 2};
  if (bits % 5 == 2) options.columns = weft::Range{1, 3};
  if (bits % 5 == 3) options.columns = {"b", "a"};
  return options;
}

template <class T>
void check_as(const std::string& path, weft::CsvOptions options = {}) {
  const auto save = [&](const auto& x) {
    weft::save_csv(path, x);
    options = {};
  };
  weft::fuzz::check([&](auto rows) { return weft::load_csv<T>(path, options, rows); }, save, std::identity());
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  check_as<float>(weft::fuzz::file_with(data, size));
  check_as<double>(weft::fuzz::file_with(data, size));
  check_as<double>(weft::fuzz::file_with(data, size), options_for(data, size));
  return 0;
}
