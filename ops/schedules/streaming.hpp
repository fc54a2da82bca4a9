// The streaming schedule: a group takes a block of rows, and sweeps the columns once for each step that reduces, keeps
// or writes. Sweeps after the first find the row in cache. Every step has its own extents and strides, so this schedule
// is right for any operands. It is the SIMD schedule of CPUs, and serves GPUs where a row does not fit in registers.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/ops/detail/code.hpp>
#include <weft/ops/detail/frame.hpp>
#include <weft/ops/detail/reductions.hpp>

#include <type_traits>

namespace weft::detail {

/// Dense stretches of a row go in packs of N.
template <class PassCode, LaneGroup Lanes, int N>
class Streaming;

template <int Slots, bool Foldable, bool Stacked, class... Is, LaneGroup Lanes, int N>
class Streaming<Code<Slots, Foldable, Stacked, Is...>, Lanes, N> {
 public:
  WEFT_INLINE Streaming(const Frame<Slots, Stacked>& frame, Lanes& lanes) : frame_(frame), lanes_(lanes) {}

  WEFT_INLINE void run() {
    (prepare<Is>(), ...);
    const Index share = frame_.rows / lanes_.groups(), extra = frame_.rows % lanes_.groups(), group = lanes_.group();
    const Index first = group * share + (group < extra ? group : extra), last = first + share + (group < extra ? 1 : 0);
    // Each step runs on a batch of short rows before the next begins, so that one row's wait for a reduction overlaps
    // with the work on another.
    for (Index row = first; row < last; row += batch()) {
      (run_step_on_rows<Is>(row, last - row < batch() ? static_cast<int>(last - row) : batch()), ...);
    }
    (write_total<Is>(), ...);
  }

 private:
  static constexpr bool on_cpu = std::is_same_v<Lanes, SingleLane>;
  // Tails and strided rows go in part-filled packs on a CPU. On a GPU, single elements keep their accesses coalesced.
  static constexpr int rest_size = on_cpu ? N : 1;
  static constexpr int unroll = 4;  // packs in flight, and independent accumulators
  static constexpr int block = 4;   // columns of a side matrix that share a sweep

  template <int Id>
  using At = InstructionAt<Id, Is...>;
  template <class I, int Position>
  static constexpr int input = id_at<typename I::Inputs, Position>;

  /// A value for each row of a batch, or a total's one state.
  template <class I>
  using Scalars = std::conditional_t<I::action == Action::total, LongState<typename I::Element>[1],
                                     typename I::Element[on_cpu && I::width == Width::one ? max_batch : 1]>;

  template <int Id>
  WEFT_INLINE auto& scalar() {
    return cell<Id>(scalars_)[std::extent_v<Scalars<At<Id>>> == 1 ? 0 : in_batch_];
  }

  WEFT_INLINE int batch() const { return on_cpu ? frame_.batch : 1; }

  /// Where a sweep is: at `count` columns from `column`, in the `Way`th of its unrolled packs or else in the rest.
  template <int Size, int Way>
  struct Place {
    static constexpr int size = Size, way = Way;
    static constexpr bool dense = Way < unroll;
    template <class I>
    using Value = Pack<typename I::Element, Size>;
    Index column;
    int count;
  };

  template <class I>
  WEFT_INLINE const auto& binding() const {
    return frame_.bindings[I::slot];
  }

  template <class I>
  WEFT_INLINE Index width() const {
    return binding<I>().cols - (Foldable && at_.row == frame_.rows - 1 ? frame_.shortfall : 0);
  }

  template <class I>
  WEFT_INLINE auto* row_of() const {
    using T = typename I::Element;
    if (I::kept && !binding<I>().shared)
      return frame_.template own<T>(I::slot, lanes_.group()) + in_batch_ * binding<I>().row_stride;
    return reinterpret_cast<T*>(binding<I>().data) + at_.offset_in(binding<I>());
  }

  template <class I>
  WEFT_INLINE auto* partial_of() const {
    return frame_.template own<LongState<typename I::Element>>(I::slot, lanes_.group());
  }

  template <class T, class P>
  WEFT_INLINE static auto read(const T* row, Index stride, P place) {
    if constexpr (P::dense) {
      return load_pack<P::size>(row + place.column);
    } else {
      return gather<P::size>(row + place.column * stride, stride, place.count);
    }
  }

