// For exchange.py: npy_copy FOLDER loads each TYPE-*.npy there, of rank 3, as that type, and saves it as .out, and as
// .wide after loading it as complex numbers.
#include <weft/io/npy.hpp>

#include <complex>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

template <class T>
void copy_if(const std::string& type, std::filesystem::path path) {
  if (!path.filename().string().starts_with(type + "-") || path.extension() != ".npy") return;
  const auto own = weft::load_npy<T, 3>(path);
  const auto wide = weft::load_npy<std::complex<double>, 3>(path, weft::Part{1, 2});
  weft::save_npy(path.replace_extension(".out"), own);
  weft::save_npy(path.replace_extension(".wide"), wide);
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  for (const auto& path : std::vector<std::filesystem::path>(std::filesystem::directory_iterator(argv[1]), {})) {
    copy_if<bool>("bool", path);
    copy_if<std::int8_t>("int8", path);
    copy_if<std::int16_t>("int16", path);
    copy_if<std::int32_t>("int32", path);
    copy_if<std::int64_t>("int64", path);
    copy_if<std::uint8_t>("uint8", path);
    copy_if<std::uint16_t>("uint16", path);
    copy_if<std::uint32_t>("uint32", path);
    copy_if<std::uint64_t>("uint64", path);
    copy_if<weft::Half>("float16", path);
    copy_if<float>("float32", path);
    copy_if<double>("float64", path);
    copy_if<std::complex<float>>("complex64", path);
    copy_if<Kokkos::complex<double>>("complex128", path);
  }
}
