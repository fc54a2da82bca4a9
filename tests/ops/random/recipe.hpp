// A seeded random program, as a list of NumPy's operations on values of rank 4. It is made at compile time, and both
// weft and the reference follow it.
//
// Its numbers are small integers in any type, so that every order of a sum gives the same result.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace weft::test::random {

inline constexpr int rank = 4, arguments = 3, results = 3, most_moves = 64, bins = 4;

enum class Kind {
  // clang-format off
  argument, wrap, negate, add, subtract, multiply, maximum, choose, position, scale_by_extent,
  sum, max, argmin, sum_of_two, min_of_two, total, centre, cumsum, cummax,
  diff, recur, recur_pair, segment_sum, shift, take_clipped, take_wrapped, take_checked, search, functor,
  pick, interp, bincount, tridiagonal,
  roll, shift_edge, flip, permute, drop_first, drop_last, first_only, concatenate, append, matmul,
  // clang-format on
};

/// `times` one of the four base extents, and `more`.
struct Extent {
  int base = 0, times = 0, more = 1;

  constexpr bool operator==(const Extent&) const = default;
  constexpr bool is_one() const { return times == 0 && more == 1; }
};

using Shape = std::array<Extent, rank>;

struct Move {
  Kind kind{};
  int a = 0, b = 0;              // earlier moves
  std::array<int, rank> axes{};  // a permutation, of which most kinds take the first
  Shape shape{};
  int distance = 0;
  bool is_large = false;  // it must be wrapped before it grows again
};

struct Numbers {
  std::uint64_t state;

  constexpr int below(int limit) {
    state = state * 6364136223846793005 + 1442695040888963407;
    return static_cast<int>((state >> 33) % static_cast<std::uint64_t>(limit));
  }

  constexpr std::array<int, rank> permutation() {
    std::array<int, rank> order{0, 1, 2, 3};
    for (int i = rank - 1; i > 0; --i) std::swap(order[i], order[below(i + 1)]);
    return order;
  }
};

struct Recipe {
  std::array<Move, most_moves> moves{};
  int size = 0;
  std::array<int, arguments> ranks{};
  std::array<int, results> returned{};

  constexpr explicit Recipe(std::uint64_t seed) : numbers_{seed * 977 + 1} {
    const int top = 1 + std::max(numbers_.below(rank), numbers_.below(rank));
    for (int i = 0; i < arguments; ++i) {
      Move move{Kind::argument, i};
      ranks[i] = i == 0 ? top : 1 + numbers_.below(top);
      for (int axis = rank - ranks[i]; axis < rank; ++axis) move.shape[axis] = {axis, 1, 0};
      moves[size++] = move;
    }
    for (const int end = size + 6 + numbers_.below(12); size < end;) add_move(top);
    returned = {size - 1, recent(), recent()};
  }

 private:
  constexpr int recent() { return size - 1 - std::min(numbers_.below(size), numbers_.below(size)); }

  constexpr int small(int m) {
    if (!moves[m].is_large) return m;
    moves[size] = {Kind::wrap, m, m, {}, moves[m].shape};
    return size++;
  }

  static constexpr bool broadcast(Shape& to, const Shape& other, int axes = rank) {
    for (int axis = 0; axis < axes; ++axis) {
      if (to[axis].is_one()) to[axis] = other[axis];
      if (to[axis] != other[axis] && !other[axis].is_one()) return false;
    }
    return true;
  }

  /// It adds nothing if the shapes do not suit.
  constexpr void add_move(int top) {
    constexpr int first = static_cast<int>(Kind::negate), kinds = static_cast<int>(Kind::matmul) + 1 - first;
    Move move{static_cast<Kind>(first + numbers_.below(kinds)), recent(), recent(), numbers_.permutation()};
    if (move.axes[0] < rank - top && numbers_.below(8) > 0) return;
    if (move.kind == Kind::matmul) {
      // The right side is the transpose of a value with the same columns.
      if (moves[move.a].shape[3] != moves[move.b].shape[3]) return;
    }
    move.shape = moves[move.a].shape;
    move.distance = numbers_.below(4) == 0 ? numbers_.below(41) - 20 : 2 * numbers_.below(2) - 1;
    if (!find_shape(move)) return;
    const bool only_moves = move.kind >= Kind::roll && move.kind != Kind::matmul;
    if (!only_moves) move.a = small(move.a), move.b = small(move.b);
    move.is_large = !only_moves || moves[move.a].is_large || moves[move.b].is_large;
    moves[size++] = move;
  }

  constexpr bool find_shape(Move& move) const {
    Shape& shape = move.shape;
    const Shape other = moves[move.b].shape;
    Extent& along = shape[move.axes[0]];
    switch (move.kind) {
      case Kind::add:
      case Kind::subtract:
      case Kind::multiply:
      case Kind::maximum:
      case Kind::choose:
      case Kind::functor:
      case Kind::recur:
      case Kind::recur_pair:
        return broadcast(shape, other);
      case Kind::total:
        return shape = {}, true;
      case Kind::sum_of_two:
      case Kind::min_of_two:
        shape[move.axes[1]] = {};
        [[fallthrough]];
      case Kind::sum:
      case Kind::max:
      case Kind::argmin:
      case Kind::first_only:
        return along = {}, true;
      case Kind::permute:
        for (int axis = 0; axis < rank; ++axis) shape[axis] = moves[move.a].shape[move.axes[axis]];
        return true;
      case Kind::segment_sum:
        shape = {Extent{0, 0, bins}, shape[move.axes[1]], shape[move.axes[2]], shape[move.axes[3]]};
        return true;
      case Kind::pick:
        return !shape[3].is_one();
      case Kind::bincount:
        return shape = {Extent{}, Extent{}, Extent{}, Extent{0, 0, bins}}, true;
      case Kind::take_clipped:
      case Kind::take_wrapped:
      case Kind::take_checked:
        return along = other[move.axes[1]], true;
      case Kind::diff:
      case Kind::drop_first:
      case Kind::drop_last:
        return along.times > 0 && along.more-- >= 0;
      case Kind::concatenate:
        return shape == other && (along = {along.base, 2 * along.times, 2 * along.more}).times <= 2;
      case Kind::append:
        return ++along.more, true;
      case Kind::matmul:
        shape[3] = other[2];
        return broadcast(shape, other, 2);
      default:
        return true;
    }
  }

  Numbers numbers_;
};

}  // namespace weft::test::random
