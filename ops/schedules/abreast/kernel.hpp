// The abreast schedule: a CPU thread takes N rows at a time, one in each element of its packs. So a reduction along the
// rows never crosses a pack, and a value that a row has one of is worked out for N rows at once. It suits rows that are
// short or not contiguous. As the resident schedule does, it needs every wide step to have one width, and every narrow
// step another.
//
// Each wide or narrow value that is loaded, kept, stored or summed has a tile in scratch, with a pack for each column.
// A column-major one is staged: it has a tile for each block of a strip, so that its columns move in whole cache lines.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/transpose.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/functions/loop_body.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/plan/code.hpp>
#include <weft/ops/schedules/layers.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {

template <class PassCode, int N>
class Abreast {
 public:
  Abreast(const FrameOf<PassCode>& frame, const SingleLane& lane)
      : frame_(frame), lane_(lane), tiles_(frame.tiles + lane.group() * frame.group_bytes) {}

  template <int... Id>
  void run(Ids<Id...> all) {
    if constexpr (PassCode::has_layers) {
      for_each_period<PassCode>(frame_, lane_, typename PassCode::Accumulations{}, [&](Share rows, Index origin) {
        period_origin_ = origin;
        run(rows, all);
      });
    } else {
      run(share_of_rows(), all);
    }
    fence_uncached_stores();
  }

 private:
  template <int... Id>
  void run(Share share, Ids<Id...>) {
    constexpr Index run = Index{N} * blocks_per_sum;
    for (Index first = share.first; first < share.last; first += run) {
      (prepare<At<Id>>(), ...);
      const Index last = std::min(first + run, share.last);
      for (Share strip{first, first}; strip.first < last; strip.first = strip.last) {
        strip.last = std::min(strip.first + Index{N} * frame_.strip, last);
        if constexpr (PassCode::has_outer_axes) {
          const RowAt<PassCode::outer_axes> at(frame_, strip.first);
          strip.last = std::min(strip.last, strip.first + frame_.matrix_rows - at.row);
          (find_origin<At<Id>>(at, strip.first), ...);
        }
        (move_strip<At<Id>, Action::load>(strip), ...);
        for (row_ = strip.first, in_strip_ = 0; row_ < strip.last; row_ += N, ++in_strip_) {
          count_ = static_cast<int>(std::min<Index>(strip.last - row_, N));
          (load_early<At<Id>>(), ...);
          (run_if_needed<At<Id>>(), ...);
        }
        (move_strip<At<Id>, Action::store>(strip), ...);
      }
      (add_to_partial<At<Id>>(first == share.first), ...);
    }
  }

  /// No more are summed in the elements' own type, which keeps the rounding error small.
  static constexpr int blocks_per_sum = 256;
  static_assert(blocks_per_sum % max_strip == 0, "a sum would end within a strip");
  /// For the same reason, a sum along the row has three levels.
  static constexpr Index columns_per_sum = 512, columns_per_run = 64 * columns_per_sum;

  template <int Id>
  using At = typename PassCode::template At<Id>;
  template <class I>
  using Value = Pack<typename I::Element, N>;

  /// What is prefetched for each row and column.
  template <class I>
  using Ahead = RowBlock<const typename I::Element>;

  /// Where there are rows enough, each thread's begin at a cache line of an aligned column.
  Share share_of_rows() const {
    const Index unit = frame_.rows >= lane_.groups() * cache_line * 8 ? cache_line : N;
    const Share units = even_share(divide_up(frame_.rows, unit), lane_.group(), lane_.groups());
    return {units.first * unit, std::min(units.last * unit, frame_.rows)};
  }

  template <class I>
  const MatrixBinding& binding() const {
    return frame_.bindings[I::slot];
  }

  /// A strip ends where the rows of a matrix do, so within it they are evenly spaced.
  template <class I>
  void find_origin([[maybe_unused]] const RowAt<PassCode::outer_axes>& at, [[maybe_unused]] Index row) {
    if constexpr (I::slot >= 0)
      origins_[I::slot] = at.offset_in(frame_.bindings[I::slot]) - row * binding<I>().row_stride;
    if constexpr (I::moves_row) cell<I::id>(aheads_) = choose_ahead<I>();
  }

  /// Where row 0 would lie, at that spacing.
  template <class I>
  Index origin() const {
    if constexpr (PassCode::has_outer_axes) return origins_[I::slot];
    return 0;
  }

