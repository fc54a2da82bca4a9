// The two ways in which the resident schedule multiplies by a side matrix of up to K columns, and sums outer products.
// In both, a narrow value lies along a `run` of neighbouring lanes: lane l holds its columns l % run + p run.
#pragma once

#include <weft/backends/lanes.hpp>
#include <weft/backends/math.hpp>
#include <weft/backends/pack.hpp>
#include <weft/ops/bind/frame.hpp>

namespace weft::detail {

/// By each lane's own arithmetic. For each of its wide columns, a lane holds all K of the side matrix and of the sums.
/// A product ends in a reduce-scatter, so that no narrow work is done K times over.
template <LaneGroup Lanes, int N, int Steps, int K>
struct LaneProducts {
  static constexpr int run = K, lines = K;
  template <class T>
  using Side = Pack<T, N>[K][Steps];

  Lanes& lanes;
  int wide, narrow;
  bool active;

  /// The narrow column that a line of this lane's sums belongs to.
  WEFT_INLINE int column_of_line(int line) const { return line; }

  template <class T>
  WEFT_INLINE void load(Side<T>& side, const MatrixBinding& matrix) const {
    WEFT_UNROLL
    for (int c = 0; c < K; ++c) {
      WEFT_UNROLL
      for (int p = 0; p < Steps; ++p) {
        if (c >= narrow || !in_row(p)) continue;
        const T* const from = reinterpret_cast<const T*>(matrix.data) +
                              (p * lanes.size() + lanes.lane()) * N * matrix.row_stride + c * matrix.col_stride;
        WEFT_UNROLL
        for (int e = 0; e < N; ++e) side[c][p].set(e, from[e * matrix.row_stride]);
      }
    }
  }

  template <class T>
  WEFT_INLINE void multiply(Pack<T, 1> (&product)[1], const Pack<T, N> (&row)[Steps], const Side<T>& side) const {
    T terms[K]{};
    WEFT_UNROLL
    for (int e = 0; e < Steps * N; ++e) {
      const T x = in_row(e / N) ? row[e / N][e % N] : T{0};  // Junk times zero might be NaN.
      WEFT_UNROLL
      for (int c = 0; c < K; ++c) terms[c] += x * side[c][e / N][e % N];
    }
    product[0] = broadcast<1>(lanes.sum_and_scatter(terms));
  }

  template <class T>
  WEFT_INLINE void add_outer(Pack<T, N> (&sums)[lines][Steps], const Pack<T, N> (&row)[Steps],
                             const Pack<T, 1> (&factors)[1]) const {
    WEFT_UNROLL
    for (int c = 0; c < K; ++c) {
      const auto factor = broadcast<N>(lanes.template broadcast<K>(factors[0][0], c));
      WEFT_UNROLL
      for (int p = 0; p < Steps; ++p) {
        const auto sum = map_vectors<T>(math::AddProduct(), sums[c][p], row[p], factor);
        if (active) sums[c][p] = sum;
      }
    }
  }

 private:
  WEFT_INLINE bool in_row(int p) const { return p * lanes.size() * N < wide - lanes.lane() * N; }
};

/// By the matrix instruction of a warp, in double. A warp takes eight rows with four lanes to each, so any two
/// registers of a value are an 8 by 8 block. The side matrix lies on chip, and the warp holds only one copy of the
/// sums.
template <LaneGroup Lanes, int N, int Steps, int K>
struct WarpProducts {
  static constexpr int run = block_lanes, lines = K / block_size;
  /// This lane's operands for each block and line, a warp apart.
  template <class>
  using Side = const Pack<double, 2>*;

  Lanes& lanes;
  int wide, narrow;
  bool active;

  WEFT_INLINE int column_of_line(int line) const {
    return line * block_size + row_in_warp() % 2 * run + row_in_warp() / 2;
  }

