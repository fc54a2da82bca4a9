#include <weft/core/assign.hpp>
#include <weft/core/compare.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/creation.hpp>
#include <weft/core/error.hpp>
#include <weft/core/indexing.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

namespace weft {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Checks every bit pattern against the format's definition, and the rounding on both sides of every tie.
template <class T>
void check_short_float(int fraction_bits, int bias) {
  const int infinity = 0x7FFF >> fraction_bits << fraction_bits;
  const auto value_of = [&](int bits) {
    const int exponent = bits >> fraction_bits;
    const int significand = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
  };
  const auto bits_of = [](double value) { return int{std::bit_cast<std::uint16_t>(T(value))}; };
  for (int bits = 0; bits < infinity; ++bits) {
    const double value = value_of(bits);
    const double tie = (value + value_of(bits + 1)) / 2;
    ASSERT_EQ(float{std::bit_cast<T>(static_cast<std::uint16_t>(bits | 0x8000))}, -value);
    ASSERT_THAT((std::array{bits_of(-value), bits_of(std::nextafter(tie, 0)), bits_of(tie),
                            bits_of(std::nextafter(tie, infinite))}),
                ElementsAre(bits | 0x8000, bits, bits + bits % 2, bits + 1));
  }
  EXPECT_EQ(float{T(-1e300)}, -infinite);
  EXPECT_EQ(bits_of(1e-300), 0);
  EXPECT_TRUE(std::isnan(float{T(not_a_number)}));
}

TEST(ShortFloats, RoundOnceAndWidenExactly) {
  check_short_float<Half>(10, 15);
  check_short_float<BFloat16>(7, 127);
  const std::int64_t above_a_tie = (std::int64_t{257} << 52) + 1;
  EXPECT_EQ(float{BFloat16(above_a_tie)}, 0x1.02p60F);
  EXPECT_EQ(float{BFloat16(-above_a_tie)}, -0x1.02p60F);
}

/// Every number of the type; and as floats also those halfway between them, their neighbours, and some of each
/// exponent.
template <class Short>
void expect_arrays_convert_as_numbers_do() {
  const auto bits = []<class T>(T x) {
    return std::bit_cast<std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint32_t>>(x);
  };
  std::vector<Short> shorts;
  std::vector<float> floats{0};
  for (std::uint32_t i = 0; i < 65536; ++i) {
    const std::uint32_t exact =
        bits(static_cast<float>(shorts.emplace_back(std::bit_cast<Short>(static_cast<std::uint16_t>(i)))));
    const float middle = static_cast<float>(shorts[i]) / 2 + static_cast<float>(shorts[i - (i > 0 ? 1 : 0)]) / 2;
    for (const std::uint32_t word : {exact, bits(middle) - 1, bits(middle), bits(middle) + 1, i * 65537})
      floats.push_back(std::bit_cast<float>(word));
  }
  const std::vector<float> widened = to_vector(astype<float>(Tensor<Short, 1>(Buffer<Short>("shorts", shorts))));
  for (std::size_t i = 0; i < shorts.size(); ++i) {
    const float wanted = shorts[i];
    ASSERT_TRUE(std::isnan(wanted) ? std::isnan(widened[i]) : bits(widened[i]) == bits(wanted)) << i;
  }
  const std::vector<Short> narrowed = to_vector(astype<Short>(Tensor<float, 1>(Buffer<float>("floats", floats))));
  for (std::size_t i = 0; i < floats.size(); ++i) {
    ASSERT_TRUE(std::isnan(floats[i]) ? std::isnan(static_cast<float>(narrowed[i]))
                                      : bits(narrowed[i]) == bits(Short(floats[i])))
        << floats[i];
  }
}

TEST(ShortFloats, ConvertInArraysAsAlone) {
  expect_arrays_convert_as_numbers_do<Half>();
  expect_arrays_convert_as_numbers_do<BFloat16>();

  const Tensor<float, 1, Kokkos::HostSpace> mask("mask", 64);
  assign(mask, -1e9);
  std::feclearexcept(FE_OVERFLOW);
  EXPECT_EQ(static_cast<float>(astype<Half>(mask).host_read()(0)), -std::numeric_limits<float>::infinity());
  EXPECT_EQ(std::fetestexcept(FE_OVERFLOW), 0);
}

TEST(Astype, ConvertsBetweenAllTypes) {
  using detail::TypedArray;
  const std::vector<int> numbers{0, 1, 100, 7, 1};
  const auto buffers = std::apply(
      [](auto... zero) { return std::tuple{Buffer<decltype(zero)>("b", 5)...}; },
      std::tuple<bool, std::int8_t, std::int16_t, int, std::int64_t, std::uint8_t, std::uint16_t, unsigned,
                 std::uint64_t, Half, BFloat16, float, double, std::complex<float>, Kokkos::complex<double>>());
  const auto arrays =
      std::apply([](const auto&... b) { return std::vector<TypedArray>{detail::typed(b)...}; }, buffers);
  const Buffer<int> start("start", numbers);
  const Buffer<std::complex<double>> end("end", 5);
  const auto copy = [](const TypedArray& to, const TypedArray& from) {
    detail::assign_array("test", Kokkos::DefaultExecutionSpace(), to, from);
  };
  for (std::size_t from = 0; from < arrays.size(); ++from) {
    for (std::size_t to = holds_complex(arrays[from].type) ? 13 : 0; to < arrays.size(); ++to) {
      assign(end, -1);
      copy(arrays[to], detail::typed(Buffer<int>("zeros", 5)));
      copy(arrays[from], detail::typed(start));
      copy(arrays[to], arrays[from]);
      copy(detail::typed(end), arrays[to]);
      std::vector<std::complex<double>> expected;
      expected.reserve(numbers.size());
      for (const int n : numbers) expected.emplace_back(from == 0 || to == 0 ? std::min(n, 1) : n);
      ASSERT_EQ(to_vector(end), expected) << "from type " << from << " to " << to;
    }
  }
}

TEST(Astype, IsDefinedAtTheEdges) {
  using Longs = std::numeric_limits<std::int64_t>;
  const Buffer<double> reals("reals", {-1e30, -1.9, 0.5, 300.0, infinite, not_a_number});
  EXPECT_THAT(to_vector(astype<std::int8_t>(reals)), ElementsAre(-128, -1, 0, 127, 127, 0));
  EXPECT_THAT(to_vector(astype<std::uint16_t>(reals)), ElementsAre(0, 0, 0, 300, 65535, 0));
  EXPECT_THAT(to_vector(astype<std::int64_t>(reals)), ElementsAre(Longs::min(), -1, 0, 300, Longs::max(), 0));
  EXPECT_EQ(to_vector(astype<bool>(reals)), std::vector<bool>(6, true));
  EXPECT_THAT(to_vector<float>(astype<Half>(Buffer<double>("b", {0.1, 65520.0, -6e-8}))),
              ElementsAre(0x1.998p-4F, infinite, -0x1p-24F));

  const Buffer<std::int64_t> longs("longs", {Longs::max(), std::int64_t{-2}, (std::int64_t{0x1000001} << 36) + 1});
  EXPECT_THAT(to_vector(astype<std::uint8_t>(longs)), ElementsAre(255, 254, 1));
  EXPECT_EQ(astype<float>(longs).get(2), 0x1.000002p60F);
  EXPECT_EQ(astype<double>(astype<std::uint64_t>(longs)).get(1), 0x1p64);
  EXPECT_EQ(astype<std::complex<float>>(Buffer<Kokkos::complex<double>>("z", {{1, -2}})).get(0),
            std::complex<float>(1, -2));
  EXPECT_EQ(astype<float>(zeros<int>({2, 3}, Order::column_major)).stride(0), 1);
}

TEST(Assign, BroadcastsAsNumPyDoes) {
  const Tensor<float, 2> X("X", 2, 3);
  assign(X, 1.5);
  assign(X.slice(all, 1), Tensor<int, 0>("s", {4}));
  EXPECT_THAT(to_vector(X), ElementsAre(1.5, 4, 1.5, 1.5, 4, 1.5));
  assign(X, std::vector{1, 2, 3});
  EXPECT_THAT(to_vector(X), ElementsAre(1, 2, 3, 1, 2, 3));
  assign(X, Tensor<double, 3>("column", {{{7}, {8}}}));
  EXPECT_THAT([&] { assign(X, Buffer<float>("y", 2)); },
              ThrowsMessage<ShapeError>(R"(weft::assign: cannot broadcast "y" of shape (2,) to "X" of shape (2, 3))"));
  EXPECT_THROW(assign(X, Tensor<float, 3>("T", 2, 2, 3)), ShapeError);
  EXPECT_THROW(assign(PointerView<float>(X.device_write().data(), 2, 0), 1), OverlapError);
  assign(X.slice(Range{1, 1}, all), Buffer<float>("y", 3));
  EXPECT_THAT(to_vector(X), ElementsAre(7, 7, 7, 8, 8, 8));
}

TEST(Assign, RefusesANumberThatDoesNotFit) {
  const Buffer<std::int8_t> b("b", 1);
  assign(b, -128.9);
  EXPECT_THAT([&] { assign(b, 128); }, ThrowsMessage<RangeError>(HasSubstr("128 does not fit the integers of \"b\"")));
  EXPECT_THROW(assign(b, not_a_number), RangeError);
  const Buffer<std::uint64_t> wide_unsigned("u", 1);
  EXPECT_THROW(assign(wide_unsigned, -1), RangeError);
  EXPECT_EQ(b.get(0), -128);
}

TEST(Assign, FillsAndCopiesAtEveryAlignment) {
  for (int first = 0; first < 17; ++first) {
    for (const int count : {1, 2, 16, 33, 4096}) {
      const Buffer<std::uint8_t> b("b", 8300);
      std::vector<std::uint8_t> expected(8300);
      assign(b.slice({first, first + count}), 9);
      assign(b.slice({4160, 4160 + count + 1}), b.slice({first, first + count + 1}));
      std::fill_n(&expected[first], count, 9);
      std::fill_n(&expected[4160], count, 9);
      ASSERT_EQ(to_vector(b), expected);
    }
  }
  const Buffer<double> parts("parts", 6);
  assign(parts.device_write().slice({1, 5}).reinterpret<std::complex<double>>(), std::complex<float>(1, 2));
  EXPECT_THAT(to_vector(parts), ElementsAre(0, 1, 2, 1, 2, 0));
}

template <class T>
void expect_turned(Index l, Index m, Index n) {
  const Tensor<T, 3> from("from", Order::column_major, l, m, n), to("to", l, m, n);
  const auto value = [](Index e) { return static_cast<T>(static_cast<std::int16_t>(e % 32749)); };
  T* const first = from.host_overwrite().data();
  for (Index e = 0; e < from.size(); ++e) first[e] = value(e);
  assign(to, from);
  const auto turned = to.host_read();
  for (Index e = 0; e < to.size(); ++e) ASSERT_EQ(turned(e % l, e / l % m, e / l / m), value(e)) << l << ' ' << n;
}

// An axis has several tiles and ends within one, or is much shorter than a tile.
TEST(Assign, TurnsLargeArraysFromOneOrderToTheOther) {
  for (const auto& [l, m, n] : {std::array<Index, 3>{261, 3, 301}, {3, 2, 5001}, {4099, 1, 2}}) {
    expect_turned<std::int8_t>(l, m, n), expect_turned<std::int16_t>(l, m, n), expect_turned<float>(l, m, n);
    expect_turned<double>(l, m, n), expect_turned<Kokkos::complex<double>>(l, m, n);
  }
}

TEST(Assign, CopiesElementsThatAreNotNumbers) {
  using Triple = std::array<char, 3>;
  const Buffer<Triple> b("b", {Triple{1, 2, 3}, Triple{4, 5, 6}, Triple{7, 8, 9}});
  assign(b, b.slice({2, -1, -1}));
  EXPECT_THAT(to_vector(take(b, std::vector{0, 2})), ElementsAre(Triple{7, 8, 9}, Triple{1, 2, 3}));
}

/// A random view of rank 6 with these extents, and the position in `whole` of each of its elements.
template <class T>
auto random_view(std::mt19937& random, const Tensor<T, 1>& whole, const std::array<Index, 6>& extents) {
  std::array<Index, 6> axes{0, 1, 2, 3, 4, 5};
  if (random() % 2 == 0) std::shuffle(axes.begin(), axes.end(), random);
  std::vector<Range> r;
  for (const Index extent : extents) {
    const Index step = std::array{1, 1, -1, 2}[random() % (extent < 3 ? 4 : 3)];
    r.push_back(step > 0 ? Range{0, extent * step, step} : Range{2, 2 - extent, -1});
  }
  std::vector<Index> positions{0};
  for (int axis = 0; axis < 6; ++axis) {
    std::vector<Index> next;
    const Index stride = std::array{243, 81, 27, 9, 3, 1}[axes[axis]];
    for (const Index position : positions) {
      for (Index i = 0; i < extents[axis]; ++i) next.push_back(position + (r[axis].begin + i * r[axis].step) * stride);
    }
    positions = next;
  }
  const auto cube = whole.reshape(3, 3, 3, 3, 3, 3).permute(axes[0], axes[1], axes[2], axes[3], axes[4], axes[5]);
  return std::pair(cube.slice(r[0], r[1], r[2], r[3], r[4], r[5]), positions);
}

TEST(Assign, MatchesLoopsOnRandomViewsThatMayOverlap) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 300; ++trial) {
    std::array<Index, 6> extents{};
    for (Index& extent : extents) extent = static_cast<Index>(1 + random() % 3);
    const auto whole = arange<std::int16_t>(729);
    const auto [to, targets] = random_view(random, whole, extents);
    std::vector<std::int16_t> expected(729);
    std::iota(expected.begin(), expected.end(), std::int16_t{0});
    const auto check = [&, &to = to, &targets = targets](const auto& source) {
      const auto [from, sources] = random_view(random, source, extents);
      assign(to, from);
      for (std::size_t i = 0; i < targets.size(); ++i) expected[targets[i]] = static_cast<std::int16_t>(sources[i]);
    };
    trial % 2 == 0 ? check(whole) : check(arange<double>(729));
    ASSERT_EQ(to_vector(whole), expected) << "trial " << trial;
  }
}

