// The examples' input and output, in any of weft's three formats.
#pragma once

#include <weft/core/csr_matrix.hpp>
#include <weft/core/tensor.hpp>

#include <string>
#include <vector>

/// This process's rows of a .csv, .npy or .mtx file.
weft::Tensor<double, 2> load_own_rows(const std::string& path);
weft::CsrMatrix<double> load_own_sparse_rows(const std::string& path);

/// Where `--output FILE` says that the result goes, if anywhere.
class Output {
 public:
  /// Takes the option out of `words`. Throws if the name does not tell the format.
  explicit Output(std::vector<std::string>& words);

  /// Every process has the result, and the first saves it.
  template <int Rank>
  void save(const weft::Tensor<double, Rank>& result) const;

 private:
  std::string path_;
};
