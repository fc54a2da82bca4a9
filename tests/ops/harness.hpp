// Runs a lambda as a weft program and as the reference, and compares the two.
#pragma once

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/weft.hpp>

#include <ops/traps.hpp>
#include <support/reference.hpp>
#include <support/simulated_gpu.hpp>

#include <gmock/gmock.h>

#include <cfenv>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace weft::test {

inline constexpr auto inf = std::numeric_limits<reference::Real>::infinity();
inline constexpr auto nan = std::numeric_limits<reference::Real>::quiet_NaN();

/// How a matrix lies in memory. All but the first two are slices of a larger tensor.
enum class Layout { row_major, column_major, padded, misaligned, strided };
inline constexpr Layout layouts[] = {Layout::row_major, Layout::column_major, Layout::padded, Layout::misaligned,
                                     Layout::strided};

/// The values of an argument, with its rank in the type.
template <int Rank>
struct Values : reference::Array {
  explicit Values(reference::Array array) : Array(std::move(array)) {}
};

inline Values<2> matrix(Index rows, Index cols, unsigned seed, double low = -1, double high = 1) {
  return Values<2>(reference::random({rows, cols}, seed, low, high));
}
inline Values<1> vector(Index size, unsigned seed, double low = -1, double high = 1) {
  return Values<1>(reference::random({size}, seed, low, high));
}
inline Values<2> matrix_of(Index rows, Index cols, std::vector<reference::Real> values) {
  return Values<2>({{rows, cols}, std::move(values)});
}

/// Values that a program takes as a CsrMatrix.
struct Sparse : reference::Array {
  explicit Sparse(reference::Array array) : Array(std::move(array)) {}
};

/// `values`, with about that share of them left and the rest zero.
inline Sparse thinned(const reference::Array& values, double share) {
  return Sparse(where(reference::random(values.shape, static_cast<unsigned>(share * 1000), 0, 1) <= share, values, 0));
}

/// The memory around a slice holds NaN, which spoils any result that reads it.
template <class T, class Space = detail::DefaultMemorySpace, int Rank>
Tensor<T, Rank, Space> tensor(const Values<Rank>& values, Layout layout = Layout::row_major, const char* label = "X") {
  const Index m = values.rows(), n = values.cols();
  const Index before = layout == Layout::misaligned ? 1 : 0, step = layout == Layout::strided ? 3 : 1;
  const Index pitch = layout == Layout::padded ? (n + 8) / 4 * 4 : n + before;
  const Tensor<T, 3, Space> whole(label, layout == Layout::column_major ? Order::column_major : Order::row_major, m,
                                  pitch, step);
  Kokkos::deep_copy(whole.host_overwrite(), std::numeric_limits<T>::quiet_NaN());
  auto part = whole.slice(all, Range{before, before + n}, 0);
  const auto host = part.host_write();
  for (Index i = 0; i < m; ++i) {
    for (Index j = 0; j < n; ++j) host(i, j) = static_cast<T>(values(i, j));
  }
  if constexpr (Rank == 2) {
    return part;
  } else if constexpr (Rank == 1) {
    return part.slice(0, all);
  } else {
    return part.slice(0, 0);
  }
}

template <class T, class Space>
CsrMatrix<T, std::int32_t, Space> tensor(const Sparse& values, Layout layout) {
  return CsrMatrix<T, std::int32_t, Space>::from_dense(tensor<T, Space>(Values<2>(values), layout));
}

template <class T, class Space, detail::HostScalar Number>
Number tensor(Number host_scalar, Layout) {
  return host_scalar;
}

template <class T, int Rank, class Space>
reference::Array values_of(const Tensor<T, Rank, Space>& tensor) {
  const auto host = tensor.host_read();
  reference::Shape shape;
  std::vector<reference::Real> values;
  for (int axis = 0; axis != Rank; ++axis) shape.push_back(tensor.extent(axis));
  for (Index e = 0; e < tensor.size(); ++e) {
    if constexpr (Rank == 0) values.push_back(host());
    if constexpr (Rank == 1) values.push_back(host(e));
    if constexpr (Rank == 2) values.push_back(host(e / shape[1], e % shape[1]));
  }
  return {shape, values};
}

/// Equal shapes, equal NaNs and infinities, and other values within `tolerance` of the largest that is expected.
testing::AssertionResult all_close(const reference::Array& actual, const reference::Array& expected, double tolerance);

