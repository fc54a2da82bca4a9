// The register-resident schedule: a group of GPU lanes reads a row once, holds it in registers, and runs the steps of
// the pass on it one after another. It needs every wide step to have one width, and every narrow step another.
//
// Lane l of L holds wide columns (p L + l) N ... + N - 1 in its pack p, so each access is coalesced. With
// `InStretches`, a warp holds instead one unbroken stretch of the tile's first half, and one of its second. Then a
// lane's packs lie at constant distances, and half of them are sure to be in the row, which saves many instructions.
//
// resident/products.hpp tells where narrow columns are. Columns beyond the width hold junk, which reductions and stores
// leave out.
#pragma once

#include <weft/backends/binned_line.hpp>
#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/plan/code.hpp>
#include <weft/ops/plan/code_name.hpp>
#include <weft/ops/schedules/layers.hpp>
#include <weft/ops/schedules/resident/prefetch.hpp>
#include <weft/ops/schedules/resident/products.hpp>
#include <weft/ops/schedules/resident/stores.hpp>

#include <algorithm>
#include <type_traits>

namespace weft::detail {

template <class F, class T>
concept HasEachWith = requires(T (&a)[1], T b) {
  F::each_with(a, b);
};

/// A binned sum that outlasts a row.
template <class I>
concept HoldsDigits = IsBinned<I> && I::action >= Action::total;

/// With `Loops`, a fixed grid strides over the rows, and what is the same in every row is prepared once. Without, each
/// group takes one row. If N > 1 or `InStretches`, the wide operands are dense and N divides their width. Column
/// strides in bytes fit an int.
template <class PassCode, LaneGroup Lanes, int N, int Steps, int K, bool Loops, bool ByWarps, bool InStretches>
class Resident {
 public:
  WEFT_INLINE Resident(const FrameOf<PassCode>& frame, Lanes& lanes)
      : frame_(frame), lanes_(lanes), width_(static_cast<int>(frame.wide)) {}

  WEFT_INLINE void run() {
    if constexpr (PassCode::has_layers) {
      WEFT_ROLLED
      for (Index first = lanes_.first_group_of_team(); first < frame_.period; first += lanes_.groups())
        run(first, frame_.period, All{});
    } else {
      run(lanes_.first_group_of_team(), lanes_.groups(), All{});
    }
  }

 private:
  using All = typename PassCode::All;
  template <int Id>
  using At = typename PassCode::template At<Id>;

  /// Takes the team's rows from the `first`, and those a multiple of `period` further on.
  template <int... Id>
  WEFT_INLINE void run(Index first, Index period, Ids<Id...>) {
    (prepare<At<Id>>(), ...);
    // The groups of a team stay together for the sake of their collectives: a spare one repeats the last row, unseen.
    const Index offset = lanes_.group() - lanes_.first_group_of_team(), number = first + offset;
    if constexpr (loads_ahead) (load_next_row<At<Id>>(first + offset), ...);
    do {
      // This changes nothing, but keeps all that follows from the width from being held in registers between rows.
      if constexpr (ByWarps) width_ = lanes_.template broadcast<narrow_run>(width_, 0);
      active_ = first + offset < frame_.rows && (!PassCode::has_layers || number < period);
      row_ = active_ ? first + offset : frame_.rows - 1;
      if constexpr (PassCode::foldable)
        width_ = static_cast<int>(frame_.wide - (row_ == frame_.rows - 1 ? frame_.shortfall : 0));
      if constexpr (PassCode::has_outer_axes) {
        const RowAt<PassCode::outer_axes> at(frame_, row_);
        (find_row<At<Id>>(at), ...);
      }
      if constexpr (loads_ahead) {
        (take_next_row<At<Id>>(), ...);
        (load_next_row<At<Id>>(row_ + lanes_.groups()), ...);
      } else {
        (run_if<At<Id>, loads_early<At<Id>>>(), ...);
      }
      if constexpr (prefetches_rows) (prefetch_row<At<Id>>(row_ + (loads_ahead ? 2 : 1) * lanes_.groups()), ...);
      if constexpr (Loops ? K == 1 && N * Steps >= 10 && last_reduction >= 0 : N * Steps >= 8) {
        if (frame_.ahead != 0) (prefetch_later<At<Id>>(frame_.ahead + (first - lanes_.first_group_of_team())), ...);
      }
      (run_in_body<At<Id>>(), ...);
      WEFT_UNROLL
      for (int p = 0; p < Steps; p += tail_packs) (run_tail<At<Id>>(p), ...);
      (flush<At<Id>>(first), ...);
      first += period;
    } while (Loops && first < frame_.rows);
    (write_partial<At<Id>>(number), ...);
  }

