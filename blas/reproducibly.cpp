#include <weft/blas/reproducibly.hpp>

namespace weft::detail::level1 {
namespace {

thread_local int reproducible_calls = 0;

}  // namespace

ReproducibleCall::ReproducibleCall() { ++reproducible_calls; }
ReproducibleCall::~ReproducibleCall() { --reproducible_calls; }
bool ReproducibleCall::is_under_way() { return reproducible_calls > 0; }

}  // namespace weft::detail::level1
