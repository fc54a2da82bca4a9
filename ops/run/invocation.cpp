#include <weft/ops/run/invocation.hpp>

#include <weft/ops/run/prepared.hpp>

namespace weft::detail {

Invocation::Invocation(const Executable& executable, const Stream& stream, std::span<const Argument> arguments)
    : executable_(&executable),
      stream_(stream),
      arguments_(arguments),
      shapes_(Shapes::unchecked(executable.program, arguments)) {
  if (executable.with_folds != nullptr && shapes_->needs_folds()) executable_ = executable.with_folds;
  executable_ = &choose_way(*executable_, arguments, stream);
  if (executable_ != &executable) shapes_.emplace(Shapes::unchecked(program(), arguments));
  shapes_->require_all();
}

Array Invocation::new_result(int r, int rank) const {
  return detail::new_result(program(), *shapes_, arguments_, r, rank);
}

void Invocation::run(std::span<const Array> outputs) const {
  Prepared prepared(*executable_, stream_, arguments_, *shapes_, outputs, false);
  prepared.add_launches();
  prepared.start();
  prepared.finish(Intent::overwrite);
}

std::string Invocation::explain(std::span<const Array> outputs) const {
  Prepared prepared(*executable_, stream_, arguments_, *shapes_, outputs, true);
  prepared.add_launches();
  return prepared.explain();
}

}  // namespace weft::detail
