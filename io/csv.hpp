// Tables of numbers in CSV files.
#pragma once

#include <weft/backends/spaces.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/tensor.hpp>
#include <weft/io/csv_options.hpp>
#include <weft/io/part.hpp>

#include <concepts>
#include <string>

namespace weft {
namespace detail {

template <class T>
concept CsvElement = std::same_as<T, float> || std::same_as<T, double>;

template <class A>
concept RealTable = Table<A> &&(!holds_complex(element_type_of<ElementOf<A>>()));

template <CsvElement T>
Handle read_csv(const Stream& stream, const std::string& path, MemoryKind kind, const CsvOptions& options,
                const RowChoice& rows);

void write_csv(const Stream& stream, const std::string& path, const TypedArray& table);

}  // namespace detail

/// The numbers in a CSV file, as a row-major matrix, or only some of its `rows`: a Range or a Part. Titles, a header
/// and row labels are skipped; the delimiter and the decimal mark are found from the contents. Throws FileError, with
/// line, column and the option that helps, for whatever it cannot be sure of.
template <detail::CsvElement T, detail::MemorySpace Space = detail::DefaultMemorySpace>
Tensor<T, 2, Space> load_csv(const std::string& path, const CsvOptions& options, const detail::RowChoice& rows = all) {
  return detail::HandleAccess::wrap<Tensor<T, 2, Space>>(
      detail::read_csv<T>(typename Space::execution_space(), path, detail::memory_kind<Space>(), options, rows));
}
template <detail::CsvElement T, detail::MemorySpace Space = detail::DefaultMemorySpace,
          std::convertible_to<detail::RowChoice> Rows = detail::All>
Tensor<T, 2, Space> load_csv(const std::string& path, const Rows& rows = {}, const CsvOptions& options = {}) {
  return load_csv<T, Space>(path, options, rows);
}

/// Writes a matrix, or a vector as one column, with every digit and no header. Throws ShapeError if it has no elements.
/// If writing fails, it throws FileError and an old file stays as it was.
template <detail::RealTable A, detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
void save_csv(const Exec& exec, const std::string& path, const A& table) {
  detail::write_csv(exec, path, detail::typed(table));
}
template <detail::RealTable A>
void save_csv(const std::string& path, const A& table) {
  detail::write_csv(detail::instance_for_reading(table), path, detail::typed(table));
}

}  // namespace weft
