// Starts and ends Kokkos for an application in another language, unless that does so itself.
#pragma once

namespace weft::detail {

/// Starts Kokkos unless it is running, and then ends it with the process. Throws std::runtime_error if it has ended,
/// or cannot start here.
void ensure_kokkos();

/// Does nothing unless ensure_kokkos() started it.
void end_own_kokkos();

}  // namespace weft::detail
