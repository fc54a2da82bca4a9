// Visits the elements of two strided arrays of one shape, in the order that suits the memory of the first.
#pragma once

#include <weft/backends/copy.hpp>
#include <weft/backends/parallel.hpp>

#include <cstddef>
#include <cstdlib>
#include <utility>

namespace weft::detail {

/// Pairs of elements, evenly spaced on both sides. Steps count bytes.
struct Stretch {
  std::byte* to;
  const std::byte* from;
  Index to_step;
  Index from_step;
  Index count;
};

struct Walk {
  struct Axis {
    Index extent;
    Index to_step;
    Index from_step;
  };

  /// With `bytes` above 1, the bytes of an element are the first axis.
  Walk(const Pairing& pairing, Index bytes = 1) : to(pairing.to), from(pairing.from) {
    add({bytes, 1, 1});
    for (int axis = 0; axis < pairing.rank; ++axis) {
      add({pairing.extents[axis], pairing.to_steps[axis], pairing.from_steps[axis]});
    }
    merge();
  }

  /// Drops axes of extent 1 and joins those that continue each other. One axis always remains.
  void merge() {
    int kept = 0;
    for (int i = 0; i < rank; ++i) {
      const Axis next = axes[i];
      if (next.extent == 1) continue;
      Axis& last = axes[kept > 0 ? kept - 1 : 0];
      if (kept > 0 && next.to_step == last.extent * last.to_step && next.from_step == last.extent * last.from_step) {
        last.extent *= next.extent;
      } else {
        axes[kept++] = next;
      }
    }
    rank = kept > 0 ? kept : 1;
  }

  std::byte* to;
  const std::byte* from;
  int rank = 0;
  Axis axes[max_rank + 1] = {};  // The fastest first.

 private:
  void add(Axis axis) {
    int place = rank++;
    for (; place > 0 && std::abs(axes[place - 1].to_step) > std::abs(axis.to_step); --place) {
      axes[place] = axes[place - 1];
    }
    axes[place] = axis;
  }
};

/// A walk, cut into stretches of at most `Longest` elements along the first axis: one for a thread of a GPU, and many
/// for a call on the host.
template <int Longest>
class Stretches {
 public:
  explicit Stretches(const Walk& walk) : walk_(walk), per_row_((walk.axes[0].extent + Longest - 1) / Longest) {}

  Index size() const {
    Index count = per_row_;
    for (int a = 1; a < walk_.rank; ++a) count *= walk_.axes[a].extent;
    return count;
  }

  KOKKOS_FUNCTION Stretch operator[](Index i) const {
    const Walk::Axis row = walk_.axes[0];
    Index rest = walk_.rank > 1 ? i / per_row_ : 0;
    const Index first = (i - rest * per_row_) * Longest;
    Index to = first * row.to_step;
    Index from = first * row.from_step;
    for (int a = 1; a <= max_rank; ++a) {
      if (a >= walk_.rank) break;
      const Index outer = a + 1 < walk_.rank ? rest / walk_.axes[a].extent : 0;
      const Index position = rest - outer * walk_.axes[a].extent;
      to += position * walk_.axes[a].to_step;
      from += position * walk_.axes[a].from_step;
      rest = outer;
    }
    const Index count = Longest > 1 && row.extent - first < Longest ? row.extent - first : Longest;
    return {walk_.to + to, walk_.from + from, row.to_step, row.from_step, count};
  }

 private:
  Walk walk_;
  Index per_row_;
};

inline constexpr int longest_stretch_on_host = 1024;

template <class Body, int Longest>
struct WalkKernel {
  Stretches<Longest> stretches;
  Body body;

  KOKKOS_FUNCTION void operator()(Index i) const { body.template run<Longest>(stretches[i]); }
};

/// Calls `body.run<Longest>(stretch)` until all elements are covered.
template <class Body>
void for_each_stretch(const char* label, const Stream& stream, const Walk& walk, const Body& body) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    constexpr int longest = runs_on_host<Exec> ? longest_stretch_on_host : 1;
    const Stretches<longest> stretches(walk);
    if (stretches.size() > 0) for_each_index(label, exec, stretches.size(), WalkKernel<Body, longest>{stretches, body});
  });
}

}  // namespace weft::detail
