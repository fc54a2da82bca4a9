// The layout in memory of many binned sums.
#pragma once

#include <weft/backends/binned.hpp>

namespace weft::detail {
inline namespace WEFT_SIMD {

/// Sums for the columns of a matrix, in the room of an array of them. Each block of eight has its like words side by
/// side, so that neighbouring columns load as vectors.
class BinnedLine {
 public:
  static constexpr int block = 8;

  WEFT_INLINE explicit BinnedLine(Binned<double>* first) : words_(reinterpret_cast<double*>(first)) {}

  template <class V = double>
  WEFT_INLINE Binned<V> load(Index column) const {
    Binned<V> sum{load_digits<V>(column)};
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k) sum.high[k] = word<V>(column, 1 + folds + k);
    return sum;
  }

  template <class V>
  WEFT_INLINE void store(Index column, const Binned<V>& sum) const {
    store_digits(column, sum);
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k) set_word(column, 1 + folds + k, sum.high[k]);
  }

  /// A vector must begin at a multiple of its size.
  template <int N>
  WEFT_INLINE void add(Index column, const Pack<double, N>& x) const {
    if constexpr (is_register<double, N>) {
      add_one(column, x.raw);
    } else {
      WEFT_UNROLL
      for (int i = 0; i < N; ++i) add_one(column + i, x[i]);
    }
  }

 private:
  static constexpr int folds = Digits<double>::folds, words = words_in<Binned<double>>;

  WEFT_INLINE double* address(Index column, int number) const {
    return words_ + (column & -block) * words + Index{number} * block + (column & (block - 1));
  }

  template <class V>
  WEFT_INLINE V word(Index column, int number) const {
    return with_bits_of<V>(load_pack<words_in<V>>(address(column, number)));
  }

  template <class V>
  WEFT_INLINE void set_word(Index column, int number, V value) const {
    store_pack(address(column, number), with_bits_of<Pack<double, words_in<V>>>(value));
  }

  template <class V>
  WEFT_INLINE Digits<V> load_digits(Index column) const {
    return {word<typename Digits<V>::Tag>(column, 0), {word<V>(column, 1), word<V>(column, 2), word<V>(column, 3)}};
  }

  template <class V>
  WEFT_INLINE void store_digits(Index column, const Digits<V>& sum) const {
    set_word(column, 0, sum.tag);
    WEFT_UNROLL
    for (int k = 0; k < folds; ++k) set_word(column, 1 + k, sum.low[k]);
  }

  template <class V>
  WEFT_INLINE void add_one(Index column, V x) const {
    Binned<V> sum{load_digits<V>(column)};
    if (!sum.has_room(sum.reach_of(x))) [[unlikely]]
      return add_with_carries(*this, column, x);
    sum.deposit(x);
    sum.tag += 1;
    store_digits(column, sum);
  }

  template <class V>
  WEFT_OUT_OF_LINE static void add_with_carries(BinnedLine line, Index column, V x) {
    Binned<V> sum = line.load<V>(column);
    sum.add(x);
    line.store(column, sum);
  }

  double* words_;
};

}  // namespace WEFT_SIMD
}  // namespace weft::detail
