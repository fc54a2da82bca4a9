// Records what Kokkos Tools would see, so that tests can count launches and allocations.
#pragma once

#include <string>
#include <vector>

namespace weft::test {

/// Collects labels from its construction to its destruction. Only one may exist at a time.
struct Recorder {
  Recorder();
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  std::vector<std::string> kernels;
  std::vector<std::string> allocations;
  std::vector<std::string> regions;
};

}  // namespace weft::test
