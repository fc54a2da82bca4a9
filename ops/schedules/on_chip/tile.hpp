// A team's tile on chip, and how its lanes find a step's value at a place in it.
//
// Each column of a value is contiguous, and a pack is N neighbouring rows. Rows beyond the last repeat that, so no
// function sees a value that is not in the data.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/code.hpp>

#include <bit>
#include <cmath>
#include <type_traits>

namespace weft::detail {

/// The lanes of a team, and so the most columns of a tile, and the most packs of its rows.
inline constexpr int tile_lanes = 128;

/// The elements from one column of a value to the next. The gap puts neighbouring columns in different banks.
WEFT_INLINE constexpr int chip_pitch(int rows, int element_size) { return rows + on_chip_alignment / element_size; }

/// Binding::depth of a step that walks across a tile's columns, which spares the lanes a division.
inline constexpr int inverse_bits = 16;
constexpr int inverse_of(Index columns) { return static_cast<int>((1 << inverse_bits) / columns + 1); }

/// Whether the tile holds the columns of such a step.
constexpr bool lies_on_chip(Action action, Width width, bool by_row, bool kept) {
  return width != Width::one && (kept || action == Action::scan || (action == Action::load && by_row));
}

inline namespace WEFT_SIMD {
namespace on_chip {

template <class PassCode, LaneGroup Lanes, int N, class All = typename PassCode::All>
class Tile;

template <class PassCode, LaneGroup Lanes, int N, int... Id>
class Tile<PassCode, Lanes, N, Ids<Id...>> {
 public:
  using Steps = PassCode;
  template <int S>
  using At = typename PassCode::template At<S>;
  static constexpr int pack = N;

  /// Otherwise a tile has whole rows.
  static constexpr bool is_element_wise = PassCode::is_element_wise;

  template <class I>
  static constexpr bool holds = lies_on_chip(I::action, I::width, I::by_row, I::kept);

  /// Whether the lanes that sweep columns need I's one value of each row. Those come first on chip, in order.
  template <class I>
  static constexpr bool shares = I::width == Width::one&& I::by_row &&
                                 ((At<Id>::width != Width::one && is_among<I::id>(typename At<Id>::Inputs{})) || ...);

  const FrameOf<PassCode>& frame;
  Lanes& lanes;
  RowAt<PassCode::outer_axes> at{};  // its first row
  Index first_column = 0;
  int rows = 0, cols = 0;  // those that are in the data

  WEFT_INLINE Tile(const FrameOf<PassCode>& of_pass, Lanes& team) : frame(of_pass), lanes(team) {}

  WEFT_INLINE Index tiles_down() const { return (frame.matrix_rows + frame.tile_rows - 1) >> frame.strip_bits; }
  WEFT_INLINE Index count() const { return tiles_down() * frame.segments * frame.outer.product(); }

  WEFT_INLINE void move_to(Index number) {
    Index matrix = 0, across = 0;
    if (PassCode::has_outer_axes && frame.has_outer_axes()) {
      matrix = number / (tiles_down() * frame.segments);
      number -= matrix * tiles_down() * frame.segments;
    }
    if constexpr (is_element_wise) {
      if (frame.pairs_tiles) {
        pair_up(number, across);
      } else {
        across = number % frame.segments, number /= frame.segments;
      }
      first_column = across * frame.wide;
      cols = static_cast<int>(frame.wide - (across == frame.segments - 1 ? frame.shortfall : 0));
    }
    at = {frame, matrix, number << frame.strip_bits};
    const Index left = frame.matrix_rows - at.row;
    rows = left < frame.tile_rows ? static_cast<int>(left) : frame.tile_rows;
  }

  template <class I>
  WEFT_INLINE const auto& binding() const {
    return frame.bindings[I::slot];
  }

  template <class I>
  WEFT_INLINE int width() const {
    return is_element_wise ? cols : static_cast<int>(binding<I>().cols);
  }

  WEFT_INLINE int packs() const { return frame.tile_rows / N; }
  WEFT_INLINE int within(int row) const { return row < rows ? row : rows - 1; }

  /// Where a load, a store or an index has the tile's first element.
  template <class I>
  WEFT_INLINE Index origin() const {
    return (I::by_row ? at.offset_in(binding<I>()) : 0) + first_column * binding<I>().col_stride;
  }

  template <class I>
  WEFT_INLINE auto* in_memory(int row, int column) const {
    using T = typename I::Element;
    constexpr int size = sizeof(T);
    const auto& b = binding<I>();
    T* const top =
        element_at(reinterpret_cast<T*>(b.data) + origin<I>(), column, static_cast<int>(b.col_stride) * size);
    return I::by_row ? element_at(top, row, static_cast<int>(b.row_stride) * size) : top;
  }

  template <class I>
  WEFT_INLINE int pitch() const {
    return chip_pitch(frame.tile_rows, sizeof(typename I::Element));
  }

  template <class I>
  WEFT_INLINE auto* on_chip(int row, int column) const {
    using T = typename I::Element;
    if constexpr (I::width == Width::one) {
      constexpr int before = (0 + ... + (Id < I::id && shares<At<Id>> ? int{sizeof(typename At<Id>::Element)} : 0));
      return reinterpret_cast<T*>(lanes.on_chip() + before * frame.tile_rows) + row;
    } else {
      return reinterpret_cast<T*>(lanes.on_chip() + static_cast<int>(binding<I>().number)) + column * pitch<I>() + row;
    }
  }

  /// Of a step of width one: its value in this lane's row.
  template <int S>
  WEFT_INLINE auto& own() {
    return cell<S>(scalars_);
  }

  /// What I keeps, or else its first operand, in `Size` rows from that one.
  template <class I, int Size>
  WEFT_INLINE auto value_for(int row, int column) {
    return value_for<I, Size>(row, column, typename I::Sweep{});
  }

  /// The value of a load or an index.
  template <class I, int Size>
  WEFT_INLINE auto fetch(int row, int column) const {
    if constexpr (!I::by_row && I::action == Action::load) {
      return broadcast<Size>(*in_memory<I>(0, column));
    } else {
      const auto& b = binding<I>();
      Pack<typename I::Element, Size> values{};
      WEFT_UNROLL
      for (int i = 0; i < Size; ++i) {
        if constexpr (I::action == Action::load) {
          values.set(i, *in_memory<I>(within(row + i), column));
        } else {
          values.set(i, b.number + origin<I>() + within(row + i) * b.row_stride + column * b.col_stride);
        }
      }
      return values;
    }
  }

  /// Shares out the packs of that many columns. A lane keeps to one place on the first axis, which is the rows if
  /// `down`, and has the places from `first` to `end` on the other, `step` apart.
  struct Walk {
    bool down;
    int fixed, first, step, end;

    WEFT_INLINE int row(int i) const { return (down ? fixed : i) * N; }
    WEFT_INLINE int column(int i) const { return down ? i : fixed; }
  };

  WEFT_INLINE Walk walk_down(int columns) const {
    const int bits = frame.strip_bits - pack_bits;
    return {true, lanes.lane() & (packs() - 1), lanes.lane() >> bits, tile_lanes >> bits, columns};
  }

  /// For a step whose binding tells how.
  template <class I>
  WEFT_INLINE Walk walk() const {
    if (binding<I>().down) return walk_down(width<I>());
    const int inverse = static_cast<int>(binding<I>().depth), first = lanes.lane() * inverse >> inverse_bits,
              step = tile_lanes * inverse >> inverse_bits;
    const int column = lanes.lane() - first * (is_element_wise ? static_cast<int>(frame.wide) : width<I>());
    return {false, column, first < step && column < width<I>() ? first : packs(), step, packs()};
  }

 private:
  static constexpr int pack_bits = std::countr_zero(unsigned{N});

  /// Turns a tile's number into its place in a square that grows by a row and a column at a time. Mirror images then
  /// follow one another, so the cache serves a matrix and its transpose. A double's root of such a number is exact
  /// enough.
  WEFT_INLINE static void pair_up(Index& number, Index& across) {
    const auto edge = static_cast<Index>(std::sqrt(static_cast<double>(number))), rest = number - edge * edge;
    number = rest % 2 == 0 ? edge : rest / 2, across = rest % 2 == 0 ? rest / 2 : edge;
  }

  template <class I>
  struct ScalarOf : std::type_identity<Pack<typename I::Element, 1>> {};
  template <class I>
  using Scalar = typename ScalarOf<I>::type;

  template <int Size>
  struct Packs {
    template <class I>
    using Of = Pack<typename I::Element, Size>;
  };

  template <int S, int Size, class Values>
  WEFT_INLINE auto operand([[maybe_unused]] Values& values, [[maybe_unused]] int row) {
    if constexpr (At<S>::width != Width::one) {
      return cell<S>(values);
    } else if constexpr (At<S>::by_row) {
      return load_pack<Size>(on_chip<At<S>>(row, 0));
    } else {
      return broadcast<Size>(own<S>()[0]);
    }
  }

  template <class I, int Size, class Values, int... In>
  WEFT_INLINE auto compute(Values& values, int row, Ids<In...>) {
    return Compute<I>::of(frame.functors() + I::bits, operand<In, Size>(values, row)...);
  }

  template <class I, int Size, class Values>
  WEFT_INLINE auto evaluate([[maybe_unused]] Values& values, int row, [[maybe_unused]] int column) {
    if constexpr (holds<I>) {
      return load_pack<Size>(on_chip<I>(row, column));
    } else if constexpr (I::computes) {
      return compute<I, Size>(values, row, typename I::Inputs{});
    } else {
      return fetch<I, Size>(row, column);
    }
  }

  template <class I, int Size, int... Swept>
  WEFT_INLINE auto value_for(int row, [[maybe_unused]] int column, Ids<Swept...>) {
    Cells<Packs<Size>::template Of, At<Swept>...> values;
    ((cell<Swept>(values) = evaluate<At<Swept>, Size>(values, row, column)), ...);
    if constexpr (I::computes) {
      return compute<I, Size>(values, row, typename I::Inputs{});
    } else {
      return operand<input<I, 0>, Size>(values, row);
    }
  }

  typename PassCode::template Each<Scalar> scalars_{};
};

}  // namespace on_chip
}  // namespace WEFT_SIMD
}  // namespace weft::detail
