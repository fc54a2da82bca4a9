// One pass, bound to memory and ready to run.
#pragma once

#include <weft/ops/bind/bound_pass.hpp>
#include <weft/ops/schedules/list.hpp>

#include <string>

namespace weft::detail {

class Launch {
 public:
  /// Takes all the memory that the pass needs, and runs nothing. Keeps references to its arguments.
  Launch(const Executable& executable, int pass, const Places& places, const Stream& stream, Arena& arena);

  void run() const;

  /// The schedule and the bytes moved, in words.
  std::string describe() const;

 private:
  BoundPass pass_;
  AnySchedule schedule_;
};

}  // namespace weft::detail
