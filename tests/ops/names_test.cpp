// weft's functions are found, and no others, wherever those of std and Kokkos are in sight too.
#include <weft/ops/fuse.hpp>  // Its own names must hide none from the headers after it.
#include <weft/weft.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <map>
#include <numeric>
#include <valarray>

namespace {
namespace with_both {

using namespace std;
using namespace Kokkos;

constexpr auto every_shared_name = [](auto x, auto y) {
  auto maths = abs(x) + sqrt(x) + rsqrt(x) + exp(x) + expm1(x) + log(x) + log1p(x) + erf(x) + pow(x, y) + pow(x, 2) +
               pow(2, x) + round(x) + floor(x) + ceil(x) + isnan(x) + real(x) + imag(x) + conj(x);
  auto angles = sin(x) + cos(x) + tan(x) + asin(x) + acos(x) + atan(x) + atan2(x, y) + sinh(x) + cosh(x) + tanh(x) +
                asinh(x) + acosh(x) + atanh(x);
  return maths + angles + clamp(x, y, y) + clamp(x, 0, 1) + min(x) + max(x) + max(x, weft::Axis{0}) + sum(x);
};

using Vector = weft::Tensor<double, 1, HostSpace>;

TEST(Names, DoNotClash) {
  // Finding the type of the result resolves every call, without compiling a kernel.
  using Traced = weft::detail::TraceFor<decltype(every_shared_name), Vector, Vector>::Source::Returned;
  static_assert(weft::detail::Traced<Traced>);

  const Vector x("x", {-4, 9});
  EXPECT_THAT(to_vector(weft::fuse([](auto a) { return sqrt(abs(a)) + max(a); })(x)), testing::ElementsAre(11, 12));
}

}  // namespace with_both

TEST(Names, LeavePlainNumbersAlone) {
  using namespace std;
  using namespace weft;
  EXPECT_EQ(max(2, 3), 3);
  EXPECT_EQ(sqrt(4.0), 2);
  EXPECT_EQ(real(conj(complex<double>(1, 2)) * 2.0), 2);
}

}  // namespace
