#include <derivatives/interpreter.hpp>

#include <functional>
#include <optional>

namespace weft::test::interpreter {
namespace {

using Place = Dimensions;

/// Where the elements of a value are, in the memory of a node or among the positions that an index counts.
struct Layout {
  Index first = 0;
  Extents extents;
  Dimensions strides{};

  static Layout packed(const Extents& extents, Index first, Index element) {
    Layout layout{first, extents, Region::packed(nullptr, Type::int64, extents).strides};
    for (Index& stride : layout.strides) stride *= element;
    return layout;
  }

  Layout seen(AxisMap view) const { return {first, extents.seen(view), rearranged(strides, view, 0)}; }

  Index operator()(const Place& place) const {
    Index offset = first;
    for (int axis = 0; axis < max_rank; ++axis) offset += place[axis] * strides[axis];
    return offset;
  }
};

Place with(Place place, int axis, Index number) { return place[axis] = number, place; }

void for_each_place(const Extents& extents, const std::function<void(const Place&)>& body) {
  Place place{};
  for (Index left = extents.size(); left > 0; --left) {
    body(place);
    for (int axis = last_axis; axis >= 0 && ++place[axis] == extents[axis]; --axis) place[axis] = 0;
  }
}

class Interpretation {
 public:
  Interpretation(const Program& program, std::span<const Known> functions, std::span<const Argument> arguments)
      : shapes(program, arguments),
        nodes_(program.nodes),
        arguments_(arguments),
        memory_(nodes_.size()),
        layouts_(nodes_.size()) {
    for (const Node& node : nodes_)
      functions_.push_back(std::ranges::find(functions, form_of(nodes_, node), &Known::form)->apply);
  }

  /// With broadcasting.
  Slot& at(Edge e, const Place& place) {
    return *reinterpret_cast<Slot*>(layout_of(e)(place));  // NOLINT(performance-no-int-to-ptr)
  }

  Shapes shapes;

 private:
  Layout layout_of(Edge e) {
    if (!layouts_[e.node]) compute(e.node);
    return layouts_[e.node]->seen(e.map);
  }

  Layout through_window(int n, Layout whole) const {
    const Node& node = nodes_[n];
    const int axis = node.sliced_axis();
    const Index extent = whole.extents[axis] = shapes.of_node(n)[axis];
    whole.first += (node.is_reversal() ? extent - 1 : shapes.integer(node.in[1])) * whole.strides[axis];
    whole.strides[axis] *= extent == 1 ? 0 : node.is_reversal() ? -1 : 1;
    return whole;
  }

  Layout positions(const Node& index, int n) const {
    if (n != index.in[1].node) return through_window(n, positions(index, nodes_[n].in[0].node));
    const AxisMap order = index.counted_axes();
    return Layout::packed(shapes[index.in[1]].seen(order), 0, 1).seen(order.inverse());
  }

  Layout affine(const Node& node) {
    if (node.op == Op::index) return positions(node, node.in[0].node);
    for (int n = node.in[0].node; shapes.of_node(n).size() > 0; n = nodes_[n].in[0].node) {
      if (!nodes_[n].is_view()) return layout_of(node.in[0]);
    }
    return {no_address, {}};
  }

  void compute(int n) {
    const Node& node = nodes_[n];
    if (node.is_view()) {
      layouts_[n] = node.op == Op::window ? through_window(n, layout_of(node.in[0])) : layout_of(node.in[0]);
      return;
    }
    const Extents extents = shapes.of_node(n);
    memory_[n].resize(extents.size());
    layouts_[n] = Layout::packed(extents, reinterpret_cast<Index>(memory_[n].data()), sizeof(Slot));
    const Edge self = own(nodes_.data(), n);
    if (node.op == Op::reduce || node.op == Op::outer || node.op == Op::scatter) return accumulate(self);
    if (node.op == Op::recurrence) return recur(self);
    if (node.op == Op::fold) return fold(self);
    for_each_place(extents, [&](const Place& place) { at(self, place) = element(self, place); });
  }

  Slot applied(int n, std::initializer_list<Slot> in) const {
    Slot out;
    functions_[n](nullptr, in.size() == 0 ? nullptr : in.begin(), &out);
    return out;
  }

  Slot element(Edge self, const Place& place) {
    const Node& node = nodes_[self.node];
    const Index column = place[last_axis];
    const auto first_at = [&](Index other) { return at(node.in[0], with(place, last_axis, other)); };
    const Index width = node.arity > 0 ? shapes[node.in[0]].cols() : 0;
    switch (node.op) {
      case Op::array: {
        const Region region = region_of(node, arguments_[node.value].array);
        Slot slot;
        std::memcpy(slot.bytes, region.data + Layout{0, {}, region.strides}(place)*size_of(node.type),
                    size_of(node.type));
        return slot;
      }
      case Op::index:
      case Op::address:
        return Slot::of(affine(node)(place));
      case Op::stride:
        return Slot::of(affine(nodes_[node.in[0].node]).strides[highest_of(node.over)]);
      case Op::product: {
        double sum = 0;
        for (Index k = 0; k < width; ++k)
          sum += first_at(k).as<double>() * at(node.in[1], with(place, rows_axis, k)).as<double>();
        return Slot::of(sum);
      }
      case Op::scan:
        return column == 0 ? first_at(0)
                           : applied(self.node, {at(self, with(place, last_axis, column - 1)), first_at(column)});
      case Op::slice:
        return first_at(column + shapes.integer(node.in[1]));
      case Op::join:
        return column < width ? first_at(column) : at(node.in[1], with(place, last_axis, column - width));
      case Op::take:
        return first_at((at(node.in[1], place).as<Index>() + width) % width);
      default:
        if (!node.is_elementwise()) return Slot::of(shapes.integer(self));
        return mapped(self.node, place);
    }
  }

