// Fills a new array with a function of each element's position.
#pragma once

#include <weft/backends/parallel.hpp>
#include <weft/core/detail/typed_array.hpp>
#include <weft/core/detail/widening.hpp>

namespace weft::detail {

template <class Function>
struct GenerateElements {
  Function function;
  ElementType type;
  std::byte* data;
  Index element_size;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const auto value = function(i);
    store_wide(type, data + i * element_size, 0, 1, &value);
  }
};

/// `to` is row-major and was made on `stream`. `function(i)` gives a std::int64_t or a double.
template <class Function>
void generate_elements(const char* label, const Stream& stream, const TypedArray& to, const Function& function) {
  for_each_index(label, stream, to.array.size(),
                 GenerateElements<Function>{function, to.type, to.array.data, to.array.element_size});
}

}  // namespace weft::detail
