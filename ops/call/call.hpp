// The typed front of a call: it turns C++ arguments into a program's parameters, and its results into tensors.
#pragma once

#include <weft/backends/target.hpp>
#include <weft/core/detail/operand.hpp>
#include <weft/core/into.hpp>
#include <weft/core/tensor.hpp>
#include <weft/ops/call/sparse_operand.hpp>
#include <weft/ops/call/wrong_arguments.hpp>
#include <weft/ops/call/wrong_programs.hpp>
#include <weft/ops/distributed/cut_results.hpp>
#include <weft/ops/distributed/teamwork.hpp>
#include <weft/ops/run/compiled.hpp>
#include <weft/ops/run/invocation.hpp>

#include <array>
#include <cstddef>
#include <exception>
#include <memory>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {

template <AnyArray A>
using StoredType = std::remove_const_t<typename ArrayTraits<A>::value_type>;

template <class A>
concept ProgramArray = Operand<A> && NumericElement<StoredType<A>>;

template <class A>
concept ProgramArgument = ProgramArray<A> || SparseOperand<A> || HostScalar<A> ||
    (is_distributed<A>&& NumericElement<StoredType<A>>);

/// The memory space of the first array.
template <class... A>
struct FirstSpace : std::type_identity<DefaultMemorySpace> {};
template <class First, class... Rest>
struct FirstSpace<First, Rest...> : FirstSpace<Rest...> {};
template <AnyArray First, class... Rest>
struct FirstSpace<First, Rest...> : std::type_identity<typename ArrayTraits<First>::memory_space> {};
template <class... Targets, class... Rest>
struct FirstSpace<Into<Targets...>, Rest...> : FirstSpace<Rest..., Targets...> {};

template <class A>
struct ArgumentKind : Facts<A> {
  template <Type Real>
  using AsParameter = Parameter<Op::scalar, Facts<A>::type, 0, Real>;
  static Argument describe(const A& number) { return {{}, {bits_of(number), bits_of(number, true)}}; }
};

template <Operand A>
struct ArgumentKind<A> {
  static constexpr Type type = type_of<StoredType<A>>;
  static constexpr int rank = OperandTraits<A>::rank;
  template <Type Real>
  using AsParameter = Parameter<Op::array, type, rank, Real>;
  static Argument describe(const A& array) { return {detail::describe(array)}; }
};

template <FunctorArgument F>
struct ArgumentKind<F> {
  static_assert(alignof(F) <= functor_alignment, "weft::fuse: a functor may be aligned to at most 16 bytes");
  static constexpr Type type = Type::boolean;
  static constexpr int rank = 0;
  template <Type>
  using AsParameter = FunctorParameter<F>;
  static Argument describe(const F& functor) {
    return {.array = {}, .state = reinterpret_cast<const std::byte*>(std::addressof(functor))};
  }
};

template <SparseOperand A>
struct ArgumentKind<A> {
  static constexpr Type type = type_of<StoredType<A>>;
  static constexpr int rank = 2;
  template <Type Real>
  using AsParameter = SparseParameter<type, Real, SparseTraits<A>::transposed>;
  static Argument describe(const A& matrix) {
    return {SparseTraits<A>::describe(matrix).shape(), {}, &SparseTraits<A>::describe(matrix)};
  }
};

template <class A>
struct ArgumentKind<Distributed<A>> : ArgumentKind<A> {
  template <Type Real>
  using AsParameter = std::conditional_t<SparseOperand<A>, SparseParameter<ArgumentKind<A>::type, Real, false, true>,
                                         typename ArgumentKind<A>::template AsParameter<Real>>;
  static Argument describe(const Distributed<A>& rows) { return ArgumentKind<A>::describe(rows.block); }
};

/// The Trace of `F` for arguments of types `A...`. Arrays of one element type and rank share it.
template <class F, class... A>
class TraceFor {
  static constexpr bool has_part(Type type) {
    return ((part_of(held(ArgumentKind<A>::type)) == type && AnyArray<A>) || ...);
  }
  static constexpr Type real = has_part(Type::float32) && !has_part(Type::float64) ? Type::float32 : Type::float64;

