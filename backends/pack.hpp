// Pack<T, N>: N elements that move and compute together. It is one 16-byte access on a GPU and one SIMD register on
// a CPU. A single value is a Pack<T, 1>, so kernels are written once.
#pragma once

#include <weft/backends/compiler.hpp>
#include <weft/backends/ieee.hpp>
#include <weft/backends/short_floats.hpp>
#include <weft/backends/simd.hpp>
#include <weft/backends/spaces.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace weft::detail {
inline namespace WEFT_SIMD {

inline constexpr int cache_line = 64;

/// Whether packs of N are the compiler's vector types. In files for a GPU too they are arrays, and the host's compiler
/// vectorises what it can: nvcc refuses vectors in any function that could run on the device.
template <int N>
inline constexpr bool is_vector_width =
#ifdef WEFT_GPU_COMPILER
    false;
#else
    N > 1;
#endif

/// Complex numbers and 16-bit floats are always in arrays.
template <class T, int N>
inline constexpr bool is_vector = is_vector_width<N>&& std::is_arithmetic_v<T>;

/// No function should take or give a vector that is wider than the registers: its calling convention is not settled.
template <class T, int N>
inline constexpr bool is_register = is_vector<T, N> && (sizeof(T) * N <= simd_bytes);

/// A vector holds a bool as all zeros or all ones, in an integer as wide as the numbers that it stands beside.
template <int Bytes>
using MaskInteger = std::conditional_t<(Bytes >= 8), std::int64_t, std::int32_t>;

template <class T, int N, bool = is_vector<T, N>>
struct alignas(N == 1               ? alignof(T)
               : sizeof(T) * N < 16 ? sizeof(T) * N
                                    : 16) PackStorage {
  T raw[N];
};

template <class T, int N>
struct PackStorage<T, N, true> {
  typename VectorOf<std::conditional_t<std::is_same_v<T, bool>, MaskInteger<simd_bytes / N>, T>, N>::Type raw;
};

template <class T, int N>
struct Pack : PackStorage<T, N> {
  static constexpr int size = N;
  static constexpr bool is_mask = is_vector_width<N> && std::is_same_v<T, bool>;

  WEFT_INLINE T operator[](int i) const { return static_cast<T>(this->raw[i]); }

  WEFT_INLINE void set(int i, T value) {
    if constexpr (is_mask) {
      this->raw[i] = value ? -1 : 0;
    } else {
      this->raw[i] = value;
    }
  }
};

template <int N, class T>
WEFT_INLINE Pack<T, N> broadcast(T value) {
  Pack<T, N> pack{};
  if constexpr (is_vector<T, N> && !Pack<T, N>::is_mask) {
    pack.raw = value - pack.raw;  // Subtracting zero changes nothing, whereas adding it would turn -0 into +0.
  } else {
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) pack.set(i, value);
  }
  return pack;
}

/// The elements first, first + step, first + 2 step, and so on.
template <int N, class T>
WEFT_INLINE Pack<T, N> iota(T first, T step) {
  Pack<T, N> pack{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) pack.set(i, first + static_cast<T>(i) * step);
  return pack;
}

/// Applies `f` to each element in turn.
template <class R, class F, int N, class... T>
WEFT_INLINE Pack<R, N> map_elements(F f, const Pack<T, N>&... x) {
  Pack<R, N> result{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) result.set(i, static_cast<R>(f(x[i]...)));
  return result;
}

/// The vector in `x`; a mask is resized to stand beside elements of type `Like`.
template <class Like, class T, int N>
WEFT_INLINE auto vector_beside(const Pack<T, N>& x) {
  if constexpr (std::is_same_v<T, bool> && !std::is_same_v<Like, bool>) {
    return __builtin_convertvector(x.raw, typename VectorOf<MaskInteger<sizeof(Like)>, N>::Type);
  } else {
    return x.raw;
  }
}

