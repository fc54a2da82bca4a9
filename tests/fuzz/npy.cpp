#include "harness.hpp"

#include <weft/io/npy.hpp>

#include <complex>
#include <functional>

template <class T>
void check_as(const std::string& path) {
  weft::fuzz::check([&](auto rows) { return weft::load_npy<T, 2>(path, rows); },
                    [&](const auto& x) { weft::save_npy(path, x); }, std::identity());
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  check_as<std::complex<double>>(weft::fuzz::file_with(data, size));
  check_as<float>(weft::fuzz::file_with(data, size));
  check_as<std::int16_t>(weft::fuzz::file_with(data, size));
  check_as<bool>(weft::fuzz::file_with(data, size));
  return 0;
}
