#include "harness.hpp"

#include <weft/io/matrix_market.hpp>

#include <complex>
#include <functional>

template <class T>
void check_as(const std::string& path) {
  weft::fuzz::check([&](auto rows) { return weft::load_matrix_market<T>(path, rows); },
                    [&](const auto& x) { weft::save_matrix_market(path, x); },
                    [](const auto& x) { return x.to_dense(); });
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  check_as<std::complex<double>>(weft::fuzz::file_with(data, size));
  check_as<float>(weft::fuzz::file_with(data, size));
  check_as<std::int32_t>(weft::fuzz::file_with(data, size));
  check_as<std::uint64_t>(weft::fuzz::file_with(data, size));
  return 0;
}
