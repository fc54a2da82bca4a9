#include <ops/random/evaluator.hpp>

#include <cstdlib>
#include <functional>
#include <stdexcept>

namespace weft::test::random {
namespace {

using Number = std::int64_t;

void require(bool holds) {
  if (!holds) throw std::invalid_argument("shapes");
}

Dense tabulate(const Place& shape, const std::function<Number(Place)>& element) {
  if (shape[0] * shape[1] * shape[2] * shape[3] > 400'000) throw TooLarge();
  Dense result{shape};
  for (Place p{}; p[0] < shape[0]; ++p[0]) {
    for (p[1] = 0; p[1] < shape[1]; ++p[1]) {
      for (p[2] = 0; p[2] < shape[2]; ++p[2]) {
        for (p[3] = 0; p[3] < shape[3]; ++p[3]) {
          if (std::abs(result.values.emplace_back(element(p))) >= 1 << 24) throw TooLarge();
        }
      }
    }
  }
  return result;
}

Place with(Place place, int axis, Number number) { return place[axis] = number, place; }

Place both(Place a, const Place& b, int axes = rank) {
  for (int axis = 0; axis < axes; ++axis) {
    require(a[axis] == b[axis] || a[axis] == 1 || b[axis] == 1);
    a[axis] = a[axis] == 1 ? b[axis] : a[axis];
  }
  return a;
}

using Binary = std::function<Number(Number, Number)>;

Dense apply(const Dense& a, const Dense& b, const Binary& f) {
  return tabulate(both(a.shape, b.shape), [&](Place p) { return f(a(p), b(p)); });
}

Number greater(Number x, Number y) { return std::max(x, y); }
Number lesser(Number x, Number y) { return std::min(x, y); }

Dense running(const Dense& a, int axis, const Binary& f) {
  Dense result = a;
  Number stride = 1;
  for (int inner = axis + 1; inner < rank; ++inner) stride *= a.shape[inner];
  for (Number e = 0; e < std::ssize(a.values); ++e) {
    if (e / stride % a.shape[axis] > 0) result.values[e] = f(result.values[e - stride], a.values[e]);
    if (std::abs(result.values[e]) >= 1 << 23) throw TooLarge();
  }
  return result;
}

Dense part(const Dense& a, int axis, Number begin, Number end) {
  require(begin >= 0 && begin <= end && end <= a.shape[axis]);
  return tabulate(with(a.shape, axis, end - begin), [&](Place p) { return a(with(p, axis, p[axis] + begin)); });
}

/// It needs elements.
Dense extreme(const Dense& a, int axis, const Binary& f) {
  return part(running(a, axis, f), axis, a.shape[axis] - 1, a.shape[axis]);
}

Dense sum(const Dense& a, int axis) {
  if (a.shape[axis] == 0) return tabulate(with(a.shape, axis, 1), [](Place) { return 0; });
  return extreme(a, axis, std::plus<>());
}

Dense joined(const Dense& a, const Dense& b, int axis) {
  require(with(a.shape, axis, 0) == with(b.shape, axis, 0));
  const Number n = a.shape[axis];
  return tabulate(with(a.shape, axis, n + b.shape[axis]),
                  [&](Place p) { return p[axis] < n ? a(p) : b(with(p, axis, p[axis] - n)); });
}

Dense times_transpose(const Dense& a, const Dense& b) {
  require(a.shape[3] == b.shape[3]);
  const Place shape = with(both(a.shape, b.shape, 2), 3, b.shape[2]);
  if (shape[0] * shape[1] * shape[2] * shape[3] * a.shape[3] > 2'000'000) throw TooLarge();
  return tabulate(shape, [&](Place p) {
    Number total = 0;
    for (Number k = 0; k < a.shape[3]; ++k) total += a(with(p, 3, k)) * b({p[0], p[1], p[3], k});
    return total;
  });
}

Number modulo(Number x, Number n) { return (x % n + n) % n; }

Dense permuted(const Dense& a, const std::array<int, rank>& order) {
  Place shape{};
  for (int i = 0; i < rank; ++i) shape[i] = a.shape[order[i]];
  return tabulate(shape, [&](Place p) {
    Place source{};
    for (int i = 0; i < rank; ++i) source[order[i]] = p[i];
    return a(source);
  });
}

std::vector<Number> sums_along(const Dense& a, int axis) {
  return sum(sum(sum(a, (axis + 1) % rank), (axis + 2) % rank), (axis + 3) % rank).values;
}

Dense binned(const Dense& a) {
  const std::vector<Number> sums = sums_along(a, 0);
  return tabulate(with(a.shape, 0, bins), [&](Place p) {
    Number total = 0;
    for (Number i = 0; i < a.shape[0]; ++i) total += modulo(sums[i], bins + 2) - 1 == p[0] ? a(with(p, 0, i)) : 0;
    return total;
  });
}

Dense recurrence(const Dense& a, const Dense& b, int axis, bool of_pair) {
  const Place shape = both(a.shape, b.shape);
  const Dense starts = sum(a, axis);
  Number stride = 1;
  for (int inner = axis + 1; inner < rank; ++inner) stride *= shape[inner];
  std::vector<std::pair<Number, Number>> carries;
  return tabulate(shape, [&](Place p) {
    const auto [x, y] = p[axis] > 0 ? carries[carries.size() - stride] : std::pair{Number{of_pair ? 2 : 1}, starts(p)};
    const auto [first, second] = of_pair ? carries.emplace_back(modulo(y + a(p), 5), modulo(x - b(p), 3))
                                         : carries.emplace_back(modulo(x * a(p) + b(p), 7), 0);
    return first - second;
  });
}

/// The chords of a parabola, between points that lie one more than the size of each gap apart.
Dense chords(const Dense& a, std::vector<Number> points) {
  require(!points.empty());
  for (Number last = -4; Number & point : points) point = last += std::abs(point) + 1;
  return tabulate(a.shape, [&](Place p) {
    const Number x = std::clamp(a(p), points.front(), points.back());
    const auto right = std::ranges::lower_bound(points, x);
    return *right == x ? x * x : (right[-1] + *right) * x - right[-1] * *right;
  });
}

Dense follow(const Move& move, const Dense& a, const Dense& b) {
  const int axis = move.axes[0];
  const Number n = a.shape[axis];
  const auto positions = [&] { return tabulate(a.shape, [&](Place p) { return p[axis]; }); };
  const auto moved = [&](const std::function<Number(Number)>& source) {
    return tabulate(a.shape, [&](Place p) {
      const Number i = source(p[axis]);
      return i >= 0 && i < n ? a(with(p, axis, i)) : 4;
    });
  };
  switch (move.kind) {
    case Kind::wrap:
      return apply(a, a, [](Number x, Number) { return modulo(x, 11) - 5; });
    case Kind::negate:
      return apply(a, a, [](Number x, Number) { return -x; });
    case Kind::add:
      return apply(a, b, std::plus<>());
    case Kind::subtract:
      return apply(a, b, std::minus<>());
    case Kind::multiply:
      return apply(a, b, std::multiplies<>());
    case Kind::maximum:
      return apply(a, b, greater);
    case Kind::choose:
      return apply(a, b, [](Number x, Number y) { return x < y ? x + 1 : y * 2; });
    case Kind::position:
      return apply(a, positions(), std::plus<>());
    case Kind::scale_by_extent:
      return apply(a, a, [n](Number x, Number) { return x * n; });
    case Kind::sum:
      return sum(a, axis);
    case Kind::max:
      return extreme(a, axis, greater);
    case Kind::argmin: {
      const Dense misses = apply(a, extreme(a, axis, lesser), std::not_equal_to<>());
      return extreme(apply(misses, positions(), [n](Number miss, Number i) { return miss != 0 ? n : i; }), axis,
                     lesser);
    }
    case Kind::sum_of_two:
      return sum(sum(a, axis), move.axes[1]);
    case Kind::min_of_two:
      return extreme(extreme(a, axis, lesser), move.axes[1], lesser);
    case Kind::total:
      return sum(sum(sum(sum(a, 0), 1), 2), 3);
    case Kind::centre:
      return apply(a, sum(a, axis), std::minus<>());
    case Kind::cumsum:
      return running(a, axis, std::plus<>());
    case Kind::cummax:
      return running(a, axis, greater);
    case Kind::diff:
      return n == 0 ? a : apply(part(a, axis, 1, n), part(a, axis, 0, n - 1), std::minus<>());
    case Kind::recur:
    case Kind::recur_pair:
      return recurrence(a, b, axis, move.kind == Kind::recur_pair);
    case Kind::segment_sum:
      return binned(permuted(a, move.axes));
    case Kind::take_clipped:
    case Kind::take_checked:
    case Kind::take_wrapped: {
      const std::vector<Number> indices = sums_along(b, move.axes[1]);
      require(n > 0 || indices.empty());
      return tabulate(with(a.shape, axis, std::ssize(indices)), [&](Place p) {
        const Number i = indices[p[axis]];
        return a(with(p, axis, move.kind != Kind::take_clipped ? modulo(i, n) : std::clamp<Number>(i, 0, n - 1)));
      });
    }
    case Kind::search: {
      std::vector<Number> edges = sums_along(b, move.axes[1]);
      for (Number sum = 0; Number & edge : edges) edge = sum += std::abs(edge);
      return tabulate(a.shape, [&](Place p) { return std::ranges::lower_bound(edges, a(p)) - edges.begin(); });
    }
    case Kind::pick: {
      const Dense sums = sum(a, 3);
      return tabulate(a.shape, [&](Place p) { return a(p) - a(with(p, 3, modulo(sums(p), a.shape[3]))); });
    }
    case Kind::interp:
      return chords(a, sums_along(b, move.axes[1]));
    case Kind::bincount:
      return tabulate({1, 1, 1, bins}, [&](Place p) { return std::ranges::count(a.values, p[3]); });
    case Kind::tridiagonal:  // Every third unknown depends on its neighbours, which are given.
      return tabulate(a.shape, [&](Place p) {
        const auto given = [&](Number k) { return k < a.shape[3] ? a(with(p, 3, k)) : 0; };
        return p[3] % 3 == 1 ? a(p) - std::clamp<Number>(a(p), -1, 1) * (given(p[3] - 1) + given(p[3] + 1)) : a(p);
      });
    case Kind::functor:
      return apply(a, b, [](Number x, Number y) { return x + y - x * y; });
    case Kind::shift:
      return moved([&](Number i) { return i - move.distance; });
    case Kind::roll:
      return moved([&](Number i) { return modulo(i - move.distance, n); });
    case Kind::shift_edge:
      return moved([&](Number i) { return std::clamp<Number>(i - move.distance, 0, n - 1); });
    case Kind::flip:
      return moved([&](Number i) { return n - 1 - i; });
    case Kind::permute:
      return permuted(a, move.axes);
    case Kind::drop_first:
      return part(a, axis, 1, n);
    case Kind::drop_last:
      return part(a, axis, 0, n - 1);
    case Kind::first_only:
      return part(a, axis, 0, 1);
    case Kind::concatenate:
      return joined(a, b, axis);
    case Kind::append:
      return joined(a, tabulate(with(a.shape, axis, 1), [](Place) { return 3; }), axis);
    default:
      return times_transpose(a, b);
  }
}

}  // namespace

std::int64_t Dense::operator()(const Place& place) const {
  Number offset = 0;
  for (int axis = 0; axis < rank; ++axis) offset = offset * shape[axis] + (shape[axis] == 1 ? 0 : place[axis]);
  return values[offset];
}

std::optional<Outcome> evaluate(const Recipe& recipe, const std::array<Dense, arguments>& given) {
  std::vector<Dense> values(given.begin(), given.end());
  bool has_bad_index = false;
  try {
    for (int m = arguments; m < recipe.size; ++m) {
      const Move& move = recipe.moves[m];
      const Place shape = values[move.a].shape;
      has_bad_index |= move.kind == Kind::pick && shape[3] == 0 && shape[0] * shape[1] * shape[2] > 0;
      values.push_back(follow(move, values[move.a], values[move.b]));
    }
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
  return Outcome{{values[recipe.returned[0]], values[recipe.returned[1]], values[recipe.returned[2]]}, has_bad_index};
}

}  // namespace weft::test::random