  template <int Id, int Size, class Values>
  WEFT_INLINE auto operand(Values& values) {
    if constexpr (At<Id>::width == Width::one) {
      return broadcast<Size>(scalar<Id>());
    } else {
      return cell<Id>(values);
    }
  }

  template <class I, int Size, class Values, int... In>
  WEFT_INLINE auto compute_from(Values& values, Ids<In...>, [[maybe_unused]] int count = Size) {
    if constexpr (is_foreign<typename I::Function>) {
      return compute<I>(without_junk(count, operand<In, Size>(values))...);
    } else {
      return compute<I>(operand<In, Size>(values)...);
    }
  }

  template <class I, class P, class Values>
  WEFT_INLINE auto evaluate(P place, Values& values) {
    if constexpr (I::action == Action::index) {
      const auto& index = binding<I>();
      return iota<P::size>(index.number + at_.offset_in(index) + place.column * index.col_stride, index.col_stride);
    } else if constexpr (I::computes && !I::kept) {
      return compute_from<I, P::size>(values, typename I::Inputs{}, place.count);
    } else {
      return read(row_of<I>(), binding<I>().col_stride, place);
    }
  }

  /// At one place, the value that I keeps, or else its operand at that position.
  template <class I, int Position = 0, class P, int... Swept>
  WEFT_INLINE auto value_for([[maybe_unused]] P place, Ids<Swept...>) {
    Cells<P::template Value, At<Swept>...> values;
    ((cell<Swept>(values) = evaluate<At<Swept>>(place, values)), ...);
    if constexpr (I::computes) {
      return compute_from<I, P::size>(values, typename I::Inputs{}, place.count);
    } else {
      return operand<input<I, Position>, P::size>(values);
    }
  }

  /// Any one element of that operand's row.
  template <class I, int Position>
  WEFT_INLINE auto element(Index column) {
    using Sweep = std::conditional_t<Position == 0, typename I::Sweep, typename I::SecondSweep>;
    return value_for<I, Position>(Place<1, unroll>{column, 1}, Sweep{})[0];
  }

  template <class I>
  WEFT_INLINE bool is_dense() const {
    if constexpr (I::kept || I::action == Action::load) return binding<I>().dense;
    return true;
  }

  template <int... Swept>
  WEFT_INLINE bool all_dense(Ids<Swept...>) const {
    return (is_dense<At<Swept>>() && ...);
  }

  /// Visits several packs of `Size`, all of which are loaded before any is used, because the body may store.
  template <class I, int Size, int FirstWay, class Body, int... Way>
  WEFT_INLINE void visit_unrolled(Index column, Body& body, Ids<Way...>) {
    using First = Place<Size, FirstWay>;
    const Index step = Index{lanes_.size()} * Size;
    const decltype(value_for<I>(First{}, typename I::Sweep{})) values[] = {
        value_for<I>(First{column + Way * step, Size}, typename I::Sweep{})...};
    (body(Place<Size, FirstWay + Way>{column + Way * step, Size}, values[Way]), ...);
    if constexpr (on_cpu && I::prefetches) (prefetch_for<Is>(column), ...);
  }

  /// While a CPU is in its longest sweep, memory brings in the rows that it will read and write next.
  template <class I>
  WEFT_INLINE void prefetch_for(Index column) const {
    if constexpr (I::width == Width::wide && I::by_row && (I::action == Action::load || I::action == Action::store)) {
      using T = typename I::Element;
      const T* const next = row_of<I>() + (I::action == Action::load ? batch() * binding<I>().row_stride : 0) + column;
      WEFT_UNROLL
      for (int i = 0; i < N * unroll; i += 64 / static_cast<int>(sizeof(T))) prefetch(next + i);
    }
  }

