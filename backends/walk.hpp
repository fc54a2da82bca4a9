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

/// Work item `i` is one stretch of at most `Longest` elements along the first axis.
template <class Body, int Longest>
struct WalkKernel {
  Walk walk;
  Index stretches_per_row;
  Body body;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Walk::Axis row = walk.axes[0];
    Index rest = walk.rank > 1 ? i / stretches_per_row : 0;
    const Index first = (i - rest * stretches_per_row) * Longest;
    Index to = first * row.to_step;
    Index from = first * row.from_step;
    for (int a = 1; a <= max_rank; ++a) {
      if (a >= walk.rank) break;
      const Index outer = a + 1 < walk.rank ? rest / walk.axes[a].extent : 0;
      const Index position = rest - outer * walk.axes[a].extent;
      to += position * walk.axes[a].to_step;
      from += position * walk.axes[a].from_step;
      rest = outer;
    }
    const Index count = Longest > 1 && row.extent - first < Longest ? row.extent - first : Longest;
    body.template run<Longest>(Stretch{walk.to + to, walk.from + from, row.to_step, row.from_step, count});
  }
};

/// Calls `body.run<Longest>(stretch)` until all elements are covered: one a thread on a GPU, many a call on the host.
template <class Body>
void for_each_stretch(const char* label, const Stream& stream, const Walk& walk, const Body& body) {
  stream.visit([&]<class Exec>(const Exec& exec) {
    constexpr int longest = runs_on_host<Exec> ? 1024 : 1;
    const Index per_row = (walk.axes[0].extent + longest - 1) / longest;
    Index count = per_row;
    for (int a = 1; a < walk.rank; ++a) count *= walk.axes[a].extent;
    if (count > 0) for_each_index(label, exec, count, WalkKernel<Body, longest>{walk, per_row, body});
  });
}

}  // namespace weft::detail
