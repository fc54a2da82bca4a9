// What programs.cpp gives. It alone is compiled with the flags under test, so that they cannot spoil the checks.
#pragma once

#include <complex>
#include <map>
#include <string>
#include <vector>

namespace weft::test {

template <class T>
using Results = std::map<std::string, std::vector<T>>;

/// Element-wise programs on `a` and `b`, by name.
template <class T>
Results<T> elementwise_results(const std::vector<T>& a, const std::vector<T>& b);

/// Programs on the rows of a matrix.
Results<float> row_results(const std::vector<float>& x, int cols);

Results<std::complex<double>> complex_results(const std::vector<std::complex<double>>& z);

}  // namespace weft::test