  /// Calls body(place, value) over this lane's share of the columns [begin, end).
  template <class I, class Body>
  WEFT_INLINE void sweep(Index begin, Index end, Body body) {
    if (binding<I>().dense && all_dense(typename I::Sweep{})) {
      const Index stretch = Index{lanes_.size()} * N * unroll;
      for (; begin + stretch <= end; begin += stretch) {
        visit_unrolled<I, N, 0>(begin + lanes_.lane() * N, body, std::make_integer_sequence<int, unroll>{});
      }
      if constexpr (on_cpu && I::prefetches) {
        if (begin < end) (prefetch_for<Is>(begin), ...);
      }
    }
    if constexpr (!on_cpu) {
      constexpr int ways = 2 * unroll;
      for (; begin + Index{lanes_.size()} * ways <= end; begin += Index{lanes_.size()} * ways) {
        visit_unrolled<I, 1, unroll>(begin + lanes_.lane(), body, std::make_integer_sequence<int, ways>{});
      }
    }
    for (Index column = begin + lanes_.lane() * rest_size; column < end; column += lanes_.size() * rest_size) {
      const Place<rest_size, unroll> place{column,
                                           end - column < rest_size ? static_cast<int>(end - column) : rest_size};
      body(place, value_for<I>(place, typename I::Sweep{}));
    }
  }

  /// The state of nothing, for the reduction of step `Reducer`.
  template <class Reducer, class State>
  WEFT_INLINE State identity() {
    if constexpr (Reducer::action == Action::reduce && input<Reducer, 1> >= 0) {
      return scalar<input<Reducer, 1>>();
    } else {
      return Reducer::Function::template init<State>();
    }
  }

  /// Reduces `Count` functions of I's sweep at once, term(place, value, i), into this lane's `states`.
  template <class I, class Reducer = I, int Count, class State, class Term>
  WEFT_INLINE void reduce_own(State (&states)[Count], Index width, Term term) {
    using T = typename I::Element;
    constexpr int ways = Count == 1 ? unroll : 1;
    const typename Reducer::Function merge;
    const T nothing = identity<Reducer, T>();
    const Index run = Index{lanes_.size()} * N * unroll * 64;  // as much as is summed in T
    for (Index begin = 0; begin < width; begin += run) {
      Pack<T, N> whole[Count][ways];
      Pack<T, rest_size> rest[Count];
      WEFT_UNROLL
      for (int i = 0; i < Count * ways; ++i) {
        whole[i / ways][i % ways] = broadcast<N>(nothing);
        rest[i / ways] = broadcast<rest_size>(nothing);
      }
      sweep<I>(begin, width - begin < run ? width : begin + run, [&]<class P>(P place, const auto& value) {
        WEFT_UNROLL
        for (int i = 0; i < Count; ++i) {
          if constexpr (P::dense) {
            whole[i][P::way % ways] = map_vectors<T>(merge, whole[i][P::way % ways], term(place, value, i));
          } else {
            rest[i] = map_vectors<T>(merge, rest[i], keep_first(place.count, term(place, value, i), nothing));
          }
        }
      });
      WEFT_UNROLL
      for (int i = 0; i < Count; ++i) {
        WEFT_UNROLL
        for (int way = 1; way < ways; ++way) whole[i][0] = map_vectors<T>(merge, whole[i][0], whole[i][way]);
        if constexpr (rest_size == N) {
          states[i] = merge.accumulate(states[i], fold(merge, map_vectors<T>(merge, whole[i][0], rest[i])));
        } else {
          states[i] = merge.accumulate(states[i], merge(fold(merge, whole[i][0]), fold(merge, rest[i])));
        }
      }
    }
  }

  /// This lane's part of the reduction `Reducer` of I's sweep. If I is kept, the same sweep keeps it.
  template <class I, class Reducer>
  WEFT_INLINE auto reduce_sweep() {
    using State = typename Reducer::Function::template StateFor<typename I::Element>;
    State state[] = {identity<Reducer, State>()};
    auto* const row = I::kept ? row_of<I>() : nullptr;
    reduce_own<I, Reducer>(state, width<I>(), [&]([[maybe_unused]] auto place, const auto& value, int) {
      if constexpr (I::kept) store_pack(row + place.column, value);
      return value;
    });
    return state[0];
  }

  /// Runs the reduction `Reducer` on I's sweep.
  template <class I, class Reducer>
  WEFT_INLINE void reduce() {
    using R = typename Reducer::Function;
    const auto state = lanes_.reduce(reduce_sweep<I, Reducer>(), R{});
    scalar<Reducer::id>() = static_cast<typename I::Element>(R::finish(state, width<I>()));
  }

  template <class I>
  WEFT_INLINE void prepare() {
    using State = LongState<typename I::Element>;
    if constexpr (I::action == Action::total) {
      scalar<I::id>() = I::Function::template init<State>();
    } else if constexpr (I::action == Action::across || I::action == Action::outer) {
      const Index size = frame_.resumes ? 0 : binding<I>().depth * binding<I>().row_stride;
      for (Index i = lanes_.lane(); i < size; i += lanes_.size())
        partial_of<I>()[i] = I::Function::template init<State>();
      lanes_.sync();
    }
  }

