// The arrays of the comparisons with NumPy, and how they and the results reach compare.py: as one JSON line each.
#pragma once

#include <weft/weft.hpp>

#include <cmath>
#include <complex>
#include <cstdint>
#include <iostream>
#include <random>
#include <string>
#include <tuple>
#include <vector>

namespace numpy_test {

const char* dtype(weft::detail::Type type);

/// Seeded, and on the host, where each pass is one kernel to compile. Integers cover their whole range unless `below`
/// bounds them.
template <class T, class... Extents>
auto sample(std::uint64_t below, Extents... extents) {
  static std::mt19937_64 engine(sizeof(T));
  const auto real = [] { return static_cast<float>(engine() % 3999) / 1000 - 1.9995F; };
  const weft::Tensor<T, 1, Kokkos::HostSpace> flat("sample", (extents * ...));
  const auto values = flat.host_write();
  for (weft::Index i = 0; i < flat.size(); ++i) {
    if constexpr (std::is_integral_v<T>) {
      values(i) = static_cast<T>(below == 0 ? engine() : engine() % below);
    } else if constexpr (weft::detail::RealElement<T>) {
      values(i) = real();
    } else {
      values(i) = T{real(), real()};
    }
  }
  return flat.reshape(extents...);
}

#define WEFT_EACH_INPUT(f)                                                                                           \
  f(X, double, 0, 5, 19) f(Y, double, 0, 5, 19) f(V, double, 0, 19, 3) f(P, double, 0, 5, 3) f(v, double, 0, 19)     \
      f(y, double, 0, 5) f(T, double, 0, 3, 5, 19) f(S, double, 0, 2, 1, 4, 3, 1, 19) f(R, double, 0, 2, 1, 1, 5, 1) \
          f(F, float, 0, 5, 19) f(H, weft::Half, 0, 5, 19) f(M, bool, 2, 5, 19) f(I, std::int32_t, 7, 5, 19)         \
              f(i, std::int64_t, 19, 5) f(i8, std::int8_t, 0, 5, 19) f(u8, std::uint8_t, 0, 5, 19)                   \
                  f(i64, std::int64_t, 0, 5, 19) f(u64, std::uint64_t, 0, 5, 19)                                     \
                      f(Z, Kokkos::complex<double>, 0, 5, 19) f(C, std::complex<float>, 0, 5, 19)

struct Inputs {
#define WEFT_DECLARE(name, T, ...) decltype(sample<T>(__VA_ARGS__)) name = sample<T>(__VA_ARGS__);
  WEFT_EACH_INPUT(WEFT_DECLARE)
#undef WEFT_DECLARE
};

/// Each number is text for NumPy to parse.
template <class T, int Rank, class Space>
void print(const std::string& name, const weft::Tensor<T, Rank, Space>& tensor) {
  std::cout << R"({"name": ")" << name << R"(", "dtype": ")" << dtype(weft::detail::type_of<T>) << R"(", "shape": [)";
  for (int axis = 0; axis != Rank; ++axis) std::cout << (axis > 0 ? ", " : "") << tensor.extent(axis);
  std::cout << R"(], "values": ")";
  for (const T value : weft::to_vector(tensor)) {
    if constexpr (weft::detail::holds_complex(weft::detail::element_type_of<T>())) {
      std::cout << value.real() << std::showpos << value.imag() << std::noshowpos << "j ";
    } else {
      std::cout << +value << ' ';
    }
  }
  std::cout << "\"}\n";
}

template <class... Tensors>
void print(const std::string& row, const std::tuple<Tensors...>& results) {
  int position = 0;
  std::apply([&](const auto&... result) { (print(row + '.' + std::to_string(position++), result), ...); }, results);
}

/// These are generated from the tables.
void print_documented(const Inputs& in);
void print_further(const Inputs& in);

}  // namespace numpy_test
