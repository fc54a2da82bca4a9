// The typed front of a call: it turns C++ arguments into a program's parameters, and its results into tensors.
#pragma once

#include <weft/backends/target.hpp>
#include <weft/core/detail/operand.hpp>
#include <weft/core/into.hpp>
#include <weft/core/tensor.hpp>
#include <weft/ops/detail/compiled.hpp>
#include <weft/ops/detail/invocation.hpp>
#include <weft/ops/detail/sparse/operand.hpp>

#include <array>
#include <cstddef>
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
concept ProgramArgument = ProgramArray<A> || SparseOperand<A> || HostScalar<A>;

template <class A>
inline constexpr bool is_into = false;
template <class... A>
inline constexpr bool is_into<Into<A...>> = true;

/// The memory space of the first array.
template <class... A>
struct FirstSpace : std::type_identity<DefaultMemorySpace> {};
template <class First, class... Rest>
struct FirstSpace<First, Rest...> : FirstSpace<Rest...> {};
template <AnyArray First, class... Rest>
struct FirstSpace<First, Rest...> : std::type_identity<typename ArrayTraits<First>::memory_space> {};
template <class... Targets, class... Rest>
struct FirstSpace<Into<Targets...>, Rest...> : FirstSpace<Rest..., Targets...> {};

template <class Exec, class A>
constexpr bool can_reach() {
  if constexpr (AnyArray<A>) return can_access<Exec, typename ArrayTraits<A>::memory_space>;
  return true;
}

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
  static const Executable& on(const Stream&) { return Compiled<Target, Source>::executable; }
};

/// Program `F` for arguments of types `A...` on a target.
template <class Target, class F, class... A>
class Caller {
 public:
  using Source = typename TraceFor<F, A...>::Source;
  using Space = typename FirstSpace<A...>::type;

  Caller(const Stream& stream, const A&... arguments)
      : stream_(stream),
        arguments_{ArgumentKind<A>::describe(arguments)...},
        invocation_(KernelsOf<Target, Source>::on(stream_), stream_, arguments_) {}

  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;

  /// A tensor, or a tuple of them if the lambda returns a tuple.
  auto run() const { return run_into_new(each_result); }

  template <class... Targets>
  void run(const Into<Targets...>& into) const {
    invocation_.run(outputs(into, each_result));
  }

  std::string explain() const { return explain_new(each_result); }

  template <class... Targets>
  std::string explain(const Into<Targets...>& into) const {
    return invocation_.explain(outputs(into, each_result));
  }

 private:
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

  template <std::size_t R>
  auto new_tensor() const {
    constexpr int rank = Result<R>::rank;
    const Array shape = invocation_.new_result(R, rank);
    std::array<Index, rank> extents{};
    if constexpr (rank > 0) std::copy_n(shape.extents.begin(), rank, extents.begin());
    return uninitialized_tensor<PublicValueOf<Result<R>::type>, rank, Space>(stream_, "result", extents,
                                                                             !is_contiguous(shape, Order::row_major));
  }

  template <std::size_t... R>
  auto run_into_new(std::index_sequence<R...>) const {
    std::tuple<decltype(new_tensor<R>())...> tensors{new_tensor<R>()...};
    invocation_.run(std::array{detail::describe(std::get<R>(tensors))...});
    if constexpr (std::is_same_v<typename Source::Returned, Results>) {
      return tensors;
    } else {
      return std::get<0>(std::move(tensors));
    }
  }

  template <std::size_t... R>
  std::string explain_new(std::index_sequence<R...>) const {
    return invocation_.explain(std::array{invocation_.new_result(R, Result<R>::rank)...});
  }

  Stream stream_;
  std::array<Argument, sizeof...(A)> arguments_;
  Invocation invocation_;
};

/// The result of a call that does not compile. Unlike void, a variable can take it without a second error.
struct Refused {};

/// What to do with a Caller.
struct Run {
  template <class C, class... Outputs>
  static auto with(const C& caller, const Outputs&... into) {
    return caller.run(into...);
  }
};

struct Explain {
  template <class C, class... Outputs>
  static std::string with(const C& caller, const Outputs&... into) {
    return caller.explain(into...);
  }
};

/// Takes a call apart: an optional execution space instance, an optional `into`, and the arguments. A `Target` other
/// than void replaces the one that belongs to the execution space.
template <class F, class Verb, class Target = void>
class Dispatch {
 public:
  template <class First, class... Rest>
  static auto call(const First& first, const Rest&... rest) {
    if constexpr (ExecutionSpace<First>) {
      return on(first, rest...);
    } else {
      return on(typename FirstSpace<First, Rest...>::type::execution_space(), first, rest...);
    }
  }

 private:
  template <class Exec, class... Targets, class... A>
  static auto on(const Exec& exec, const Into<Targets...>& into, const A&... arguments) {
    static_assert((can_reach<Exec, Targets>() && ...),
                  "weft::into: the execution space cannot reach an output's memory");
    if constexpr (accepts<Exec, A...>()) return Verb::with(CallerOn<Exec, A...>(exec, arguments...), into);
  }

  template <class Exec, class... A>
  static auto on(const Exec& exec, const A&... arguments) {
    if constexpr (accepts<Exec, A...>()) {
      return Verb::with(CallerOn<Exec, A...>(exec, arguments...));
    } else {
      return Refused();
    }
  }

  template <class Exec, class... A>
  using CallerOn = Caller<std::conditional_t<std::is_void_v<Target>, TargetOf<Exec>, Target>, F, A...>;

  template <class Exec, class... A>
  static constexpr bool accepts() {
    constexpr bool kinds = sizeof...(A) > 0 && (ProgramArgument<A> && ...);
    static_assert(kinds,
                  "weft::fuse: after an optional execution space and an optional into(...), the arguments must be "
                  "numbers, or tensors, Views or CSR matrices of numbers");
    static_assert((can_reach<Exec, A>() && ...), "weft::fuse: the execution space cannot reach an argument's memory");
    if constexpr (kinds) return detail::is_program(std::type_identity<typename TraceFor<F, A...>::Source>());
    return false;
  }
};

}  // namespace weft::detail