  WEFT_INLINE void load(Side<double>& side, const MatrixBinding& matrix) const {
    auto* const own = reinterpret_cast<Pack<double, 2>*>(lanes.on_chip() + matrix.number) + lanes.rank_in_warp();
    const int warp = static_cast<int>(lanes.group() - lanes.first_group_of_team()) / block_size;
    const int count = (wide + block_size - 1) / block_size * lines;
    WEFT_ROLLED
    for (int i = warp; i < count; i += lanes.groups_per_team() / block_size) {
      const int place = i * block_threads;
      WEFT_UNROLL
      for (int half = 0; half < 2; ++half) {
        const int j = column(i / lines * 2 + half), c = column_of_line(i % lines);
        const Index offset = j * matrix.row_stride + c * matrix.col_stride;
        own[place].set(half, j < wide && c < narrow ? reinterpret_cast<const double*>(matrix.data)[offset] : 0);
      }
    }
    lanes.sync_team();
    side = own;
  }

  WEFT_INLINE void multiply(Pack<double, 1> (&product)[2 * lines], const Pack<double, N> (&row)[Steps],
                            Side<double> side) const {
    double sums[2][lines][2]{};  // Two chains of instructions overlap.
    WEFT_UNROLL
    for (int block = 0; block < blocks; ++block) {
      if (!reaches(block)) break;
      WEFT_UNROLL
      for (int line = 0; line < lines; ++line) {
        const int place = (block * lines + line) * block_threads;
        const Pack<double, 2> factors = side[place];
        WEFT_UNROLL
        for (int half = 0; half < 2; ++half) {
          const int e = 2 * block + half;  // Junk times zero might be NaN.
          lanes.multiply_add(sums[half][line], column(e) < wide ? row[e / N][e % N] : 0, factors[half]);
        }
      }
    }
    WEFT_UNROLL
    for (int p = 0; p < 2 * lines; ++p) product[p] = broadcast<1>(sums[0][p / 2][p % 2] + sums[1][p / 2][p % 2]);
  }

  WEFT_INLINE void add_outer(Pack<double, N> (&sums)[lines][Steps], const Pack<double, N> (&row)[Steps],
                             const Pack<double, 1> (&factors)[2 * lines]) const {
    Pack<double, 2> left[lines];
    WEFT_UNROLL
    for (int line = 0; line < lines; ++line) left[line] = transposed(factors[2 * line][0], factors[2 * line + 1][0]);
    WEFT_UNROLL
    for (int block = 0; block < blocks; ++block) {
      if (!reaches(block)) break;
      const int a = 2 * block, b = a + 1;
      const Pack<double, 2> right = transposed(row[a / N][a % N], row[b / N][b % N]);
      WEFT_UNROLL
      for (int line = 0; line < lines; ++line) {
        double pair[] = {sums[line][a / N][a % N], sums[line][b / N][b % N]};
        lanes.multiply_add(pair, left[line][0], right[0]);
        lanes.multiply_add(pair, left[line][1], right[1]);
        sums[line][a / N].set(a % N, pair[0]);
        sums[line][b / N].set(b % N, pair[1]);
      }
    }
  }

 private:
  static constexpr int blocks = N * Steps / 2;

  WEFT_INLINE int row_in_warp() const { return lanes.rank_in_warp() / run; }
  WEFT_INLINE int lane() const { return lanes.rank_in_warp() % run; }
  WEFT_INLINE bool reaches(int block) const { return block * block_size < wide; }

  /// The wide column of this lane's element `e`.
  WEFT_INLINE int column(int e) const { return (e / N * run + lane()) * N + e % N; }

  /// Lane l of row r gives elements (r, 2 l) and (r, 2 l + 1) of a block, and gets (l, r) and (l + 4, r). Spare rows
  /// count as zeros.
  WEFT_INLINE Pack<double, 2> transposed(double even, double odd) const {
    if (!active) even = odd = 0;
    const bool is_low = row_in_warp() < run, wants_odd = row_in_warp() % 2 == 1;
    const int source = (lane() + (wants_odd ? run : 0)) * run + row_in_warp() / 2;
    const double first = lanes.template broadcast<block_threads>(is_low ? even : odd, source);
    const double second = lanes.template broadcast<block_threads>(is_low ? odd : even, source ^ block_threads / 2);
    Pack<double, 2> pair{};
    pair.set(0, wants_odd ? second : first);
    pair.set(1, wants_odd ? first : second);
    return pair;
  }
};

}  // namespace weft::detail
