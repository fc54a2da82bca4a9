// The option --reproducible.
#pragma once

#include <weft/ops/reproducible.hpp>

#include <string>
#include <vector>

/// Runs programs as they are, or with the same bits everywhere.
class Mode {
 public:
  /// Takes the option out of `words`.
  explicit Mode(std::vector<std::string>& words) : is_reproducible_(std::erase(words, "--reproducible") > 0) {}

  auto operator()(const auto& program, const auto&... arguments) const {
    return is_reproducible_ ? weft::reproducible(program)(arguments...) : program(arguments...);
  }

 private:
  bool is_reproducible_;
};