  static constexpr Tile tile{
      .pack = N, .steps = Steps, .narrow = K, .loops = Loops, .by_warps = ByWarps, .in_stretches = InStretches};
  using Products = std::conditional_t<ByWarps, WarpProducts<Lanes, N, Steps, K>, LaneProducts<Lanes, N, Steps, K>>;
  static constexpr int narrow_run = Products::run;
  static constexpr bool merges_warps = tile.merges_warps();

  // All of a row's loads are issued before anything waits for one of them.
  template <class I>
  static constexpr bool loads_early = I::action == Action::load&& I::by_row;
  static constexpr bool loads_ahead = tile.loads_ahead() && !PassCode::has_outer_axes;
  // Among kernels that multiply by warps, those for shorter rows have warps enough to keep memory busy.
  static constexpr bool prefetches_rows = ByWarps ? N * Steps > 16 : K > 1;
  // A vector that all rows share is in cache, so it need not take up registers until it is used.
  template <class I>
  static constexpr bool loads_late = I::loads_shared_wide && !Loops;
  template <class I>
  static constexpr bool prepared = Loops && !I::by_row && I::action <= Action::map;

  // After the last reduction, a few packs at a time go all the way to memory, which frees their registers.
  static constexpr int last_reduction = PassCode::last_reduction;
  static constexpr int tail_packs = N == 1                                                            ? 8
                                    : N == 8 || (Steps == 8 && !Loops && PassCode::loads_shared_wide) ? 2
                                                                                                      : 4;
  template <class I>
  static constexpr bool in_tail = !Loops && I::width == Width::wide && I::id > last_reduction &&
                                  (I::computes || I::action == Action::store);
  template <class I>
  static constexpr bool in_body = !loads_early<I> && !loads_late<I> && !prepared<I> && !in_tail<I>;

  template <class I>
  static constexpr bool may_repeat =
      PassCode::may_repeat_loads && !Loops && (N > 1 || InStretches) && loads_early<I> && I::width == Width::wide;

  template <class I>
  static constexpr bool may_stage = I::action == Action::store&& I::width == Width::wide&& tile.can_stage();
  static constexpr bool knows_columns = tile.knows_columns();
  template <class I>
  static constexpr bool may_store_sectors = I::action == Action::store&& I::width == Width::wide&& knows_columns;

  template <Width W>
  static constexpr int pack_size = W == Width::wide ? N : 1;
  template <Width W>
  static constexpr int pack_count = W == Width::wide     ? Steps
                                    : W == Width::narrow ? K / narrow_run
                                                         : 1;

  // Through an alias, Clang 14 would check the access to these members from inside Cells.
  template <class I>
  struct LineOf : std::type_identity<Pack<typename I::Element, pack_size<I::width>>[pack_count<I::width>]> {};
  template <class I>
  using Line = typename LineOf<I>::type;

  /// The grid gives no lane more terms than Digits have room for.
  template <class I>
  struct DigitsOf
      : std::type_identity<Digits<double>[I::action == Action::total ? 1
                                                                     : pack_count<I::width> * pack_size<I::width>]> {};

  template <class I>
  using Registers = std::conditional_t<
      HoldsDigits<I>, typename DigitsOf<I>::type,
      std::conditional_t<I::action == Action::side, typename Products::template Side<typename I::Element>,
                         std::conditional_t<I::action == Action::outer, Line<I>[Products::lines],
                                            std::conditional_t<I::action == Action::total, StateOf<I>, Line<I>>>>>;

  template <class I>
  using NextRegisters = std::conditional_t<loads_ahead && I::action == Action::load && I::by_row, Registers<I>, char>;

  WEFT_INLINE Products products() const { return {lanes_, width_, width<Width::narrow>(), active_}; }

  /// The packs that a lane has in one stretch.
  static constexpr int half = Steps / 2;

  /// The columns from a lane's first pack to its pack p.
  template <Width W>
  WEFT_INLINE int distance(int p) const {
    if constexpr (W == Width::wide && InStretches)
      return (p / half * half * lanes_.size() + p % half * lanes_.warp_size()) * N;
    return p * (W == Width::wide && !ByWarps ? lanes_.size() : narrow_run) * pack_size<W>;
  }

