#include <weft/core/mirror.hpp>

#include <weft/core/error.hpp>

#include <cstdlib>
#include <string>

namespace weft::detail {

Mirror default_mirror() {
  static const Mirror mirror = [] {
    const char* const variable = std::getenv("WEFT_MIRROR");
    const std::string value = variable != nullptr ? variable : "";
    if (value.empty() || value == "shared") return Mirror::shared;
    if (value == "separate") return Mirror::separate;
    throw Error("weft: WEFT_MIRROR is \"" + value + R"(", but must be "shared" or "separate")");
  }();
  return mirror;
}

}  // namespace weft::detail
