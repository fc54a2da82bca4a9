// The option --reproducible.
#pragma once

#include <weft/blas/level1.hpp>
#include <weft/ops/reproducible.hpp>

#include <string>
#include <vector>

/// Runs programs and BLAS as they are, or with the same bits everywhere.
class Mode {
 public:
  /// Takes the option out of `words`.
  explicit Mode(std::vector<std::string>& words) : is_reproducible_(std::erase(words, "--reproducible") > 0) {}

  auto operator()(const auto& program, const auto&... arguments) const {
    return is_reproducible_ ? weft::reproducible(program)(arguments...) : program(arguments...);
  }

  void axpy(double alpha, const auto& x, const auto& y) const {
    is_reproducible_ ? weft::blas::axpy(weft::reproducibly, alpha, x, y) : weft::blas::axpy(alpha, x, y);
  }

  double dot(const auto& x, const auto& y) const {
    return is_reproducible_ ? weft::blas::dot(weft::reproducibly, x, y) : weft::blas::dot(x, y);
  }

 private:
  bool is_reproducible_;
};
