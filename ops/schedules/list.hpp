// The one list of the schedules. The first can run any pass, and each after it is asked whether it would do better.
#pragma once

#include <weft/ops/schedules/abreast/schedule.hpp>
#include <weft/ops/schedules/bundles/schedule.hpp>
#include <weft/ops/schedules/gemm/schedule.hpp>
#include <weft/ops/schedules/on_chip/schedule.hpp>
#include <weft/ops/schedules/resident/schedule.hpp>
#include <weft/ops/schedules/side_by_side/schedule.hpp>
#include <weft/ops/schedules/sparse/schedule.hpp>
#include <weft/ops/schedules/split/schedule.hpp>
#include <weft/ops/schedules/streaming/schedule.hpp>
#include <weft/ops/schedules/tiled/schedule.hpp>

#include <variant>

namespace weft::detail {

using AnySchedule = std::variant<StreamingSchedule, ResidentSchedule, GemmSchedule, TiledSchedule, AbreastSchedule,
                                 BundleSchedule, SplitSchedule, SideBySideSchedule, OnChipSchedule, SparseSchedule>;

}  // namespace weft::detail
