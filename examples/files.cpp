#include "files.hpp"

#include "arguments.hpp"
#include "world.hpp"

#include <weft/io/csv.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/npy.hpp>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>

namespace {

enum class Format { csv, npy, matrix_market };

std::optional<Format> format_by_name(const std::filesystem::path& path) {
  std::string ending = path.extension();
  std::ranges::transform(ending, ending.begin(), [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (ending == ".csv") return Format::csv;
  if (ending == ".npy") return Format::npy;
  if (ending == ".mtx") return Format::matrix_market;
  return std::nullopt;
}

/// The first bytes tell more than the name does, but a pipe cannot be read twice.
Format format_of_input(const std::string& path) {
  std::string start(6, '\0');
  if (std::error_code error; std::filesystem::is_regular_file(path, error)) std::ifstream(path).read(start.data(), 6);
  if (start == "\x93NUMPY") return Format::npy;
  if (start == "%%Matr") return Format::matrix_market;
  return format_by_name(path).value_or(Format::csv);
}

}  // namespace

weft::Tensor<double, 2> load_own_rows(const std::string& path) {
  const Format format = format_of_input(path);
  if (format == Format::csv) return weft::load_csv<double>(path, world::part());
  if (format == Format::npy) return weft::load_npy<double, 2>(path, world::part());
  return load_own_sparse_rows(path).to_dense();
}

weft::CsrMatrix<double> load_own_sparse_rows(const std::string& path) {
  if (format_of_input(path) == Format::matrix_market) return weft::load_matrix_market<double>(path, world::part());
  return weft::CsrMatrix<double>::from_dense(load_own_rows(path));
}

Output::Output(std::vector<std::string>& words) {
  const std::optional<std::string> path = take_option(words, "--output");
  if (path && !format_by_name(*path))
    throw std::invalid_argument("the name after --output must end in .csv, .npy or .mtx, unlike '" + *path + "'");
  path_ = path.value_or("");
}

template <int Rank>
void Output::save(const weft::Tensor<double, Rank>& result) const {
  if (world::part().index != 0) return;
  const std::optional<Format> format = format_by_name(path_);
  if (format == Format::csv) weft::save_csv(path_, result);
  if (format == Format::npy) weft::save_npy(path_, result);
  if (format == Format::matrix_market) weft::save_matrix_market(path_, result);
}

template void Output::save(const weft::Tensor<double, 1>&) const;
template void Output::save(const weft::Tensor<double, 2>&) const;