  template <Width W>
  WEFT_INLINE int first_column() const {
    if constexpr (W == Width::wide)
      return (InStretches ? (lane_ & -lanes_.warp_size()) * (half - 1) + lane_ : lane_) * N;
    return W == Width::narrow ? lanes_.lane() % narrow_run : 0;
  }

  template <Width W>
  WEFT_INLINE int column(int p) const {
    return first_column<W>() + distance<W>(p);
  }

  template <Width W>
  WEFT_INLINE int width() const {
    return W == Width::wide ? width_ : W == Width::narrow ? static_cast<int>(frame_.narrow) : 1;
  }

  template <Width W>
  WEFT_INLINE bool in_row(int p) const {
    if constexpr (W == Width::wide && InStretches) return p < half || distance<W>(p - half) < width_ - column<W>(half);
    return distance<W>(p) < width<W>() - column<W>(0);
  }

  /// Values that are not wide are held by several lanes, of which the first answers for them.
  template <Width W>
  WEFT_INLINE bool owns(int p) const {
    return in_row<W>(p) && (W == Width::wide || lanes_.lane() < (W == Width::narrow ? narrow_run : 1));
  }

  template <class I>
  WEFT_INLINE void find_row([[maybe_unused]] const RowAt<PassCode::outer_axes>& at) {
    if constexpr (I::slot >= 0) offsets_[I::slot] = at.offset_in(frame_.bindings[I::slot]);
  }

  /// Where the current row starts, in elements.
  template <class I>
  WEFT_INLINE Index row_offset() const {
    if constexpr (PassCode::has_outer_axes) return I::by_row ? offsets_[I::slot] : 0;
    return I::by_row ? row_ * frame_.bindings[I::slot].row_stride : 0;
  }

  /// Beyond the width, a lane loads the last columns again, which is cheaper than not loading.
  template <class I>
  WEFT_INLINE auto* address(Index offset, int p) const {
    using T = typename I::Element;
    constexpr Width W = I::width;
    const MatrixBinding& binding = frame_.bindings[I::slot];
    constexpr bool in_stretches = W == Width::wide && InStretches;
    constexpr bool dense = in_stretches || pack_size<W> != 1;
    T* const row = reinterpret_cast<T*>(binding.data) + offset;
    const int stride = (dense ? 1 : static_cast<int>(binding.col_stride)) * static_cast<int>(sizeof(T));
    if constexpr (in_stretches) {
      if (p < half || I::action == Action::store)
        return element_at(row, column<W>(p / half * half), stride) + distance<W>(p % half);
    }
    // Counting from the lane's first column saves registers in a loop, and costs instructions without one.
    const int origin = Loops ? column<W>(0) : 0, last = width<W>() - pack_size<W> - origin;
    const int j = Loops ? distance<W>(p) : column<W>(p);
    return element_at(Loops ? element_at(row, origin, stride) : row, I::action == Action::store || j < last ? j : last,
                      stride);
  }

  template <int Id, Width W>
  WEFT_INLINE auto operand(int p) {
    if constexpr (At<Id>::width == Width::one) {
      return broadcast<pack_size<W>>(cell<Id>(registers_)[0][0]);
    } else {
      if constexpr (loads_late<At<Id>>) run_pack<At<Id>>(p, Ids<>{});
      return cell<Id>(registers_)[p];
    }
  }

  template <class I>
  WEFT_INLINE void prepare() {
    using T = typename I::Element;
    auto& own = cell<I::id>(registers_);
    if constexpr (HoldsDigits<I>) {
    } else if constexpr (I::action == Action::total) {
      own = I::Function::template init<StateOf<I>>();
    } else if constexpr (I::action == Action::across) {
      WEFT_UNROLL
      for (auto& pack : own) pack = broadcast<pack_size<I::width>>(I::Function::template init<T>());
    } else {
      run_if<I, prepared<I>>();
    }
  }

  template <class I>
  WEFT_INLINE void load_next_row([[maybe_unused]] Index row) {
    if constexpr (loads_early<I>) {
      const Index offset = (row < frame_.rows ? row : frame_.rows - 1) * frame_.bindings[I::slot].row_stride;
      WEFT_UNROLL
      for (int p = 0; p < pack_count<I::width>; ++p)
        cell<I::id>(next_)[p] = load_pack<pack_size<I::width>>(address<I>(offset, p));
    }
  }