TEST(Bytes, GoThereAndBack) {
  const Tensor<std::uint16_t, 2> X("X", {{0x0101, 0x0202}, {0x0303, 0x0404}});
  const std::vector<std::byte> bytes = to_bytes(X.transposed());
  EXPECT_THAT(to_vector(from_bytes<std::uint8_t>("b", bytes)), ElementsAre(1, 1, 3, 3, 2, 2, 4, 4));
  EXPECT_EQ(from_bytes<std::uint16_t>("b", std::span(bytes).subspan(1, 2)).size(), 1);
  EXPECT_THROW(from_bytes<int>("b", std::span(bytes).first(7)), ShapeError);
  EXPECT_THROW(from_bytes<bool>("b", bytes), RangeError);
}

TEST(ArrayEqual, ComparesShapesAndNumbers) {
  const auto x = arange<double>(3001);
  const auto y = x.clone();
  assign(y.slice(0), -0.0);
  EXPECT_TRUE(array_equal(x, y));
  assign(y.slice(3000), not_a_number);
  EXPECT_FALSE(array_equal(x, y));
  EXPECT_FALSE(array_equal(y, y));
  EXPECT_TRUE(array_equal(x.slice(Range{1, 3001, 2}), y.slice(Range{1, 3001, 2})));
  EXPECT_FALSE(array_equal(x, x.reshape(3001, 1)));
  EXPECT_TRUE(array_equal(Buffer<Half>(), Buffer<Half>("empty", 0)));
  EXPECT_FALSE(array_equal(full({1}, std::complex<float>(1, 2)), full({1}, Kokkos::complex<float>(1, 3))));
}

