// The C functions, in an application that has started Kokkos itself.
#include "programs.hpp"

#include <weft/bindings/detail/tensors.hpp>

#include <gmock/gmock.h>
#include <kernels.h>

#include <complex>
#include <fstream>
#include <future>
#include <string>
#include <vector>

namespace {

using testing::AllOf, testing::Each, testing::ElementsAre, testing::HasSubstr, testing::StartsWith;
using weft::all, weft::Range, weft::to_vector;

template <class T, int Rank>
using OnHost = weft::Tensor<T, Rank, Kokkos::HostSpace>;

constexpr bool has_gpu = !weft::detail::runs_on_host<Kokkos::DefaultExecutionSpace>;

struct Described : DLTensor {
  template <class T, int Rank, class Space>
  Described(const weft::Tensor<T, Rank, Space>& tensor) : DLTensor(), array(weft::detail::describe(tensor)) {
    static_cast<void>(tensor.device_write());
    Kokkos::fence();
    data = array.data;
    device = std::is_same_v<Space, Kokkos::HostSpace> ? DLDevice{kDLCPU, 0} : weft::detail::bindings::gpu_device();
    ndim = Rank;
    dtype = weft::detail::bindings::element_kinds[static_cast<int>(weft::detail::element_type_of<T>())].dlpack;
    shape = array.extents.data();
    strides = array.strides.data();
  }
  Described(const Described&) = delete;

