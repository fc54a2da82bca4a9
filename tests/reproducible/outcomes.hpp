// The bits that some reproducible programs give, in each place where they can run. Each place has a file of its own.
#pragma once

#include <ops/harness.hpp>

#include <complex>
#include <cstring>
#include <string>
#include <vector>

namespace weft::test::same_bits {

/// The elements of one result in row-major order, or the message of an error.
struct Outcome {
  std::string name, bytes;
  std::vector<std::complex<double>> values{};
  bool is_error = false;
};
using Outcomes = std::vector<Outcome>;

/// The first argument of each program has that shape.
struct Setting {
  Index rows = 0, cols = 0;
  Layout layout = Layout::row_major;
  int spread = 45;  ///< as for ragged()
};

Outcomes on_cpu(const Setting&);
Outcomes on_gpu(const Setting&);
/// Compiled for the oldest vector instructions, and with leave to reorder and contract.
Outcomes on_any_cpu(const Setting&);
/// Of the same programs, not made reproducible.
Outcomes plainly(const Setting&);

/// Of random programs, with arguments whose shapes follow from the `trial`, and their layouts from `layouts`.
Outcomes random_on_cpu(int trial, int layouts);
Outcomes random_on_gpu(int trial, int layouts);
Outcomes random_on_any_cpu(int trial, int layouts);

/// What a CPU's calls are planned for, on any machine.
inline int planned_threads = 1;

testing::AssertionResult are_same(const Outcomes& a, const Outcomes& b);

/// Full of digits, and from 2^-`spread` to 2^`spread` in magnitude, so that any order of a plain sum shows.
Values<2> ragged(Index rows, Index cols, unsigned seed, int spread);
Values<1> ragged(Index size, unsigned seed, int spread);

/// With zeros of both signs, and in some rows a subnormal number, a huge one, an infinity or a NaN.
Values<2> with_special_values(Values<2> values);

template <class T, int Rank, class Space>
std::string bytes_of(const Tensor<T, Rank, Space>& x) {
  const std::vector<T> values = to_vector(x);
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

template <class T, int Rank, class Space>
std::vector<std::complex<double>> values_of(const Tensor<T, Rank, Space>& x) {
  std::vector<std::complex<double>> values;
  for (const T& value : to_vector(x)) {
    if constexpr (requires { value.imag(); })
      values.emplace_back(value.real(), value.imag());
    else
      values.emplace_back(static_cast<double>(value));
  }
  return values;
}

template <class On, class F, class... A>
void note(Outcomes& outcomes, const std::string& name, F, const A&... arguments) try {
  using Program = std::conditional_t < requires { On::is_plain; }
  , F, detail::Reproducing < F >> ;
  const auto results = detail::as_tuple(On::run(Program(), arguments...));
  int number = 0;
  std::apply(
      [&](const auto&... each) {
        (outcomes.push_back({name + " " + std::to_string(number++), bytes_of(each), values_of(each)}), ...);
      },
      results);
} catch (const Error& error) {
  outcomes.push_back({name, error.what(), {}, true});
}

namespace {

struct SomeThreads : detail::Cpu {
  static detail::Hardware hardware(const detail::Stream&) { return {planned_threads}; }
};
using Cpu = Machine<Kokkos::HostSpace, SomeThreads>;

}  // namespace
}  // namespace weft::test::same_bits