  template <class I>
  WEFT_INLINE void take_next_row() {
    if constexpr (loads_early<I>) {
      WEFT_UNROLL
      for (int p = 0; p < pack_count<I::width>; ++p) cell<I::id>(registers_)[p] = cell<I::id>(next_)[p];
    }
  }

  template <class I>
  WEFT_INLINE void prefetch_row(Index row) const {
    if constexpr (loads_early<I>) {
      const MatrixBinding& binding = frame_.bindings[I::slot];
      if (row + (ByWarps ? block_size : 1) > frame_.rows || (PassCode::has_outer_axes && frame_.has_outer_axes()))
        return;
      if constexpr (ByWarps) {
        if (lanes_.rank_in_warp() == 0 && binding.col_stride == 1 && binding.row_stride == width<I::width>())
          prefetch_stretch(address<I>(row * binding.row_stride, 0), block_size * width<I::width>());
      } else {
        WEFT_UNROLL
        for (int p = 0; p < pack_count<I::width>; ++p) prefetch(address<I>(row * binding.row_stride, p));
      }
    }
  }

  template <class I>
  WEFT_INLINE void prefetch_later([[maybe_unused]] Index ahead) const {
    if constexpr (loads_early<I> && I::width == Width::wide) {
      const MatrixBinding& binding = frame_.bindings[I::slot];
      if constexpr (Loops || N * Steps >= 16)
        prefetch_later_row<typename I::Element, N * Steps>(frame_, binding, lanes_, ahead);
      if constexpr (knows_columns) prefetch_later_columns<typename I::Element>(frame_, binding, lanes_, ahead);
    }
  }

  template <class I, bool Now>
  WEFT_INLINE void run_if() {
    if constexpr (!Now) {
    } else if constexpr (IsBinned<I>) {
      run_binned<I, At<input<I, 0>>::width>();
    } else if constexpr (I::action == Action::side) {
      products().load(cell<I::id>(registers_), frame_.bindings[I::slot]);
    } else if constexpr (I::action == Action::product) {
      products().multiply(cell<I::id>(registers_), cell<input<I, 0>>(registers_), cell<input<I, 1>>(registers_));
    } else if constexpr (I::action == Action::outer) {
      products().add_outer(cell<I::id>(registers_), cell<input<I, 0>>(registers_), cell<input<I, 1>>(registers_));
    } else if constexpr (I::action == Action::reduce) {
      reduce<I>();
    } else if constexpr (I::action == Action::scan) {
      scan<I>();
    } else if constexpr (I::action == Action::take) {
      take<I, At<input<I, 0>>>();
    } else if constexpr (I::action == Action::total) {
      auto& state = cell<I::id>(registers_);
      if (active_) state = I::Function::accumulate(state, fold_own<I, I::width>());
    } else {
      if constexpr (may_repeat<I>) {
        if (frame_.bindings[I::slot].col_stride == 0) return repeat<I>();
      }
      // Column numbers are cheaper to work out again than to hold in registers from one step to the next.
      if constexpr (!Loops && Steps > 8 && !InStretches) lane_ = opaque(lane_);
      // Other lanes may not yet have read a shared value that this store overwrites.
      if constexpr (I::action == Action::store && I::width != Width::wide) lanes_.sync();
      WEFT_UNROLL
      for (int p = 0; p < pack_count<I::width>; p += tail_packs) run_packs<I>(p);
    }
  }

  template <class I>
  WEFT_INLINE void repeat() {
    const auto value = reinterpret_cast<const typename I::Element*>(frame_.bindings[I::slot].data)[row_offset<I>()];
    WEFT_UNROLL
    for (auto& pack : cell<I::id>(registers_)) pack = broadcast<N>(value);
  }

  /// A rare step that has columns is left to the reductions that need it.
  template <class Rare, class Choice>
  static constexpr bool is_due = (Rare::width == Width::one) && (Rare::only_if == input<Choice, 0>)&&in_body<Rare> &&
                                 (PassCode::template next_choice<Rare::id, Rare::only_if> == Choice::id);

  /// Rare steps wait for the choice that needs them, so that other rows skip them all with one branch.
  template <class Choice, int... Id>
  WEFT_INLINE void run_rare(Ids<Id...>) {
    if (cell<input<Choice, 0>>(doubts_)) (run_if<At<Id>, is_due<At<Id>, Choice>>(), ...);
  }

