#include "dataset.hpp"

#include <weft/core/csv.hpp>
#include <weft/core/error.hpp>

#include <cmath>
#include <cstdint>
#include <map>

using weft::Index;

namespace {

/// A value in [-1, 1) that depends only on `counter`: the output function of SplitMix64.
KOKKOS_INLINE_FUNCTION double noise(Index counter) {
  std::uint64_t z = static_cast<std::uint64_t>(counter) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>((z ^ (z >> 31)) >> 11) * 0x1p-52 - 1;
}

[[noreturn]] void refuse(const std::string& path, Index i, Index j, double value, const std::string& reason) {
  throw weft::FileError(path + ": data row " + std::to_string(i + 1) + ", column " + std::to_string(j + 1) + ": " +
                        std::to_string(value) + reason);
}

/// It has finite features in all columns but the last.
weft::Tensor<double, 2> load_table(const std::string& path) {
  auto table = weft::load_csv<double>(path);
  if (table.extent(1) < 2)
    throw weft::FileError(path + ": there is only one column, but features and a label are needed");
  const auto cells = table.host_read();
  for (Index i = 0; i < table.extent(0); ++i) {
    for (Index j = 0; j + 1 < table.extent(1); ++j) {
      if (!std::isfinite(cells(i, j))) refuse(path, i, j, cells(i, j), " is not finite");
    }
  }
  return table;
}

}  // namespace

weft::Tensor<double, 2> load_features(const std::string& path) {
  const auto table = load_table(path);
  return table.slice(weft::all, weft::Range{0, table.extent(1) - 1});
}

Dataset load_dataset(const std::string& path) {
  const auto table = load_table(path);
  const Index rows = table.extent(0), label = table.extent(1) - 1;
  const auto cells = table.host_write();
  std::map<double, Index> class_of;
  for (Index i = 0; i < rows; ++i) {
    const double value = cells(i, label);
    if (value - std::floor(value) != 0) refuse(path, i, label, value, " is not an integer, as a label must be");
    class_of[value] = 0;
  }
  Index classes = 0;
  for (auto& entry : class_of) entry.second = classes++;
  for (Index i = 0; i < rows; ++i) cells(i, label) = static_cast<double>(class_of[cells(i, label)]);
  return {table, classes};
}

Dataset synthetic_dataset(Index rows, Index features, Index classes) {
  const weft::Tensor<double, 2> table("synthetic", rows, features + 1);
  const auto cells = table.device_overwrite();
  const double spread = 2 / std::sqrt(static_cast<double>(features));
  Kokkos::parallel_for(
      "synthetic_dataset", Kokkos::RangePolicy<Kokkos::IndexType<Index>>(0, table.size()), KOKKOS_LAMBDA(Index cell) {
        const Index i = cell / (features + 1), j = cell % (features + 1), label = i % classes;
        cells(i, j) =
            j == features ? static_cast<double>(label) : spread * noise(-1 - label * features - j) + noise(cell);
      });
  return {table, classes};
}
