// Runs the graph of a program node by node, with no plan and no kernel. Kernels take most of the time to compile, so
// this lets the tests try every rule, twice over.
#pragma once

#include <ops/harness.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::test {
namespace interpreter {

using namespace weft::detail;

/// An element of any type.
struct Slot {
  alignas(8) std::byte bytes[80]{};

  template <class T>
  T as() const {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  template <class T>
  static Slot of(T value) {
    Slot slot;
    std::memcpy(slot.bytes, &value, sizeof value);
    return slot;
  }
};

/// The function of a node, on one element of each operand. That of a recurrence gives all the carries. That of a
/// reduction merges two, or without operands gives its identity. It returns how many elements it gave.
using Apply = int (*)(const std::byte* state, const Slot* in, Slot* out);

template <class T, class F, class... In>
struct Applied {
  template <int... I>
  static int map(const std::byte* state, const Slot* in, Slot* out) {
    *out = Slot::of<T>(Operation<T, F>::of(state, Pack<In, 1>{{{in[I].template as<In>()}}}...)[0]);
    return 1;
  }

  template <int... I>
  static int step(const std::byte*, const Slot* in, Slot* out) {
    auto next = F::template step<1>(broadcast<1>(in[I].template as<In>())...);
    keep(next, out, std::make_integer_sequence<int, F::carries>{});
    return F::carries;
  }

  template <class Carries, int... K>
  static void keep(Carries& carries, Slot* out, Ids<K...>) {
    ((out[K] = Slot::of(cell<K>(carries)[0])), ...);
  }

  static int merge(const std::byte*, const Slot* in, Slot* out) {
    *out = Slot::of<T>(in == nullptr ? F::template init<T>() : F::merge(in[0].as<T>(), in[1].as<T>()));
    return 1;
  }
};

/// All that a node's Apply depends on. A program has few.
struct Form {
  Op op{};
  Type type{};
  std::uint64_t key = 0;
  int arity = 0;
  Type in[max_arity]{};
  std::uint64_t in_keys[max_arity]{};  // of the operands that have several values

  constexpr bool operator==(const Form&) const = default;
};

/// A default one for a node that needs no Apply. With more than two operands, InShapeOf gives only a shape.
constexpr Form form_of(std::span<const Node> nodes, const Node& node) {
  if (node.op != Op::convert && (node.function.key == 0 || node.op == Op::product || node.op == Op::outer)) return {};
  if (node.function.on_host != nullptr || (node.function == facts_of<InShapeOf> && node.arity > 2)) return {};
  Form form{node.op, node.type, node.function.key, node.arity};
  for (int i = 0; i < node.arity; ++i) {
    const Node& operand = nodes[node.in[i].node];
    form.in[i] = operand.type;
    form.in_keys[i] = operand.function.purpose == Purpose::several ? operand.function.key : 0;
  }
  return form;
}

struct Known {
  Form form;
  Apply apply;
};

template <Type T, std::uint64_t Key>
using Given = typename GivenBy<T, typename FunctionWith<Key>::Type>::type;

template <class Source>
class Tables {
  static constexpr auto nodes = trimmed<Source::graph.nodes.size>(Source::graph.nodes);
  static constexpr auto checks = trimmed<Source::graph.checks.size>(Source::graph.checks);
  static constexpr auto results = trimmed<Source::graph.results.size>(Source::graph.results);
  static constexpr auto writes = trimmed<Source::graph.writes.size>(Source::graph.writes);

  static constexpr List<Form, 96> distinct() {
    List<Form, 96> all;
    for (const Node& node : nodes) all.intern(form_of(nodes.span(), node));
    return all;
  }
  static constexpr auto forms = distinct();

  template <int S>
  struct At {
    static constexpr Form is = forms[S];

    template <int... I>
    static Apply apply(Ids<I...>) {
      if constexpr (sizeof...(I) == 0) {
        return nullptr;
      } else {
        using Function =
            Applied<Given<is.type, is.key>, typename FunctionWith<is.key>::Type, Given<is.in[I], is.in_keys[I]>...>;
        if constexpr (is.op == Op::convert || is.op == Op::map) {
          return &Function::template map<I...>;
        } else if constexpr (is.op == Op::recurrence) {
          return &Function::template step<I...>;
        } else {
          return &Function::merge;
        }
      }
    }

    static Known known() { return {forms[S], apply(std::make_integer_sequence<int, is.arity>{})}; }
  };

  template <int... S>
  static std::vector<Known> functions(Ids<S...>) {
    return {At<S>::known()...};
  }

 public:
  static constexpr Program program{nodes.span(), checks.span(), {}, results.span(), writes.span(), {}, {}};

  static std::vector<Known> functions() { return functions(std::make_integer_sequence<int, forms.size>{}); }
};

/// The results, which must be doubles, with six axes each.
std::vector<Tensor<double, max_rank, Kokkos::HostSpace>> evaluate(const Program& program,
                                                                  std::span<const Known> functions,
                                                                  std::span<const Argument> arguments);

template <int... Axis>
auto last_axes(const Tensor<double, max_rank, Kokkos::HostSpace>& x, Ids<Axis...>) {
  return x.reshape(x.extent(max_rank - static_cast<int>(sizeof...(Axis)) + Axis)...);
}

template <class... X>
auto as_tensors(const std::vector<Tensor<double, max_rank, Kokkos::HostSpace>>& results, const std::tuple<X...>&) {
  std::size_t r = 0;
  const auto next = [&](auto axes) { return last_axes(results[r++], axes); };
  return std::tuple{next(std::make_integer_sequence<int, Facts<X>::rank>{})...};
}

}  // namespace interpreter

/// As a Machine. It always gives a tuple.
struct Interpreted {
  using Space = Kokkos::HostSpace;

  template <class F, class... A>
  static auto run(F, const A&... given) {
    using Source = typename detail::TraceFor<F, A...>::Source;
    static_assert(detail::is_program(std::type_identity<Source>()));
    const std::array arguments{detail::ArgumentKind<A>::describe(given)...};
    for (const detail::Argument& argument : arguments)
      detail::acquire(argument.array, detail::host_stream(), detail::Intent::read);
    const auto evaluate = [&]<class Code>(Code) {
      return interpreter::as_tensors(interpreter::evaluate(Code::program, Code::functions(), arguments),
                                     typename Source::Results{});
    };
    if constexpr (detail::may_need_folds(Source::graph)) {
      if (detail::Shapes::unchecked(interpreter::Tables<Source>::program, arguments).needs_folds())
        return evaluate(interpreter::Tables<detail::WithFolds<Source>>());
    }
    return evaluate(interpreter::Tables<Source>());
  }
};

}  // namespace weft::test
