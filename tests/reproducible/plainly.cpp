#include <reproducible/programs.hpp>

namespace weft::test::same_bits {
namespace {

struct Plain : Cpu {
  static constexpr bool is_plain = true;
};

}  // namespace

Outcomes plainly(const Setting& setting) { return outcomes_on<Plain>(setting); }

}  // namespace weft::test::same_bits
