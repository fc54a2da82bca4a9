// The schedule of bundles: a thread takes N rows at a time, one in each element of its packs, and makes all their
// reductions in one sweep, straight from memory. It suits short rows that read what other rows read too, as in a stack
// of small products or a sum over a list of neighbours.
//
// The rows of a bundle lie on the longest axis. A strip of bundles goes through all other axes before the next begins.
// On a GPU, the bundles of a strip interleave their rows.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/rolled.hpp>
#include <weft/ops/bind/frame.hpp>
#include <weft/ops/functions/reductions.hpp>
#include <weft/ops/plan/code_name.hpp>

#include <type_traits>

namespace weft::detail {
inline namespace WEFT_SIMD {

/// Whether step `Id` needs the result of a reduction.
template <class PassCode, int Id, class Inputs = typename PassCode::template At<Id>::Inputs>
inline constexpr bool follows_sweep = false;
template <class PassCode, int Id, int... In>
inline constexpr bool follows_sweep<PassCode, Id, Ids<In...>> = (PassCode::template At<Id>::action > Action::map) ||
                                                                (follows_sweep<PassCode, In> || ...);

template <class PassCode, LaneGroup Lanes, int N>
class Bundles {
 public:
  WEFT_INLINE Bundles(const FrameOf<PassCode>& frame, Lanes& lanes) : frame_(frame), lanes_(lanes) {}

  template <int... Sum>
  WEFT_INLINE void run(Ids<Sum...>) {
    ((cell<Sum>(totals_) = At<Sum>::Function::template init<StateOf<At<Sum>>>()), ...);
    const Index together = Index{1} << frame_.strip_bits, others = frame_.outer.product();
    const Index blocks = (frame_.matrix_rows + N * together - 1) / (N * together);
    if constexpr (on_cpu) {
      const auto [first, last] = even_share(blocks * others, lanes_.group(), lanes_.groups());
      Row at(frame_, first % others, first / others * N * together);
      for (Index i = first, turn = 0; i < last; ++i, ++turn) {
        ask_ahead(at.row, turn, typename PassCode::All{});
        Row next = at;
        for (; next.row < at.row + N * together; next.row += N) run_bundle(next, 1);
        if (!at.step_outer(frame_)) at.row = next.row, turn = -1;
      }
    } else {
      const int inner = frame_.inner_bits;
      WEFT_ROLLED
      for (Index i = lanes_.group() * thread_team_size + lanes_.lane(); i < blocks * others * together;
           i += lanes_.groups() * thread_team_size) {
        const Index rest = i >> inner, above = PassCode::has_outer_axes ? rest / others : rest,
                    matrix = rest - above * others;
        const Index bundle = (above << inner) + (i - (rest << inner)), in_strip = bundle & (together - 1);
        ask_ahead(bundle * N, matrix, typename PassCode::All{});
        run_bundle(Row(frame_, matrix, (bundle - in_strip) * N + in_strip), together);
      }
    }
    (write_total<At<Sum>>(), ...);
  }

 private:
  static constexpr bool on_cpu = std::is_same_v<Lanes, SingleLane>;
  /// The columns that a GPU loads before it waits for any.
  static constexpr int ways = on_cpu ? 1 : 4;

  template <int Id>
  using At = typename PassCode::template At<Id>;
  using Row = RowAt<PassCode::outer_axes>;
  template <class I>
  using Value = Pack<typename I::Element, N>;
  template <class I>
  using Offset = Index;
  template <class I>
  using Total = std::conditional_t<I::action == Action::total, StateOf<I>, bool>;

  template <class I>
  static constexpr bool is_swept = I::width != Width::one&& I::action <= Action::map;
  template <class I>
  static constexpr bool sums_columns = I::action == Action::reduce ||
                                       (I::action == Action::total && I::width != Width::one);

  template <class I>
  WEFT_INLINE const auto& binding() const {
    return frame_.bindings[I::slot];
  }

  template <class I>
  WEFT_INLINE auto* data() const {
    return reinterpret_cast<typename I::Element*>(binding<I>().data);
  }

  /// The first of the bundles that share some rows would wait for all that the others find in the cache. So each asks
  /// for its part of later rows.
  template <int... Id>
  WEFT_INLINE void ask_ahead(Index row, Index part, Ids<Id...>) const {
    if (!PassCode::has_outer_axes || frame_.ahead == 0) return;
    const auto ask = [&]<class I>(I) {
      if constexpr ((I::action == Action::load && I::by_row) || (on_cpu && I::action == Action::store))
        prefetch(data<I>() + (row + frame_.ahead) * binding<I>().row_stride + part * N);
    };
    (ask(At<Id>{}), ...);
  }

  /// The rows of a bundle that the end cuts short go one by one, each in all its elements.
  WEFT_INLINE void run_bundle(Row at, Index spacing) {
    const bool is_whole = at.row + (N - 1) * spacing < frame_.matrix_rows;
    distance_ = is_whole ? spacing : 0;
    WEFT_ROLLED
    for (; at.row < frame_.matrix_rows; at.row += spacing) {
      run_steps(at, typename PassCode::All{});
      if (is_whole) break;
    }
  }

  template <int... Id>
  WEFT_INLINE void run_steps(const Row& at, Ids<Id...>) {
    (start<At<Id>>(at), ...);
    const int width = static_cast<int>(frame_.wide);
    WEFT_ROLLED
    for (int first = 0; first < width; first += ways) {
      typename PassCode::template Each<Value> values[ways];
      WEFT_UNROLL
      for (int way = 0; way < ways; ++way) {
        if (first + way < width) (read<At<Id>>(first + way, values[way]), ...);
      }
      WEFT_UNROLL
      for (int way = 0; way < ways; ++way) {
        if (first + way < width) (take_in<At<Id>>(values[way]), ...);
      }
    }
    (finish<At<Id>>(), ...);
  }

  template <int Id, class Values>
  WEFT_INLINE const auto& operand(Values& values) {
    if constexpr (At<Id>::width == Width::one) {
      return cell<Id>(singles_);
    } else {
      return cell<Id>(values);
    }
  }

  template <class I, class Values, int... In>
  WEFT_INLINE Value<I> compute(Values& values, Ids<In...>) {
    return Compute<I>::of(frame_.functors() + I::bits, operand<In>(values)...);
  }

  /// A column of a load or an index.
  template <class I>
  WEFT_INLINE Value<I> column_of(int column) {
    using T = typename I::Element;
    const Index offset = cell<I::id>(offsets_), stride = I::by_row ? distance_ * binding<I>().row_stride : 0;
    const Index col_stride = I::width == Width::one ? 0 : binding<I>().col_stride;
    if constexpr (I::action == Action::index) {
      return iota<N>(binding<I>().number + offset + column * col_stride, stride);
    } else if constexpr (on_cpu) {
      const T* const first = data<I>() + offset + column * col_stride;
      return stride == 1 ? load_pack<N>(first) : gather_elements<N>(first, stride, N);
    } else {
      Value<I> value;
      WEFT_UNROLL
      for (int i = 0; i < N; ++i)
        value.set(
            i, *element_at(data<I>() + offset + i * stride, column, static_cast<int>(col_stride * Index{sizeof(T)})));
      return value;
    }
  }

  template <class I>
  WEFT_INLINE void start([[maybe_unused]] const Row& at) {
    using T = typename I::Element;
    auto& own = cell<I::id>(singles_);
    if constexpr (I::action <= Action::index || I::action == Action::store)
      cell<I::id>(offsets_) = I::by_row ? at.offset_in(binding<I>()) : 0;
    if constexpr (sums_columns<I> && input<I, 1> >= 0) {
      own = cell<input<I, 1>>(singles_);
    } else if constexpr (sums_columns<I>) {
      own = broadcast<N>(I::Function::template init<T>());
    } else if constexpr (I::action == Action::literal) {
      own = broadcast<N>(number_with_bits<T>(I::bits));
    } else if constexpr (I::action == Action::scalar) {
      own = broadcast<N>(number_with_bits<T>(binding<I>().number));
    } else if constexpr (I::width == Width::one && I::action <= Action::index) {
      own = column_of<I>(0);
    } else if constexpr (I::width == Width::one && !follows_sweep<PassCode, I::id>) {
      own = compute<I>(singles_, typename I::Inputs{});
    }
  }

  template <class I, class Values>
  WEFT_INLINE void read([[maybe_unused]] int column, [[maybe_unused]] Values& values) {
    if constexpr (is_swept<I> && !I::computes) cell<I::id>(values) = column_of<I>(column);
  }

  template <class I, class Values>
  WEFT_INLINE void take_in([[maybe_unused]] Values& values) {
    if constexpr (is_swept<I> && I::computes) {
      cell<I::id>(values) = compute<I>(values, typename I::Inputs{});
    } else if constexpr (sums_columns<I>) {
      auto& own = cell<I::id>(singles_);
      own = map_vectors<typename I::Element>(typename I::Function{}, own, operand<input<I, 0>>(values));
    }
  }

  template <class I>
  WEFT_INLINE void finish() {
    using T = typename I::Element;
    [[maybe_unused]] auto& own = cell<I::id>(singles_);
    if constexpr (I::action == Action::reduce) {
      own = map_vectors<T>([count = frame_.wide](auto state) { return I::Function::finish(state, count); }, own);
    } else if constexpr (I::action == Action::total) {
      const auto& rows = cell<(sums_columns<I> ? I::id : input<I, 0>)>(singles_);
      WEFT_UNROLL
      for (int i = 0; i < N; ++i) {
        if (i == 0 || distance_ > 0) cell<I::id>(totals_) = I::Function::accumulate(cell<I::id>(totals_), rows[i]);
      }
    } else if constexpr (I::action == Action::store) {
      T* const first = data<I>() + cell<I::id>(offsets_);
      WEFT_UNROLL
      for (int i = 0; i < N; ++i) first[i * (distance_ * binding<I>().row_stride)] = cell<input<I, 0>>(singles_)[i];
    } else if constexpr (I::computes && follows_sweep<PassCode, I::id>) {
      own = compute<I>(singles_, typename I::Inputs{});
    }
  }

  template <class I>
  WEFT_INLINE void write_total() {
    const auto state = lanes_.reduce(cell<I::id>(totals_), typename I::Function{});
    if (lanes_.lane() == 0) *frame_.template own<StateOf<I>>(I::slot, lanes_.group()) = state;
  }

  const FrameOf<PassCode>& frame_;
  Lanes& lanes_;
  Index distance_ = 0;  // between the rows of the current bundle
  typename PassCode::template Each<Offset> offsets_{};
  typename PassCode::template Each<Value> singles_{};  // the values of width one, and the sums so far
  typename PassCode::template Each<Total> totals_{};
};

template <class Name, class PassFrame, int N>
struct BundleKernel {
  PassFrame frame;

  template <LaneGroup Lanes>
  WEFT_INLINE void operator()(Lanes& lanes) const {
    Bundles<CodeNamed<Name>, Lanes, N>(frame, lanes).run(typename CodeNamed<Name>::Accumulations{});
  }
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
