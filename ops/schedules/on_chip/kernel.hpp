// The schedule on chip: a GPU's team reads a tile of rows into its own memory, and takes it through the steps of the
// pass with a barrier before each. Every step shares out the tile as suits it. Loads and stores follow the layout of
// their own array, a reduction or a scan has a lane to each row, and products are blocked as in a GEMM. So the hidden
// layers of a network never leave the chip, and an operand's layout does not matter to the others.
#pragma once

#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/plan/code_name.hpp>
#include <weft/ops/schedules/on_chip/moves.hpp>
#include <weft/ops/schedules/on_chip/products.hpp>
#include <weft/ops/schedules/on_chip/tile.hpp>

#include <type_traits>

namespace weft::detail {
inline namespace WEFT_SIMD {
namespace on_chip {

/// `Held` is as in OuterSum.
template <class PassCode, LaneGroup Lanes, int N, int Held>
class Team {
 public:
  WEFT_INLINE Team(const FrameOf<PassCode>& frame, Lanes& lanes) : tile_(frame, lanes) {}

  template <int... Id>
  WEFT_INLINE void run(Ids<Id...>) {
    (prepare<At<Id>>(), ...);
    // Steps of width one have no barrier before them, and may overwrite what the last tile's sweeps still read.
    constexpr bool shares_before_barrier = (OwnTile::template shares<At<Id>> || ...);
    const Index count = tile_.count();
    WEFT_ROLLED
    for (Index number = tile_.lanes.team(); number < count; number += tile_.lanes.teams()) {
      tile_.move_to(number);
      (run_step<At<Id>>(), ...);
      if constexpr (shares_before_barrier) tile_.lanes.sync_team();
    }
    (finish<At<Id>>(), ...);
  }

 private:
  template <int Id>
  using At = typename PassCode::template At<Id>;
  using OwnTile = Tile<PassCode, Lanes, N>;

  template <class I>
  struct SumOf : std::conditional<
                     I::action == Action::outer, OuterSum<I, Held>,
                     std::conditional_t<I::action == Action::total || I::action == Action::across, StateOf<I>, char>> {
  };
  template <class I>
  using Sum = typename SumOf<I>::type;

  template <class I>
  static constexpr bool serves_all_rows = I::width == Width::one && !I::by_row && I::action <= Action::map;

  template <class I>
  WEFT_INLINE void prepare() {
    if constexpr (I::action == Action::side) {
      load_side<I>(tile_);
    } else if constexpr (I::action == Action::total || I::action == Action::across) {
      cell<I::id>(sums_) = I::Function::template init<StateOf<I>>();
    } else if constexpr (serves_all_rows<I>) {
      run_on_row<I>(0, typename I::Inputs{});
    }
  }

  template <class I>
  WEFT_INLINE void run_step() {
    constexpr bool sweeps = I::width != Width::one && (OwnTile::template holds<I> || I::action > Action::map);
    if constexpr (sweeps || I::action == Action::reduce || I::action == Action::take) tile_.lanes.sync_team();
    if constexpr (I::action == Action::side || serves_all_rows<I>) {
    } else if constexpr (I::width == Width::one || I::action == Action::scan) {
      const int row = tile_.lanes.lane();
      if (row >= tile_.frame.tile_rows) return;
      if constexpr (I::only_if >= 0) {
        if (!tile_.template own<I::only_if>()[0]) return;
      }
      run_on_row<I>(row, typename I::Inputs{});
      if constexpr (OwnTile::template shares<I>) *tile_.template on_chip<I>(row, 0) = tile_.template own<I::id>()[0];
    } else if constexpr (I::action == Action::product) {
      multiply<I>(tile_);
    } else if constexpr (I::action == Action::outer) {
      cell<I::id>(sums_).add(tile_);
    } else if constexpr (I::action == Action::load && sweeps) {
      load<I>(tile_);
    } else if constexpr (I::action == Action::store) {
      store<I>(tile_);
    } else if constexpr (I::computes && sweeps) {
      sweep<I>(tile_.walk_down(tile_.template width<I>()), [&](int row, int column, const auto& values) {
        store_pack_on_chip(tile_.template on_chip<I>(row, column), values);
      });
    } else if constexpr (sweeps) {
      add_columns<I>();
    }
  }

  /// The step's value for each of this lane's packs.
  template <class I, class Body>
  WEFT_INLINE void sweep(const typename OwnTile::Walk& walk, Body body) {
    for (int i = walk.first; i < walk.end; i += walk.step)
      body(walk.row(i), walk.column(i), tile_.template value_for<I, N>(walk.row(i), walk.column(i)));
  }

  /// For a sum across the rows, a lane keeps to one column.
  template <class I>
  WEFT_INLINE void add_columns() {
    const auto walk =
        I::action == Action::across ? tile_.template walk<I>() : tile_.walk_down(tile_.template width<I>());
    sweep<I>(walk, [&](int row, int, const auto& values) {
      WEFT_UNROLL
      for (int e = 0; e < N; ++e) {
        if (row + e < tile_.rows) add<I>(values[e]);
      }
    });
  }

  template <class I, class T>
  WEFT_INLINE void add(T value) {
    cell<I::id>(sums_) = I::Function::accumulate(cell<I::id>(sums_), value);
  }

  template <class I, int... In>
  WEFT_INLINE void run_on_row([[maybe_unused]] int row, Ids<In...>) {
    using T = typename I::Element;
    [[maybe_unused]] auto& own = tile_.template own<I::id>();
    if constexpr (I::computes) {
      own = Compute<I>::of(tile_.frame.functors() + I::bits, tile_.template own<In>()...);
    } else if constexpr (I::action == Action::literal) {
      own = broadcast<1>(number_with_bits<T>(I::bits));
    } else if constexpr (I::action == Action::scalar) {
      own = broadcast<1>(number_with_bits<T>(tile_.template binding<I>().number));
    } else if constexpr (I::action <= Action::index) {
      own = tile_.template fetch<I, 1>(row, 0);
    } else if constexpr (I::action == Action::take) {
      const Index column = column_named(tile_.template own<input<I, 1>>()[0], tile_.template binding<I>().number);
      own = tile_.template value_for<I, 1>(row, column < 0 ? 0 : static_cast<int>(column));
    } else if constexpr (I::action == Action::scan) {
      auto state = I::Function::template init<StateOf<I>>();
      for (int column = 0; column < tile_.template width<I>(); ++column) {
        state = I::Function::accumulate(state, tile_.template value_for<I, 1>(row, column)[0]);
        *tile_.template on_chip<I>(row, column) = static_cast<T>(state);
      }
    } else if constexpr (I::action == Action::reduce) {
      own = broadcast<1>(reduced<I>(row));
    } else if constexpr (I::action == Action::store) {
      if (row < tile_.rows) *tile_.template in_memory<I>(row, 0) = tile_.template own<input<I, 0>>()[0];
    } else if (row < tile_.rows) {
      add<I>(tile_.template own<input<I, 0>>()[0]);
    }
  }

  /// A few columns at a time are merged first, which keeps a sum in the elements' own type accurate.
  template <class I>
  WEFT_INLINE auto reduced(int row) {
    using T = typename I::Element;
    constexpr int few = 8;
    const typename I::Function merge;
    const int cols = tile_.template width<I>();
    T state;
    if constexpr (input<I, 1> >= 0) {
      state = tile_.template own<input<I, 1>>()[0];
    } else {
      state = I::Function::template init<T>();
    }
    WEFT_ROLLED
    for (int first = 0; first < cols; first += few) {
      T some = tile_.template value_for<I, 1>(row, first)[0];
      const int end = first + few < cols ? first + few : cols;
      for (int column = first + 1; column < end; ++column)
        some = merge(some, tile_.template value_for<I, 1>(row, column)[0]);
      state = merge(state, some);
    }
    return merge.finish(state, cols);
  }

  template <class I>
  WEFT_INLINE void finish() {
    [[maybe_unused]] auto& sum = cell<I::id>(sums_);
    [[maybe_unused]] Lanes& lanes = tile_.lanes;
    if constexpr (I::action == Action::outer) {
      sum.write(tile_);
    } else if constexpr (I::action == Action::total) {
      sum = lanes.reduce(sum, typename I::Function{});
      if (lanes.lane() == 0) *tile_.frame.template own<StateOf<I>>(I::slot, lanes.team()) = sum;
    } else if constexpr (I::action == Action::across) {
      auto* const states = reinterpret_cast<StateOf<I>*>(lanes.on_chip());
      const int cols = I::width == Width::one ? 1 : tile_.template width<I>();
      lanes.sync_team();
      states[lanes.lane()] = sum;
      lanes.sync_team();
      if (lanes.lane() >= cols) return;
      WEFT_ROLLED
      for (int other = lanes.lane() + cols; other < tile_lanes; other += cols)
        sum = I::Function::merge(sum, states[other]);
      tile_.frame.template own<StateOf<I>>(I::slot, lanes.team())[lanes.lane()] = sum;
    }
  }

  OwnTile tile_;
  typename PassCode::template Each<Sum> sums_{};
};

}  // namespace on_chip

template <class Name, class PassFrame, int N, int Held>
struct OnChipKernel {
  PassFrame frame;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    using PassCode = CodeNamed<Name>;
    on_chip::Team<PassCode, Lanes, N, Held>(frame, lanes).run(typename PassCode::All{});
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