  Slot mapped(int n, const Place& place) {
    const Node& node = nodes_[n];
    Slot in[max_arity], out;
    Index integers[max_arity];
    for (int i = 0; i < node.arity; ++i) integers[i] = (in[i] = at(node.in[i], place)).as<Index>();
    if (functions_[n] == nullptr) return Slot::of(node.function.on_host(integers));
    functions_[n](node.function.functor_size > 0 ? arguments_[node.value].state : nullptr, in, &out);
    return out;
  }

  /// Of the first operands of a node.
  Extents common_extents(const Node& node, int operands) const {
    Extents all;
    for (int i = 0; i < operands; ++i) {
      for (int axis = 0; axis < max_rank; ++axis) all[axis] = all[axis] == 1 ? shapes[node.in[i]][axis] : all[axis];
    }
    return all;
  }

  void accumulate(Edge self) {
    const Node& node = nodes_[self.node];
    const Extents extents = shapes[self], terms = common_extents(node, node.op == Op::scatter ? node.arity - 1 : 1);
    const auto take_in = [&](Slot& result, Slot term) { result = applied(self.node, {result, term}); };
    // A scatter starts from zeros.
    if (node.op == Op::reduce) std::ranges::fill(memory_[self.node], applied(self.node, {}));
    for_each_place(terms, [&](const Place& place) {
      const Slot term = at(node.in[0], place);
      if (node.op == Op::reduce) take_in(at(self, place), term);
      for (int i = 1; node.op == Op::scatter && i < node.arity - 1 && term.as<Index>() >= 0; ++i)
        take_in(memory_[self.node][term.as<Index>() * (node.arity - 2) + i - 1], at(node.in[i], place));
      for (Index j = 0; node.op == Op::outer && j < extents.cols(); ++j) {
        Slot& sum = at(self, {0, 0, 0, 0, place[last_axis], j});
        sum = Slot::of(sum.as<double>() + term.as<double>() * at(node.in[1], with(place, last_axis, j)).as<double>());
      }
    });
    for (Slot& sum : memory_[self.node]) {
      if (node.function.counts) sum = Slot::of(sum.as<double>() / static_cast<double>(terms.count(node.over)));
    }
  }

  void fold(Edge self) {
    const Edge terms = nodes_[self.node].in[0];
    for_each_place(shapes[terms], [&](const Place& place) {
      at(self, place) = Slot::of(at(self, place).as<double>() + at(terms, place).as<double>());
    });
  }

  void recur(Edge self) {
    const Node& node = nodes_[self.node];
    const Extents extents = shapes[self];
    for_each_place(extents.with(last_axis, 1), [&](const Place& row) {
      Slot in[max_arity];
      std::optional<Slot> next[max_arity];
      for (Index done = 0; done < extents.cols(); ++done) {
        const Place place = with(row, last_axis, (node.value & backwards) != 0 ? extents.cols() - 1 - done : done);
        for (int i = 0; i < node.arity; ++i) in[i] = next[i].value_or(at(node.in[i], place));
        const int carries = functions_[self.node](nullptr, in, in);
        std::copy_n(in, carries, next);
        at(self, place) = in[node.value % backwards];
      }
    });
  }

  std::span<const Node> nodes_;
  std::vector<Apply> functions_;
  std::span<const Argument> arguments_;
  std::vector<std::vector<Slot>> memory_;
  std::vector<std::optional<Layout>> layouts_;
};

}  // namespace

std::vector<Tensor<double, max_rank, Kokkos::HostSpace>> evaluate(const Program& program,
                                                                  std::span<const Known> functions,
                                                                  std::span<const Argument> arguments) {
  Interpretation interpretation(program, functions, arguments);
  std::vector<Tensor<double, max_rank, Kokkos::HostSpace>> results;
  for (const Write& write : program.writes) {
    if (write.result < std::ssize(results)) continue;
    const Edge result = program.results[write.result].edge, value = write.is_part ? result : write.edge;
    const Extents extents = interpretation.shapes[result];
    const Layout layout = Layout::packed(extents, 0, 1);
    const auto& tensor =
        results.emplace_back("result", extents[0], extents[1], extents[2], extents[3], extents[4], extents[5]);
    double* const sums = tensor.host_write().data();
    // A gradient may have several terms for each element.
    for_each_place(interpretation.shapes[value],
                   [&](const Place& place) { sums[layout(place)] += interpretation.at(value, place).as<double>(); });
  }
  return results;
}

}  // namespace weft::test::interpreter