  template <class I>
  Index width() const {
    return I::width == Width::wide ? frame_.wide : I::width == Width::narrow ? frame_.narrow : 1;
  }

  template <class I>
  Index pitch() const {
    return I::moves_row && binding<I>().staged ? tile_pitch(width<I>(), N, sizeof(typename I::Element)) : 0;
  }

  template <class I>
  typename I::Element* first_tile() const {
    return reinterpret_cast<typename I::Element*>(tiles_ + binding<I>().number);
  }

  template <class I>
  typename I::Element* tile(Index column = 0) const {
    return first_tile<I>() + in_strip_ * pitch<I>() + column * N;
  }

  template <class I>
  RowBlock<typename I::Element> rows(Index first, Index count) const {
    const MatrixBinding& b = binding<I>();
    return {reinterpret_cast<typename I::Element*>(b.data) + (origin<I>() + first * b.row_stride), b.row_stride,
            b.col_stride, width<I>(), static_cast<int>(count)};
  }

  template <class I>
  RowBlock<typename I::Element> rows() const {
    return rows<I>(row_, count_);
  }

  template <int Id, class Values>
  auto operand(Values& values) {
    if constexpr (At<Id>::width == Width::one) {
      return cell<Id>(singles_);
    } else {
      return cell<Id>(values);
    }
  }

  template <class I, class Values, int... In>
  Value<I> compute_from(Values& values, Ids<In...>) {
    return Compute<I>::of(frame_.functors() + I::bits, operand<In>(values)...);
  }

  template <class I, class Values>
  Value<I> evaluate(Index column, Values& values) {
    if constexpr (I::computes && !I::kept) {
      return compute_from<I>(values, typename I::Inputs{});
    } else if constexpr (I::action == Action::index) {
      const MatrixBinding& b = binding<I>();
      const auto positions =
          iota<N>(b.number + origin<I>() + row_ * b.row_stride + column * b.col_stride, b.row_stride);
      return count_ == N ? positions : without_junk(count_, positions);
    } else if constexpr (I::action == Action::load && !I::by_row) {
      return broadcast<N>(
          reinterpret_cast<const typename I::Element*>(binding<I>().data)[column * binding<I>().col_stride]);
    } else if constexpr (I::action == Action::load && I::width == Width::one) {
      return gather_rows<N>(rows<I>().data, binding<I>().row_stride, count_);
    } else {
      return load_pack<N>(tile<I>(column));
    }
  }

  /// In one column, the value that I keeps, or else its first operand.
  template <class I, int... Swept>
  auto value_for([[maybe_unused]] Index column, Ids<Swept...>) {
    Cells<Value, At<Swept>...> values;
    ((cell<Swept>(values) = evaluate<At<Swept>>(column, values)), ...);
    if constexpr (I::computes) {
      return compute_from<I>(values, typename I::Inputs{});
    } else {
      return operand<input<I, 0>>(values);
    }
  }

  /// For each column, a pack of a later block. Together they cover it, if its rows or its columns are contiguous. An
  /// operand that should not be prefetched has its tile in that place, which is quicker than a test.
  template <class I>
  Ahead<I> choose_ahead() const {
    const auto block = rows<I>(0, N);
    if (binding<I>().uncached || (binding<I>().staged && frame_.ahead == 0)) return {first_tile<I>(), 0, 0};
    if (binding<I>().staged) return {block.data + frame_.ahead * block.row_stride, block.row_stride, block.col_stride};
    return {block.data + N * block.row_stride + 2048 / sizeof *block.data, block.row_stride, N};
  }

  template <class I>
  void ask_ahead(Index column) {
    const Ahead<I>& ahead = cell<I::id>(aheads_);
    prefetch(ahead.data + row_ * ahead.row_stride + column * ahead.col_stride);
  }

  template <class I>
  void prefetch_for([[maybe_unused]] Index column) {
    if constexpr (I::width == Width::wide && I::moves_row) ask_ahead<I>(column);
  }

  /// Spread over the longest sweep, the requests for later rows overlap with its arithmetic.
  template <int... Id>
  void prefetch_all(Index column, Ids<Id...>) {
    (prefetch_for<At<Id>>(column), ...);
  }

  template <class I>
  void prefetch_in([[maybe_unused]] Index column) {
    if constexpr (I::prefetches && PassCode::template prefetchers_before<I::id> == 0)
      prefetch_all(column, typename PassCode::All{});
  }

