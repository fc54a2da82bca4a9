// The abreast schedule: a CPU thread takes N rows at a time, one in each element of its packs. So a reduction along the
// rows never crosses a pack, and a value that a row has one of is worked out for N rows at once. It suits rows that are
// short or not contiguous. As the resident schedule does, it needs every wide step to have one width, and every narrow
// step another.
//
// Each wide or narrow value that is loaded, kept, stored or summed has a tile in scratch, with a pack for each column.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/pack.hpp>
#include <weft/backends/transpose.hpp>
#include <weft/ops/detail/code.hpp>
#include <weft/ops/detail/frame.hpp>
#include <weft/ops/detail/reductions.hpp>

#include <algorithm>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <class PassCode, int N>
class Abreast {
 public:
  Abreast(const FrameOf<PassCode>& frame, const SingleLane& lane)
      : frame_(frame), lane_(lane), tiles_(frame.tiles + lane.group() * frame.group_bytes) {}

  template <int... Id>
  void run(Ids<Id...>) {
    const Share blocks = even_share(divide_up(frame_.rows, N), lane_.group(), lane_.groups());
    constexpr Index run = 256;  // as many blocks as are summed in the elements' own type
    for (Index first = blocks.first; first < blocks.last; first += run) {
      (prepare<At<Id>>(), ...);
      for (Index block = first; block < std::min(first + run, blocks.last); ++block) {
        row_ = block * N;
        count_ = static_cast<int>(std::min<Index>(frame_.rows - row_, N));
        (load_early<At<Id>>(), ...);
        (run_step<At<Id>>(), ...);
      }
      (add_to_partial<At<Id>>(first == blocks.first), ...);
    }
  }

 private:
  template <int Id>
  using At = typename PassCode::template At<Id>;
  template <class I>
  using Value = Pack<typename I::Element, N>;

  template <class I>
  const MatrixBinding& binding() const {
    return frame_.bindings[I::slot];
  }

  template <class I>
  Index width() const {
    return I::width == Width::wide ? frame_.wide : I::width == Width::narrow ? frame_.narrow : 1;
  }

  template <class I>
  typename I::Element* tile(Index column = 0) const {
    return reinterpret_cast<typename I::Element*>(tiles_ + binding<I>().number) + column * N;
  }

  template <class I>
  RowBlock<typename I::Element> rows() const {
    const MatrixBinding& b = binding<I>();
    return {reinterpret_cast<typename I::Element*>(b.data) + row_ * b.row_stride, b.row_stride, b.col_stride,
            width<I>(), count_};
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
    return compute<I>(operand<In>(values)...);
  }

