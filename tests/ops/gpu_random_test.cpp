// Random programs on the GPU, or on simulated lanes. Each has dozens of kernels to compile.
#include <ops/random/cases.hpp>

#ifndef WEFT_FIRST_SEED
#define WEFT_FIRST_SEED 100
#endif
#ifndef WEFT_SEEDS
#define WEFT_SEEDS 3
#endif

namespace weft::test {
namespace {

TEST(GpuSchedules, RandomPrograms) {
  random::check_programs<Gpu, WEFT_FIRST_SEED>(std::make_integer_sequence<int, WEFT_SEEDS>{}, has_gpu ? 60 : 4,
                                               has_gpu ? 135'000 : 300);
}

}  // namespace
}  // namespace weft::test