 public:
  using Source = Trace<F, typename ArgumentKind<A>::template AsParameter<real>...>;
};

/// Where the kernels of a program come from. By default they are compiled with the call.
template <class Target, class Source>
struct KernelsOf {
  static const Executable& on(const Stream&) {
    constexpr bool planned = HasSteps<typename Compiled<Target, Source>::Plan>;
    static_assert(planned,
                  "weft::fuse: the passes of a program have at most 16384 steps, and must be planned within the "
                  "compiler's limit on constant evaluation; split it in two");
    if constexpr (planned) {
      return Compiled<Target, Source>::executable;
    } else {
      std::terminate();
    }
  }
};

/// Program `F` for arguments of types `A...` on a target.
template <class Target, class F, class... A>
class Caller {
 public:
  using Source = typename TraceFor<F, A...>::Source;
  using Space = typename FirstSpace<A...>::type;

  /// Without `into`, a run gives a tensor, or a tuple of them if the lambda returns a tuple.
  template <class Verb, class... Outputs>
  static auto call(const Stream& stream, const A&... given, const Outputs&... into) {
    const Executable& executable = KernelsOf<Target, Source>::on(stream);
    if constexpr (may_be_distributed) {
      const std::array marks{mark_of(given)...};
      if (Ranks* const ranks = common_ranks(marks)) {
        static constexpr int dimensions[] = {ArgumentKind<A>::rank...};
        const auto output_marks = marks_of(into...);
        Teamwork team(executable, *ranks, {marks, dimensions, output_marks}, Verb::is_dry);
        return team.exchange.run([&] {
          std::array arguments{ArgumentKind<A>::describe(given)...};
          for (std::size_t a = 0; a < arguments.size(); ++a) arguments[a].cut_axis = marks[a].axis();
          const auto invocation =
              (team.needs.gathers ? on_gathered_rows : on_own_rows)(executable, stream, arguments, team);
          return perform<Verb>(*invocation, stream, each_result, into...);
        });
      }
    }
    const std::array arguments{ArgumentKind<A>::describe(given)...};
    const Invocation invocation(executable, stream, arguments);
    return perform<Verb>(invocation, stream, each_result, into...);
  }

 private:
  static constexpr bool may_be_distributed = (Markable<A> || ...);

  using Results = typename Source::Results;
  static constexpr auto each_result = std::make_index_sequence<std::tuple_size_v<Results>>{};

  template <std::size_t R>
  using Result = Facts<std::tuple_element_t<R, Results>>;

  template <class... Targets, std::size_t... R>
  static auto outputs(const Into<Targets...>& into, std::index_sequence<R...>) {
    static_assert(sizeof...(Targets) == sizeof...(R), "weft::into: give one output for each result of the program");
    if constexpr (sizeof...(Targets) == sizeof...(R)) {
      static_assert(((type_of<StoredType<Targets>> == stored(Result<R>::type)) && ...),
                    "weft::into: each output must have its result's element type; convert with weft::cast<T>");
      return std::array{detail::describe(std::get<R>(into.targets))...};
    } else {
      return std::span<const Array>();
    }
  }

  static std::span<const Mark> marks_of() { return {}; }

  template <class... Targets>
  static auto marks_of(const Into<Targets...>& into) {
    return std::apply([](const Targets&... each) { return std::array<Mark, sizeof...(Targets)>{mark_of(each)...}; },
                      into.targets);
  }

  template <std::size_t R>
  static constexpr CutAxis cut_of_result() {
    if constexpr (may_be_distributed) {
      const PossibleCuts::Given given[] = {{cut_axis_of<A>, ArgumentKind<A>::rank}...};
      return PossibleCuts(Source::graph, given)[Source::graph.results[R]];
    }
    return CutAxis::none;
  }

