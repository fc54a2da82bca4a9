#include <reproducible/programs.hpp>

namespace weft::test::same_bits {

Outcomes on_cpu(const Setting& setting) { return outcomes_on<Cpu>(setting); }

}  // namespace weft::test::same_bits
