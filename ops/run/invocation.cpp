#include <weft/ops/run/invocation.hpp>

#include <weft/ops/run/prepared.hpp>

namespace weft::detail {

Invocation::Invocation(const Executable& executable, const Stream& stream, std::span<const Argument> arguments)
    : executable_(choose_way(with_folds_if_needed(executable, arguments), arguments, stream)),
      stream_(stream),
      arguments_(arguments),
      shapes_(executable_.program, arguments) {}

Array Invocation::new_result(int r, int rank) const {
  return detail::new_result(executable_.program, shapes_, arguments_, r, rank);
}

void Invocation::run(std::span<const Array> outputs) const {
  Prepared prepared(executable_, stream_, arguments_, shapes_, outputs, false);
  prepared.add_launches();
  prepared.start();
  prepared.finish(Intent::overwrite);
}

std::string Invocation::explain(std::span<const Array> outputs) const {
  Prepared prepared(executable_, stream_, arguments_, shapes_, outputs, true);
  prepared.add_launches();
  return prepared.explain();
}

}  // namespace weft::detail