  template <class I>
  WEFT_INLINE void run_in_body() {
    if constexpr (I::only_if < 0) {
      if constexpr (input<I, 0> >= 0 && PassCode::template is_doubt<input<I, 0>>) run_rare<I>(All{});
      run_if<I, in_body<I>>();
    }
    if constexpr (PassCode::template is_doubt<I::id>) cell<I::id>(doubts_) = lanes_.any(cell<I::id>(registers_)[0][0]);
  }

  template <class I>
  WEFT_INLINE void run_tail([[maybe_unused]] int first) {
    if constexpr (in_tail<I>) {
      if constexpr (Steps > 8 && !InStretches) lane_ = opaque(lane_);
      run_packs<I>(first);
    }
  }

  template <class I>
  static constexpr bool shares_second_operand =
      I::width ==
      Width::wide&& HasEachWith<typename I::Function, typename I::Element>&& At<std::max(input<I, 1>, 0)>::width ==
      Width::one;

  /// Runs I on up to `tail_packs` packs.
  template <class I>
  WEFT_INLINE void run_packs(int first) {
    if constexpr (may_stage<I>) {
      if (frame_.bindings[I::slot].staged) return stage<I>(first);
    }
    if constexpr (may_store_sectors<I>) {
      if (frame_.bindings[I::slot].by_sectors) return store_sectors<I>(first);
    }
    if constexpr (shares_second_operand<I>) {
      constexpr int count = Steps < tail_packs ? Steps : tail_packs;
      typename I::Element values[count * N];
      WEFT_UNROLL
      for (int i = 0; i < count * N; ++i)
        values[i] = operand<input<I, 0>, Width::wide>(first + i / N < Steps ? first + i / N : first)[i % N];
      I::Function::each_with(values, cell<input<I, 1>>(registers_)[0][0]);
      WEFT_UNROLL
      for (int i = 0; i < count * N; ++i) {
        if (first + i / N < Steps) cell<I::id>(registers_)[first + i / N].set(i % N, values[i]);
      }
    } else {
      WEFT_UNROLL
      for (int p = first; p < first + tail_packs; ++p) {
        if (p < pack_count<I::width>) run_pack<I>(p, typename I::Inputs{});
      }
    }
  }

  template <class I>
  WEFT_INLINE void store_sectors(int first) {
    const OwnSectors<typename I::Element> sectors(lanes_);
    WEFT_UNROLL
    for (int p = first; p < first + tail_packs; ++p) {
      if (p >= Steps) break;
      auto* const to = address<I>(row_offset<I>(), p);
      if (active_ & in_row<Width::wide>(p) & int{sectors.contain(to)})
        store_pack(to, operand<input<I, 0>, Width::wide>(p));
    }
  }

  template <class I>
  WEFT_INLINE void stage(int first) {
    auto* const row = staged_row<typename I::Element>(frame_.bindings[I::slot], lanes_, width_, group_in_team(lanes_));
    WEFT_UNROLL
    for (int p = first; p < first + tail_packs; ++p) {
      if (p < Steps && in_row<Width::wide>(p))
        store_pack(row + column<Width::wide>(p), operand<input<I, 0>, Width::wide>(p));
    }
  }

  template <class I>
  WEFT_INLINE void flush([[maybe_unused]] Index first_of_team) {
    if constexpr (may_stage<I>) {
      if (!frame_.bindings[I::slot].staged) return;
      store_staged_rows<typename I::Element, Steps>(frame_, frame_.bindings[I::slot], lanes_, width_, first_of_team);
      if constexpr (Loops) lanes_.sync();
    }
  }

  /// Pack p of a load or an index.
  template <class I>
  WEFT_INLINE auto fetch(int p) const {
    const MatrixBinding& binding = frame_.bindings[I::slot];
    if constexpr (I::action == Action::index) {
      const Index first = binding.number + row_offset<I>() + column<I::width>(p) * binding.col_stride;
      return iota<pack_size<I::width>>(first, binding.col_stride);
    } else {
      return load_pack<pack_size<I::width>>(address<I>(row_offset<I>(), p));
    }
  }

