// The typed part of a call from another language: what WEFT_EXPORT makes of a program and its declared arguments.
#pragma once

#include <weft/bindings/detail/call.hpp>
#include <weft/core/detail/distributed.hpp>
#include <weft/core/into.hpp>
#include <weft/ops/derivatives.hpp>
#ifdef WEFT_HAS_MPI
#include <weft/mpi/distributed.hpp>
#endif

#include <algorithm>
#include <array>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::detail {
namespace bindings {

/// An array of the caller's, as an operand.
template <class T, int Rank, class Space>
struct Borrowed {
  const Call* call;
  int parameter;
};

}  // namespace bindings

template <class T, int Rank, class Space>
struct OperandTraits<bindings::Borrowed<T, Rank, Space>> : TraitsOf<T, Rank, Space> {
  static Array describe(const bindings::Borrowed<T, Rank, Space>& array) { return array.call->array(array.parameter); }
};

namespace bindings {

template <class T>
inline constexpr ElementKind kind_of = element_kinds[static_cast<int>(element_type_of<T>())];

/// The first of `words` that has the type of `usual`, or that.
template <class Word>
constexpr Word word_or(Word usual) {
  return usual;
}
template <class Word, class First, class... Rest>
constexpr Word word_or(Word usual, [[maybe_unused]] First first, Rest... rest) {
  if constexpr (std::is_same_v<Word, First>) {
    return first;
  } else {
    return word_or(usual, rest...);
  }
}

/// An argument: `(X, double, 2, distributed)` is Declared<double, 2, Role::rows>{"X"}.
template <class T, auto... Words>
struct Declared {
  static constexpr Role role = word_or(Role::whole, Words...);
  static constexpr bool is_number = !(std::is_same_v<decltype(Words), int> || ...);
  static constexpr int rank = word_or(0, Words...);

  static_assert(NumericElement<T>, "WEFT_EXPORT: an argument's type is that of its elements, such as double");
  static_assert(sizeof...(Words) == !is_number + (role != Role::whole) && rank >= 0 && rank <= max_rank,
                "WEFT_EXPORT: after the type come a rank from 0 to 6, unless it is a number, and perhaps "
                "`distributed` or `along`");
  static_assert(!is_number || sizeof(T) != 2 || std::is_integral_v<T>,
                "WEFT_EXPORT: the other languages have no 16-bit real numbers; take a float");
  static_assert(role != Role::rows || rank > 0, "WEFT_EXPORT: only an array with rows can be distributed");

  const char* name;

  constexpr Parameter parameter() const { return {name, role, kind_of<T>, rank, is_number}; }

  template <class Space>
  static auto operand(const Call& call, int parameter) {
    using Array = Borrowed<const T, rank, Space>;
    if constexpr (is_number) {
      return call.number<std::remove_const_t<T>>(parameter);
    } else if constexpr (role == Role::rows) {
#ifdef WEFT_HAS_MPI
      const int* const handle = call.communicator();
      return Distributed<Array>{{&call, parameter}, handle ? Mark(ranks_of_handle(*handle)) : Mark()};
#else
      static_assert(role != Role::rows, "WEFT_EXPORT: for distributed arguments, give MPI to weft_add_bindings");
      return Array{&call, parameter};
#endif
    } else {
      return Array{&call, parameter};
    }
  }
};

template <const auto& Program, int ResultCount, class... Arguments>
class Exported {
  static constexpr std::array<Role, sizeof...(Arguments)> roles{Arguments::role...};
  static constexpr std::size_t directions = ((Arguments::role == Role::direction) + ... + 0),
                               others = sizeof...(Arguments) - directions;
  static_assert(std::find(roles.begin(), roles.end(), Role::direction) == roles.begin() + others,
                "WEFT_EXPORT: the arguments with `along` come last");

  static_assert(ResultCount + sizeof...(Arguments) <= most_parameters,
                "WEFT_EXPORT: at most 128 results and arguments");

  template <class Space, std::size_t A>
  static auto operand(const Call& call) {
    return std::tuple_element_t<A, std::tuple<Arguments...>>::template operand<Space>(call, ResultCount + int{A});
  }

