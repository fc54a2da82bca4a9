// Random programs on a CPU. To try others, define WEFT_FIRST_SEED and WEFT_SEEDS.
#include <ops/random/cases.hpp>

#ifndef WEFT_FIRST_SEED
#define WEFT_FIRST_SEED 0
#endif
#ifndef WEFT_SEEDS
#define WEFT_SEEDS 16
#endif

namespace weft::test {
namespace {

TEST(RandomPrograms, OnManyCores) {
  random::check_programs<ManyCores, WEFT_FIRST_SEED>(std::make_integer_sequence<int, WEFT_SEEDS>{}, 12, 135'000);
}

}  // namespace
}  // namespace weft::test
