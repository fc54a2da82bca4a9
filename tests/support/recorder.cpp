#include <support/recorder.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <string_view>

namespace weft::test {
namespace {

namespace tools = Kokkos::Tools::Experimental;

Recorder* current = nullptr;

void on_kernel(const char* label, std::uint32_t, std::uint64_t*) { current->kernels.emplace_back(label); }
void on_region(const char* label) { current->regions.emplace_back(label); }
void on_allocation(Kokkos::Tools::SpaceHandle, const char* label, const void*, std::uint64_t) {
  // On a GPU, Kokkos reports its own scratch, mostly of no bytes, for a launch of teams.
  if (std::string_view(label).find("TeamScratch") == std::string_view::npos) current->allocations.emplace_back(label);
}

void listen(Recorder* recorder) {
  current = recorder;
  const bool on = recorder != nullptr;
  tools::set_begin_parallel_for_callback(on ? on_kernel : nullptr);
  tools::set_begin_parallel_reduce_callback(on ? on_kernel : nullptr);
  tools::set_begin_parallel_scan_callback(on ? on_kernel : nullptr);
  tools::set_push_region_callback(on ? on_region : nullptr);
  tools::set_allocate_data_callback(on ? on_allocation : nullptr);
}

}  // namespace

Recorder::Recorder() { listen(this); }
Recorder::~Recorder() { listen(nullptr); }

}  // namespace weft::test
