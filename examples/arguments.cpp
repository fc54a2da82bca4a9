#include "arguments.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <exception>
#include <stdexcept>

std::int64_t positive_integer(const std::string& text, const char* name, int bits) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value >= 1 && value <= (std::int64_t{1} << bits))
    return value;
  throw std::invalid_argument(std::string(name) + " must be an integer from 1 to 2^" + std::to_string(bits) +
                              ", not '" + text + "'");
}

int run_example(const char* name, const char* usage, int argc, char** argv,
                const std::function<void(const std::vector<std::string>&)>& body) try {
  if (std::any_of(argv + 1, argv + argc, [](const std::string& word) { return word == "--help" || word == "-h"; })) {
    std::fputs(usage, stdout);
    return 0;
  }
  const Kokkos::ScopeGuard kokkos(argc, argv);
  body({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", name, error.what());
  return 1;
}
