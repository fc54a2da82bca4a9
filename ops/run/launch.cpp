#include <weft/ops/run/launch.hpp>

#include <variant>

namespace weft::detail {
namespace {

/// Makes `schedule` the last that fits, and gives its choice.
template <Schedule... S>
Choice choose(std::variant<S...>& schedule, const BoundPass& pass) {
  Choice best;
  const auto ask = [&]<class One>() {
    if (const std::optional<Choice> choice = One::fits(pass, best)) best = *choice, schedule.template emplace<One>();
  };
  (ask.template operator()<S>(), ...);
  return best;
}

}  // namespace

Launch::Launch(const Executable& executable, int pass, const Places& places, const Stream& stream, Arena& arena)
    : pass_(executable, pass, places, stream, arena) {
  const Choice choice = choose(schedule_, pass_);
  std::visit([&](auto& schedule) { schedule.plan(pass_, choice); }, schedule_);
}

void Launch::run() const {
  std::visit([&](const auto& schedule) { schedule.run(pass_); }, schedule_);
}

std::string Launch::describe() const {
  const Domain& domain = pass_.domain;
  std::string text = counted(std::ssize(pass_.steps), "step") + " on " + counted(pass_.given_rows, "row");
  if (!pass_.facts.sparse) text += " of " + std::to_string(pass_.given_width);
  if (!pass_.facts.sparse && domain.narrow != 1) text += " and " + std::to_string(domain.narrow);
  if (domain.wide != pass_.given_width) text += ", recut to rows of " + std::to_string(domain.wide);
  text += "\n  schedule: " + std::visit([&](const auto& schedule) { return schedule.describe(pass_); }, schedule_);
  return text + "\n  reads " + std::to_string(pass_.bytes_read) + " bytes, writes " +
         std::to_string(pass_.bytes_written) + " bytes\n";
}

}  // namespace weft::detail
