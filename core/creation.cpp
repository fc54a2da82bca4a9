#include <weft/core/creation.hpp>

#include <weft/core/detail/generate.hpp>
#include <weft/core/error.hpp>

#include <cmath>
#include <cstdint>
#include <sstream>

namespace weft::detail {

struct IntegerSteps {
  std::uint64_t start;  // Unsigned, since a product may wrap on the way to a value that fits.
  std::uint64_t step;

  KOKKOS_FUNCTION Index operator()(Index i) const {
    return static_cast<Index>(start + static_cast<std::uint64_t>(i) * step);
  }
};

struct RealSteps {
  double start;
  double step;
  Index last = -1;  // The position that holds `stop`.
  double stop = 0;

  // Adding 0 rounds the product by itself, as NumPy does, whether or not the compiler would fuse it with the sum.
  KOKKOS_FUNCTION double operator()(Index i) const {
    return i == 0 ? start : i == last ? stop : start + std::fma(static_cast<double>(i), step, 0.0);
  }
};

namespace {

template <class T>
[[noreturn]] void refuse_arange(T start, T stop, T step, const char* fault) {
  std::ostringstream message;
  message << "weft::arange: from " << start << " to " << stop << " in steps of " << step << ' ' << fault;
  throw RangeError(message.str());
}

}  // namespace

Index arange_size(Index start, Index stop, Index step, Index least, Index most) {
  if (step == 0) refuse_arange(start, stop, step, "never ends");
  if (step > 0 ? start >= stop : start <= stop) return 0;
  const IntegerSteps steps{static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(step)};
  const std::uint64_t distance = static_cast<std::uint64_t>(stop) - steps.start;
  const std::uint64_t last = step > 0 ? (distance - 1) / steps.step : (0 - distance - 1) / (0 - steps.step);
  if (last >= std::uint64_t{1} << 62) refuse_arange(start, stop, step, "gives too many values");
  for (const Index value : {start, steps(static_cast<Index>(last))}) {
    if (value < least || value > most) refuse_arange(start, stop, step, "gives values that the type cannot hold");
  }
  return static_cast<Index>(last) + 1;
}

Index arange_size(double start, double stop, double step) {
  if (step == 0) refuse_arange(start, stop, step, "never ends");
  const double size = std::ceil((stop - start) / step);
  if (!std::isless(size, 0x1p62)) refuse_arange(start, stop, step, "never ends");
  if (size > 0) return static_cast<Index>(size);
  return (step > 0 ? start < stop : start > stop) ? 1 : 0;  // The quotient may have underflowed.
}

void write_arange(const Stream& stream, const TypedArray& to, Index start, Index step) {
  generate_elements("weft::arange", stream, to,
                    IntegerSteps{static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(step)});
}

void write_arange(const Stream& stream, const TypedArray& to, double start, double step) {
  // NumPy steps by the distance between the first two values.
  generate_elements("weft::arange", stream, to, RealSteps{start, (start + step) - start});
}

void write_linspace(const Stream& stream, const TypedArray& to, double start, double stop) {
  const Index last = to.array.size() - 1;
  const double step = last > 0 ? (stop - start) / static_cast<double>(last) : 0;
  generate_elements("weft::linspace", stream, to, RealSteps{start, step, last, stop});
}

}  // namespace weft::detail