  template <class I>
  auto value_for(Index column) {
    prefetch_in<I>(column);
    return value_for<I>(column, typename I::Sweep{});
  }

  /// The reduction by step `Reducer` of I's sweep. If I is kept, the same sweep keeps it.
  template <class I, class Reducer>
  Value<I> reduce_columns(Index width) {
    using T = typename I::Element;
    const typename Reducer::Function merge;
    const auto next = [&](Index column) {
      const Value<I> value = value_for<I>(column);
      if constexpr (I::kept) store_pack(tile<I>(column), value);
      return value;
    };
    Value<I> identity;
    if constexpr (input<Reducer, 1> >= 0) {
      identity = cell<input<Reducer, 1>>(singles_);
    } else {
      identity = broadcast<N>(Reducer::Function::template init<T>());
    }
    constexpr Index block = columns_per_sum, run = columns_per_run;
    Value<I> earlier = identity, total = identity;
    for (Index first = 0; first < width; first += block) {
      Value<I> even = identity, odd = identity;
      for (Index j = first; j < std::min(first + block, width); ++j)
        even = map_vectors<T>(merge, std::exchange(odd, even), next(j));
      total = map_vectors<T>(merge, total, map_vectors<T>(merge, even, odd));
      if ((first + block) % run == 0) earlier = map_vectors<T>(merge, earlier, std::exchange(total, identity));
    }
    return width < run - block ? total : map_vectors<T>(merge, earlier, total);
  }

  template <class I, class Reducer>
  void reduce() {
    const Index length = width<std::conditional_t<I::kept, I, At<input<I, 0>>>>();
    auto& result = cell<Reducer::id>(singles_) = reduce_columns<I, Reducer>(length);
    using T = typename I::Element;
    result = map_vectors<T>([length](auto state) { return Reducer::Function::finish(state, length); }, result);
  }

  /// `value`, with `nothing` in place of the rows that the last block lacks.
  template <class T>
  Pack<T, N> own_rows(const Pack<T, N>& value, T nothing) const {
    return count_ == N ? value : keep_first(count_, value, nothing);
  }

  template <class I>
  void accumulate(Index column, const Value<I>& value) {
    using T = typename I::Element;
    const auto own = own_rows(value, I::Function::template init<T>());
    store_pack(tile<I>(column), map_vectors<T>(typename I::Function{}, load_pack<N>(tile<I>(column)), own));
  }

  /// Adds to `totals` the products of those `columns` with as many of the side matrix's, from its `first`.
  template <class I, int Count>
  void add_products(Value<I> (&totals)[Count], Share columns, Index first) {
    using T = typename I::Element;
    const MatrixBinding& side = binding<At<input<I, 1>>>();
    Value<I> sums[Count]{};
    for (Index j = columns.first; j < columns.last; ++j) {
      const T* const factors = reinterpret_cast<const T*>(side.data) + j * side.row_stride;
      const Value<I> value = value_for<I>(j);
      WEFT_UNROLL
      for (int i = 0; i < Count; ++i) {
        const auto factor = broadcast<N>(factors[std::min(first + i, frame_.narrow - 1) * side.col_stride]);
        sums[i] = map_vectors<T>(math::AddProduct(), sums[i], value, factor);
      }
    }
    WEFT_UNROLL
    for (int i = 0; i < Count; ++i) totals[i] = map_vectors<T>(Sum{}, totals[i], sums[i]);
  }

  template <class I>
  void multiply() {
    using T = typename I::Element;
    constexpr int block = 4;
    for (Index first = 0; first < frame_.narrow; first += block) {
      for (Index run = 0; run < frame_.wide; run += columns_per_run) {
        Value<I> totals[block]{};
        for (Index j = run; j < std::min(run + columns_per_run, frame_.wide); j += columns_per_sum)
          add_products<I>(totals, {j, std::min(j + columns_per_sum, frame_.wide)}, first);
        WEFT_UNROLL
        for (int i = 0; i < block; ++i) {
          if (first + i >= frame_.narrow) break;
          T* const to = tile<I>(first + i);
          store_pack(to, run == 0 ? totals[i] : map_vectors<T>(Sum{}, load_pack<N>(to), totals[i]));
        }
      }
    }
  }

