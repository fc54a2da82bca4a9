// Like schedule_cases.hpp, for the steps that move columns, for stacks, for GEMM and for the other element types.
#pragma once

#include <ops/harness.hpp>
#include <ops/programs.hpp>
#include <ops/schedule_cases.hpp>

#include <complex>
#include <cstdint>
#include <numeric>

namespace weft::test {

struct Hypot {
  template <class T>
  KOKKOS_FUNCTION T operator()(T a, T b) const {
    return std::hypot(a, b);
  }
};

struct Blend {
  KOKKOS_FUNCTION float operator()(bool first, float a, float b, float weight) const { return first ? weight * a : b; }
};

/// It has no value for 0, and on a CPU ends the program.
struct Quotient {
  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t a, std::int64_t b) const {
    if (b == 0) Kokkos::abort("a functor saw a value that is not in the data");
    return a / b;
  }
};

/// A GPU scans 32 floats a lane at a time.
template <class On>
void check_moved_columns() {
  constexpr auto program = [](auto x, auto index, auto first) {
    using reference::cast;
    auto e = exp(x);
    return std::tuple{cumsum(e),
                      cummax(x),
                      columns(cummin(x) + e, first, first + 1),
                      hstack(row_sum(e), x, 3),
                      take_along_row(e, cast<std::int64_t>(index)),
                      take_along_row(x, row_argmin(e))};
  };
  for (const Index n : {1, 3, 4, 5, 127, 128, 129, 700, 2047, 2049, 9000}) {
    const Index m = std::min<Index>(rows_for<On>(n), has_gpu ? 3000 : 19);
    const auto reach = static_cast<double>(n);
    expect_right<float, On>(n % 2 == 0 ? Layout::row_major : Layout::strided, program, matrix(m, n, 1),
                            matrix(m, 37, 2, -reach, reach), n / 2);
  }
}

/// Taking one element from each row of an argument leaves a pass its `schedule`.
template <class On>
void check_picked_elements(const testing::Matcher<std::string>& schedule) {
  constexpr auto program = [](auto x, auto index) {
    using reference::cast;
    auto picked = take_along_row(x, per_row(cast<std::int64_t>(index)));
    return std::tuple{x - picked, col_sum(x * picked)};
  };
  for (const Index n : {1, 3, 129, 4100, has_gpu ? 131073 : 16385}) {
    const Index m = rows_for<On>(n);
    const auto reach = static_cast<double>(n);
    const auto x = matrix(m, n, 1);
    const auto index = vector(m, 2, -reach, reach);
    expect_right<double, On>(program, x, index);
    if (n < 1000 || has_gpu) expect_right<double, On>(Layout::column_major, program, x, index);
    if (n < 1000) expect_right<double, On>(Layout::strided, program, x, index);

    const auto X = tensor<double, typename On::Space>(x);
    const auto I = tensor<double, typename On::Space>(index);
    const Tensor<double, 2, typename On::Space> sums("sums", 1, n);
    if (n == 3) {
      EXPECT_THAT(On::explain(program, X, I), schedule);
    }
    On::run(program, into(X, sums), X, I);
    EXPECT_TRUE(all_close(X, std::get<0>(program(x, index)))) << "in place, at width " << n;
  }
}

template <class On>
void check_functors() {
  constexpr auto program = [](auto x, auto y) {
    return std::tuple{weft::map(Blend{}, x > y, x, y, 0.5), x / row_reduce(Hypot{}, row_reduce(Hypot{}, x, 0), 0)};
  };
  for (const Index n : {1, 7, 64, 1001, 40000}) {
    const auto x = matrix(rows_for<On>(n), n, 1), y = matrix(1, n, 2);
    const auto [blended, unit] =
        On::run(program, tensor<float, typename On::Space>(x), tensor<float, typename On::Space>(y));
    EXPECT_TRUE(all_close(blended, where(x > y, 0.5 * x, y)));
    EXPECT_TRUE(all_close(unit, x / sqrt(row_sum(x * x))));
  }
}

