// Random sequences of every operation on buffers, on three streams, against plain vectors.
#include <weft/core/assign.hpp>
#include <weft/core/compare.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>
#include <weft/core/indexing.hpp>
#include <weft/core/pool.hpp>

#include <support/streams.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <thread>
#include <vector>

namespace weft {
namespace {

using test::Exec;

void add_in_kernel(const Exec& exec, PointerView<int> view, int amount) {
  Kokkos::parallel_for(
      "test::add", Kokkos::RangePolicy<Exec>(exec, 0, view.size()), KOKKOS_LAMBDA(Index i) { view[i] += amount; });
}

class Model {
 public:
  /// Kokkos 3 lets only the main thread launch the test's own kernels.
  Model(unsigned seed, Index size, bool own_kernels) : random_(seed), size_(size), own_kernels_(own_kernels) {
    buffers_ = {Buffer<int>("a", size, Mirror::separate), Buffer<int>("b", size)};
    vectors_.fill(std::vector<int>(size));
  }

  void run(const std::vector<Exec>& streams, int steps) {
    for (int step = 1; step <= steps && !testing::Test::HasFailure(); ++step) {
      SCOPED_TRACE(step);
      const Exec& exec = streams[below(std::ssize(streams))];
      if (step % 64 == 0) test::keep_busy(exec);
      const Index count = below(4) == 0 ? size_ : 1 + below(size_ / (1 + below(20)));
      const Part x = random_part(count);
      const Part y = random_part(count);
      switch (below(7)) {
        case 0:
          look(exec, x, y);
          break;
        case 1:
          replace(exec, below(2));
          break;
        case 2:
          use_indices(exec, x, y);
          break;
        default:
          change(exec, x, y, step);
      }
    }
    for (int i = 0; i < 2; ++i) EXPECT_TRUE(to_vector(buffers_[i]) == vectors_[i]);
  }

 private:
  /// The same elements in a buffer and in its vector.
  struct Part {
    Buffer<int> buffer;
    int* first;
    Index step;

    int& operator[](Index i) const { return first[i * step]; }
    std::vector<int> values() const {
      std::vector<int> result(buffer.size());
      for (Index i = 0; i < buffer.size(); ++i) result[i] = (*this)[i];
      return result;
    }
    void set(const std::vector<int>& values) const {
      for (Index i = 0; i < buffer.size(); ++i) (*this)[i] = values[i];
    }
  };

  Index below(Index limit) { return static_cast<Index>(random_() % static_cast<unsigned>(limit)); }

  Part random_part(Index count) {
    const Index which = below(2);
    const Index distance = 1 + below(std::min<Index>(size_ / count, 5));
    const Index reach = (count - 1) * distance;
    const Index step = below(4) == 0 ? -distance : distance;
    const Index first = below(size_ - reach) + (step < 0 ? reach : 0);
    return {buffers_[which].slice({first, first + count * step, step}), &vectors_[which][first], step};
  }

  void look(const Exec& exec, const Part& x, const Part& y) {
    const Index i = below(x.buffer.size());
    const std::vector<int> expected = x.values();
    std::vector<int> received(expected.size());
    switch (below(8)) {
      case 0:
        EXPECT_EQ(x.buffer.get(i), x[i]);
        EXPECT_EQ(x.buffer.get(exec, i), x[i]);
        break;
      case 1:
        EXPECT_EQ(x.buffer.host_read()[i], x[i]);
        EXPECT_TRUE(x.buffer.current_on_host() || x.buffer.label() == "wrapped");
        break;
      case 2:
        EXPECT_TRUE(to_vector<Index>(exec, x.buffer) == std::vector<Index>(expected.begin(), expected.end()));
        break;
      case 3:
        EXPECT_EQ(array_equal(exec, x.buffer, y.buffer), expected == y.values());
        EXPECT_TRUE(array_equal(exec, x.buffer, Buffer<const int>(exec, "constant", expected)));
        break;
      case 4:
        x.buffer.prefetch_to_host(exec);
        break;
      case 5:
        x.buffer.prefetch_to_device(exec);
        EXPECT_TRUE(x.buffer.current_on_device());
        break;
      case 6:
        assign(exec, PointerView<int, Kokkos::HostSpace>(received.data(), std::ssize(received)), x.buffer);
        EXPECT_TRUE(received == expected);
        break;
      default:
        EXPECT_THROW(put(exec, x.buffer, std::vector{i, x.buffer.size()}, -1), RangeError);
    }
  }

