#include <weft/backends/target.hpp>

namespace weft::detail {

int Cpu::processors(const Stream& stream) {
  return stream.visit([](const auto& exec) { return static_cast<int>(exec.concurrency()); });
}

void Cpu::for_each(const Stream& stream, const char* label, Index count, const std::function<void(Index)>& body) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) {
      using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>;
      Kokkos::parallel_for(label, Policy(exec, 0, count).set_chunk_size(1), [&](Index i) { body(i); });
    }
  });
}

}  // namespace weft::detail