template <class On>
void check_functors_see_only_the_data() {
  using Space = typename On::Space;
  constexpr auto program = [](auto x, auto w, auto d, auto v, auto n) {
    auto scale = per_row(weft::map(Quotient{}, 6, d)) * row_reduce(Hypot{}, v, 0);
    return matmul(x * weft::map(Quotient{}, 60, n - col_index(x)), w) * scale;
  };
  constexpr auto by_shared_row = [](auto x, auto v) { return x * row_reduce(Hypot{}, v, 0); };
  for (const Index k : {3, 20}) {
    const auto x = matrix(17, 5, 1), w = matrix(5, k, 2);
    const auto X = tensor<double, Space>(x);
    const Tensor<double, 1, Space> v("v", {0, 3, 0, -4, 0});
    const auto d = tensor<std::int64_t, Space>(vector(17, 3, 2, 2.5));
    EXPECT_TRUE(all_close(On::run(program, X, tensor<double, Space>(w), d, v, 5),
                          matmul(x * (60 / (5 - col_index(x))), w) * 15));
    EXPECT_TRUE(all_close(On::run(by_shared_row, X, v), x * 5));
  }
}

/// A pass that looks for the greatest element may have another schedule than the one that found its value.
template <class On>
void check_extremes_of_sums() {
  constexpr auto program = [](auto x) {
    auto s = programs::softmax(x);
    return std::tuple{argmax(s), sum(s == max(s))};
  };
  constexpr auto positions = [](auto x) {
    auto s = x * row_sum(x * 0 + 1);
    return std::tuple{argmax(s), argmin(s), argmax(s, Axis{0})};
  };
  // The first of equals wins, and the first NaN beats it. In row 3, the NaN spreads to every column.
  const Tensor<float, 2, typename On::Space> ties("ties",
                                                  {{1, 7, 2}, {7, -4, 2}, {-4, 7, 2}, {0, NAN, 0}, {NAN, 9, 0}});
  const auto [greatest, least, by_column] = On::run(positions, ties.slice(Range{0, 3}, all));
  EXPECT_EQ(greatest.item(), 1);
  EXPECT_EQ(least.item(), 4);
  EXPECT_THAT(to_vector(by_column), testing::ElementsAre(1, 0, 0));
  EXPECT_EQ(std::get<1>(On::run(positions, ties)).item(), 9);
  const auto scratch = [&](Index m) {
    const std::string text = On::explain(positions, ties.slice(Range{0, 1}, all).broadcast_to(m, 3));
    return std::stoll(text.substr(text.find(", ") + 2));
  };
  EXPECT_EQ(scratch(100'000'000), scratch(1'000'000'000));

  for (unsigned seed = 0; seed < 20; ++seed) {
    const auto x = matrix(9, 100, seed);
    const auto exact = programs::softmax(reference::Array(x)).values;
    const auto [position, count] = On::run(program, tensor<float, typename On::Space>(x));
    EXPECT_EQ(position.item(), std::ranges::max_element(exact) - exact.begin());
    EXPECT_EQ(count.item(), 1);
  }
}

/// Operands of rank 4 whose leading axes merge, or do not, against the reference on their expanded rows.
template <class On>
void check_stacks() {
  using Space = typename On::Space;
  constexpr auto program = [](auto a, auto b) { return std::tuple{programs::softmax(a * b), sum(a * b), sum(b)}; };
  const auto make = [](Order order, Index i, Index j, Index k, Index n) {
    return tensor<float, Space>(vector(i * j * k * n, static_cast<unsigned>(i + j))).reshape(i, j, k, n).clone(order);
  };
  const auto rows = [](const auto& t) {
    return values_of(t.clone(Order::row_major).reshape(t.extent(0) * t.extent(1) * t.extent(2), t.extent(3)));
  };
  const auto expect_total = [](float total, const reference::Array& terms) {
    EXPECT_LE(std::abs(total - sum(terms).values[0]), 2e-7 * sum(abs(terms)).values[0]);
  };
  for (const Index n : {3, 8, 100, has_gpu ? 20001 : 33}) {
    const auto a = make(Order::row_major, 3, 2, 5, n), by_columns = make(Order::column_major, 3, 2, 5, n);
    const auto shuffled = make(Order::row_major, 2, 5, 3, n).permute(2, 0, 1, 3);
    const auto padded = make(Order::row_major, 3, 4, 6, n + 1).slice(all, Range{3, -1, -2}, Range{1, 6}, Range{0, n});
    for (const auto& first : {a, by_columns}) {
      for (const auto& b :
           {a, by_columns, shuffled, padded, make(Order::row_major, 3, 1, 5, n), make(Order::row_major, 1, 2, 1, 1)}) {
        const auto [y, total, own_total] = On::run(program, first, b);
        const auto product = rows(first) * rows(b.broadcast_to(3, 2, 5, n));
        EXPECT_TRUE(all_close(rows(y), programs::softmax(product), tolerance<float>)) << On::explain(program, first, b);
        expect_total(total.item(), product);
        expect_total(own_total.item(), rows(b));
      }
    }
  }
  const auto [none, zero, own_total] =
      On::run(program, make(Order::row_major, 3, 0, 5, 4), make(Order::row_major, 3, 1, 1, 4));
  EXPECT_EQ(none.size(), 0);
  EXPECT_EQ(zero.item(), 0);
  expect_total(own_total.item(), vector(12, 4));
}

/// Two products in a chain with a reduction between them, and every kind of sink, over more than one block.
template <class On>
void check_gemm_blocks(Index m) {
  constexpr auto program = [](auto x, auto v, auto w) {
    auto h = programs::softmax(matmul(x, v));
    auto r = matmul(h, w) - x * row_index(x) / 4096;
    return std::tuple{r, matmul(transpose(x), h), matmul(transpose(h), r), col_max(h), sum(r * r)};
  };
  for (const Layout layout : layouts) {
    const Index rows = layout == Layout::row_major || layout == Layout::column_major ? m : 17;
    const auto x = matrix(rows, 21, 1), v = matrix(21, 18, 2), w = matrix(18, 21, 3);
    expect_right<double, On>(layout, program, x, v, w);
  }
  using Matrix = Tensor<double, 2, typename On::Space>;
  const auto x = matrix(40, 300, 1), v = matrix(300, 41, 2), w = matrix(41, 300, 3);
  const Matrix X = tensor<double, typename On::Space>(x), V = tensor<double, typename On::Space>(v),
               W = tensor<double, typename On::Space>(w);
  EXPECT_THAT(On::explain(program, X, V, W), takes_gemm_if_any<On>());

  // The sum across rows must see X as it was before the pass overwrote it.
  const auto expected = program(reference::Array(x), reference::Array(v), reference::Array(w));
  const Matrix gradient("gradient", 300, 41), third("", 41, 300), fourth("", 1, 41), fifth("", 1, 1);
  On::run(program, into(X, gradient, third, fourth, fifth), X, V, W);
  EXPECT_TRUE(all_close(X, std::get<0>(expected)));
  EXPECT_TRUE(all_close(gradient, std::get<1>(expected)));
}

template <class On>
void check_short_types() {
  using Space = typename On::Space;
  constexpr auto program = [](auto h, auto b, auto i) {
    return std::tuple{h - row_mean(h), b * 3, i * i, row_sum(i), row_max(i > 0), h + b};
  };
  for (const Index n : {5, 64, 1001}) {
    const Index m = rows_for<On>(n * 8);
    const auto x = tensor<double, Space>(matrix(m, n, 1, -100, 100));
    const auto H = astype<Half>(x);
    const auto B = astype<BFloat16>(x);
    const auto I = astype<std::int8_t>(x);
    const auto [centred, tripled, squares, sums, any, both] = On::run(program, H, B, I);
    testing::StaticAssertTypeEq<decltype(both), const Tensor<float, 2, Space>>();
    const auto h = values_of(H), b = values_of(B), i = values_of(I);
    EXPECT_TRUE(all_close(values_of(centred), h - row_mean(h), 0x1p-11));
    EXPECT_TRUE(all_close(values_of(tripled), b * 3, 0x1p-8));
    EXPECT_TRUE(all_close(both, h + b));
    const auto wrapped = apply(i, i, [](auto p, auto q) { return static_cast<std::int8_t>(static_cast<int>(p * q)); });
    EXPECT_EQ(values_of(squares).values, wrapped.values);
    EXPECT_EQ(values_of(sums).values, row_sum(i).values);
    EXPECT_EQ(values_of(any).values, row_max(i > 0).values);
  }
}

template <class C, class Space>
reference::Array part_of(const Tensor<C, 2, Space>& t, bool imaginary) {
  reference::Array values({t.extent(0), t.extent(1)}, std::vector<reference::Real>(t.size()));
  std::ranges::transform(to_vector(t), values.values.begin(), [=](C c) { return imaginary ? c.imag() : c.real(); });
  return values;
}

/// The numbers are std::complex, at an address that Kokkos::complex could not have.
template <class On>
void check_complex() {
  using Space = typename On::Space;
  using C = std::complex<double>;
  constexpr auto program = [](auto z, auto factor) {
    return std::tuple{z * factor - row_mean(z), col_sum(z * conj(z)), sum(z)};
  };
  for (const Index n : {1, 2, 65, 513, 6000}) {
    const Index m = rows_for<On>(n * 8);
    const auto re = matrix(m, n, 1), im = matrix(m, n, 2);
    const Tensor<double, 1, Space> parts("parts", 2 * m * n + 1);
    assign(parts.slice(Range{1, parts.size(), 2}).reshape(m, n), tensor<double, Space>(re));
    assign(parts.slice(Range{2, parts.size(), 2}).reshape(m, n), tensor<double, Space>(im));
    const Kokkos::View<const C**, Kokkos::LayoutRight, Space> z(
        reinterpret_cast<const C*>(parts.device_read().data() + 1), m, n);
    const auto [turned, squares, total] = On::run(program, z, C(0, 2));
    EXPECT_TRUE(all_close(part_of(turned, false), -2 * im - row_mean(re), 1e-14));
    EXPECT_TRUE(all_close(part_of(turned, true), 2 * re - row_mean(im), 1e-14));
    EXPECT_TRUE(all_close(part_of(squares, false), col_sum(re * re + im * im), 1e-14));
    EXPECT_NEAR(total.item().imag(), static_cast<double>(sum(im).values[0]), 1e-11);
  }
}

template <class On>
void check_complex_gemm(Index rows) {
  using Space = typename On::Space;
  using C = Kokkos::complex<float>;
  constexpr auto program = [](auto z, auto v) {
    auto h = matmul(z, v);
    return std::tuple{h, matmul(transpose(z), conj(h))};
  };
  const auto make = [](const Values<2>& re, const Values<2>& im, Order order) {
    Tensor<C, 2, Space> z("z", order, re.rows(), re.cols());
    const auto host = z.host_overwrite();
    for (Index e = 0; e < z.size(); ++e)
      host(e / re.cols(), e % re.cols()) = C(static_cast<float>(re.values[e]), static_cast<float>(im.values[e]));
    return z;
  };
  for (const auto& [m, order] : {std::pair{rows, Order::row_major}, {17, Order::column_major}}) {
    const auto a = matrix(m, 7, 1), b = matrix(m, 7, 2), c = matrix(7, 6, 3), d = matrix(7, 6, 4);
    const auto z = make(a, b, order), v = make(c, d, order);
    EXPECT_THAT(On::explain(program, z, v), takes_gemm_if_any<On>());
    const auto [h, gram] = On::run(program, z, v);
    const auto re = matmul(a, c) - matmul(b, d), im = matmul(a, d) + matmul(b, c);
    EXPECT_TRUE(all_close(part_of(h, false), re, tolerance<float>));
    EXPECT_TRUE(all_close(part_of(h, true), im, tolerance<float>));
    EXPECT_TRUE(all_close(part_of(gram, false), matmul(transpose(a), re) + matmul(transpose(b), im), tolerance<float>));
    EXPECT_TRUE(all_close(part_of(gram, true), matmul(transpose(b), re) - matmul(transpose(a), im), tolerance<float>));
  }
}

}  // namespace weft::test