  void change(const Exec& exec, const Part& x, const Part& y, int value) {
    const Index count = x.buffer.size();
    std::vector<int> values = x.values();
    switch (below(own_kernels_ ? 8 : 7)) {
      case 0: {
        const Index i = below(count);
        x.buffer.set(i, values[i] = value);
        break;
      }
      case 1: {
        const auto view = below(2) == 0 ? x.buffer.host_write(exec) : x.buffer.host_write();
        for (Index i = 0; i < count; ++i) view[i] += 1, values[i] += 1;
        break;
      }
      case 2:
        for (int& element : values) element = value++;
        assign(exec, x.buffer, std::vector<double>(values.begin(), values.end()));
        break;
      case 3:
        assign(exec, x.buffer, value);
        values.assign(count, value);
        break;
      case 4:
        assign(exec, x.buffer, y.buffer);
        values = y.values();
        break;
      case 5:
        assign(exec, x.buffer, astype<double>(exec, y.buffer));
        values = y.values();
        break;
      case 6:
        for (int& element : values) element = value--;
        assign(exec, x.buffer, Buffer<int, Kokkos::HostSpace>("on the host", values));
        break;
      default:
        add_in_kernel(exec, x.buffer.device_write(exec), value);
        for (int& element : values) element += value;
    }
    x.set(values);
  }

  void use_indices(const Exec& exec, const Part& x, const Part& y) {
    std::vector<Index> sources(below(40));
    std::vector<Index> targets(sources.size());
    std::vector<int> values = x.values();
    for (std::size_t i = 0; i < sources.size(); ++i) {
      sources[i] = below(y.buffer.size());
      targets[i] = below(x.buffer.size());
      values[targets[i]] = y[sources[i]];
    }
    if (below(2) == 0) {
      put(exec, x.buffer, Buffer<Index>("targets", targets), take(exec, y.buffer, sources));
    } else {
      put(exec, x.buffer, targets, take(exec, y.buffer, Buffer<Index>("sources", sources)));
    }
    x.set(values);
  }

  /// Moves a buffer to new storage, while work on the old may be in flight.
  void replace(const Exec& exec, Index which) {
    Buffer<int>& buffer = buffers_[which];
    const Index kept = size_ - below(8);
    switch (below(12)) {
      case 0:
        buffer = buffer.clone(exec);
        break;
      case 1:
        buffer.resize(exec, kept);
        buffer.resize(size_);
        std::fill(vectors_[which].begin() + kept, vectors_[which].end(), 0);
        break;
      case 2:
        if (which == 1) buffer = from_bytes<int>(exec, "b", to_bytes(buffer));
        break;
      case 3:
        if (which == 1 && own_kernels_) {
          const Kokkos::View<int*> view(Kokkos::view_alloc("wrapped", Kokkos::WithoutInitializing), size_);
          const Buffer<int> wrapped(view);
          assign(exec, wrapped, buffer);
          buffer = wrapped;
        }
        break;
      case 4:
        if (kept == size_) release_pool();
        break;
      default:
        break;
    }
  }

  std::mt19937 random_;
  Index size_;
  bool own_kernels_;
  std::array<Buffer<int>, 2> buffers_;
  std::array<std::vector<int>, 2> vectors_;
};

std::vector<Exec> three_streams() { return {Exec(), test::new_instance(), test::new_instance()}; }

TEST(Model, SmallBuffers) { Model(1, 67, true).run(three_streams(), 4000); }

// These span several pages of the bookkeeping, and have page-locked mirrors on a GPU.
TEST(Model, LargerBuffers) { Model(2, 20'011, true).run(three_streams(), 800); }

TEST(Model, ThreadsWithBuffersOfTheirOwn) {
  const std::vector<Exec> streams = three_streams();
  std::vector<std::thread> threads;
  for (unsigned i = 0; i < 3; ++i) {
    threads.emplace_back([&, i] { Model(3 + i, 2503, false).run({streams[i], streams[0]}, 400); });
  }
  for (std::thread& thread : threads) thread.join();
}

}  // namespace
}  // namespace weft