  template <class Exec, std::size_t... A, std::size_t... D, class... Outputs>
  static auto invoke(const Exec& exec, const Call& call, std::index_sequence<A...>, std::index_sequence<D...>,
                     const Outputs&... into) {
    using Space = typename Exec::memory_space;
    if constexpr (directions == 0) {
      return Program(exec, into..., operand<Space, A>(call)...);
    } else {
      return Program(exec, into..., operand<Space, A>(call)..., weft::along(operand<Space, others + D>(call)...));
    }
  }

  static constexpr auto each_other = std::make_index_sequence<others>{};
  static constexpr auto each_direction = std::make_index_sequence<directions>{};

 public:
  using Results = decltype(as_tuple(
      invoke(Kokkos::DefaultHostExecutionSpace(), std::declval<const Call&>(), each_other, each_direction)));
  static_assert(std::tuple_size_v<Results> == ResultCount, "WEFT_EXPORT: give one name for each result of the program");

  template <std::size_t R>
  using Result = std::tuple_element_t<std::min(R, std::tuple_size_v<Results> - 1), Results>;

  static void run(Call& call) {
    constexpr auto each_result = std::make_index_sequence<std::tuple_size_v<Results>>{};
    call.stream().on_host() ? run_on(Kokkos::DefaultHostExecutionSpace(), call, each_result)
                            : run_on(call.stream().as<GpuSpace>(), call, each_result);
  }

 private:
  template <class Exec, std::size_t... R>
  static void run_on(const Exec& exec, const Call& call, std::index_sequence<R...>) {
    using Space = typename Exec::memory_space;
    if (!call.makes_results()) {
      return invoke(exec, call, each_other, each_direction,
                    into(Borrowed<typename Result<R>::value_type, Result<R>::rank, Space>{&call, int{R}}...));
    }
    const auto results = as_tuple(invoke(exec, call, each_other, each_direction));
    (call.keep_result(int{R}, HandleAccess::of<Tensor<typename Result<R>::value_type, Result<R>::rank, Space>>(
                                  std::get<R>(results))),
     ...);
  }
};

template <std::size_t Count>
struct Parameters {
  std::array<Parameter, Count> list;
  void (*run)(Call&);
};

template <class E, std::size_t... R, class... Arguments>
constexpr auto parameters_with(const char* const* results, std::index_sequence<R...>, const Arguments&... arguments) {
  return Parameters<sizeof...(R) + sizeof...(Arguments)>{
      {Parameter{results[R], Role::result, kind_of<typename E::template Result<R>::value_type>,
                 E::template Result<R>::rank, false}...,
       arguments.parameter()...},
      &E::run};
}

template <const auto& Program, std::size_t Count, class... Arguments>
constexpr auto parameters_of(const std::array<const char*, Count>& results, const Arguments&... arguments) {
  return parameters_with<Exported<Program, int{Count}, Arguments...>>(results.data(), std::make_index_sequence<Count>{},
                                                                      arguments...);
}

/// "weft export standardise result:y:float64:2 whole:x:float64:2 whole:epsilon:float64:number." CMake finds that in
/// the object file, so nothing has to run where it is built. The names have fewer than `Letters` in all.
template <std::size_t Letters, std::size_t Count>
constexpr auto description(const char* name, const std::array<Parameter, Count>& parameters) {
  constexpr const char* roles[] = {" result:", " whole:", " rows:", " direction:"};
  constexpr const char* ranks[] = {":0", ":1", ":2", ":3", ":4", ":5", ":6"};
  std::array<char, Letters + 32 * (Count + 1)> text{};
  auto end = text.begin();
  const auto add = [&](std::initializer_list<std::string_view> parts) {
    for (const std::string_view part : parts) end = std::copy(part.begin(), part.end(), end);
  };
  add({"\nweft export ", name});
  for (const Parameter& p : parameters)
    add({roles[static_cast<int>(p.role)], p.name, ":", p.element.name, p.is_number ? ":number" : ranks[p.rank]});
  add({"."});
  return text;
}

}  // namespace bindings
}  // namespace weft::detail