  template <class I, int... In>
  WEFT_INLINE void run_pack(int p, Ids<In...>) {
    using T = typename I::Element;
    constexpr Width W = I::width;
    auto& own = cell<I::id>(registers_)[p];
    if constexpr (I::computes) {
      if (!is_guarded<typename I::Function> || (active_ && in_row<W>(p)))
        own = Compute<I>::of(frame_.functors() + I::bits, operand<In, W>(p)...);
    } else if constexpr (I::action == Action::literal) {
      own = broadcast<1>(number_with_bits<T>(I::bits));
    } else if constexpr (I::action == Action::across) {
      if (active_) own = map_vectors<T>(typename I::Function{}, own, operand<In, W>(p)...);
    } else {
      const MatrixBinding& binding = frame_.bindings[I::slot];
      if constexpr (I::action == Action::scalar) {
        own = broadcast<1>(number_with_bits<T>(binding.number));
      } else if constexpr (I::action <= Action::index) {
        own = fetch<I>(p);
      } else {
        T* const to = address<I>(row_offset<I>(), p);
        if (active_ & owns<W>(p)) store_pack(to, operand<In, W>(p)...);
      }
    }
  }

  /// Registers cannot be indexed, so the element comes from memory again, before any lane overwrites it.
  template <class I, class Load>
  WEFT_INLINE void take() {
    const MatrixBinding& from = frame_.bindings[Load::slot];
    const Index column = column_named(cell<input<I, 1>>(registers_)[0][0], frame_.bindings[I::slot].number);
    const auto* const row = reinterpret_cast<const typename I::Element*>(from.data) + row_offset<Load>();
    cell<I::id>(registers_)[0] = load_pack<1>(row + (column < 0 ? 0 : column) * from.col_stride);
    if (PassCode::stores_rows && frame_.in_place) lanes_.sync();
  }

  template <class I>
  WEFT_INLINE auto identity() {
    if constexpr (input<I, 1> >= 0) {
      return cell<input<I, 1>>(registers_)[0][0];
    } else {
      return I::Function::template init<typename I::Element>();
    }
  }

  /// The reduction of the columns of I's operand that this lane holds.
  template <class I, Width W>
  WEFT_INLINE auto fold_own() {
    using T = typename I::Element;
    const typename I::Function merge;
    const auto own = [&](int p) { return fold(merge, operand<input<I, 0>, W>(p)); };
    T state = identity<I>();
    WEFT_UNROLL
    for (int p = 0; p < pack_count<W>; ++p) {
      if constexpr (is_foreign<typename I::Function>) {
        if (active_ && in_row<W>(p)) state = merge(state, own(p));
      } else {
        const T more = p == 0 ? own(p) : merge(state, own(p));
        state = in_row<W>(p) ? more : state;
      }
    }
    return state;
  }

  template <class I>
  struct PackOf : std::type_identity<Pack<typename I::Element, pack_size<I::width>>> {};
  template <class I>
  using OnePack = typename PackOf<I>::type;

  template <int Id, Width W, class Values>
  WEFT_INLINE auto operand_among(Values& values, [[maybe_unused]] int p) {
    if constexpr (At<Id>::width == Width::one) {
      return operand<Id, W>(p);
    } else {
      return cell<Id>(values);
    }
  }

  /// Pack p of I, from memory and from the `values` before it. Only a product is sure to be still in registers.
  template <class I, class Values, int... In>
  WEFT_INLINE auto evaluate_anew([[maybe_unused]] Values& values, int p, Ids<In...>) {
    if constexpr (I::kept) {
      return cell<I::id>(registers_)[p];
    } else if constexpr (I::computes) {
      return Compute<I>::of(frame_.functors() + I::bits, operand_among<In, I::width>(values, p)...);
    } else {
      return fetch<I>(p);
    }
  }

  /// Calls `body(pack, counts)` for the operand of a rare reduction. It sweeps the row in memory, so that no register
  /// is held for its sake.
  template <class I, Width W, class Body, int... Swept>
  WEFT_INLINE void sweep_anew(Body body, Ids<Swept...>) {
    constexpr int count = pack_count<W>, few = pack_size<W> != 1 ? 1 : 2;
    constexpr int together = (At<Swept>::kept || ...) || count < few ? count : few;
    constexpr bool has_guarded = (is_guarded<typename At<Swept>::Function> || ...);
    lane_ = opaque(lane_);
    WEFT_ROLLED
    for (int first = 0; first < count; first += together) {
      WEFT_UNROLL
      for (int i = 0; i < together; ++i) {
        const int p = together == count ? i : first + i < count ? first + i : first;
        const bool counts = first + i < count && in_row<W>(p);
        if (has_guarded && !(active_ && counts)) continue;
        Cells<OnePack, At<Swept>...> values;
        ((cell<Swept>(values) = evaluate_anew<At<Swept>>(values, p, typename At<Swept>::Inputs{})), ...);
        body(operand_among<input<I, 0>, W>(values, p), counts);
      }
    }
  }

