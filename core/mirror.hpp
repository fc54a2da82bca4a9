// The host's copy of a buffer or tensor: where it lives, and what it has cost.
#pragma once

#include <weft/backends/spaces.hpp>

namespace weft {

/// Where the host's copy of a buffer lives.
enum class Mirror {
  /// The same storage where the host can reach it, and otherwise a second copy.
  shared,
  /// Always a second copy, so that a stale view misbehaves on a CPU as it would on a GPU.
  separate,
};

/// The bytes copied between a storage and the host so far.
struct Transfers {
  /// From the host.
  Index bytes_to_device = 0;
  /// From the device.
  Index bytes_to_host = 0;
};

namespace detail {

enum class Side { host, device };

/// What the environment variable WEFT_MIRROR names, or else Mirror::shared.
Mirror default_mirror();

}  // namespace detail
}  // namespace weft
