// The vector registers that a file is being compiled for.
#pragma once

#include <type_traits>
#include <utility>

/// The inline namespace of all whose layout or calling convention depends on them. One program may hold files that were
/// compiled for several processors, and its linker keeps one function of each name.
#if defined(__HIP__) || defined(SYCL_LANGUAGE_VERSION)
// A kernel must have one name for the host and the device, whose compiler need not know the host's processor.
#define WEFT_SIMD simd_arrays
#define WEFT_SIMD_BYTES 32
#elif defined(__AVX512F__)
#define WEFT_SIMD simd64
#define WEFT_SIMD_BYTES 64
#elif defined(__AVX2__)
#define WEFT_SIMD simd32
#define WEFT_SIMD_BYTES 32
#elif defined(__AVX__)
#define WEFT_SIMD simd16_avx
#define WEFT_SIMD_BYTES 16
#else
#define WEFT_SIMD simd16
#define WEFT_SIMD_BYTES 16
#endif

namespace weft::detail {
inline namespace WEFT_SIMD {

/// Their width.
inline constexpr int simd_bytes = WEFT_SIMD_BYTES;
#undef WEFT_SIMD_BYTES

template <class T, int N>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * N)]] = T;
};

/// The type of a vector's elements, or that of a number.
template <class V>
struct ElementIn : std::type_identity<V> {};
template <class V>
requires requires(V vector) { vector[0]; }
struct ElementIn<V> : std::remove_cvref<decltype(std::declval<V>()[0])> {};

template <class V>
inline constexpr bool is_whole = std::is_integral_v<typename ElementIn<V>::type>;
template <class V>
inline constexpr bool is_real = std::is_floating_point_v<typename ElementIn<V>::type>;

}  // namespace WEFT_SIMD
}  // namespace weft::detail