/// Like map_elements, for an `f` that takes whole vectors as well as numbers, such as `a < b ? a : b`.
template <class R, class F, int N, class... T>
WEFT_INLINE Pack<R, N> map_vectors(F f, const Pack<T, N>&... x) {
  if constexpr ((is_register<R, N> && ... && is_register<T, N>)) {
    using Last = typename decltype((std::type_identity<T>{}, ...))::type;
    Pack<R, N> result;
    result.raw = __builtin_convertvector(f(vector_beside<Last>(x)...), decltype(result.raw));
    return result;
  } else {
    return map_elements<R>(f, x...);
  }
}

/// Reals, cut towards zero. Those beyond the range of `To` give its ends, and NaN gives 0.
template <class To, class From, int N>
WEFT_INLINE Pack<To, N> saturated(const Pack<From, N>& x) {
  using Wide = std::conditional_t<(sizeof(To) < 4), std::int32_t, To>;  // No mask is narrower.
  constexpr int digits = std::numeric_limits<To>::digits;
  constexpr auto most = static_cast<To>(~std::uint64_t{0} >> (64 - digits)), least = static_cast<To>(~most);
  const auto same = [](auto v) { return v; };
  const auto pick = [](auto c, auto a, auto b) { return math::select(c, a, b); };
  const auto at_most = [](auto a, auto b) { return math::less_equal(a, b); };
  const auto low = broadcast<N>(static_cast<From>(least)), end = broadcast<N>(static_cast<From>((most >> 1) + 1) * 2);
  const auto inside = map_vectors<From>(
      [](auto v, auto a, auto b) {
        return math::select(math::both(math::less(a, v), math::less(v, b)), v, decltype(v){});
      },
      x, low, end);
  auto whole = map_vectors<Wide>(same, inside);
  whole = map_vectors<Wide>(pick, map_vectors<bool>(at_most, x, low), broadcast<N>(Wide{least}), whole);
  whole = map_vectors<Wide>(pick, map_vectors<bool>(at_most, end, x), broadcast<N>(Wide{most}), whole);
  return map_vectors<To>(same, whole);
}

/// Written as one list, this is one instruction. g++ would convert a vector in two halves.
template <int... I>
WEFT_INLINE Pack<double, sizeof...(I)> widened(const Pack<float, sizeof...(I)>& x, std::integer_sequence<int, I...>) {
  return {{typename VectorOf<double, sizeof...(I)>::Type{x.raw[I]...}}};
}

/// As static_cast, but defined for every value.
template <class To, class From, int N>
WEFT_INLINE Pack<To, N> convert(const Pack<From, N>& x) {
  if constexpr (std::is_same_v<To, From>) {
    return x;
  } else if constexpr (IsShortFloat<From> && is_register<float, N>) {
    using Lanes = ShortFloats<From, N>;
    return convert<To>(Pack<float, N>{{Lanes::widened(with_bits_of<typename Lanes::Bits>(x))}});
  } else if constexpr (IsShortFloat<To> && std::is_same_v<From, float> && is_register<float, N>) {
    return with_bits_of<Pack<To, N>>(ShortFloats<To, N>::narrowed(x.raw));
  } else if constexpr (std::is_same_v<To, double> && std::is_same_v<From, float> && is_register<double, N> && N >= 4) {
    return widened(x, std::make_integer_sequence<int, N>{});
  } else if constexpr (std::is_same_v<To, bool> && std::is_floating_point_v<From>) {
    return map_vectors<To>([](auto v) { return math::unequal(v, decltype(v){}); }, x);
  } else if constexpr (std::is_same_v<To, bool>) {
    return map_vectors<To>([](auto v) { return v != 0; }, x);
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    return saturated<To>(x);
  } else if constexpr (std::is_same_v<From, bool> && sizeof(To) < 4) {  // No mask is so narrow.
    return convert<To>(convert<std::int32_t>(x));
  } else if constexpr (std::is_same_v<From, bool>) {
    return map_vectors<To>([](auto c, auto a, auto b) { return c ? a : b; }, x, broadcast<N>(To{1}), Pack<To, N>{});
  } else {
    return map_vectors<To>([](auto v) { return v; }, x);
  }
}

