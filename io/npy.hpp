// Arrays in NumPy's .npy format.
#pragma once

#include <weft/core/conversion.hpp>
#include <weft/core/detail/typed_array.hpp>
#include <weft/core/tensor.hpp>
#include <weft/io/part.hpp>

#include <string>
#include <vector>

namespace weft {
namespace detail {

/// `blueprint` lacks the extents and the order.
Handle read_npy(const Stream& stream, const std::string& path, Blueprint blueprint, ElementType type,
                const RowChoice& rows);

void write_npy(const Stream& stream, const std::string& path, const TypedArray& x);

}  // namespace detail

/// The array in a .npy file, in the file's order, or only the `rows` of its first axis: a Range or a Part. Elements of
/// another type are converted. Throws FileError for a malformed file, another rank, or a value that T does not have.
template <detail::NumericElement T, int Rank, detail::MemorySpace Space = detail::DefaultMemorySpace>
Tensor<T, Rank, Space> load_npy(const std::string& path, const detail::RowChoice& rows = all) {
  return detail::HandleAccess::wrap<Tensor<T, Rank, Space>>(
      detail::read_npy(typename Space::execution_space(), path, {detail::memory_kind<Space>(), sizeof(T), Rank, {}},
                       detail::element_type_of<T>(), rows));
}

/// The extents of the array in a .npy file, from its header.
std::vector<Index> npy_shape(const std::string& path);

/// Writes a tensor, buffer or view. If that fails, it throws FileError and an old file stays as it was.
template <detail::NumericOperand A, detail::ExecutionSpaceFor<detail::MemoryOf<A>> Exec>
void save_npy(const Exec& exec, const std::string& path, const A& x) {
  detail::write_npy(exec, path, detail::typed(x));
}
template <detail::NumericOperand A>
void save_npy(const std::string& path, const A& x) {
  detail::write_npy(detail::instance_for_reading(x), path, detail::typed(x));
}

}  // namespace weft