  template <class I>
  void accumulate_outer() {
    using T = typename I::Element;
    for (Index c = 0; c < frame_.narrow; ++c) {
      const Value<I> factor = own_rows(evaluate<At<input<I, 1>>>(c, singles_), T{0});
      T* const sums = tile<I>(c * frame_.wide);
      for (Index j = 0; j < frame_.wide; ++j)
        store_pack(sums + j * N, map_vectors<T>(math::AddProduct(), load_pack<N>(sums + j * N),
                                                own_rows(value_for<I>(j), T{0}), factor));
    }
  }

  template <class I>
  void scan() {
    using State = StateOf<I>;
    auto running = broadcast<N>(I::Function::template init<State>());
    for (Index j = 0; j < width<I>(); ++j) {
      running = map_vectors<State>(typename I::Function{}, running, convert<State>(value_for<I>(j)));
      store_pack(tile<I>(j), convert<typename I::Element>(running));
    }
  }

  /// Keeps the carry of step S, or readies it for its store, if that is one of the recurrence that I runs.
  template <class I, class S, class Carries>
  void put_carry([[maybe_unused]] Carries& carries, [[maybe_unused]] Index column) {
    if constexpr (S::leader == I::id)
      store_pack(tile<At<(S::kept ? S::id : S::reducer)>>(column), cell<S::carry>(carries));
  }

  template <class I, int... K, int... J, int... Swept, int... Id>
  void recur(Ids<K...>, Ids<J...>, Ids<Swept...>, Ids<Id...>) {
    auto carries = numbered(cell<input<I, K>>(singles_)...);
    for (Index done = 0; done < width<I>(); ++done) {
      const Index j = I::runs_backwards ? width<I>() - 1 - done : done;
      prefetch_in<I>(done);
      Cells<Value, At<Swept>...> values;
      ((cell<Swept>(values) = evaluate<At<Swept>>(j, values)), ...);
      carries = I::Function::template step<N>(cell<K>(carries)..., operand<input<I, sizeof...(K) + J>>(values)...);
      (put_carry<I, At<Id>>(carries, j), ...);
    }
  }

  template <class I>
  void take() {
    const auto from = rows<At<input<I, 0>>>();
    for (int i = 0; i < N; ++i) {
      const int row = i < count_ ? i : 0;
      const Index column = column_named(cell<input<I, 1>>(singles_)[row], binding<I>().number);
      cell<I::id>(singles_).set(i, from.data[row * from.row_stride + std::max<Index>(column, 0) * from.col_stride]);
    }
  }

  /// The packs of a step's partial results.
  template <class I>
  Index sums() const {
    return I::action == Action::total ? 1 : I::action == Action::across ? width<I>() : frame_.wide * frame_.narrow;
  }

  template <class I>
  static constexpr bool accumulates = I::action >= Action::total&& I::action <= Action::outer && !I::has_layers;

  template <class I>
  void prepare() {
    using T = typename I::Element;
    if constexpr (I::action == Action::literal) {
      cell<I::id>(singles_) = broadcast<N>(number_with_bits<T>(I::bits));
    } else if constexpr (I::action == Action::scalar) {
      cell<I::id>(singles_) = broadcast<N>(number_with_bits<T>(binding<I>().number));
    } else if constexpr (accumulates<I>) {
      std::fill_n(tile<I>(), sums<I>() * N, I::Function::template init<T>());
    } else if constexpr (I::moves_row) {
      cell<I::id>(aheads_) = choose_ahead<I>();
    }
  }

  template <class I, Action Way>
  void move_strip([[maybe_unused]] Share strip) {
    if constexpr (I::moves_row && I::action == Way) {
      if (!binding<I>().staged) return;
      turn_strip<Way == Action::store, N>(rows<I>(strip.first, strip.last - strip.first), first_tile<I>(), pitch<I>(),
                                          binding<I>().uncached);
    }
  }

  template <class I>
  void load_early() {
    if constexpr (I::moves_row && I::action == Action::load) {
      for (Index j = 0; I::width == Width::narrow && j < frame_.narrow; ++j) ask_ahead<I>(j);
      if (!binding<I>().staged) turn<false, N>(rows<I>(), tile<I>());
    }
  }

