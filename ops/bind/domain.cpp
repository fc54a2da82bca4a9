#include <weft/ops/bind/domain.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace weft::detail {
namespace {

bool is_empty(const Binding& binding) { return binding.all_rows() == 0; }

template <class Body>
void for_each_operand(std::span<const Step> steps, std::span<Binding> bindings, Body body) {
  for (const Step& step : steps) {
    if (step.slot >= 0 && step.action != Action::side && !is_empty(bindings[step.slot]))
      body(step, bindings[step.slot]);
  }
}

/// Longer rows gain nothing, and may be too few.
constexpr Index most_merged_columns = 4096;

class Survey {
 public:
  Survey(std::span<const Step> steps, std::span<Binding> bindings) : steps_(steps), bindings_(bindings) {
    for_each_operand(steps, bindings, [&](const Step& step, const Binding& b) {
      for (int axis = 0; axis < max_rank; ++axis) {
        if (step.writes()) written[axis] = std::max(written[axis], extent_on(b, axis));
        longest_step[axis] = std::max(longest_step[axis], std::abs(stride_on(b, axis)));
      }
    });
  }

  /// Two axes merge if every operand has both whole and evenly spaced, or has neither.
  bool can_merge(int inner, int outer) const {
    bool can = true;
    for_each_operand(steps_, bindings_, [&](const Step&, const Binding& b) {
      const bool whole = extent_on(b, inner) == written[inner] && extent_on(b, outer) == written[outer];
      can &= whole ? stride_on(b, outer) == written[inner] * stride_on(b, inner)
                   : extent_on(b, inner) * extent_on(b, outer) == 1;
    });
    return can;
  }

  Extents written;
  Dimensions longest_step{};

 private:
  std::span<const Step> steps_;
  std::span<Binding> bindings_;
};

}  // namespace

void choose_columns(std::span<const Step> steps, std::span<Binding> bindings, AxisSet among) {
  Survey survey(steps, bindings);
  int fastest = last_axis;
  for (int axis = 0; axis < last_axis; ++axis) {
    if (survey.written[axis] == 1) continue;
    if (survey.written[fastest] == 1 || survey.longest_step[axis] < survey.longest_step[fastest]) fastest = axis;
  }
  if (!contains(among, fastest)) return;
  exchange_axes(bindings, fastest, last_axis);

  const auto absorbs = [&](int axis) {
    const Extents& written = survey.written;
    if (!contains(among, axis) || written[axis] == 1 || written[axis] * written.cols() > most_merged_columns ||
        !survey.can_merge(last_axis, axis))
      return false;
    for (Binding& b : bindings) b.cols *= std::exchange(extent_on(b, axis), 1), stride_on(b, axis) = 0;
    return true;
  };
  do {
    survey = Survey(steps, bindings);
  } while (std::ranges::any_of(std::array{0, 1, 2, 3, rows_axis}, absorbs));
}

Dimensions merge_axes(std::span<const Step> steps, std::span<Binding> bindings, int count, AxisSet first) {
  const Survey survey(steps, bindings);

  // The axis with the shortest steps through memory comes first here, and last in the kernel.
  const auto rank_of = [&](int axis) { return std::pair{!contains(first, axis), survey.longest_step[axis]}; };
  std::array<int, max_rank> order{};
  int used = 0;
  for (int axis = count - 1; axis >= 0; --axis) {
    if (survey.written[axis] == 1) continue;
    int place = used++;
    for (; place > 0 && rank_of(order[place - 1]) > rank_of(axis); --place) order[place] = order[place - 1];
    order[place] = axis;
  }

  std::array<bool, max_rank> merges{};
  Dimensions distances{};
  for (int i = 0; i < used; ++i) {
    merges[i] = i > 0 && survey.can_merge(order[i - 1], order[i]);
    distances[order[i]] = i == 0 ? 1 : distances[order[i - 1]] * survey.written[order[i - 1]];
  }

  for (const Step& step : steps) {
    if (step.slot < 0 || step.action == Action::side) continue;
    Binding& b = bindings[step.slot];
    const Binding old = b;
    for (int axis = 0; axis < count; ++axis) extent_on(b, axis) = 1, stride_on(b, axis) = 0;
    if (is_empty(old)) b.rows = 0;
    for (int i = 0, axis = count; i < used && !is_empty(old); ++i) {
      if (!merges[i]) stride_on(b, --axis) = stride_on(old, order[i]);
      extent_on(b, axis) *= extent_on(old, order[i]);
    }
  }
  return distances;
}

void exchange_axes(std::span<Binding> bindings, int one, int other) {
  for (Binding& b : bindings) {
    std::swap(extent_on(b, one), extent_on(b, other));
    std::swap(stride_on(b, one), stride_on(b, other));
  }
}

void move_to_rows(std::span<Binding> bindings, int axis) {
  for (; axis < rows_axis; ++axis) exchange_axes(bindings, axis, axis + 1);
}

bool find_domain(std::span<const Step> steps, std::span<const Binding> bindings, Domain& domain) {
  bool regular = true;
  domain.rows = domain.wide = domain.narrow = -1;
  domain.outer = {-1, -1, -1, -1};
  const auto agree = [&](Index& shared, Index extent) {
    regular &= extent > 0 && (shared < 0 || shared == extent);
    shared = std::max(shared, extent);
  };
  for (const Step& step : steps) {
    if (step.action <= Action::map || step.picks_one()) continue;
    const Binding& binding = bindings[step.slot];
    const bool visits_all = step.pattern < 0 || step.action == Action::expand;
    if (step.action == Action::product) {
      if (visits_all) agree(domain.wide, bindings[steps[step.in[1]].slot].rows);
      agree(domain.narrow, binding.cols);
      continue;
    }
    const Width width = steps[step.in[0]].width;
    if (width != Width::one && visits_all) agree(width == Width::wide ? domain.wide : domain.narrow, binding.cols);
    if (step.action == Action::outer) agree(domain.narrow, binding.depth);
    if (!step.writes()) continue;
    agree(domain.rows, binding.rows);
    for (int axis = 0; axis < outer_rank; ++axis) agree(domain.outer[axis], binding.outer[axis]);
  }
  domain.matrix_rows = domain.rows;
  domain.rows *= domain.outer.product();
  if (domain.wide < 0) domain.wide = 1;
  if (domain.narrow < 0) domain.narrow = 1;
  return regular;
}

void recut_row(std::span<const Step> steps, std::span<Binding> bindings, Domain& domain, Index width) {
  const Index length = domain.wide;
  width = std::min(width, length);
  const Index rows = divide_up(length, width);
  for (const Step& step : steps) {
    if (step.slot < 0 || step.width == Width::one) continue;
    Binding& binding = bindings[step.slot];
    binding.row_stride = width * binding.col_stride;
    binding.rows = rows;
    binding.cols = width;
  }
  domain = {.rows = rows, .wide = width, .narrow = 1, .shortfall = rows * width - length};
}

}  // namespace weft::detail