/// The first `count` elements of `x`, then `rest`.
template <class T, int N>
WEFT_INLINE Pack<T, N> keep_first(int count, const Pack<T, N>& x, T rest) {
  using Position = std::conditional_t<std::is_arithmetic_v<T>, T, int>;
  return map_vectors<T>([](auto i, auto n, auto a, auto b) { return i < n ? a : b; }, iota<N, Position>(0, 1),
                        broadcast<N>(static_cast<Position>(count)), x, broadcast<N>(rest));
}

/// The first `count` elements of `x`, then copies of the very first.
template <class T, int N>
WEFT_INLINE Pack<T, N> without_junk(int count, Pack<T, N> x) {
  WEFT_UNROLL
  for (int i = 1; i < N; ++i) x.set(i, i < count ? x[i] : x[0]);
  return x;
}

/// The elements `I...` of `a` followed by `b`. Copying their bytes instead would keep g++ from holding them in
/// registers.
template <int... I, class T, int N>
WEFT_INLINE Pack<T, sizeof...(I)> shuffled(const Pack<T, N>& a, const Pack<T, N>& b) {
  if constexpr (is_vector<T, sizeof...(I)>) {
#if __has_builtin(__builtin_shufflevector) && !defined(WEFT_GPU_COMPILER)
    return {{__builtin_shufflevector(a.raw, b.raw, I...)}};
#else
    return {{typename VectorOf<T, sizeof...(I)>::Type{(I < N ? a : b)[I % N]...}}};
#endif
  } else {
    return {{{(I < N ? a : b)[I % N]...}}};
  }
}

template <int First, class T, int N, int... I>
WEFT_INLINE Pack<T, sizeof...(I)> part(const Pack<T, N>& x, std::integer_sequence<int, I...>) {
  return shuffled<(First + I)...>(x, x);
}

/// Combines the elements of `x` pairwise. `f` takes vectors as well as numbers.
template <class F, class T, int N>
WEFT_INLINE T fold(F f, const Pack<T, N>& x) {
  if constexpr (N == 1) {
    return x[0];
  } else if constexpr (is_vector<T, N> && std::is_same_v<T, float> && N == 4) {
    // Half a register would be computed together with the junk beside it, which could raise a flag.
    const Pack<T, N> pairs = map_vectors<T>(f, x, shuffled<2, 3, 0, 1>(x, x));
    return f(pairs[0], pairs[1]);
  } else {
    constexpr auto half = std::make_integer_sequence<int, N / 2>{};
    return fold(f, map_vectors<T>(f, part<0>(x, half), part<N / 2>(x, half)));
  }
}

/// Loads N neighbours in one access. On a GPU, `from` must be aligned to the pack.
template <int N, class T>
WEFT_INLINE Pack<T, N> load_pack(const T* from) {
#ifdef WEFT_DEVICE_CODE
  return *reinterpret_cast<const Pack<T, N>*>(from);
#else
  Pack<T, N> pack{};
  if constexpr (Pack<T, N>::is_mask || N == 1) {
    for (int i = 0; i < N; ++i) pack.set(i, from[i]);
  } else {
    memcpy(&pack.raw, from, sizeof pack.raw);
  }
  return pack;
#endif
}

/// Stores N neighbours in one access. On a GPU, `to` must be aligned to the pack.
template <class T, int N>
WEFT_INLINE void store_pack(T* to, const Pack<T, N>& pack) {
#ifdef WEFT_DEVICE_CODE
  *reinterpret_cast<Pack<T, N>*>(to) = pack;
#else
  if constexpr (is_vector<T, N> && !Pack<T, N>::is_mask) {
    // Unlike memcpy, a store of this type tells the compiler that only elements of type T change.
    using Unaligned [[gnu::aligned(alignof(T))]] = typename VectorOf<T, N>::Type;
    *reinterpret_cast<Unaligned*>(to) = pack.raw;
  } else if constexpr (is_vector_width<N> && IsShortFloat<T>) {
    store_pack(reinterpret_cast<std::uint16_t*>(to), with_bits_of<Pack<std::uint16_t, N>>(pack));
  } else {
    for (int i = 0; i < N; ++i) to[i] = pack[i];
  }
#endif
}

