// Maths libraries differ in their last bits, and compilers in which products they fuse with a sum. So all that follows
// uses only operations that IEEE 754 rounds exactly, and no inexact product meets a sum outside an explicit fma.
#include <weft/core/random.hpp>

#include <weft/core/detail/generate.hpp>
#include <weft/core/error.hpp>

#include <cmath>
#include <sstream>

namespace weft::detail {

struct RandomBits {
  std::uint64_t first;
  std::uint64_t second;
};

/// Philox4x32 with 10 rounds: a keyed scrambling of the position.
KOKKOS_INLINE_FUNCTION RandomBits philox(std::uint64_t seed, Index position) {
  constexpr std::uint64_t low = 0xFFFFFFFF;
  const auto counter = static_cast<std::uint64_t>(position);
  std::uint64_t x0 = counter & low, x1 = counter >> 32, x2 = 0, x3 = 0;
  std::uint64_t key0 = seed & low, key1 = seed >> 32;
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t product0 = x0 * 0xD2511F53, product2 = x2 * 0xCD9E8D57;
    x0 = product2 >> 32 ^ x1 ^ key0;
    x1 = product2 & low;
    x2 = product0 >> 32 ^ x3 ^ key1;
    x3 = product0 & low;
    key0 = (key0 + 0x9E3779B9) & low;
    key1 = (key1 + 0xBB67AE85) & low;
  }
  return {x0 << 32 | x1, x2 << 32 | x3};
}

/// From the upper 53 bits, in [0, 1). Exact.
KOKKOS_INLINE_FUNCTION double unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

/// The sum of square^k / (2k + 1) from k = K on.
template <int K = 0>
KOKKOS_INLINE_FUNCTION double atanh_series(double square) {
  constexpr double coefficient = 1.0 / (2 * K + 1);
  if constexpr (K == 11) {
    return coefficient;
  } else {
    return std::fma(atanh_series<K + 1>(square), square, coefficient);
  }
}

/// sin(x) / x, nested from its K-th term on.
template <int K = 1>
KOKKOS_INLINE_FUNCTION double sine_series(double square) {
  if constexpr (K == 12) {
    return 1;
  } else {
    constexpr double ratio = -1.0 / (2 * K * (2 * K + 1));
    return std::fma(sine_series<K + 1>(square), square * ratio, 1.0);
  }
}

/// For a positive normal number.
KOKKOS_INLINE_FUNCTION double portable_log(double x) {
  // Splits x into 2^exponent times a mantissa between the square roots of 1/2 and of 2.
  const auto bits = with_bits_of<std::int64_t>(x);
  const std::int64_t exponent = (bits - 0x3FE6A09E667F3BCD) >> 52;
  const auto mantissa = with_bits_of<double>(bits - exponent * (std::int64_t{1} << 52));
  const double s = (mantissa - 1) / (mantissa + 1);
  return std::fma(static_cast<double>(exponent), 0.6931471805599453, 2 * s * atanh_series(s * s));
}

struct UniformValues {
  std::uint64_t seed;
  double low;
  double width;
  double highest;  // The last value of the element type below the upper end, which rounding could otherwise reach.

  KOKKOS_FUNCTION double operator()(Index i) const {
    const double value = std::fma(unit_interval(philox(seed, i).first), width, low);
    return value < highest ? value : highest;
  }
};

/// The Box-Muller transform, with an angle in the first quadrant and a random sign.
struct NormalValues {
  std::uint64_t seed;
  double mean;
  double deviation;

  KOKKOS_FUNCTION double operator()(Index i) const {
    const RandomBits bits = philox(seed, i);
    const double radius = std::sqrt(-2 * portable_log(1 - unit_interval(bits.first)));
    const double angle = unit_interval(bits.second) * 1.5707963267948966;
    const double magnitude = radius * (angle * sine_series(angle * angle));
    return std::fma((bits.second & 1) != 0 ? -magnitude : magnitude, deviation, mean);
  }
};

namespace {

[[noreturn]] void refuse_parameters(const char* requirement, double first, double second) {
  std::ostringstream message;
  message << requirement << ", but they are " << first << " and " << second;
  throw RangeError(message.str());
}

}  // namespace

void write_uniform(const Stream& stream, const TypedArray& to, std::uint64_t seed, double low, double high) {
  if (!(low < high) || !std::isfinite(high - low)) {
    refuse_parameters("weft::random_uniform: low must be below high, by a finite distance", low, high);
  }
  const double highest = to.type == ElementType::float32
                             ? std::nextafter(static_cast<float>(high), static_cast<float>(low))
                             : std::nextafter(high, low);
  generate_elements("weft::random_uniform", stream, to, UniformValues{seed, low, high - low, highest});
}

void write_normal(const Stream& stream, const TypedArray& to, std::uint64_t seed, double mean, double deviation) {
  if (!std::isfinite(mean) || !std::isfinite(deviation) || deviation < 0) {
    refuse_parameters("weft::random_normal: the mean must be finite and the deviation finite and not negative", mean,
                      deviation);
  }
  generate_elements("weft::random_normal", stream, to, NormalValues{seed, mean, deviation});
}

}  // namespace weft::detail
