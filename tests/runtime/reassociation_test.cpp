// Results that depend on the order of operations, from a library whose build allows the compiler to change it.
#include <weft/blas/nrm2.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/creation.hpp>

#include <gmock/gmock.h>

namespace weft::test {
namespace {

TEST(Reassociation, LeavesTheScalingOfANorm) {
  for (const double unit : {0x1p-700, 0x1p-482, 1.0, 0x1.4p478, 0x1p700}) {
    const Buffer<double> x("x", {3 * unit, 0, 0, 0, 0, 0, 0, 0, -4 * unit});
    EXPECT_EQ(blas::nrm2(x), 5 * unit);
  }
}

TEST(Reassociation, LeavesTheStepOfNumPy) {
  EXPECT_THAT(to_vector(arange<double>(1.0, 1.35, 0.1)),
              testing::ElementsAre(1.0, 1.1, 1.2000000000000002, 1.3000000000000003));
}

}  // namespace
}  // namespace weft::test