  template <class I, class Values>
  Value<I> evaluate(Index column, Values& values) {
    if constexpr (I::computes && !I::kept) {
      return compute_from<I>(values, typename I::Inputs{});
    } else if constexpr (I::action == Action::index) {
      const MatrixBinding& b = binding<I>();
      const auto positions = iota<N>(b.number + row_ * b.row_stride + column * b.col_stride, b.row_stride);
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

  template <class I>
  void prefetch_for([[maybe_unused]] Index column) const {
    if constexpr (I::width == Width::wide && I::by_row && (I::action == Action::load || I::action == Action::store))
      ask_ahead<N>(rows<I>(), column);
  }

  /// Spread over the longest sweep, the requests for later rows overlap with its arithmetic.
  template <int... Id>
  void prefetch_all(Index column, Ids<Id...>) const {
    (prefetch_for<At<Id>>(column), ...);
  }

  template <class I>
  auto value_for(Index column) {
    if constexpr (I::prefetches) prefetch_all(column, typename PassCode::All{});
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
    constexpr Index block = 512;  // keeps the rounding error of a long sum small
    Value<I> total = identity;
    for (Index first = 0; first < width; first += block) {
      Value<I> even = identity, odd = identity;
      for (Index j = first; j < std::min(first + block, width); ++j)
        even = map_vectors<T>(merge, std::exchange(odd, even), next(j));
      total = map_vectors<T>(merge, total, map_vectors<T>(merge, even, odd));
    }
    return total;
  }

  template <class I, class Reducer>
  void reduce() {
    const Index length = width<std::conditional_t<I::kept, I, At<input<I, 0>>>>();
    auto& result = cell<Reducer::id>(singles_) = reduce_columns<I, Reducer>(length);
    using T = typename I::Element;
    if constexpr (std::is_same_v<typename Reducer::Function, Mean>)
      result = map_vectors<T>([](auto sum, auto n) { return sum / n; }, result, broadcast<N>(static_cast<T>(length)));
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

  template <class I>
  void multiply() {
    using T = typename I::Element;
    constexpr int block = 4;
    const MatrixBinding& side = binding<At<input<I, 1>>>();
    for (Index first = 0; first < frame_.narrow; first += block) {
      Value<I> sums[block]{};
      for (Index j = 0; j < frame_.wide; ++j) {
        const T* const factors = reinterpret_cast<const T*>(side.data) + j * side.row_stride;
        const Value<I> value = value_for<I>(j);
        WEFT_UNROLL
        for (int i = 0; i < block; ++i) {
          const auto factor = broadcast<N>(factors[std::min(first + i, frame_.narrow - 1) * side.col_stride]);
          sums[i] = map_vectors<T>(math::AddProduct(), sums[i], value, factor);
        }
      }
      WEFT_UNROLL
      for (int i = 0; i < block; ++i) {
        if (first + i < frame_.narrow) store_pack(tile<I>(first + i), sums[i]);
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

  /// The packs of a step's partial results.
  template <class I>
  Index sums() const {
    return I::action == Action::total ? 1 : I::action == Action::across ? width<I>() : frame_.wide * frame_.narrow;
  }

  template <class I>
  static constexpr bool accumulates = I::action >= Action::total&& I::action <= Action::outer;

  template <class I>
  void prepare() {
    using T = typename I::Element;
    if constexpr (I::action == Action::literal) {
      cell<I::id>(singles_) = broadcast<N>(number_with_bits<T>(I::bits));
    } else if constexpr (I::action == Action::scalar) {
      cell<I::id>(singles_) = broadcast<N>(number_with_bits<T>(binding<I>().number));
    } else if constexpr (accumulates<I>) {
      std::fill_n(tile<I>(), sums<I>() * N, I::Function::template init<T>());
    }
  }

  template <class I>
  void load_early() {
    if constexpr (I::action == Action::load && I::by_row && I::width != Width::one) {
      for (Index j = 0; I::width == Width::narrow && j < frame_.narrow; ++j) ask_ahead<N>(rows<I>(), j);
      turn<false, N>(rows<I>(), tile<I>());
    }
  }

  template <class I>
  void run_step() {
    if constexpr (I::action <= Action::map && I::width == Width::one) {
      if constexpr (I::computes || I::action <= Action::index) cell<I::id>(singles_) = evaluate<I>(0, singles_);
    } else if constexpr (I::action == Action::reduce) {
      if constexpr (At<input<I, 0>>::reducer != I::id) reduce<I, I>();
    } else if constexpr (I::reducer >= 0) {
      reduce<I, At<I::reducer>>();
    } else if constexpr (I::action == Action::product) {
      multiply<I>();
    } else if constexpr (I::action == Action::outer) {
      accumulate_outer<I>();
    } else if constexpr (I::action == Action::total) {
      accumulate<I>(0, reduce_columns<I, I>(width<I>()));
    } else if constexpr (I::action == Action::across) {
      for (Index j = 0; j < width<I>(); ++j) accumulate<I>(j, value_for<I>(j));
    } else if constexpr (I::action == Action::store && I::width == Width::one) {
      scatter(rows<I>().data, binding<I>().row_stride, count_, value_for<I>(0));
    } else if constexpr (I::kept || I::action == Action::store) {
      for (Index j = 0; j < width<I>(); ++j) store_pack(tile<I>(j), value_for<I>(j));
      if constexpr (!I::kept) turn<true, N>(rows<I>(), tile<I>());
    }
  }

  template <class I>
  void add_to_partial([[maybe_unused]] bool is_first) {
    if constexpr (accumulates<I>) {
      using State = LongState<typename I::Element>;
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
  Index row_ = 0;
  int count_ = N;
  typename PassCode::template Each<Value> singles_{};  // the values of width one
};

}  // namespace weft::detail
