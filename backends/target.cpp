#include <weft/backends/target.hpp>

#include <weft/backends/parallel.hpp>

namespace weft::detail {

int Cpu::processors(const Stream& stream) {
  return stream.visit([](const auto& exec) { return static_cast<int>(exec.concurrency()); });
}

void Cpu::for_each(const Stream& stream, const char* label, Index count, const std::function<void(Index)>& body) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) for_each_index(label, exec, count, [&](Index i) { body(i); });
  });
}

}  // namespace weft::detail
