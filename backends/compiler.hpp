// What kernels need from the compiler at hand.
#pragma once

#include <Kokkos_Macros.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

/// Whether this file is compiled for a GPU as well as the host, and whether this is the GPU's turn.
#if defined(__CUDACC__) || defined(__HIP__) || defined(SYCL_LANGUAGE_VERSION)
#define WEFT_GPU_COMPILER
#endif
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define WEFT_DEVICE_CODE
#endif

/// For every function that kernels call: a call left out of line would force register arrays into memory.
/// Unoptimised host code has them there anyway, and compiles much sooner without.
#if defined(__OPTIMIZE__) || defined(__CUDACC__)
#define WEFT_INLINE KOKKOS_FORCEINLINE_FUNCTION
#else
#define WEFT_INLINE KOKKOS_INLINE_FUNCTION
#endif

/// For a long function that takes and gives only numbers.
#define WEFT_OUT_OF_LINE KOKKOS_FUNCTION __attribute__((noinline))

/// For the function that holds a whole CPU kernel. Packs are vectors already, and GCC's loop vectoriser gets kernels
/// wrong with AVX-512: version 12 drops counts from interleaved sums of comparisons, and version 13 gives
/// `flag ? a + b : a` on vectors a mask that covers only the first element.
#if defined(__GNUC__) && !defined(__clang__)
#define WEFT_CPU_KERNEL [[gnu::flatten, gnu::optimize("no-tree-loop-vectorize", "no-tree-loop-if-convert")]]
#else
#define WEFT_CPU_KERNEL [[gnu::flatten]]
#endif

/// For loops over register arrays, whose indices must become constants.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define WEFT_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || !defined(__OPTIMIZE__)
#define WEFT_UNROLL
#else
#define WEFT_UNROLL _Pragma("GCC unroll 32")
#endif

#if defined(__CUDACC__) || defined(__clang__) || !defined(__OPTIMIZE__)
#define WEFT_NO_UNROLL
#else
#define WEFT_NO_UNROLL _Pragma("GCC unroll 1")
#endif

/// Before a template for host and device, which the host may also instantiate with what is only its own.
#if defined(__CUDACC__) && !defined(__clang__)
#define WEFT_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define WEFT_EITHER_SIDE
#endif

/// Around a class template that means to declare a friend function which is not a template.
#if defined(__clang__)
#define WEFT_BEGIN_PLAIN_FRIEND
#define WEFT_END_PLAIN_FRIEND
#elif defined(__CUDACC__)
#define WEFT_BEGIN_PLAIN_FRIEND                                                                 \
  _Pragma("nv_diagnostic push") _Pragma("nv_diag_suppress 1301") _Pragma("GCC diagnostic push") \
      _Pragma("GCC diagnostic ignored \"-Wnon-template-friend\"")
#define WEFT_END_PLAIN_FRIEND _Pragma("GCC diagnostic pop") _Pragma("nv_diagnostic pop")
#else
#define WEFT_BEGIN_PLAIN_FRIEND \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wnon-template-friend\"")
#define WEFT_END_PLAIN_FRIEND _Pragma("GCC diagnostic pop")
#endif

namespace weft::detail {

#ifdef WEFT_DEVICE_CODE
constexpr bool is_device_code = true;
#else
constexpr bool is_device_code = false;
#endif

/// std::bit_cast, for device code too.
template <class To, class From>
WEFT_INLINE To with_bits_of(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __clang__
  __builtin_memcpy(&to, &from, sizeof to);
#else
  memcpy(reinterpret_cast<unsigned char*>(&to), &from, sizeof to);
#endif
  return to;
}

/// `value`, but a GPU's compiler cannot tell, and so reuses nothing that it has computed from an int or a float.
template <class T>
WEFT_INLINE T opaque(T value) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, int>) asm volatile("" : "+r"(value));
  if constexpr (std::is_same_v<T, float>) asm volatile("" : "+f"(value));
#endif
  return value;
}

/// The element `i * stride_bytes` bytes after `first`, in a GPU's global memory. Left to itself, nvcc folds the
/// computation of `first` into each such address, at ten times the cost. `mad.lo` with `madc.hi` compiles to
/// one instruction, whereas `mad.wide` becomes three or more.
template <class T>
WEFT_INLINE T* element_at(T* first, int i, int stride_bytes) {
#ifdef __CUDA_ARCH__
  T* element;
  asm("{.reg .s32 low, high;"
      "mov.b64 {low, high}, %3;"
      "mad.lo.cc.s32 low, %1, %2, low;"
      "madc.hi.s32 high, %1, %2, high;"
      "mov.b64 %0, {low, high};}"
      : "=l"(element)
      : "r"(i), "r"(stride_bytes), "l"(first));
  __builtin_assume(__isGlobal(element));
  return element;
#else
  return first + static_cast<long long>(i) * (stride_bytes / static_cast<int>(sizeof(T)));
#endif
}

/// `*address`, which the kernel does not write, and a GPU's last cache then drops before anything else. The cache on
/// the chip keeps it as usual, for the loads of its neighbours.
template <class T>
WEFT_INLINE T load_once(const T* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)) {
    std::uint64_t policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> bits;
    if constexpr (sizeof(T) == 4) {
      asm("ld.global.nc.L2::cache_hint.b32 %0, [%1], %2;" : "=r"(bits) : "l"(address), "l"(policy));
    } else {
      asm("ld.global.nc.L2::cache_hint.b64 %0, [%1], %2;" : "=l"(bits) : "l"(address), "l"(policy));
    }
    return with_bits_of<T>(bits);
  } else
#endif
    return *address;
}

/// `value`, which a CPU's compiler must take to depend on `address`. So no work on it moves out of a loop over
/// addresses.
template <class T, class Element>
WEFT_INLINE T tied_to([[maybe_unused]] const Element* address, T value) {
#ifndef WEFT_GPU_COMPILER
  asm("" : "+r"(value) : "r"(address));
#endif
  return value;
}

/// Asks for the cache line at `address`, which need not be valid.
template <class T>
WEFT_INLINE void prefetch([[maybe_unused]] const T* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#elif !defined(WEFT_DEVICE_CODE)
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // GCC takes a function that only prefetches for one without effect, and drops the calls to it.
#endif
}

/// The same for most of a stretch of valid elements, in one instruction on a GPU that has it. Others do nothing.
template <class T>
WEFT_INLINE void prefetch_stretch([[maybe_unused]] const T* first, [[maybe_unused]] int count) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  const int skipped = static_cast<int>(-reinterpret_cast<std::uintptr_t>(first) & 15);
  const int bytes = (count * static_cast<int>(sizeof(T)) - skipped) & -16;
  if (bytes > 0)
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(reinterpret_cast<const char*>(first) + skipped),
                 "r"(bytes));
#endif
}

}  // namespace weft::detail
