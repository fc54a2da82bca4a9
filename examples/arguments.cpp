#include "arguments.hpp"

#include "world.hpp"

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <stdexcept>

std::int64_t positive_integer(const std::string& text, const char* name, int bits) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value >= 1 && value <= (std::int64_t{1} << bits))
    return value;
  throw std::invalid_argument(std::string(name) + " must be an integer from 1 to 2^" + std::to_string(bits) +
                              ", not '" + text + "'");
}

std::optional<std::string> take_option(std::vector<std::string>& words, const std::string& name) {
  const auto option = std::ranges::find(words, name);
  if (option == words.end()) return std::nullopt;
  if (option + 1 == words.end()) throw std::invalid_argument(name + " needs a value after it");
  std::string value = option[1];
  words.erase(option, option + 2);
  return value;
}

int run_example(const char* name, const char* usage, int argc, char** argv,
                const std::function<void(std::vector<std::string>)>& body) {
  return world::run(name, [&] {
    if (std::any_of(argv + 1, argv + argc, [](const std::string& word) { return word == "--help" || word == "-h"; })) {
      std::fputs(usage, stdout);
      return;
    }
    const Kokkos::ScopeGuard kokkos(argc, argv);
    body({argv + 1, argv + argc});
  });
}
