// A DualView with two copies on any back end, and ways to see each copy that do not go through weft.
#pragma once

#include <weft/backends/spaces.hpp>

#include <Kokkos_DualView.hpp>

#include <cstddef>
#include <vector>

namespace weft::test {

/// Without a GPU, Kokkos gives a DualView one copy and never sets its flags. This one has two, and sets them.
template <class Data, class Layout = Kokkos::LayoutRight>
class TwoCopies : public Kokkos::DualView<Data, Layout> {
  using Base = Kokkos::DualView<Data, Layout>;
  static constexpr bool on_host = detail::runs_on_host<Kokkos::DefaultExecutionSpace>;

 public:
  using HostView = typename Base::t_host;

  TwoCopies() = default;
  template <class Other>
  explicit TwoCopies(const TwoCopies<Other, Layout>& other) : Base(other), host_(other.view_host()) {}
  /// A subview.
  template <class Whole, class First, class... Rest>
  TwoCopies(const Whole& whole, First first, Rest... rest)
      : Base(whole, first, rest...), host_(Kokkos::subview(whole.view_host(), first, rest...)) {}

  template <class... Extents>
  static TwoCopies of_shape(Extents... extents) {
    return of_sides(typename Base::t_dev("dual", extents...), HostView("dual on the host", extents...), extents...);
  }

  template <class... Extents>
  static TwoCopies of_sides(const typename Base::t_dev& device, const HostView& host, Extents... extents) {
    TwoCopies dual;
    dual.host_ = host;
    static_cast<Base&>(dual) = Base(device, on_host ? HostView(device.data(), extents...) : dual.host_);
    return dual;
  }

  HostView view_host() const { return host_; }
  void modify_host() { on_host ? raise(0) : Base::modify_host(); }
  void modify_device() { on_host ? raise(1) : Base::modify_device(); }

 private:
  void raise(int side) {
    if (this->modified_flags(1 - side) > 0) Kokkos::abort("both sides of a DualView are modified");
    ++this->modified_flags(side);
  }

  HostView host_;
};

/// The elements of a contiguous View, in the order of their addresses.
template <class View>
auto memory_of(const View& view) {
  using T = typename View::non_const_value_type;
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace, Unmanaged>(values.data(), values.size()),
                    Kokkos::View<const T*, typename View::memory_space, Unmanaged>(view.data(), view.size()));
  return values;
}

/// A View that holds 0, 1, 2, ... in the order of its addresses.
template <class View, class... Extents>
View counting_view(Extents... extents) {
  using T = typename View::value_type;
  View view("counting", extents...);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < view.size(); ++i) host.data()[i] = static_cast<T>(i);
  Kokkos::deep_copy(view, host);
  return view;
}

/// Has 1, 2, 3, ... on the host, which is marked as modified, and zeros on the device.
template <class Dual, class... Extents>
Dual stale_dual(Extents... extents) {
  Dual dual = Dual::of_shape(extents...);
  const auto host = dual.view_host();
  for (std::size_t i = 0; i < host.size(); ++i) host.data()[i] = static_cast<typename Dual::value_type>(i + 1);
  dual.modify_host();
  return dual;
}

}  // namespace weft::test
