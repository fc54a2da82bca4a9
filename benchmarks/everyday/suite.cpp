#include "suite.hpp"

#include <cstdlib>
#include <iostream>
#include <limits>

namespace weft::bench {
namespace {

/// A .npy file holds BFloat16 as float, so its name tells.
void save_all(const std::string& prefix, std::vector<AnyTensor> arrays, const std::vector<AnyTensor>& more) {
  arrays.insert(arrays.end(), more.begin(), more.end());
  for (std::size_t i = 0; i < arrays.size(); ++i)
    arrays[i].save(prefix + std::to_string(100 + i) + (arrays[i].is_bfloat16 ? ".bfloat16.npy" : ".npy"));
}

double bytes_of(const std::vector<AnyTensor>& arrays) {
  double bytes = 0;
  for (const AnyTensor& array : arrays) bytes += array.bytes;
  return bytes;
}

}  // namespace

std::uint64_t next_seed() {
  static std::uint64_t seed = 0;
  return ++seed;
}

void check_and_time(benchmark::State& state, const Arrays& arrays, const Work& program) {
  const char* const folder = std::getenv("WEFT_EVERYDAY_FOLDER");
  const auto reset = [&] {
    for (const AnyTensor& output : arrays.written) output.fill(std::numeric_limits<double>::quiet_NaN());
    if (folder) save_all(std::string(folder) + "/input", arrays.read, arrays.updated);
  };
  const auto is_right = [&] {
    if (!folder) return true;
    save_all(std::string(folder) + "/output", arrays.updated, arrays.written);
    std::cout << "\ncheck " << (on_gpu ? "cuda " : "cpu ") << Kokkos::DefaultHostExecutionSpace().concurrency() << '\n'
              << std::flush;
    std::string verdict;
    return std::cin >> verdict && verdict == "right";
  };
  if (!folder) state.SetLabel("unchecked");
  const double once = bytes_of(arrays.read) + 2 * bytes_of(arrays.updated) + bytes_of(arrays.written);
  const double bytes = arrays.bytes > 0 ? arrays.bytes : once;
  state.counters["MiB"] = bytes / (1 << 20);
  measure(state, bytes, program, {}, reset, is_right);
}

bool add_group(const std::string& group, const std::vector<Everyday>& programs) {
  for (const Everyday& program : programs)
    add(group + "/" + program.name + (program.bound == Bound::memory ? "/memory" : "/arithmetic"), program.body, {});
  return true;
}

}  // namespace weft::bench
