// Reading and writing files that lie in the system's cache, at two sizes. Set OMP_NUM_THREADS=1 for one core's speed.
#include "timing.hpp"

#include <weft/backends/memory.hpp>
#include <weft/core/pool.hpp>
#include <weft/io/csv.hpp>
#include <weft/io/detail/text/number_writer.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/npy.hpp>

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <filesystem>
#include <random>

namespace weft::bench {
namespace {

using Host = Kokkos::HostSpace;
using HostMatrix = Tensor<double, 2, Host>;

enum class Contents { npy, csv_reals, csv_integers, matrix_market };

/// Into new memory of the kind that a load gets.
void read_plainly(const std::string& path) {
  const std::size_t size = std::filesystem::file_size(path);
  const detail::Allocation bytes(detail::MemoryKind::host, "bytes", size);
  std::FILE* const file = std::fopen(path.c_str(), "rb");
  benchmark::DoNotOptimize(std::fread(bytes.data(), 1, size, file));
  std::fclose(file);
}

/// Column after column, as the public collections have their matrices.
void save_by_columns(const std::string& path, const HostMatrix& x) {
  detail::OutputFile file("benchmark", path);
  file.write("%%MatrixMarket matrix coordinate real general\n");
  for (const Index size : {x.extent(0), x.extent(1), x.size()}) detail::write_integer(file, size, ' ');
  file.write("\n");
  const auto values = x.host_read();
  for (Index e = 0; e < x.size(); ++e) {
    const Index i = e % x.extent(0), j = e / x.extent(0);
    for (const Index number : {i + 1, j + 1}) detail::write_integer(file, number, ' ');
    detail::write_number(file, detail::ElementType::float64, reinterpret_cast<const std::byte*>(&values(i, j)), '\n');
  }
  file.commit();
}

template <Contents C>
void load_file(benchmark::State& state) {
  const HostMatrix x("x", state.range(0) * 1000, 100);
  std::mt19937_64 random(1);
  std::generate_n(x.host_overwrite().data(), x.size(), [&] {
    return C == Contents::csv_integers ? static_cast<double>(random() % 17) : std::normal_distribution<>()(random);
  });
  const std::string path = std::filesystem::temp_directory_path() / ("weft_benchmark_" + std::to_string(getpid()));
  const double saving = seconds(
      [&] {
        C == Contents::npy             ? save_npy(path, x)
        : C == Contents::matrix_market ? save_by_columns(path, x)
                                       : save_csv(path, x);
      },
      1);
  const auto load_dense = [&] {
    return C == Contents::npy ? load_npy<double, 2, Host>(path) : load_csv<double, Host>(path);
  };
  const auto load_sparse = [&] { return load_matrix_market<double, std::int32_t, Host>(path); };
  if (to_vector(C == Contents::matrix_market ? load_sparse().to_dense() : load_dense()) != to_vector(x))
    state.SkipWithError("wrong result from weft");

  std::vector<double> own, plain;
  while (state.KeepRunning()) {
    release_pool();
    own.push_back(seconds([&] { C == Contents::matrix_market ? void(load_sparse()) : void(load_dense()); }, 1));
    plain.push_back(seconds([&] { read_plainly(path); }, 1));
    state.SetIterationTime(own.back());
  }
  const auto bytes = static_cast<double>(std::filesystem::file_size(path));
  std::filesystem::remove(path);
  if (own.empty()) return;
  state.counters["ms"] = 1e3 * median(own);
  state.counters["ms:plain read"] = 1e3 * median(plain);
  state.counters["GB/s"] = bytes / median(own) / 1e9;
  state.counters["save_GB/s"] = bytes / saving / 1e9;
}

const bool has_files = [] {
  add("files/npy", load_file<Contents::npy>, {{50}, {500}});
  add("files/csv_reals", load_file<Contents::csv_reals>, {{10}, {100}});
  add("files/csv_integers", load_file<Contents::csv_integers>, {{10}, {100}});
  add("files/matrix_market", load_file<Contents::matrix_market>, {{10}, {100}});
  return true;
}();

}  // namespace
}  // namespace weft::bench