/// Sums of a few thousand random terms lose this much, against the largest result.
template <class T>
inline constexpr double tolerance = 200 * std::numeric_limits<T>::epsilon();

template <class T, int Rank, class Space>
testing::AssertionResult all_close(const Tensor<T, Rank, Space>& actual, const reference::Array& expected) {
  return all_close(values_of(actual), expected, tolerance<T>);
}

/// Where a program runs: on the default execution space, on the host's cores, or in the GPU schedules on the host.
template <class MemorySpace, class ForcedTarget = void>
struct Machine {
  using Space = MemorySpace;
  /// A GPU has no traps, so its schedules need not avoid them.
  static constexpr bool has_traps = !std::is_same_v<ForcedTarget, detail::SimulatedGpu>;

  template <class F, class... A>
  static auto run(F, const A&... arguments) {
    return detail::Dispatch<F, detail::Run, ForcedTarget>::call(arguments...);
  }

  template <class F, class... A>
  static std::string explain(F, const A&... arguments) {
    return detail::Dispatch<F, detail::Explain, ForcedTarget>::call(arguments...);
  }
};

inline constexpr bool has_gpu = !detail::runs_on_host<Kokkos::DefaultExecutionSpace>;
using Default = Machine<detail::DefaultMemorySpace>;
using Host = Machine<Kokkos::HostSpace>;

/// Whether the host has the abreast schedule. As a constant, it would have nvcc warn of code that cannot be reached.
inline bool goes_across_rows() { return detail::is_vector_width<2>; }

/// Has a call planned as for 32 threads, on any machine.
struct LargeCpu : detail::Cpu {
  static detail::Hardware hardware(const detail::Stream&) { return {32}; }
};
using ManyCores = Machine<Kokkos::HostSpace, LargeCpu>;

using Gpu = std::conditional_t<has_gpu, Default, Machine<Kokkos::HostSpace, detail::SimulatedGpu>>;
using GpuTarget = std::conditional_t<has_gpu, detail::TargetOf<Kokkos::DefaultExecutionSpace>, detail::SimulatedGpu>;

/// Whether the GPU is like those that the schedules were tuned on.
inline bool is_tuned() { return GpuTarget::hardware(Kokkos::DefaultExecutionSpace()).max_cluster() > 1; }

/// Matches as `schedule` does on such a GPU, and anything on others.
inline testing::Matcher<std::string> where_tuned(const testing::Matcher<std::string>& schedule) {
  return is_tuned() ? schedule : testing::_;
}

/// Matches a plan with a GEMM, or one without on a GPU that lacks its vendor's BLAS.
template <class On>
testing::Matcher<std::string> takes_gemm_if_any() {
  const testing::Matcher<std::string> gemm = testing::HasSubstr("GEMM");
  const bool exists = std::is_same_v<typename On::Space, Kokkos::HostSpace> ||
                      detail::kokkos_kernels::has_vendor_blas(Kokkos::DefaultExecutionSpace());
  return exists ? gemm : testing::Not(gemm);
}

/// The program also runs with a trap on each floating-point flag that the reference has not raised.
template <class T, class On = Default, class F, class... A>
void expect_right(Layout layout, F program, const A&... arguments) {
  std::feclearexcept(trappable);
  const auto expected = detail::as_tuple(program(reference::Array(arguments)...));
  const int unraised = trappable & ~std::fetestexcept(trappable);
  const auto actual = [&](const auto&... operands) {
    const Traps traps(On::has_traps ? unraised : 0);
    return detail::as_tuple(On::run(program, operands...));
  }(tensor<T, typename On::Space>(arguments, layout)...);
  [&]<std::size_t... R>(std::index_sequence<R...>) {
    const auto compare = [&](int r, const reference::Array& got, const reference::Array& wanted) {
      EXPECT_TRUE(all_close(got, wanted, tolerance<T>))
          << "in result " << r << ", layout " << static_cast<int>(layout) << ", of "
          << On::explain(program, tensor<T, typename On::Space>(arguments, layout)...);
    };
    (compare(R, values_of(std::get<R>(actual)), std::get<R>(expected)), ...);
  }
  (std::make_index_sequence<std::tuple_size_v<decltype(expected)>>{});
}

template <class T, class On = Default, class F, class... A>
requires std::is_class_v<F>
void expect_right(F program, const A&... arguments) { expect_right<T, On>(Layout::row_major, program, arguments...); }

}  // namespace weft::test
