// What the work-items of a SYCL device can do together, beyond what a Kokkos team offers. A warp is a sub-group.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstddef>

namespace weft::detail {

class Warp {
 public:
  static constexpr bool has_matrix_instruction = false;

  /// Kokkos cannot ask for a size of sub-group, and cuts the vector length to the one that the compiler has chosen. So
  /// weft's CMake target sets the compiler's default.
  static constexpr int warp_size() { return 32; }

  template <class Member>
  explicit Warp(const Member& member) : item_(member.item()) {
    if (item_.get_local_range(1) > 1 && item_.get_sub_group().get_max_local_range()[0] != warp_size())
      Kokkos::abort("weft: compile with -fsycl-default-sub-group-size=32");
  }

  int rank_in_warp() const { return static_cast<int>(item_.get_local_id(1)); }
  void sync_warp() const { sycl::group_barrier(item_.get_sub_group()); }
  bool any_in_warp(bool holds) const { return sycl::any_of_group(item_.get_sub_group(), holds); }
  bool any_in_team(bool holds) const { return sycl::any_of_group(item_.get_group(), holds); }

  template <class T>
  T exchange(T value, int distance) const {
    return sycl::permute_group_by_xor(item_.get_sub_group(), value, static_cast<unsigned>(distance));
  }

  template <int K, class T>
  T pick(T value, int source) const {
    return sycl::select_from_group(item_.get_sub_group(), value,
                                   static_cast<unsigned>(rank_in_warp() / K * K + source));
  }

  static std::byte* known_on_chip(std::byte* address) { return address; }

 private:
  sycl::nd_item<2> item_;
};

}  // namespace weft::detail
