// Random sequences of the six access calls on random views of a tensor, on three streams, against a plain vector.
#include <weft/core/assign.hpp>
#include <weft/core/conversion.hpp>

#include <support/streams.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace weft {
namespace {

using test::Exec;
using Cube = Tensor<int, 3>;
using CubeIndex = std::array<Index, 3>;

/// Element `e` in row-major order.
template <class View>
KOKKOS_FUNCTION auto& flat(const View& view, Index e) {
  const Index rows = view.extent_int(1), cols = view.extent_int(2);
  return view(e / cols / rows, e / cols % rows, e % cols);
}

/// Sets element e to `kept` times itself, plus `first + e`.
template <class View>
void count_in_kernel(const Exec& exec, const View& view, Index size, int kept, int first) {
  Kokkos::parallel_for(
      "test::count", Kokkos::RangePolicy<Exec>(exec, 0, size),
      KOKKOS_LAMBDA(Index e) { flat(view, e) = (kept != 0 ? flat(view, e) : 0) + first + static_cast<int>(e); });
}

template <class View>
void read_in_kernel(const Exec& exec, const View& view, PointerView<int> to) {
  Kokkos::parallel_for(
      "test::read", Kokkos::RangePolicy<Exec>(exec, 0, to.size()), KOKKOS_LAMBDA(Index e) { to[e] = flat(view, e); });
}

class TensorModel {
 public:
  TensorModel(unsigned seed, const CubeIndex& shape)
      : random_(seed),
        whole_(Tensor<int, 1>(Buffer<int>("cube", shape[0] * shape[1] * shape[2], Mirror::separate))
                   .reshape(shape[0], shape[1], shape[2])),
        values_(whole_.size()) {}

  void run(int steps) {
    const Exec streams[] = {Exec(), test::new_instance(), test::new_instance()};
    for (int step = 1; step <= steps && !testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE(step);
      const Exec& exec = streams[below(3)];
      if (step % 64 == 0) test::keep_busy(exec);
      const Cube part = random_view();
      below(3) == 0 ? look(exec, part) : change(exec, part, step);
    }
    EXPECT_TRUE(to_vector(whole_) == values_);
  }

 private:
  Index below(Index limit) { return static_cast<Index>(random_() % static_cast<unsigned>(limit)); }

  /// Also lists the view's elements in `places_`.
  Cube random_view() {
    std::vector<Range> ranges;
    CubeIndex counts{}, order{0, 1, 2};
    for (int a = 0; a < 3; ++a) {
      const Index extent = whole_.extent(a), begin = below(1 + extent / 4), end = extent - below(1 + extent / 4);
      const Index step = below(2) == 0 ? 1 : 2 + below(2);
      ranges.push_back(below(3) == 0 ? Range{end - 1, begin - 1, -step} : Range{begin, end, step});
      counts[a] = (end - begin + step - 1) / step;
    }
    std::shuffle(order.begin(), order.end(), random_);
    places_.assign(counts[0] * counts[1] * counts[2], 0);
    for (Index e = 0; e < std::ssize(places_); ++e) {
      Index rest = e;
      for (const Index a : {order[2], order[1], order[0]}) {
        places_[e] += (ranges[a].begin + rest % counts[a] * ranges[a].step) * whole_.stride(a);
        rest /= counts[a];
      }
    }
    return whole_.slice(ranges[0], ranges[1], ranges[2]).permute(order[0], order[1], order[2]);
  }

  void look(const Exec& exec, const Cube& part) {
    std::vector<int> expected(places_.size()), seen(places_.size());
    std::transform(places_.begin(), places_.end(), expected.begin(), [&](Index place) { return values_[place]; });
    const Index way = below(3);
    if (way == 0) {
      const auto view = part.host_read(exec);
      for (Index e = 0; e < part.size(); ++e) seen[e] = flat(view, e);
    } else if (way == 1) {
      const Buffer<int> copy(exec, "copy", part.size());
      read_in_kernel(exec, part.device_read(exec), copy.device_overwrite(exec));
      seen = to_vector(copy);
    } else {
      seen = to_vector(part.clone(exec, Order::column_major));
    }
    EXPECT_TRUE(seen == expected) << "way " << way;
  }

  void change(const Exec& exec, const Cube& part, int first) {
    const int kept = static_cast<int>(below(2));
    if (below(2) == 0) {
      count_in_kernel(exec, kept != 0 ? part.device_write(exec) : part.device_overwrite(exec), part.size(), kept,
                      first);
    } else {
      const auto view = kept != 0 ? part.host_write(exec) : part.host_overwrite(exec);
      for (int e = 0; e < part.size(); ++e) flat(view, e) = (kept != 0 ? flat(view, e) : 0) + first + e;
    }
    for (int e = 0; e < part.size(); ++e) values_[places_[e]] = kept * values_[places_[e]] + first + e;
  }

  std::mt19937 random_;
  Cube whole_;
  std::vector<int> values_;
  std::vector<Index> places_;
};

TEST(Model, SmallTensor) { TensorModel(1, {5, 7, 11}).run(2000); }

// Many of these views have more runs than are tracked one by one.
TEST(Model, LargeTensor) { TensorModel(2, {33, 131, 173}).run(60); }

}  // namespace
}  // namespace weft
