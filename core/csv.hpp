// Tables of numbers from CSV files.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/core/tensor.hpp>

#include <algorithm>
#include <concepts>
#include <string>
#include <vector>

namespace weft {
namespace detail {

template <class T>
struct CsvTable {
  std::vector<T> values;  ///< Row after row.
  Index rows = 0;
  Index columns = 0;
};

template <class T>
CsvTable<T> read_csv(const std::string& path);

}  // namespace detail

/// The numbers in a CSV file, as a row-major matrix. Titles and a header are skipped; the delimiter and the decimal
/// mark are found from the contents. Throws FileError, with line and column, for whatever it cannot be sure of.
template <class T, detail::MemorySpace Space = detail::DefaultMemorySpace>
requires std::same_as<T, float> || std::same_as<T, double> Tensor<T, 2, Space> load_csv(const std::string& path) {
  const auto table = detail::read_csv<T>(path);
  auto tensor = detail::uninitialized_tensor<T, 2, Space>(typename Space::execution_space(),
                                                          "weft::load_csv(" + path + ")", {table.rows, table.columns});
  std::copy(table.values.begin(), table.values.end(), tensor.host_overwrite().data());
  return tensor;
}

}  // namespace weft
