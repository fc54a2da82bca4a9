#include <reproducible/programs.hpp>

namespace weft::test::same_bits {

Outcomes on_gpu(const Setting& setting) { return outcomes_on<Gpu>(setting); }

}  // namespace weft::test::same_bits