/// The same, to a GPU's global memory. nvcc may split the plain store of a pack that was put together one element after
/// another.
template <class T, int N>
WEFT_INLINE void store_pack_at_once(T* to, const Pack<T, N>& pack) {
#if defined(__CUDA_ARCH__) && !defined(__clang__)
  if constexpr (sizeof pack == sizeof(uint4)) {
    __stwb(reinterpret_cast<uint4*>(to), with_bits_of<uint4>(pack));
  } else
#endif
    store_pack(to, pack);
}

/// The same, to its memory on chip.
template <class T, int N>
WEFT_INLINE void store_pack_on_chip(T* to, const Pack<T, N>& pack) {
#if defined(__CUDA_ARCH__) && !defined(__clang__)
  if constexpr (sizeof pack == sizeof(uint4)) {
    *reinterpret_cast<uint4*>(to) = with_bits_of<uint4>(pack);
  } else
#endif
    store_pack(to, pack);
}

/// Whether store_uncached() can get past the cache with such a pack.
template <class T, int N>
inline constexpr bool stores_uncached =
#ifdef __SSE2__
    is_vector_width<N> &&
    ((std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) || IsShortFloat<T>)&&sizeof(T) * N >= 16 &&
    sizeof(T) * N <= simd_bytes;
#else
    false;
#endif

/// Stores an aligned pack without first reading its line into the cache. fence_uncached_stores() must follow.
template <class T, int N>
requires stores_uncached<T, N> WEFT_INLINE void store_uncached([[maybe_unused]] T* to,
                                                               [[maybe_unused]] const Pack<T, N>& pack) {
#if defined(__SSE2__) && !defined(WEFT_GPU_COMPILER)
  using Words = typename VectorOf<long long, sizeof pack / 8>::Type;
  const auto words = with_bits_of<Words>(pack);
#if defined(__clang__)
  __builtin_nontemporal_store(words, reinterpret_cast<Words*>(to));
#else
  if constexpr (sizeof pack == 16) __builtin_ia32_movntdq(reinterpret_cast<Words*>(to), words);
#ifdef __AVX2__
  if constexpr (sizeof pack == 32) __builtin_ia32_movntdq256(reinterpret_cast<Words*>(to), words);
#endif
#ifdef __AVX512F__
  if constexpr (sizeof pack == 64) __builtin_ia32_movntdq512(reinterpret_cast<Words*>(to), words);
#endif
#endif
#endif
}

WEFT_INLINE void fence_uncached_stores() {
#if defined(__SSE2__) && !defined(WEFT_GPU_COMPILER)
  __builtin_ia32_sfence();
#endif
}

/// Loads `count` elements, 1 to N, one by one. The rest of the pack repeats the first, so that
/// arithmetic on it raises no floating-point flag of its own.
template <int N, class T>
WEFT_INLINE Pack<T, N> gather_elements(const T* from, Index stride, int count) {
  Pack<T, N> pack{};
  WEFT_UNROLL
  for (int i = 0; i < N; ++i) pack.set(i, from[i < count ? i * stride : 0]);
  return pack;
}

/// The same, in one access where the stride allows. On a GPU, a whole pack at stride 1 must be aligned.
template <int N, class T>
WEFT_INLINE Pack<T, N> gather(const T* from, Index stride, int count) {
  if (count == N && (stride == 1 || N == 1)) return load_pack<N>(from);
  [[maybe_unused]] Pack<T, N> pack{};
#if defined(__AVX512F__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (is_vector_width<N> && std::is_floating_point_v<T> && sizeof pack == 64) {
    if (stride == 1) [[likely]] {
      const unsigned mask = (1U << count) - 1;
      pack = broadcast<N>(*from);
      if constexpr (N == 16)
        pack.raw = __builtin_ia32_loadups512_mask(from, pack.raw, static_cast<std::uint16_t>(mask));
      if constexpr (N == 8) pack.raw = __builtin_ia32_loadupd512_mask(from, pack.raw, static_cast<std::uint8_t>(mask));
      return pack;
    }
  }
