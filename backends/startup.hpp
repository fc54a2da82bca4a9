// Starts and ends Kokkos for an application in another language, unless that does so itself.
#pragma once

#include <shared_mutex>

namespace weft::detail {

/// Starts Kokkos unless it is running, and then ends it with the process. Throws std::runtime_error if it has ended,
/// or cannot start here. weft does not end it while the lock is held.
std::shared_lock<std::shared_timed_mutex> ensure_kokkos();

/// Does nothing unless ensure_kokkos() started it.
void end_own_kokkos();

}  // namespace weft::detail
