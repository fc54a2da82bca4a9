#include <weft/backends/target.hpp>

#include <weft/backends/parallel.hpp>

namespace weft::detail {

int Cores::processors(const Stream& stream) {
  return stream.visit(
      []<class Exec>(const Exec& exec) { return can_launch_on<Exec>() ? static_cast<int>(exec.concurrency()) : 1; });
}

void Cores::for_each(const Stream& stream, const char* label, const Grid& grid,
                     const std::function<void(Index)>& body) {
  if (grid.inner_group >= 0) return body(0);
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) for_each_index(label, exec, grid.teams, [&](Index i) { body(i); });
  });
}

}  // namespace weft::detail
