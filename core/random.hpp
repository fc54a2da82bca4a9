// Seeded random tensors. An element depends only on the seed and its row-major position, so every back end and every
// number of threads gives the same bits.
#pragma once

#include <weft/core/creation.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace weft {
namespace detail {

template <class T>
concept FloatOrDouble = std::same_as<T, float> || std::same_as<T, double>;

void write_uniform(const Stream& stream, const TypedArray& to, std::uint64_t seed, double low, double high);
void write_normal(const Stream& stream, const TypedArray& to, std::uint64_t seed, double mean, double deviation);

}  // namespace detail

/// Uniform from `low` up to but never reaching `high`.
template <detail::FloatOrDouble T = double, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec, int Rank>
Tensor<T, Rank, Space> random_uniform(const Exec& exec, const detail::AnyExtent (&shape)[Rank], std::uint64_t seed,
                                      std::type_identity_t<T> low = 0, std::type_identity_t<T> high = 1) {
  auto result = detail::new_tensor<T, Space>("weft::random_uniform", exec, shape);
  detail::write_uniform(exec, detail::typed(result), seed, low, high);
  return result;
}
template <detail::FloatOrDouble T = double, detail::MemorySpace Space = detail::DefaultMemorySpace, int Rank>
Tensor<T, Rank, Space> random_uniform(const detail::AnyExtent (&shape)[Rank], std::uint64_t seed,
                                      std::type_identity_t<T> low = 0, std::type_identity_t<T> high = 1) {
  return random_uniform<T, Space>(typename Space::execution_space(), shape, seed, low, high);
}

/// Normal, with that mean and standard deviation.
template <detail::FloatOrDouble T = double, detail::MemorySpace Space = detail::DefaultMemorySpace,
          detail::ExecutionSpaceFor<Space> Exec, int Rank>
Tensor<T, Rank, Space> random_normal(const Exec& exec, const detail::AnyExtent (&shape)[Rank], std::uint64_t seed,
                                     std::type_identity_t<T> mean = 0, std::type_identity_t<T> deviation = 1) {
  auto result = detail::new_tensor<T, Space>("weft::random_normal", exec, shape);
  detail::write_normal(exec, detail::typed(result), seed, mean, deviation);
  return result;
}
template <detail::FloatOrDouble T = double, detail::MemorySpace Space = detail::DefaultMemorySpace, int Rank>
Tensor<T, Rank, Space> random_normal(const detail::AnyExtent (&shape)[Rank], std::uint64_t seed,
                                     std::type_identity_t<T> mean = 0, std::type_identity_t<T> deviation = 1) {
  return random_normal<T, Space>(typename Space::execution_space(), shape, seed, mean, deviation);
}

}  // namespace weft
