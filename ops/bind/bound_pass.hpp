// One pass with the addresses, extents and strides of a call: what a schedule is chosen for, and works on.
#pragma once

#include <weft/backends/stream.hpp>
#include <weft/ops/bind/arena.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/bind/places.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft::detail {

Binding binding_of(const Region& region);

struct BoundPass {
  /// Keeps references to all of them.
  BoundPass(const Executable& executable, int number, const Places& call_places, const Stream& call_stream,
            Arena& call_arena);

  Binding& operator[](const Step& step) { return bindings[step.slot]; }
  const Binding& operator[](const Step& step) const { return bindings[step.slot]; }

  template <class Test>
  bool any_step(Test test) const {
    return std::ranges::any_of(steps, test);
  }

  /// The part of a value with those extents, in the pass's order, that it takes. That is all, unless it is for a
  /// sample.
  Extents taken_of(const Extents& extents) const;

  /// Launches one of its kernels, with the domain and the bindings as a schedule has them for that.
  void launch(const Kernel& kernel, const Grid& grid, const Domain& rows, std::span<const Binding> operands) const;

  /// Those that a schedule has compiled for the pass.
  template <class Schedule>
  std::span<const Kernel> kernels_of() const {
    return kernels_named(hash_of<Schedule>);
  }

  const Program& program;
  const Pass& facts;
  std::span<const Step> steps;
  std::span<const Kernel> kernels;
  const Places& places;
  const Stream& stream;
  Arena& arena;
  bool is_gpu;
  bool is_cut;  // between ranks, along its rows
  Hardware hardware;

  std::vector<Binding> bindings;
  std::vector<std::byte> functors;  // those with state
  Domain domain;
  bool is_regular = false;                // its steps agree on the domain
  Index given_rows = 0, given_width = 0;  // before they were merged or recut
  Dimensions layer_distances{};           // from one layer to the next, on each axis that totals keep
  Index bytes_read = 0, bytes_written = 0;

 private:
  Binding bind(const Step& step);
  void choose_sample();
  void lengthen_rows();
  void arrange_layers();
  std::span<const Kernel> kernels_named(std::uint64_t hash) const;

  int sampled_axis_ = no_axis;
};

}  // namespace weft::detail
