// The rarer steps of the GPU schedules: on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/schedule_cases.hpp>

namespace weft::test {
namespace {

TEST(GpuSchedules, EverySink) { check_every_sink<float, Gpu>(); }
TEST(GpuSchedules, Folded) { check_folded<float, Gpu>(); }
TEST(GpuSchedules, RunTimeBroadcasting) { check_run_time_broadcasting<double, Gpu>(); }

}  // namespace
}  // namespace weft::test
