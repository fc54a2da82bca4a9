// Valid data raises no floating-point exception that NumPy would not.
#include <weft/core/compare.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/creation.hpp>
#include <weft/core/csr_matrix.hpp>
#include <weft/core/print.hpp>
#include <weft/core/random.hpp>

#include <support/float_flags.hpp>

#include <gmock/gmock.h>

#include <limits>
#include <sstream>

namespace weft::test {
namespace {

template <class T>
std::string flags_of_printing() {
  using Limits = std::numeric_limits<T>;
  const Tensor<T, 1> x("x", {Limits::max(), Limits::denorm_min(), 0, Limits::quiet_NaN(), -Limits::infinity()});
  return flags_raised_by([&] {
    std::ostringstream out;
    out << x << x.slice(Range{2, 5}) << x.slice(0) << x.slice(3);
  });
}

TEST(FloatFlags, NoneFromPrinting) {
  EXPECT_EQ(flags_of_printing<float>(), "");
  EXPECT_EQ(flags_of_printing<double>(), "");
}

TEST(FloatFlags, NoneFromMakingConvertingOrComparing) {
  const Buffer<double> special("special", {std::numeric_limits<double>::quiet_NaN(), -HUGE_VAL, 0, 1e-300});
  const Buffer<int> integer("integer", 1);
  const std::function<void()> calls[] = {
      [] { linspace(1, 2, 1), linspace(1, 1, 5), linspace(0, 1, 0), arange<double>(0.0, 1e300, 1e299); },
      [] { random_uniform<float>({5001}, 1), random_normal({5001}, 2), random_normal<float>({7}, 3, 1, 0); },
      [] { astype<std::uint8_t>(astype<int>(astype<Half>(linspace<float>(0, 255, 5001)))); },
      [] { astype<std::uint64_t>(linspace(0, 9e18, 37)), astype<std::int64_t>(linspace(-9e18, 9e18, 37)); },
      [&] { astype<float>(special), astype<BFloat16>(special), astype<bool>(special); },
      [&] {
        array_equal(special, special), assign(special.slice({0, 1}), special.get(0));
      },
      [&] { CsrMatrix<double>::from_dense(Tensor<double, 1>(special).reshape(2, 2)).to_dense(); },
      [] { EXPECT_THROW(arange<double>(0.0, 1.0, 0.0), RangeError); },
      [&] { EXPECT_THROW(assign(integer, special.get(0)), RangeError); },
  };
  for (const auto& call : calls) EXPECT_EQ(flags_raised_by(call), "") << "call " << &call - calls;
}

}  // namespace
}  // namespace weft::test
