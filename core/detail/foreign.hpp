// How a ViewLike becomes an Array, and how a storage keeps one alive.
#pragma once

#include <weft/backends/memory.hpp>
#include <weft/backends/view_owners.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/dual.hpp>
#include <weft/core/detail/view_like.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// With extents and strides of 0.
template <class T>
Array array_at(T* data, int rank) {
  return {reinterpret_cast<std::byte*>(const_cast<std::remove_const_t<T>*>(data)), rank, sizeof(T)};
}

template <KokkosView View>
Array array_of_view(const View& view) {
  Array array = array_at(view.data(), view_rank<View>);
  if constexpr (view_rank < View >> 0) {
    for (int axis = 0; axis < array.rank; ++axis) {
      array.extents[axis] = static_cast<Index>(view.extent(axis));
      array.strides[axis] = static_cast<Index>(view.stride(axis));
    }
  }
  array.view_label = ViewLabel(view);
  return array;
}

/// The DualCalls of one type. Copies of a DualView share its flags, so a const one can be marked.
template <DualViewLike Dual>
class DualCallsFor {
  static const Dual& at(const std::byte* object) { return *reinterpret_cast<const Dual*>(object); }

  template <class View>
  static DualSide side(const View& view) {
    return {array_of_view(view), kind_like<typename View::memory_space>(), allocation_of(view)};
  }

  static bool is_stale(const std::byte* object) { return at(object).need_sync_device(); }
  static DualSides sides(const std::byte* object) {
    return {side(at(object).view_device()), side(at(object).view_host()),
            typename ViewFor<Dual>::memory_space::execution_space()};
  }
  static void mark_synced(const std::byte* object) { Dual(at(object)).clear_sync_state(); }
  static void mark_modified(const std::byte* object) { Dual(at(object)).modify_device(); }

 public:
  static constexpr DualCalls calls{is_stale, sides, mark_synced, mark_modified};
};

/// Empty unless `array` is a DualView.
template <class A>
DualLink dual_link_of([[maybe_unused]] const A& array) {
  if constexpr (DualViewLike<A>) {
    static_assert(view_rank<A> <= max_rank, "weft: a DualView may have at most 6 axes; pass a subview");
    return {reinterpret_cast<const std::byte*>(std::addressof(array)), &DualCallsFor<A>::calls};
  } else {
    return {};
  }
}

/// Good for as long as `array` itself.
template <ViewLike A>
Array array_of(const A& array) {
  Array result = array_of_view(detail::view_of(array));
  result.dual = dual_link_of(array);
  return result;
}

/// Keeps a ViewLike or a DynRankView of any type alive.
struct ViewShare {
  virtual ~ViewShare() = default;

  /// Whether the elements end with this share.
  virtual bool is_last() const = 0;
  virtual DualLink dual() const = 0;

  /// Keeps it for good, on a list, so that leak checkers know that it is meant.
  void abandon() {
    static std::atomic<ViewShare*> latest;
    earlier_ = latest.exchange(this);
  }

 private:
  ViewShare* earlier_ = nullptr;
};

template <class A>
struct ShareOf final : ViewShare {
  explicit ShareOf(A&& given) : array(std::move(given)) {}

  bool is_last() const override { return is_sole_owner(array); }
  DualLink dual() const override { return dual_link_of(array); }

  A array;
};

/// A View that is destroyed after Kokkos::finalize aborts the program, so by then the share is abandoned.
template <class A>
auto share_of(A&& array) {
  using Share = ShareOf<decltype(detail::kept(std::forward<A>(array)))>;
  return std::shared_ptr<Share>(new Share(detail::kept(std::forward<A>(array))), [](Share* share) {
    if (!Kokkos::is_initialized()) return share->abandon();
    delete share;
  });
}

}  // namespace weft::detail