TEST(Indexing, TakesAndPutsByListsOnEitherSide) {
  const Buffer<double> b("b", {10.0, 11.0, 12.0, 13.0});
  const Buffer<std::uint8_t> list("list", {std::uint8_t{3}, std::uint8_t{0}, std::uint8_t{3}});
  EXPECT_THAT(to_vector(take(b, list)), ElementsAre(13, 10, 13));
  EXPECT_THAT(to_vector(take(b.slice({3, 0, -1}), std::vector{2, 0})), ElementsAre(11, 13));
  put(b, list, std::vector{1, 2, 3});
  EXPECT_THAT(to_vector(b), ElementsAre(2, 11, 12, 3));
  put(b, std::vector{1, 2, 3}, b.slice({0, 3}));
  put(b, std::vector{0}, -1);
  put(b, std::vector<int>(), 5);
  EXPECT_THAT(to_vector(b), ElementsAre(-1, 2, 11, 12));
}

TEST(Indexing, TakesListsInBraces) {
  const Buffer<float> x("x", 3);
  assign(x, {1, 2, 3});
  put(x, {2, 0}, {8, 9});
  EXPECT_EQ(to_vector(take(x, {0, 2, 1, 2})), (std::vector<float>{9, 8, 2, 8}));
}

TEST(Indexing, KeepsTheLastOfRepeatedIndices) {
  std::mt19937 random(3);
  std::vector<int> indices(100'001);
  std::vector<int> expected(5000);
  for (int i = 0; i < std::ssize(indices); ++i) expected[indices[i] = static_cast<int>(random() % 5000)] = i;
  const Buffer<int> b("b", 5000);
  put(b, Buffer<int>("indices", indices), arange<int>(std::ssize(indices)));
  EXPECT_EQ(to_vector(b), expected);
}

TEST(Indexing, RefusesBadListsBeforeWriting) {
  const Buffer<int> b("b", 4);
  EXPECT_THAT(
      [&] {
        put(b, std::vector{0, 4}, 1);
      },
      ThrowsMessage<RangeError>("weft::put: \"b\" of shape (4,) has no index 4"));
  EXPECT_THROW(put(b, Buffer<int>("list", {1, -1}), 1), RangeError);
  EXPECT_THROW(put(b, std::vector{0, 1}, std::vector{1, 2, 3}), ShapeError);
  EXPECT_THAT([&] { take(b, Buffer<std::uint64_t>("list", {~std::uint64_t{0}})); },
              ThrowsMessage<RangeError>(HasSubstr("has no index 18446744073709551615")));
  EXPECT_THAT(to_vector(b), ElementsAre(0, 0, 0, 0));
}

}  // namespace
}  // namespace weft