  template <class I>
  WEFT_INLINE void run_step_on_rows(Index first, int count) {
    WEFT_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      in_batch_ = i;
      at_ = {frame_, first + i};
      run_step<I>();
    }
  }

  template <class I>
  WEFT_INLINE void run_step() {
    using T = typename I::Element;
    auto& own = scalar<I::id>();
    if constexpr (I::action == Action::literal) {
      own = number_with_bits<T>(I::bits);
    } else if constexpr (I::action == Action::scalar) {
      own = number_with_bits<T>(binding<I>().number);
    } else if constexpr (I::computes && I::width == Width::one) {
      if constexpr (I::slot >= 0) {
        if (!at_.template lies_in<true>(binding<I>())) return;
      }
      own = compute_from<I, 1>(scalars_, typename I::Inputs{})[0];
    } else if constexpr (I::action != Action::side && (I::width == Width::one || I::kept || I::action > Action::map)) {
      if (at_.template lies_in<(I::action < Action::total)>(binding<I>())) run_on_row<I>();
    }
  }

  template <class I>
  WEFT_INLINE void run_on_row() {
    auto& own = scalar<I::id>();
    if constexpr (I::action == Action::load || I::action == Action::index) {
      own = evaluate<I>(Place<1, unroll>{0, 1}, scalars_)[0];
    } else if constexpr (I::action == Action::reduce) {
      if constexpr (At<input<I, 0>>::reducer != I::id) reduce<I, I>();
    } else if constexpr (I::width == Width::one && (I::action == Action::slice || I::action == Action::take)) {
      if (binding<I>().cols > 0) own = picked<I>(0);
    } else if constexpr (I::action == Action::total && I::width == Width::one) {
      own = I::Function::accumulate(own, scalar<input<I, 0>>());
    } else if constexpr (I::action == Action::total) {
      own = I::Function::merge(own, reduce_sweep<I, I>());
    } else {
      // Lanes read what other lanes keep, and a store may overwrite what they read.
      lanes_.sync();
      if constexpr (I::action == Action::product) {
        multiply<I>();
      } else if constexpr (I::action == Action::outer) {
        accumulate_outer<I>();
      } else if constexpr (I::action == Action::across) {
        accumulate_across<I>();
      } else if constexpr (I::action == Action::scan) {
        scan<I>();
      } else if constexpr (I::action > Action::scan && I::action <= Action::take) {
        auto* const row = row_of<I>();
        for (Index j = lanes_.lane(), cols = binding<I>().cols; j < cols; j += lanes_.size()) row[j] = picked<I>(j);
      } else if constexpr (I::reducer >= 0) {
        reduce<I, At<I::reducer>>();
      } else {
        write<I>();
      }
      lanes_.sync();
    }
  }

  /// Stores the row, to its result or to scratch.
  template <class I>
  WEFT_INLINE void write() {
    auto* const row = row_of<I>();
    if constexpr (I::width == Width::one) {
      if (lanes_.lane() == 0) *row = scalar<input<I, 0>>();
    } else {
      const Index stride = binding<I>().col_stride;
      sweep<I>(0, width<I>(), [&]<class P>(P place, const auto& value) {
        if constexpr (P::dense || I::kept) {  // Scratch is padded to whole packs.
          store_pack(row + place.column, value);
        } else {
          scatter(row + place.column * stride, stride, place.count, value);
        }
      });
    }
  }

  /// Column `j` of a slice, a join or a take.
  template <class I>
  WEFT_INLINE typename I::Element picked(Index j) {
    const Index n = binding<I>().number;
    if constexpr (I::action == Action::slice) {
      return element<I, 0>(n + j);
    } else if constexpr (I::action == Action::join) {
      return j < n ? element<I, 0>(j) : element<I, 1>(j - n);
    } else {
      // The passes of a guard may themselves take, with indices that are not yet checked.
      const Index column = element<I, 1>(j);
      return column < -n || column >= n ? typename I::Element{} : element<I, 0>(column < 0 ? column + n : column);
    }
  }

