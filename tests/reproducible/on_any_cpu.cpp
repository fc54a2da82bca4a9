#include <reproducible/programs.hpp>
#include <reproducible/random_programs.hpp>

namespace weft::test::same_bits {

Outcomes on_any_cpu(const Setting& setting) { return outcomes_on<Cpu>(setting); }
Outcomes random_on_any_cpu(int trial, int layouts) { return random_outcomes<Cpu>(trial, layouts, seeds); }

}  // namespace weft::test::same_bits
