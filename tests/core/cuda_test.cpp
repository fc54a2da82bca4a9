// What only CUDA has: graphs, several GPUs, streams of the application's own, and unified memory.
#include <support/capture.hpp>

#ifdef KOKKOS_ENABLE_CUDA

#include <weft/core/compare.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/creation.hpp>
#include <weft/core/csr_matrix.hpp>
#include <weft/core/indexing.hpp>
#include <weft/core/pool.hpp>

#include <support/streams.hpp>

#include <gmock/gmock.h>

#include <chrono>
#include <limits>
#include <thread>
#include <vector>

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A stream that Kokkos does not own.
class OwnStream {
 public:
  explicit OwnStream(int device) {
    WEFT_CALL(SetDevice, device);
    WEFT_CALL(StreamCreate, &native_);
  }
  ~OwnStream() { cudaStreamDestroy(native_); }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;

  Exec instance() const { return Exec(native_); }

 private:
  cudaStream_t native_ = nullptr;
};

TEST(Graphs, ACallThatAReplayCouldNotRepeatIsRefused) {
  const Exec exec = new_instance();
  const Buffer<int> a(exec, "a", {1, 2, 3, 4}), on_host(exec, "on_host", 4);
  const std::function<void()> calls[] = {
      [&] { a.clone(exec); },
      [&] { put(exec, a, std::vector<Index>{0}, 1); },
      [&] { assign(exec, a, on_host); },
      [&] { assign(exec, a, Buffer<int, Kokkos::HostSpace>("from", 4)); },
      [&] { a.get(exec, 0); },
      [&] { a.get(0); },
      [&] { a.host_read(); },
  };
  for (const auto& call : calls) {
    call();  // Afterwards the pool has the memory, so that CUDA itself has nothing to refuse.
    assign(exec, a, 7);
    on_host.set(0, 1);
    exec.fence();
    EXPECT_THAT([&] { Captured(exec, call); }, ThrowsMessage<Error>(HasSubstr("cannot be captured")));
    EXPECT_THAT(to_vector(a), Each(7));
  }
}

