// What the teams of one launch can tell each other while they run.
//
// A team may wait only for one that has surely started. So teams take their work by next_ticket(), and wait only for
// earlier tickets.
#pragma once

#include <weft/backends/compiler.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>

namespace weft::detail {

/// Gives `*count`, and adds one to it.
WEFT_INLINE std::uint64_t next_ticket(std::uint64_t* count) {
  return Kokkos::atomic_fetch_add(count, std::uint64_t{1});
}

/// A value that is sent once, in memory that starts as zeros. Each word carries four bytes of it and a mark, so no
/// fence is needed.
template <class T>
class Relay {
 public:
  WEFT_INLINE void send(const T& value) {
    const auto halves = with_bits_of<Halves>(value);
    WEFT_UNROLL
    for (int i = 0; i < size; ++i) store(words_ + i, mark | halves.at[i]);
  }

  WEFT_INLINE T receive() const {
    Halves halves;
    for (std::uint64_t marks = 0; marks == 0;) {
      marks = mark;
      WEFT_UNROLL
      for (int i = 0; i < size; ++i) {
        const std::uint64_t word = load(words_ + i);
        marks &= word;
        halves.at[i] = static_cast<std::uint32_t>(word);
      }
    }
    return with_bits_of<T>(halves);
  }

 private:
  static constexpr int size = sizeof(T) / sizeof(std::uint32_t);
  static constexpr std::uint64_t mark = std::uint64_t{1} << 32;

  struct Halves {
    std::uint32_t at[size];
  };

  // On CUDA, a volatile access is a relaxed atomic one.
  WEFT_INLINE static void store(std::uint64_t* to, std::uint64_t word) {
#if defined(__CUDA_ARCH__)
    *static_cast<volatile std::uint64_t*>(to) = word;
#elif defined(WEFT_DEVICE_CODE)
    Kokkos::atomic_store(to, word);
#else
    __atomic_store_n(to, word, __ATOMIC_RELAXED);
#endif
  }

  WEFT_INLINE static std::uint64_t load(const std::uint64_t* from) {
#if defined(__CUDA_ARCH__)
    return *static_cast<const volatile std::uint64_t*>(from);
#elif defined(WEFT_DEVICE_CODE)
    return Kokkos::atomic_load(const_cast<std::uint64_t*>(from));
#else
    return __atomic_load_n(from, __ATOMIC_RELAXED);
#endif
  }

  std::uint64_t words_[size];
};

}  // namespace weft::detail
