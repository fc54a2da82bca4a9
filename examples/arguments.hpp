// The command line of an example.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// Throws unless the text is an integer from 1 to 2^`bits`.
std::int64_t positive_integer(const std::string& text, const char* name, int bits = 48);

/// Takes `name` and the word after it out of `words`, and gives the latter.
std::optional<std::string> take_option(std::vector<std::string>& words, const std::string& name);

/// Shows the usage if asked to, or else starts MPI, if there is one, and Kokkos, and runs `body` on the words that
/// Kokkos leaves. Gives the exit status, which is 1 after an exception, whose message it prints.
int run_example(const char* name, const char* usage, int argc, char** argv,
                const std::function<void(std::vector<std::string>)>& body);