TEST(Graphs, KeepTheirScratchForAsLongAsTheyLast) {
  const Exec exec = new_instance();
  const auto in_use = [] { return pool_statistics<Exec::memory_space>().bytes_in_use; };
  const Buffer<int> a(exec, "a", {1, 2, 3, 4, 5, 6, 7});
  const auto shift = [&] { assign(exec, a.slice({1, 7}), a.slice({0, 6})); };
  const Index before = in_use();
  {
    const Captured graph(exec, [&] { shift(), shift(); });
    EXPECT_EQ(in_use(), before + 256);  // Both calls have the same block.
    release_pool<Exec::memory_space>();
    const Buffer<int> other(exec, "other", {9, 9, 9, 9, 9, 9});
    graph.replay();
    graph.replay();
    EXPECT_THAT(to_vector(a), ElementsAre(1, 1, 1, 1, 1, 2, 3));
    EXPECT_THAT(to_vector(other), Each(9));
  }
  // CUDA tells of a graph's end on a thread of its own.
  for (int i = 0; i < 10000 && in_use() > before; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(in_use(), before);
}

TEST(Graphs, AnArrayThatEndsDuringACaptureLeavesItsMemoryUsable) {
  const Exec exec = new_instance();
  const Buffer<int> a(exec, "a", 4);
  Buffer<int> passing("passing", 12345);
  assign(exec, passing, 1);
  const Captured graph(exec, [&] { assign(exec, a, 2), passing = Buffer<int>(); });
  for (const Exec& next : {Exec(), exec}) EXPECT_THAT(to_vector(Buffer<int>(next, "next", 12345)), Each(0));
  graph.replay();
  EXPECT_THAT(to_vector(a), Each(2));
}

TEST(Graphs, StayWithinThePoolsLimit) {
  const Exec exec = new_instance();
  const Buffer<int> a(exec, "a", 1000);
  const auto shift = [&] { assign(exec, a.slice({1, 1000}), a.slice({0, 999})); };
  set_pool_limit<Exec::memory_space>(pool_statistics<Exec::memory_space>().bytes_in_use);
  EXPECT_THROW(Captured(exec, shift), MemoryError);
  set_pool_limit<Exec::memory_space>(std::numeric_limits<Index>::max());
}

TEST(Graphs, TheMirrorFollowsEachReplay) {
  const Exec exec = new_instance();
  const Buffer<int> a("a", {1, 2, 3, 4, 5});  // On another instance, which the capture must not draw in.
  a.device_read(Exec());
  {
    const Captured graph(exec, [&] { assign(exec, a.slice({1, 5}), a.slice({0, 4})); });
    EXPECT_EQ(a.host_read()[4], 5);
    graph.replay();
    EXPECT_FALSE(a.current_on_host());
    EXPECT_EQ(a.host_read()[4], 4);
    graph.replay();
    EXPECT_EQ(a.get(4), 3);
    a.set(2, 8);
    EXPECT_EQ(a.host_read()[2], 8);
    a.device_read(exec);
    graph.replay();
  }
  EXPECT_EQ(a.host_read()[3], 8);
}

TEST(Graphs, AReplayGathersTheNewValuesOfAnUnsortedMatrix) {
  const Exec exec = new_instance();
  const Buffer<double> values(exec, "values", {1, 2});
  const CsrMatrix<double> S(exec, "S", 1, 2, Buffer<Index>(exec, "offsets", {0, 2}),
                            Buffer<int>(exec, "columns", {1, 0}), values);
  const auto sorted = [&] { return reinterpret_cast<double*>(detail::CsrAccess::of(S).sorted(exec, false).values); };
  const PointerView<double> gathered(sorted(), 2);
  exec.fence();
  const Captured graph(exec, sorted);
  assign(exec, values.slice({0, 1}), 5);
  graph.replay();
  EXPECT_THAT(to_vector(exec, gathered), ElementsAre(2, 5));
}

TEST(Gpus, MemoryComesFromThatOfTheInstance) {
  int count = 0;
  cudaGetDeviceCount(&count);
  if (count < 2 || KOKKOS_VERSION < 40300) GTEST_SKIP() << "needs two GPUs, and a Kokkos that can use both";
  const int other = (Exec().cuda_device() + 1) % count;
  const OwnStream stream(other);
  const Exec exec = stream.instance();
  full({1000}, 1);  // Leaves idle memory of this size on the first.
  const Buffer<int> b(exec, "b", 1000);
  cudaPointerAttributes attributes{};
  cudaPointerGetAttributes(&attributes, b.device_read(exec).data());
  EXPECT_EQ(attributes.device, other);
  assign(exec, b.slice({0, 1000, 2}), 3);
  EXPECT_THAT(to_vector(b.slice({0, 1000, 2})), Each(3));
  EXPECT_THAT([&] { assign(b, 0); }, ThrowsMessage<Error>(HasSubstr("pass an instance of its own GPU")));
}

TEST(Gpus, ThePoolKeepsNoInstanceAlive) {
  static int freed = 0;
  const auto count = [](Kokkos::Tools::SpaceHandle, const char*, const void*, std::uint64_t) { ++freed; };
  {
    const OwnStream stream(Exec().cuda_device());
    const Buffer<int> b(stream.instance(), "b", 1000);
    Kokkos::Tools::Experimental::set_deallocate_data_callback(count);
  }
  Kokkos::Tools::Experimental::set_deallocate_data_callback(nullptr);
  EXPECT_GT(freed, 0) << "the instance should have freed its scratch before its stream went";
  release_pool();
  EXPECT_THAT(to_vector(Buffer<int>("b", 1000)), Each(0));
}

template <class Space>
void check_host_reaches() {
  using Host = Kokkos::DefaultHostExecutionSpace;
  if constexpr (detail::can_access<Host, Space>) {
    const auto x = full<int, Space>({1000}, 3);
    const auto view = x.device_read();
    Kokkos::fence();
    EXPECT_EQ(view(999), 3);

    const Buffer<int, Space> b("b", {1, 2, 3, 4});
    const Buffer<int, Kokkos::HostSpace> copy("copy", 4);
    keep_busy(Exec());
    assign(b.slice({0, 2}), 9);
    assign(copy, b.device_read());
    EXPECT_THAT(to_vector(copy), ElementsAre(9, 9, 3, 4));
    EXPECT_TRUE(array_equal(Host(), copy, b));
    assign(Host(), b.slice({2, 4}), 5);
    EXPECT_THAT(to_vector(astype<double>(b)), ElementsAre(9, 9, 5, 5));
  } else {
    GTEST_SKIP() << "needs Kokkos_ENABLE_IMPL_CUDA_UNIFIED_MEMORY";
  }
}

TEST(UnifiedMemory, TheHostReachesWhatKokkosSaysItDoes) { check_host_reaches<Kokkos::CudaSpace>(); }

}  // namespace
}  // namespace weft::test

#endif