  template <std::size_t R, class AnyInvocation>
  static auto new_tensor([[maybe_unused]] const AnyInvocation& invocation, const Stream& stream, const Array& shape) {
    constexpr int rank = Result<R>::rank;
    std::array<Index, rank> extents{};
    // With std::copy_n, GCC 13 warns at -O1 of a write past the end that is not there.
    for (int axis = 0; axis < rank; ++axis) extents[axis] = shape.extents[axis];
    Mark mark;
    if constexpr (std::is_same_v<AnyInvocation, DistributedInvocation>) mark = invocation.mark_of_result(R, rank);
    return marked<cut_of_result<R>()>(uninitialized_tensor<PublicValueOf<Result<R>::type>, rank, Space>(
                                          stream, "result", extents, !is_contiguous(shape, Order::row_major)),
                                      std::move(mark));
  }

  template <class Verb, class AnyInvocation, std::size_t... R, class... Targets>
  static auto perform(AnyInvocation& invocation, const Stream&, std::index_sequence<R...> each,
                      const Into<Targets...>& into) {
    if constexpr (Verb::is_dry) {
      return invocation.explain(outputs(into, each));
    } else {
      invocation.run(outputs(into, each));
    }
  }

  template <class Verb, class AnyInvocation, std::size_t... R>
  static auto perform(AnyInvocation& invocation, [[maybe_unused]] const Stream& stream, std::index_sequence<R...>) {
    const std::array shapes{invocation.new_result(R, Result<R>::rank)...};
    if constexpr (Verb::is_dry) {
      return invocation.explain(shapes);
    } else {
      std::tuple<decltype(new_tensor<R>(invocation, stream, shapes[R]))...> tensors{
          new_tensor<R>(invocation, stream, shapes[R])...};
      invocation.run(std::array{detail::describe(std::get<R>(tensors))...});
      if constexpr (std::is_same_v<typename Source::Returned, Results>) {
        return tensors;
      } else {
        return std::get<0>(std::move(tensors));
      }
    }
  }
};

/// The result of a call that does not compile. Unlike void, a variable can take it without a second error.
struct Refused {
  operator std::string() const { return {}; }  // for explain
};

/// What to do with a call.
struct Run {
  static constexpr bool is_dry = false;
};

struct Explain {
  static constexpr bool is_dry = true;
};

/// Takes a call apart: an optional execution space instance, an optional `into`, and the arguments. A `Target` other
/// than void replaces the one that belongs to the execution space.
template <class F, class Verb, class Target = void>
class Dispatch {
 public:
  template <class First, class... Rest>
  static auto call(const First& first, const Rest&... rest) {
    if constexpr (ExecutionSpace<First>) {
      return on<2>(first, rest...);
    } else {
      return on<1>(typename FirstSpace<First, Rest...>::type::execution_space(), first, rest...);
    }
  }

 private:
  // `Position` is that of the argument after `exec` in the call as it was written.
  template <int Position, class Exec, class... Targets, class... A>
  static auto on(const Exec& exec, const Into<Targets...>& into, const A&... arguments) {
    static_assert((can_access<Exec, MemoryOf<Targets>> && ...),
                  "weft::into: the execution space cannot reach an output's memory");
    if constexpr (accepts<Position + 1, Exec, A...>()) {
      return CallerOn<Exec, A...>::template call<Verb>(exec, arguments..., into);
    } else {
      return Refused();
    }
  }

  template <int Position, class Exec, class... A>
  static auto on(const Exec& exec, const A&... arguments) {
    if constexpr (accepts<Position, Exec, A...>()) {
      return CallerOn<Exec, A...>::template call<Verb>(exec, arguments...);
    } else {
      return Refused();
    }
  }

  template <class Exec, class... A>
  using CallerOn = Caller<std::conditional_t<std::is_void_v<Target>, TargetOf<Exec>, Target>, F, A...>;

  template <int Position, class Exec, class... A>
  static constexpr bool accepts() {
    static_assert(sizeof...(A) > 0, "weft::fuse: a call needs an argument, after any execution space and into(...)");
    if constexpr (sizeof...(A) > 0) {
      if constexpr (takes_arguments<Exec, Position, A...>())
        return detail::is_program(std::type_identity<typename TraceFor<F, A...>::Source>());
    }
    return false;
  }
};

}  // namespace weft::detail