#endif
#if defined(__AVX2__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (is_vector_width<N> && std::is_floating_point_v<T> && sizeof pack == 32) {
    if (stride == 1) [[likely]] {
      using Integer = std::conditional_t<N == 8, int, long long>;
      const auto mask = iota<N, Integer>(0, 1).raw < Integer{count};
      using Mask = typename VectorOf<Integer, N>::Type;
      if constexpr (N == 8)
        pack.raw = __builtin_ia32_maskloadps256(reinterpret_cast<const decltype(pack.raw)*>(from), Mask(mask));
      if constexpr (N == 4)
        pack.raw = __builtin_ia32_maskloadpd256(reinterpret_cast<const decltype(pack.raw)*>(from), Mask(mask));
      pack.raw = math::select(mask, pack.raw, broadcast<N>(*from).raw);
      return pack;
    }
  }
#endif
  if (is_vector_width<N> && stride == 0) return broadcast<N>(*from);
  // Or else a short row's last pack would pay for the offsets of all N elements, whatever its stride.
  return gather_elements<N>(from, tied_to(from, stride), count);
}

/// An element in global memory, which no one writes while the kernel runs.
template <class T>
WEFT_INLINE T load_constant(const T* element) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_arithmetic_v<T> && sizeof(T) >= 4) return __ldg(element);
#endif
  return *element;
}

template <class T>
WEFT_INLINE T load_at(Index address) {
  return load_constant(reinterpret_cast<const T*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// No memory lies from here on, nor at any distance within an array from `no_address`.
inline constexpr Index end_of_addresses = Index{1} << 62, no_address = Index{3} << 61;

/// Those at several addresses. Where there is none, it gives what raises no flag: a quiet NaN, or the integer 1.
template <class T, int N>
WEFT_INLINE Pack<T, N> load_each(const Pack<Index, N>& addresses) {
  const auto nothing = [] {
    if constexpr (std::is_integral_v<T>) {
      return T{1};
    } else {
      Pack<std::uint16_t, 1> ones[sizeof(T) / 2];
      for (auto& word : ones) word.set(0, 0xffff);
      return with_bits_of<T>(ones);
    }
  };
#if defined(__AVX512F__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (N == 8 && (std::is_floating_point_v<T> || std::is_same_v<T, Index>)) {
    const auto at = typename VectorOf<long long, N>::Type(addresses.raw);
    const auto valid = __builtin_ia32_cmpq512_mask(at, decltype(at){} + end_of_addresses, 1, 0xff);
    Pack<T, N> pack = broadcast<N>(nothing());
    using Reals = typename VectorOf<double, N>::Type;
    if constexpr (sizeof(T) == 8)
      pack.raw = decltype(pack.raw)(__builtin_ia32_gatherdiv8df(Reals(pack.raw), nullptr, at, valid, 1));
    if constexpr (sizeof(T) == 4) pack.raw = __builtin_ia32_gatherdiv16sf(pack.raw, nullptr, at, valid, 1);
    return pack;
  }
#endif
  return map_elements<T>([&](Index address) { return address < end_of_addresses ? load_at<T>(address) : nothing(); },
                         addresses);
}

/// Stores the first `count` elements, 1 to N, at any stride.
template <class T, int N>
WEFT_INLINE void scatter(T* to, Index stride, int count, const Pack<T, N>& pack) {
  if (N == 1 || (stride == 1 && count == N)) {
    return store_pack(to, pack);
  }
#if defined(__AVX512F__) && !defined(WEFT_GPU_COMPILER)
  if constexpr (is_vector_width<N> && std::is_floating_point_v<T> && sizeof pack == 64) {
    if (stride == 1) [[likely]] {
      const unsigned mask = (1U << count) - 1;
      if constexpr (N == 16) __builtin_ia32_storeups512_mask(to, pack.raw, static_cast<std::uint16_t>(mask));
      if constexpr (N == 8) __builtin_ia32_storeupd512_mask(to, pack.raw, static_cast<std::uint8_t>(mask));
      return;
    }
  }
#endif
  if constexpr (N > 1) {
    stride = tied_to(to, stride);  // as in gather()
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < count) to[i * stride] = pack[i];
    }
  }
}

}  // namespace WEFT_SIMD
}  // namespace weft::detail
