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

/// Dense stretches go in packs of N. Tails and strided rows go in packs of `Rest`: part-filled ones on a CPU, and
/// single elements on a GPU, where that keeps neighbouring lanes on neighbouring addresses.
template <class PassCode, LaneGroup Lanes, int N, int Rest>
class Streaming;

template <int Slots, bool Foldable, class... Is, LaneGroup Lanes, int N, int Rest>
class Streaming<Code<Slots, Foldable, Is...>, Lanes, N, Rest> {
 public:
  WEFT_INLINE Streaming(const Frame<Slots>& frame, Lanes& lanes) : frame_(frame), lanes_(lanes) {}

  WEFT_INLINE void run() {
    (prepare<Is>(), ...);
    const Index share = frame_.rows / lanes_.groups(), extra = frame_.rows % lanes_.groups(), group = lanes_.group();
    const Index first = group * share + (group < extra ? group : extra), last = first + share + (group < extra ? 1 : 0);
    for (row_ = first; row_ < last; ++row_) (run_step<Is>(), ...);
    (write_total<Is>(), ...);
  }

 private:
  static constexpr int unroll = 4;  // packs in flight, and independent accumulators
  static constexpr int block = 4;   // columns of a side matrix that share a sweep

  template <int Id>
  using At = InstructionAt<Id, Is...>;
  template <class I, int Position>
  static constexpr int input = id_at<typename I::Inputs, Position>;

  template <class I>
  using Scalar = std::conditional_t<I::action == Action::total, LongState<typename I::Element>, typename I::Element>;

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
  WEFT_INLINE const Binding& binding() const {
    return frame_.bindings[I::slot];
  }

  template <class I>
  WEFT_INLINE Index width() const {
    return binding<I>().cols - (Foldable && row_ == frame_.rows - 1 ? frame_.shortfall : 0);
  }