  template <Width W, class T, class Merge>
  WEFT_INLINE T merge_lanes(T state, Merge merge) {
    if constexpr (W == Width::wide && !ByWarps) return lanes_.template reduce<1, InStretches>(state, merge);
    return lanes_.template reduce_run<(W == Width::one ? 1 : narrow_run)>(state, merge);
  }

  template <class I>
  WEFT_INLINE void reduce() {
    constexpr Width W = At<input<I, 0>>::width;
    const typename I::Function merge;
    typename I::Element own;
    if constexpr (I::only_if >= 0) {
      own = identity<I>();
      const auto take_in = [&](const auto& pack, bool counts) {
        const auto more = merge(own, fold(merge, pack));
        own = counts ? more : own;
      };
      sweep_anew<I, W>(take_in, typename I::Sweep{});
    } else {
      own = fold_own<I, W>();
    }
    cell<I::id>(registers_)[0] = broadcast<1>(merge.finish(merge_lanes<W>(own, merge), width<W>()));
  }

  /// Calls `body(number, term)` for the elements of I's operand that this lane holds, with 0 for junk.
  template <class I, Width W, class Body>
  WEFT_INLINE void for_each_term(Body body) {
    int number = 0;
    const auto take_in = [&](const auto& pack, bool counts) {
      WEFT_UNROLL
      for (int e = 0; e < pack_size<W>; ++e) body(number++, static_cast<double>(counts ? pack[e] : 0));
    };
    if constexpr (I::only_if >= 0) {
      sweep_anew<I, W>(take_in, typename I::Sweep{});
    } else {
      WEFT_UNROLL
      for (int p = 0; p < pack_count<W>; ++p) take_in(operand<input<I, 0>, W>(p), in_row<W>(p));
    }
  }

  /// The lanes of a row first agree on its level, and then their digits add up as they are.
  template <class I, Width W>
  WEFT_INLINE void run_binned() {
    using Sums = Digits<double>;
    auto& own = cell<I::id>(registers_);
    if constexpr (I::action == Action::across) {
      if (!active_) return;
      bool fits = true;
      for_each_term<I, W>([&](int i, double x) { fits &= Sums::reach_of(x) < own[i].tag; });
      if (!fits) for_each_term<I, W>([&](int i, double x) { own[i].raise_to(Sums::level_for(Sums::reach_of(x))); });
      for_each_term<I, W>([&](int i, double x) { own[i].deposit(x); });
    } else {
      const HigherLevel greater;
      int top = -1;  // the high half of the greatest reach
      for_each_term<I, W>([&](int, double x) { top = greater(top, static_cast<int>(Sums::reach_of(x) >> 32)); });
      if constexpr (I::action == Action::total) {
        if (!active_) return;
        if (Index{top} << 32 >= own[0].tag) own[0].raise_to(Sums::level_for(Index{top} << 32));
        for_each_term<I, W>([&](int, double x) { own[0].deposit(x); });
      } else {
        Sums sum{Sums::level_for(Index{merge_lanes<W>(top, greater)} << 32)};
        for_each_term<I, W>([&](int, double x) { sum.deposit(x); });
        WEFT_UNROLL
        for (double& digits : sum.low) digits = merge_lanes<W>(digits, Sum{});
        own[0] = broadcast<1>(static_cast<typename I::Element>(I::Function::finish(sum, width<W>())));
      }
    }
  }

  template <class I>
  WEFT_INLINE void write_binned() {
    using State = StateOf<I>;
    const typename I::Function merge;
    const int together = lanes_.groups_in_warp();
    const bool leads = (lanes_.group() & (together - 1)) == 0;
    State* const partial = frame_.template own<State>(I::slot, lanes_.group() / together);
    const auto& own = cell<I::id>(registers_);
    if constexpr (I::action == Action::total) {
      const State state = lanes_.reduce_groups(merge_lanes<I::width>(State::of_full(own[0]), merge), merge);
      if (leads && lanes_.lane() == 0) *partial = state;
    } else {
      constexpr int n = pack_size<I::width>;
      WEFT_UNROLL
      for (int i = 0; i < pack_count<I::width> * n; ++i) {
        const State state = lanes_.reduce_groups(State::of_full(own[i]), merge);
        if (leads && owns<I::width>(i / n)) BinnedLine(partial).store(column<I::width>(i / n) + i % n, state);
      }
    }
  }