  /// Each lane scans a few neighbouring columns, and the lanes then scan their totals.
  template <class I>
  WEFT_INLINE void scan() {
    using T = typename I::Element;
    using State = LongState<T>;
    const typename I::Function merge;
    const Index cols = binding<I>().cols;
    T* const row = row_of<I>();
    State carry = identity<I, State>();
    for (Index begin = 0; begin < cols; begin += Index{lanes_.size()} * unroll) {
      const Index first = begin + Index{lanes_.lane()} * unroll;
      State running[unroll];
      WEFT_UNROLL
      for (int i = 0; i < unroll; ++i)
        running[i] = first + i < cols ? static_cast<State>(element<I, 0>(first + i)) : identity<I, State>();
      WEFT_UNROLL
      for (int i = 1; i < unroll; ++i) running[i] = merge(running[i - 1], running[i]);
      const State before = lanes_.scan(carry, running[unroll - 1], merge);
      WEFT_UNROLL
      for (int i = 0; i < unroll; ++i) {
        if (first + i < cols) row[first + i] = static_cast<T>(merge(before, running[i]));
      }
    }
  }

  // The side matrix's columns are dense.
  template <class I>
  WEFT_INLINE void multiply() {
    using T = typename I::Element;
    const auto& side = binding<At<input<I, 1>>>();
    for (Index first = 0; first < side.cols; first += block) {
      const T* columns[block];
      WEFT_UNROLL
      for (int i = 0; i < block; ++i)
        columns[i] =
            reinterpret_cast<const T*>(side.data) + (first + i < side.cols ? first + i : first) * side.col_stride;
      LongState<T> sums[block]{};
      reduce_own<I>(sums, side.rows, [&](auto place, const auto& value, int i) {
        return map_vectors<T>([](auto x, auto y) { return math::times(x, y); }, value, read(columns[i], 1, place));
      });
      WEFT_UNROLL
      for (int i = 0; i < block; ++i) {
        const auto sum = lanes_.reduce(sums[i], Sum{});
        if (lanes_.lane() == 0 && first + i < side.cols) row_of<I>()[first + i] = static_cast<T>(sum);
      }
    }
  }

  // Lines of partial results are padded to whole packs, so their tails need no care.
  template <class I>
  WEFT_INLINE void accumulate_across() {
    using State = LongState<typename I::Element>;
    State* const line = partial_of<I>();
    sweep<I>(0, width<I>(), [&]<class P>(P place, const auto& value) {
      State* const at = line + place.column;
      store_pack(at, map_vectors<State>(typename I::Function{}, load_pack<P::size>(at), convert<State>(value)));
    });
  }

  template <class I>
  WEFT_INLINE void accumulate_outer() {
    using State = LongState<typename I::Element>;
    const Index depth = binding<I>().depth, pitch = binding<I>().row_stride;
    for (Index first = 0; first < depth; first += block) {
      State factors[block];
      WEFT_UNROLL
      for (int i = 0; i < block; ++i) {
        factors[i] = static_cast<State>(
            evaluate<At<input<I, 1>>>(Place<1, unroll>{first + i < depth ? first + i : first, 1}, scalars_)[0]);
      }
      State* const lines = partial_of<I>() + first * pitch;
      sweep<I>(0, width<I>(), [&]<class P>(P place, const auto& value) {
        WEFT_UNROLL
        for (int i = 0; i < block; ++i) {
          if (first + i >= depth) break;
          State* const at = lines + i * pitch + place.column;
          store_pack(at,
                     map_vectors<State>([](auto s, auto x, auto y) { return math::plus(s, math::times(x, y)); },
                                        load_pack<P::size>(at), convert<State>(value), broadcast<P::size>(factors[i])));
        }
      });
    }
  }

  template <class I>
  WEFT_INLINE void write_total() {
    if constexpr (I::action == Action::total) {
      auto state = scalar<I::id>();
      if constexpr (I::width != Width::one) state = lanes_.reduce(state, typename I::Function{});
      if (lanes_.lane() == 0) *partial_of<I>() = frame_.resumes ? I::Function::merge(*partial_of<I>(), state) : state;
    }
  }

  const Frame<Slots, Stacked>& frame_;
  Lanes& lanes_;
  RowAt<Stacked> at_;
  int in_batch_ = 0;
  Cells<Scalars, Is...> scalars_{};
};

}  // namespace weft::detail
