#include "dataset.hpp"

#include "files.hpp"
#include "world.hpp"

#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <set>
#include <vector>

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
Dataset load_table(const std::string& path) {
  Dataset data{load_own_rows(path)};
  const std::vector<double> rows = world::all_values({static_cast<double>(data.table.extent(0))});
  data.first_row = static_cast<Index>(std::accumulate(rows.begin(), rows.begin() + world::part().index, 0.0));
  data.all_rows = static_cast<Index>(std::accumulate(rows.begin(), rows.end(), 0.0));
  if (data.all_rows == 0) throw weft::FileError(path + ": there are no rows");
  if (data.table.extent(1) < 2)
    throw weft::FileError(path + ": there is only one column, but features and a label are needed");
  const auto cells = data.table.host_read();
  for (Index i = 0; i < data.table.extent(0); ++i) {
    for (Index j = 0; j + 1 < data.table.extent(1); ++j) {
      if (!std::isfinite(cells(i, j))) refuse(path, data.first_row + i, j, cells(i, j), " is not finite");
    }
  }
  return data;
}

}  // namespace

Dataset load_features(const std::string& path) {
  Dataset data = load_table(path);
  data.table = data.table.slice(weft::all, weft::Range{0, data.table.extent(1) - 1});
  return data;
}

Dataset load_dataset(const std::string& path) {
  Dataset data = load_table(path);
  const Index rows = data.table.extent(0), label = data.table.extent(1) - 1;
  const auto cells = data.table.host_write();
  std::set<double> own_labels;
  for (Index i = 0; i < rows; ++i) {
    const double value = cells(i, label);
    if (value - std::floor(value) != 0)
      refuse(path, data.first_row + i, label, value, " is not an integer, as a label must be");
    own_labels.insert(value);
  }
  std::map<double, Index> class_of;
  for (const double value : world::all_values({own_labels.begin(), own_labels.end()})) class_of[value] = 0;
  for (auto& entry : class_of) entry.second = data.classes++;
  for (Index i = 0; i < rows; ++i) cells(i, label) = static_cast<double>(class_of[cells(i, label)]);
  return data;
}

Dataset synthetic_dataset(Index rows, Index features, Index classes) {
  const weft::Range own = world::part().of(rows);
  const weft::Tensor<double, 2> table("synthetic", own.end - own.begin, features + 1);
  const auto cells = table.device_overwrite();
  const double spread = 2 / std::sqrt(static_cast<double>(features));
  const Kokkos::RangePolicy<Kokkos::IndexType<Index>> own_cells(own.begin * (features + 1), own.end * (features + 1));
  Kokkos::parallel_for(
      "synthetic_dataset", own_cells, KOKKOS_LAMBDA(Index cell) {
        const Index i = cell / (features + 1), j = cell % (features + 1), label = i % classes;
        cells(i - own.begin, j) = j == features ? static_cast<double>(label)
                                                : std::fma(spread, noise(-1 - label * features - j), noise(cell));
      });
  return {table, own.begin, rows, classes};
}

weft::Tensor<double, 2> first_rows(const Dataset& data, Index count) {
  const weft::Range own{0, std::clamp<Index>(count - data.first_row, 0, data.table.extent(0))};
  const weft::Tensor<double, 1> values("first rows", count * data.table.extent(1));
  weft::assign(values, world::all_values(weft::to_vector(data.table.slice(own, weft::all))));
  return values.reshape(count, data.table.extent(1));
}