  /// The junk beyond the width comes after all columns, and so changes none.
  template <class I>
  WEFT_INLINE void scan() {
    using State = StateOf<I>;
    constexpr int together = InStretches ? half : Steps % 5 == 0 ? 5 : Steps < 4 ? Steps : 4;
    static_assert(Steps % together == 0);
    const typename I::Function merge;
    const auto nothing = I::Function::template init<State>();
    State carry = nothing;
    WEFT_UNROLL
    for (int first = 0; first < Steps; first += together) {
      State before[together];
      WEFT_UNROLL
      for (int p = 0; p < together; ++p) {
        const auto values = operand<input<I, 0>, Width::wide>(first + p);
        before[p] = static_cast<State>(values[0]);
        WEFT_UNROLL
        for (int e = 1; e < N; ++e) before[p] = merge.accumulate(before[p], values[e]);
      }
      const State total = lanes_.scan(before, nothing, merge);
      WEFT_UNROLL
      for (int p = 0; p < together; ++p) {
        State running = merge(carry, before[p]);
        cell<I::id>(registers_)[first + p] = map_elements<typename I::Element>(
            [&](auto value) { return running = merge.accumulate(running, opaque(value)); },
            operand<input<I, 0>, Width::wide>(first + p));
      }
      carry = merge(carry, total);
    }
  }

  template <class I>
  WEFT_INLINE void write_partial([[maybe_unused]] Index number) {
    if constexpr (HoldsDigits<I>) {
      write_binned<I>();
    } else if constexpr (I::has_layers) {
      const auto state = merge_lanes<I::width>(cell<I::id>(registers_), typename I::Function{});
      if (lanes_.lane() == 0 && number < frame_.period) put_layer<I>(frame_, number, row_offset<I>(), state);
    } else if constexpr (I::action == Action::total || I::action == Action::across || I::action == Action::outer) {
      using State = StateOf<I>;
      const int together = merges_warps ? lanes_.groups_in_warp() : 1;
      State* const partial = frame_.template own<State>(I::slot, lanes_.group() / together);
      const auto& own = cell<I::id>(registers_);
      const auto merge_groups = [&](State state) {
        if constexpr (merges_warps && !(ByWarps && I::action == Action::outer))
          state = lanes_.reduce_groups(state, typename I::Function{});
        return state;
      };
      const auto write_line = [&](State* line, const auto& packs, bool writes) {
        WEFT_UNROLL
        for (int p = 0; p < pack_count<I::width>; ++p) {
          const auto states = map_elements<State>(merge_groups, convert<State>(packs[p]));
          if (writes && owns<I::width>(p)) store_pack(line + column<I::width>(p), states);
        }
      };
      [[maybe_unused]] const bool leads = (lanes_.group() & (together - 1)) == 0;
      if constexpr (I::action == Action::total) {
        const State state = merge_groups(merge_lanes<I::width>(own, typename I::Function{}));
        if (leads && lanes_.lane() == 0) *partial = state;
      } else if constexpr (I::action == Action::across) {
        write_line(partial, own, leads);
      } else {
        WEFT_UNROLL
        for (int line = 0; line < Products::lines; ++line) {
          const int c = products().column_of_line(line);
          write_line(partial + c * frame_.bindings[I::slot].row_stride, own[line], c < width<Width::narrow>());
        }
      }
    }
  }

  const FrameOf<PassCode>& frame_;
  Lanes& lanes_;
  int width_, lane_ = lanes_.lane();
  Index row_ = 0;
  Index offsets_[PassCode::has_outer_axes ? PassCode::slots : 1]{};
  bool active_ = true;
  typename PassCode::template Each<Registers> registers_{};
  typename PassCode::template Each<NextRegisters> next_{};
  typename PassCode::template Each<HoldsAnywhere> doubts_{};
};

inline namespace WEFT_SIMD {

template <class Name, class PassFrame, int N, int Steps, int K, bool Loops, bool ByWarps, bool InStretches>
struct ResidentKernel {
  PassFrame frame;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    Resident<CodeNamed<Name>, Lanes, N, Steps, K, Loops, ByWarps, InStretches>(frame, lanes).run();
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
