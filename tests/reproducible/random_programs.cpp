#include <reproducible/random_programs.hpp>

namespace weft::test::same_bits {

Outcomes random_on_cpu(int trial, int layouts) { return random_outcomes<Cpu>(trial, layouts, seeds); }
Outcomes random_on_gpu(int trial, int layouts) { return random_outcomes<Gpu>(trial, layouts, seeds); }

}  // namespace weft::test::same_bits