  weft::detail::Array array;
};

template <class Space = weft::detail::DefaultMemorySpace>
weft::Tensor<double, 2, Space> sample() {
  weft::Tensor<double, 2, Space> x("x", 13, 5);
  const auto values = x.host_write();
  for (int i = 0; i < 13; ++i) {
    for (int j = 0; j < 5; ++j) values(i, j) = (7 * i + 3 * j * j) % 11 / 4.0;
  }
  return x;
}

TEST(C, GivesTheResultOfCxx) {
  const auto x = sample();
  const weft::Tensor<double, 2> y("y", weft::Order::column_major, 13, 5);
  Described result(y), argument(x);
  ASSERT_EQ(standardise(&result, &argument, 1e-5), WEFT_SUCCESS) << weft_last_error();
  const std::vector<double> expected = to_vector(standardised(x, 1e-5));
  EXPECT_EQ(to_vector(y), expected);
  std::ofstream("standardised.bin", std::ios::binary)
      .write(reinterpret_cast<const char*>(expected.data()), std::ssize(expected) * 8);
}

TEST(C, TakesStridesAndOffsetsAndWritesInPlace) {
  const auto whole = sample(), expected = sample();
  const auto part_of = [](const auto& x) { return x.slice(Range{11, 0, -2}, Range{1, 4}); };
  standardised(weft::into(part_of(expected)), part_of(expected), 0.5);
  Described part(part_of(whole));
  part.data = part.array.data - 24, part.byte_offset = 24;
  part.strides[0] += std::int64_t{1} << 61;  // as CuPy gives a negative one
  Described same(part_of(whole));
  ASSERT_EQ(standardise(&same, &part, 0.5), WEFT_SUCCESS) << weft_last_error();
  EXPECT_EQ(to_vector(whole), to_vector(expected));
}

TEST(C, TakesEmptyArrays) {
  const weft::Tensor<double, 2> X("X", 0, 2);
  const weft::Tensor<double, 1> w("w", {1, 2}), dw("dw", {7, 7});
  const weft::Tensor<double, 0> value("value"), db("db");
  Described rows(X), weights(w), slope(dw), loss(value), offset(db);
  rows.data = nullptr;
  EXPECT_EQ(standardise(&rows, &rows, 1), WEFT_SUCCESS) << weft_last_error();
  ASSERT_EQ(slopes(&loss, &slope, &offset, &weights, 1, &rows), WEFT_SUCCESS) << weft_last_error();
  EXPECT_THAT(to_vector(dw), ElementsAre(0, 0));
}

TEST(C, RunsDerivativesAndGivesSingleNumbersToTheHost) {
  const weft::Tensor<double, 2> X("X", {{1, 2}, {3, -1}});
  const weft::Tensor<double, 1> w("w", {1, 2}), dw("dw", 2);
  const OnHost<double, 0> value("value");
  const weft::Tensor<double, 0> db("db");
  Described rows(X), weights(w), slope(dw), loss(value), offset(db);
  ASSERT_EQ(slopes(&loss, &slope, &offset, &weights, 1, &rows), WEFT_SUCCESS) << weft_last_error();
  EXPECT_EQ(value.item(), 40);  // The misses are 6 and 2.
  EXPECT_EQ(db.item(), 16);
  EXPECT_THAT(to_vector(dw.clone()), ElementsAre(24, 20));
  ASSERT_EQ(curvature(&slope, &weights, &offset, &rows, &weights), WEFT_SUCCESS) << weft_last_error();
  EXPECT_THAT(to_vector(dw), ElementsAre(16, 18));
}

TEST(C, TakesNumbersOfEachKind) {
  using Complex = std::complex<double>;
  const weft::Tensor<Complex, 1> z("z", {Complex(1, 2), Complex(0)});
  const weft::Tensor<bool, 1> flags("flags", 2);
  Described numbers(z), set(flags);
  const double turn[] = {0, 1};
  ASSERT_EQ(step(&numbers, &set, &numbers, turn, -3, true), WEFT_SUCCESS) << weft_last_error();
  EXPECT_THAT(to_vector(z), ElementsAre(Complex(-5, 1), Complex(-3)));
  EXPECT_THAT(to_vector(flags), ElementsAre(true, false));
}

TEST(C, RefusesEachKindOfBadTensorAndWritesNothing) {
  const auto x = sample();
  const weft::Tensor<double, 2> y("y", 13, 5);
  const auto expect = [&](int status, const char* cause, const auto& spoil) {
    for (const bool spoils_result : {false, true}) {
      Described result(y), argument(x);
      spoil(spoils_result ? result : argument);
      EXPECT_EQ(standardise(&result, &argument, 1), status) << cause;
      EXPECT_THAT(weft_last_error(), AllOf(StartsWith("standardise: "), HasSubstr(cause)));
    }
  };
  expect(WEFT_TYPE_ERROR, "must have elements of float64, not float32", [](DLTensor& t) { t.dtype.bits = 32; });
  expect(WEFT_TYPE_ERROR, "2 lanes", [](DLTensor& t) { t.dtype.lanes = 2; });
  expect(WEFT_SHAPE_ERROR, "must have rank 2, not 1", [](DLTensor& t) { t.ndim = 1; });
  expect(WEFT_SHAPE_ERROR, "not -1", [](DLTensor& t) { t.ndim = -1; });
  expect(WEFT_SHAPE_ERROR, "'y' of shape", [](DLTensor& t) { t.shape[0] = 12; });
  expect(WEFT_SHAPE_ERROR, "negative", [](DLTensor& t) { t.shape[0] = -1; });
  expect(WEFT_SHAPE_ERROR, "4611686018427387904", [](DLTensor& t) { t.shape[0] = std::int64_t{1} << 62; });
  expect(WEFT_SHAPE_ERROR, "not aligned to 8", [](DLTensor& t) { t.byte_offset = 4; });
  expect(WEFT_ERROR, "null pointer for its shape", [](DLTensor& t) { t.shape = nullptr; });
  expect(WEFT_ERROR, "null pointer for its elements", [](DLTensor& t) { t.data = nullptr; });
  expect(WEFT_DEVICE_ERROR, "DLPack type 7", [](DLTensor& t) { t.device.device_type = kDLVulkan; });
  expect(WEFT_DEVICE_ERROR, "DLPack type", [](DLTensor& t) { t.device.device_type = has_gpu ? kDLCPU : kDLCUDA; });

  Described result(y), argument(x);
  EXPECT_EQ(standardise(&result, nullptr, 1), WEFT_ERROR);
  EXPECT_STREQ(weft_last_error(), "standardise: 'x' is a null pointer");
  result.strides[0] = 0;
  EXPECT_EQ(standardise(&result, &argument, 1), WEFT_OVERLAP_ERROR);
  EXPECT_THAT(to_vector(y), Each(0));
}

TEST(C, ReportsABadIndex) {
  const weft::Tensor<float, 1> x("x", {1, 2}), picked("picked", 2);
  const weft::Tensor<std::int64_t, 1> at("at", {1, 2});
  Described result(picked), values(x), indices(at);
  EXPECT_EQ(pick(&result, &values, &indices), WEFT_RANGE_ERROR);
  EXPECT_THAT(weft_last_error(), StartsWith("pick: "));
  EXPECT_THAT(to_vector(picked), Each(0));
}

TEST(C, RunsWhereTheArraysAre) {
  const auto x = sample<Kokkos::HostSpace>();
  const auto expected = to_vector(standardised(sample(), 1.0));
  const weft::Tensor<double, 2> y("y", 13, 5);
  Described on_host(x), on_device(y);
  ASSERT_EQ(standardise(&on_host, &on_host, 1), WEFT_SUCCESS) << weft_last_error();
  EXPECT_EQ(to_vector(x), expected);
  if (!has_gpu) return;
  EXPECT_EQ(standardise(&on_device, &on_host, 1), WEFT_DEVICE_ERROR);
  EXPECT_THAT(weft_last_error(), HasSubstr("'x' is in the host's memory and 'y' in the GPU's"));
  on_host.device = on_device.device;
  EXPECT_EQ(standardise(&on_device, &on_host, 1), WEFT_DEVICE_ERROR);
  EXPECT_THAT(weft_last_error(), HasSubstr("its address is in Host"));

  const auto pinned = sample<weft::detail::PinnedSpace>();
  Described reachable(pinned);
  reachable.device = {kDLCPU, 0};
  ASSERT_EQ(standardise(&on_device, &reachable, 1), WEFT_SUCCESS) << weft_last_error();
  EXPECT_EQ(to_vector(y), expected);
}

#ifdef KOKKOS_ENABLE_CUDA
TEST(C, QueuesOnTheStreamThatWasSet) {
  const auto x = sample();
  const auto expected = to_vector(standardised(x, 1.0));
  const weft::Tensor<double, 2> y("y", 13, 5);
  Described result(y), argument(x);
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  weft_set_stream(stream);
  cudaGraph_t graph = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_EQ(standardise(&result, &argument, 2), WEFT_ERROR);
  EXPECT_THAT(weft_last_error(), HasSubstr("make it once before"));
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  cudaGraphDestroy(graph);
  ASSERT_EQ(standardise(&result, &argument, 2), WEFT_SUCCESS) << weft_last_error();

  // Only a call that stays on the stream and does not wait can be captured.
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_EQ(standardise(&result, &argument, 1), WEFT_SUCCESS) << weft_last_error();
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  weft_set_stream(nullptr);
  cudaStreamSynchronize(stream);
  EXPECT_NE(to_vector(y.clone()), expected);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  cudaGraphLaunch(replay, stream);
  cudaStreamSynchronize(stream);
  EXPECT_EQ(to_vector(y), expected);
  cudaGraphExecDestroy(replay), cudaGraphDestroy(graph), cudaStreamDestroy(stream);
}
#endif

TEST(C, ReleasesThePool) {
  sample();
  EXPECT_GT(weft::pool_statistics().bytes_idle, 0);
  EXPECT_EQ(weft_release_pool(), WEFT_SUCCESS);
  EXPECT_EQ(weft::pool_statistics().bytes_idle, 0);
}

TEST(C, EachThreadHasItsOwnMessage) {
  EXPECT_EQ(standardise(nullptr, nullptr, 1), WEFT_ERROR);
  const auto other = [] { return pick(nullptr, nullptr, nullptr), std::string(weft_last_error()); };
  EXPECT_THAT(std::async(std::launch::async, other).get(), StartsWith("pick: "));
  EXPECT_THAT(weft_last_error(), StartsWith("standardise: "));
}

TEST(C, LeavesTheApplicationsKokkosAlone) {
  EXPECT_EQ(weft_initialize(), WEFT_SUCCESS);
  EXPECT_EQ(weft_finalize(), WEFT_SUCCESS);
  EXPECT_TRUE(Kokkos::is_initialized());
}

}  // namespace