  /// Rows that go past the cache are first put together behind the tile.
  template <class I>
  void store_block() {
    if (binding<I>().staged) return;
    constexpr bool may_bypass = stores_uncached<typename I::Element, N>;
    const bool bypasses = may_bypass && binding<I>().uncached && count_ == N;
    auto block = rows<I>();
    auto* const to = std::exchange(block.data, bypasses ? tile<I>(block.width) : block.data);
    turn<true, N>(block, tile<I>());
    if constexpr (may_bypass) {
      for (Index i = 0; bypasses && i < block.width * N; i += N) store_uncached(to + i, load_pack<N>(block.data + i));
    }
  }

  template <class I>
  void run_step() {
    if constexpr (I::action <= Action::map && I::width == Width::one) {
      if constexpr (I::computes || I::action <= Action::index) cell<I::id>(singles_) = evaluate<I>(0, singles_);
    } else if constexpr (I::action == Action::reduce) {
      if constexpr (At<input<I, 0>>::reducer != I::id) reduce<I, I>();
    } else if constexpr (I::action == Action::scan) {
      scan<I>();
    } else if constexpr (I::action == Action::recurrence) {
      constexpr int carries = I::Function::carries;
      if constexpr (I::leader == I::id) {
        recur<I>(std::make_integer_sequence<int, carries>{}, std::make_integer_sequence<int, I::arity - carries>{},
                 typename I::Sweep{}, typename PassCode::All{});
      }
    } else if constexpr (I::reducer >= 0) {
      reduce<I, At<I::reducer>>();
    } else if constexpr (I::action == Action::take) {
      take<I>();
    } else if constexpr (I::action == Action::product) {
      multiply<I>();
    } else if constexpr (I::action == Action::outer) {
      accumulate_outer<I>();
    } else if constexpr (I::has_layers) {
      const Value<I> sums = reduce_columns<I, I>(width<I>());
      for (int i = 0; i < count_; ++i) {
        add_to_layer<I>(frame_, row_ + i - period_origin_, origin<I>() + (row_ + i) * binding<I>().row_stride,
                        static_cast<StateOf<I>>(sums[i]));
      }
    } else if constexpr (I::action == Action::total) {
      accumulate<I>(0, reduce_columns<I, I>(width<I>()));
    } else if constexpr (I::action == Action::across) {
      for (Index j = 0; j < width<I>(); ++j) accumulate<I>(j, value_for<I>(j));
    } else if constexpr (I::action == Action::store && I::width == Width::one) {
      scatter(rows<I>().data, binding<I>().row_stride, count_, value_for<I>(0));
    } else if constexpr (I::kept || I::action == Action::store) {
      if constexpr (At<input<I, 0>>::reducer != I::id) {
        for (Index j = 0; j < width<I>(); ++j) store_pack(tile<I>(j), value_for<I>(j));
      }
      if constexpr (!I::kept) store_block<I>();
    }
  }

  template <class I>
  void run_if_needed() {
    if constexpr (I::only_if >= 0) {
      if (!cell<I::only_if>(doubts_)) return;
    }
    run_step<I>();
    if constexpr (PassCode::template is_doubt<I::id>)
      cell<I::id>(doubts_) = !math::all_true(~cell<I::id>(singles_).raw);
  }

  template <class I>
  void add_to_partial([[maybe_unused]] bool is_first) {
    if constexpr (accumulates<I>) {
      using State = StateOf<I>;
      const typename I::Function merge;
      const Index cols = I::action == Action::total ? 1 : width<I>();
      for (Index i = 0; i < sums<I>(); ++i) {
        State& state =
            frame_.template own<State>(I::slot, lane_.group())[i / cols * binding<I>().row_stride + i % cols];
        state = merge.accumulate(is_first ? I::Function::template init<State>() : state,
                                 fold(merge, load_pack<N>(tile<I>(i))));
      }
    }
  }

  const FrameOf<PassCode>& frame_;
  const SingleLane& lane_;
  std::byte* tiles_;
  Index row_ = 0, in_strip_ = 0, period_origin_ = 0;
  Index origins_[PassCode::has_outer_axes ? PassCode::slots : 1]{};
  int count_ = N;
  typename PassCode::template Each<HoldsAnywhere> doubts_{};
  typename PassCode::template Each<Ahead> aheads_{};
  typename PassCode::template Each<Value> singles_{};  // the values of width one
};

template <class PassCode, int N>
struct AbreastKernel {
  FrameOf<PassCode> frame;

  void operator()(const SingleLane& lane) const { Abreast<PassCode, N>(frame, lane).run(typename PassCode::All{}); }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