  template <class I>
  WEFT_INLINE auto* row_of() const {
    using T = typename I::Element;
    return I::kept ? frame_.template own<T>(I::slot, lanes_.group()) : binding<I>().template row<T>(row_);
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
      return broadcast<Size>(cell<Id>(scalars_));
    } else {
      return cell<Id>(values);
    }
  }

  template <class I, int Size, class Values, int... In>
  WEFT_INLINE auto compute_from(Values& values, Ids<In...>) {
    return compute<I>(operand<In, Size>(values)...);
  }

  template <class I, class P, class Values>
  WEFT_INLINE auto evaluate(P place, Values& values) {
    if constexpr (I::action == Action::index) {
      const Binding& index = binding<I>();
      return iota<P::size>(row_ * index.row_stride + place.column * index.col_stride, index.col_stride);
    } else if constexpr (I::computes && !I::kept) {
      return compute_from<I, P::size>(values, typename I::Inputs{});
    } else {
      return read(row_of<I>(), binding<I>().col_stride, place);
    }
  }

  /// At one place, the value that I keeps, or else its first operand.
  template <class I, class P, int... Swept>
  WEFT_INLINE auto value_for(P place, Ids<Swept...>) {
    Cells<P::template Value, At<Swept>...> values;
    ((cell<Swept>(values) = evaluate<At<Swept>>(place, values)), ...);
    if constexpr (I::computes) {
      return compute_from<I, P::size>(values, typename I::Inputs{});
    } else {
      return cell<input<I, 0>>(values);
    }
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

  template <class I, class Body, int... Way>
  WEFT_INLINE void visit_unrolled(Index column, Body& body, Ids<Way...>) {
    const Index step = Index{lanes_.size()} * N;
    // All are loaded before any is used, because the body may store.
    const decltype(value_for<I>(Place<N, 0>{}, typename I::Sweep{})) values[] = {
        value_for<I>(Place<N, 0>{column + Way * step, N}, typename I::Sweep{})...};
    (body(Place<N, Way>{column + Way * step, N}, values[Way]), ...);
  }

  /// Calls body(place, value) over this lane's share of the columns [begin, end).
  template <class I, class Body>
  WEFT_INLINE void sweep(Index begin, Index end, Body body) {
    if (binding<I>().dense && all_dense(typename I::Sweep{})) {
      const Index stretch = Index{lanes_.size()} * N * unroll;
      for (; begin + stretch <= end; begin += stretch) {
        visit_unrolled<I>(begin + lanes_.lane() * N, body, std::make_integer_sequence<int, unroll>{});
      }
    }
    for (Index column = begin + lanes_.lane() * Rest; column < end; column += lanes_.size() * Rest) {
      const Place<Rest, unroll> place{column, end - column < Rest ? static_cast<int>(end - column) : Rest};
      body(place, value_for<I>(place, typename I::Sweep{}));
    }
  }

  /// Reduces `Count` functions of the row at once, term(place, value, i), into this lane's `states`.
  template <class I, int Count, class State, class Term>
  WEFT_INLINE void reduce_own(State (&states)[Count], Index width, Term term) {
    using T = typename I::Element;
    constexpr int ways = Count == 1 ? unroll : 1;
    const typename I::Function merge;
    const T nothing = merge.template init<T>();
    const Index run = Index{lanes_.size()} * N * unroll * 64;  // as much as is summed in T
    for (Index begin = 0; begin < width; begin += run) {
      Pack<T, N> whole[Count][ways];
      Pack<T, Rest> rest[Count];
      WEFT_UNROLL
      for (int i = 0; i < Count * ways; ++i) {
        whole[i / ways][i % ways] = broadcast<N>(nothing);
        rest[i / ways] = broadcast<Rest>(nothing);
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
        if constexpr (Rest == N) {
          states[i] = merge.accumulate(states[i], fold(merge, map_vectors<T>(merge, whole[i][0], rest[i])));
        } else {
          states[i] = merge.accumulate(states[i], merge(fold(merge, whole[i][0]), fold(merge, rest[i])));
        }
      }
    }
  }

  /// This lane's part of the reduction of I's operand.
  template <class I>
  WEFT_INLINE auto reduce_operand() {
    using State = LongState<typename I::Element>;
    State state[] = {I::Function::template init<State>()};
    reduce_own<I>(state, width<I>(), [](auto, const auto& value, int) { return value; });
    return state[0];
  }

  template <class I>
  WEFT_INLINE void prepare() {
    using State = LongState<typename I::Element>;
    if constexpr (I::action == Action::total) {
      cell<I::id>(scalars_) = I::Function::template init<State>();
    } else if constexpr (I::action == Action::across || I::action == Action::outer) {
      const Index size = binding<I>().depth * binding<I>().row_stride;
      for (Index i = lanes_.lane(); i < size; i += lanes_.size())
        partial_of<I>()[i] = I::Function::template init<State>();
      lanes_.sync();
    }
  }

  template <class I>
  WEFT_INLINE void run_step() {
    using T = typename I::Element;
    auto& own = cell<I::id>(scalars_);
    if constexpr (I::action == Action::literal) {
      own = number_with_bits<T>(I::bits);
    } else if constexpr (I::action == Action::scalar) {
      own = number_with_bits<T>(binding<I>().bits);
    } else if constexpr (I::computes && I::width == Width::one) {
      own = compute_from<I, 1>(scalars_, typename I::Inputs{})[0];
    } else if constexpr (I::action != Action::side && (I::width == Width::one || I::kept || I::action > Action::map)) {
      // Results of one pass can differ in their number of rows. A value of one row serves them all.
      const Index rows = binding<I>().rows;
      if (row_ < rows || (rows == 1 && I::action < Action::total)) run_on_row<I>();
    }
  }

  template <class I>
  WEFT_INLINE void run_on_row() {
    using T = typename I::Element;
    auto& own = cell<I::id>(scalars_);
    if constexpr (I::action == Action::load || I::action == Action::index) {
      own = evaluate<I>(Place<1, unroll>{0, 1}, scalars_)[0];
    } else if constexpr (I::action == Action::reduce) {
      const typename I::Function merge;
      own = static_cast<T>(merge.finish(lanes_.reduce(reduce_operand<I>(), merge), width<I>()));
    } else if constexpr (I::action == Action::total && I::width == Width::one) {
      own = I::Function::accumulate(own, cell<input<I, 0>>(scalars_));
    } else if constexpr (I::action == Action::total) {
      own = I::Function::merge(own, reduce_operand<I>());
    } else {
      // Lanes read what other lanes keep, and a store may overwrite what they read.
      lanes_.sync();
      if constexpr (I::action == Action::product) {
        multiply<I>();
      } else if constexpr (I::action == Action::outer) {
        accumulate_outer<I>();
      } else if constexpr (I::action == Action::across) {
        accumulate_across<I>();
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
      if (lanes_.lane() == 0) *row = cell<input<I, 0>>(scalars_);
    } else {
      const Index stride = binding<I>().col_stride;
      sweep<I>(0, width<I>(), [&]<class P>(P place, const auto& value) {
        if constexpr (P::dense) {
          store_pack(row + place.column, value);
        } else {
          scatter(row + place.column * stride, stride, place.count, value);
        }
      });
    }
  }

  // The side matrix's columns are dense.
  template <class I>
  WEFT_INLINE void multiply() {
    using T = typename I::Element;
    const Binding& side = binding<At<input<I, 1>>>();
    for (Index first = 0; first < side.cols; first += block) {
      const T* columns[block];
      WEFT_UNROLL
      for (int i = 0; i < block; ++i)
        columns[i] = side.row<T>(0) + (first + i < side.cols ? first + i : first) * side.col_stride;
      LongState<T> sums[block]{};
      reduce_own<I>(sums, side.rows, [&](auto place, const auto& value, int i) {
        return map_vectors<T>([](auto x, auto y) { return x * y; }, value, read(columns[i], 1, place));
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
        factors[i] = evaluate<At<input<I, 1>>>(Place<1, unroll>{first + i < depth ? first + i : first, 1}, scalars_)[0];
      }
      State* const lines = partial_of<I>() + first * pitch;
      sweep<I>(0, width<I>(), [&]<class P>(P place, const auto& value) {
        WEFT_UNROLL
        for (int i = 0; i < block; ++i) {
          if (first + i >= depth) break;
          State* const at = lines + i * pitch + place.column;
          store_pack(at, map_vectors<State>([](auto s, auto x, auto y) { return s + x * y; }, load_pack<P::size>(at),
                                            convert<State>(value), broadcast<P::size>(factors[i])));
        }
      });
    }
  }

  template <class I>
  WEFT_INLINE void write_total() {
    if constexpr (I::action == Action::total) {
      auto state = cell<I::id>(scalars_);
      if constexpr (I::width != Width::one) state = lanes_.reduce(state, typename I::Function{});
      if (lanes_.lane() == 0) *partial_of<I>() = state;
    }
  }

  const Frame<Slots>& frame_;
  Lanes& lanes_;
  Index row_ = 0;
  Cells<Scalar, Is...> scalars_{};
};

}  // namespace weft::detail
