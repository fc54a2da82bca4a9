// The header of NumPy's .npy format: a magic string, a version, a length, and a Python dictionary.
#pragma once

#include <weft/core/detail/array.hpp>
#include <weft/core/detail/element_type.hpp>
#include <weft/io/detail/files/input_file.hpp>

#include <string>
#include <vector>

namespace weft::detail {

struct NpyHeader {
  ElementType type{};
  int element_size = 0;
  bool swapped = false;  // its byte order is not the machine's
  Order order = Order::row_major;
  std::vector<Index> shape;
  Index data_offset = 0;
};

/// Throws FileError unless the file holds exactly the data that the header promises.
NpyHeader read_npy_header(const InputFile& file);

/// Version 1.0, in the machine's byte order, for a contiguous array.
std::string npy_header_for(const Array& array, ElementType type);

/// As NumPy has it, such as "float64".
const char* numpy_name(ElementType type);

}  // namespace weft::detail
