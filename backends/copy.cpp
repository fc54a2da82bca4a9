#include <weft/backends/copy.hpp>

#include <weft/backends/cuda_calls.hpp>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace weft::detail {

/// Moves one `Word` of the packed array. The last axis runs over the words of an element.
template <class Word>
struct PackWords {
  std::byte* to;
  const std::byte* from;
  int axes;
  Kokkos::Array<Index, max_rank + 1> extents;
  Kokkos::Array<Index, max_rank + 1> strides;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index offset = 0;
    Index rest = i;
    for (int axis = axes - 1; axis > 0; --axis) {
      offset += rest % extents[axis] * strides[axis];
      rest /= extents[axis];
    }
    offset += rest * strides[0];
    reinterpret_cast<Word*>(to)[i] = reinterpret_cast<const Word*>(from)[offset];
  }
};

/// Stands for `Size` bytes of any type, which an integer could not without breaking the aliasing rules.
template <std::size_t Size>
struct alignas(Size) Word {
  unsigned char bytes[Size];
};

namespace {

/// Kokkos 3 sets OpenMP up for the thread that initialised it, and no other may launch on it.
template <class Exec>
bool can_launch_on() {
#if KOKKOS_VERSION < 40000 && defined(KOKKOS_ENABLE_OPENMP)
  if (std::is_same_v<Exec, Kokkos::OpenMP>) return Kokkos::OpenMP::impl_is_initialized();
#endif
  return true;
}

template <class Exec, class Body>
void for_each_index(const char* label, const Exec& exec, Index count, const Body& body) {
  if (can_launch_on<Exec>()) {
    Kokkos::parallel_for(label, Kokkos::RangePolicy<Exec, Kokkos::IndexType<Index>>(exec, 0, count), body);
  } else {
    for (Index i = 0; i < count; ++i) body(i);
  }
}

/// Copies one chunk on the host, or with no source zeroes it.
struct FillChunk {
  static constexpr std::size_t size = std::size_t{1} << 18;

  std::byte* to;
  const std::byte* from;
  std::size_t bytes;

  void operator()(Index chunk) const {
    const std::size_t begin = static_cast<std::size_t>(chunk) * size;
    const std::size_t count = std::min(size, bytes - begin);
    if (from == nullptr) {
      std::memset(to + begin, 0, count);
    } else {
      std::memcpy(to + begin, from + begin, count);
    }
  }
};

/// Shares large fills among the threads, which also puts each new page near the core that will use it.
void fill_on_host(const char* label, const Stream& stream, const FillChunk& fill) {
  if (fill.bytes <= FillChunk::size) return fill(0);
  const auto chunks = static_cast<Index>((fill.bytes + FillChunk::size - 1) / FillChunk::size);
  stream.visit([&]<class Exec>(const Exec& exec) {
    if constexpr (runs_on_host<Exec>) for_each_index(label, exec, chunks, fill);
  });
}

template <std::size_t Size>
void pack_words(const Stream& stream, std::byte* to, const std::byte* from, int element_size, int rank,
                const Dimensions& extents, const Dimensions& strides) {
  const Index words = element_size / static_cast<Index>(Size);
  PackWords<Word<Size>> pack{to, from, rank, {}, {}};
  Index count = words;
  for (int axis = 0; axis < rank; ++axis) {
    pack.extents[axis] = extents[axis];
    pack.strides[axis] = strides[axis] * words;
    count *= extents[axis];
  }
  if (words > 1) {
    pack.extents[rank] = words;
    pack.strides[rank] = 1;
    ++pack.axes;
  }
  if (count > 0) stream.visit([&](const auto& exec) { for_each_index("weft::pack", exec, count, pack); });
}

}  // namespace

void zero_bytes(const Stream& stream, std::byte* data, std::size_t bytes) {
  if (bytes == 0) return;
#ifdef KOKKOS_ENABLE_CUDA
  if (!stream.on_host()) {
    return check_cuda(cudaMemsetAsync(data, 0, bytes, stream.as<Kokkos::Cuda>().cuda_stream()), "cudaMemsetAsync");
  }
#endif
  fill_on_host("weft::zero", stream, {data, nullptr, bytes});
}

void copy_bytes(const Stream& stream, [[maybe_unused]] MemoryKind kind, std::byte* to, const std::byte* from,
                std::size_t bytes) {
  if (bytes == 0) return;
#ifdef KOKKOS_ENABLE_CUDA
  if (!stream.on_host()) {
    return check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.as<Kokkos::Cuda>().cuda_stream()),
                      "cudaMemcpyAsync");
  }
  if (kind == MemoryKind::device) {
    // On Kokkos's default instance, the copy would queue behind work that has nothing to do with it.
    select_kokkos_device();
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread), "cudaMemcpyAsync");
    return check_cuda(cudaStreamSynchronize(cudaStreamPerThread), "cudaStreamSynchronize");
  }
#endif
  fill_on_host("weft::copy", stream, {to, from, bytes});
}

void pack_elements(const Stream& stream, std::byte* to, const std::byte* from, int element_size, int rank,
                   const Dimensions& extents, const Dimensions& strides) {
  const auto bits = reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) |
                    static_cast<std::uintptr_t>(element_size);
  const auto pack = bits % 8 == 0 ? pack_words<8> : bits % 4 == 0 ? pack_words<4> : pack_words<1>;
  pack(stream, to, from, element_size, rank, extents, strides);
}

}  // namespace weft::detail
