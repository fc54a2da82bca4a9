// Kinds of operand, shared memory, mirrors and errors.
#include <blas/sample.hpp>

#include <weft/core/assign.hpp>
#include <weft/core/error.hpp>

#include <array>
#include <functional>

namespace weft::test {
namespace {

using Doubles = std::vector<double>;

Tensor<double, 1> vector_of(const Doubles& values) { return Tensor<double, 1>(Buffer<double>("values", values)); }

Doubles values_of(const Tensor<double, 1>& tensor) {
  const double* const data = tensor.host_read().data();
  return {data, data + tensor.size()};
}

/// The message of the E that `call` throws.
template <class E>
std::string refusal(const std::function<void()>& call) {
  try {
    call();
  } catch (const E& error) {
    return error.what();
  }
  return "none";
}

TEST(Operands, EveryKindOfVectorIsTaken) {
  const Tensor<double, 2> matrix("matrix", {{0, 1}, {0, 2}, {0, 3}});
  const Tensor<const double, 1> column = matrix.slice(all, 1);
  const Buffer<double> buffer("buffer", 3);
  const Kokkos::View<double**, Kokkos::LayoutLeft> view("view", 2, 3);
  const auto row = Kokkos::subview(view, 1, Kokkos::ALL);
  const Kokkos::View<double> scalar("scalar");

  blas::axpy(2, column, buffer);
  blas::axpy(3, buffer, row);
  EXPECT_EQ(buffer.host_read()[2], 6);
  blas::dot(into(scalar), row, column);
  blas::scal(scalar, buffer);
  EXPECT_EQ(buffer.host_read()[0], 2 * 84);
  EXPECT_EQ(blas::nrm2(Kokkos::subview(view, 0, Kokkos::ALL)), 0);
}

TEST(Operands, HostArraysOfStdComplexNeedOnlyTheirOwnAlignment) {
  using C = std::complex<double>;
  using View = PointerView<C, Kokkos::HostSpace>;
  for (const Index n : {Index{3}, long_length}) {
    Doubles parts(2 * n + 1, 1);
    const View x(reinterpret_cast<C*>(parts.data() + 1), n);
    const Buffer<ComplexDouble, Kokkos::HostSpace> y("y", n);
    blas::axpy(C(0, 2), x, y);
    blas::scal(ComplexDouble(0, 1), x);
    EXPECT_EQ(blas::dotc(x, y), C(4.0 * static_cast<double>(n)));
    EXPECT_EQ(x[n - 1], C(-1, 1));
#ifdef KOKKOS_ENABLE_SERIAL
    blas::scal(Kokkos::Serial(), 2, x);
    EXPECT_EQ(blas::asum(Kokkos::Serial(), x), 4 * n);
#endif
  }
}

TEST(Operands, OnlyWhatTheHostReadsIsCopiedThere) {
  const Buffer<double> x("x", {1, 2, 3}, Mirror::separate), y("y", {4, 5, 6}, Mirror::separate);
  blas::swap(x, y);
  EXPECT_EQ(blas::dot(x, y), 32);
  EXPECT_EQ(x.transfers().bytes_to_host + y.transfers().bytes_to_host, 0);
  EXPECT_EQ(x.host_read()[0], 4);
  EXPECT_EQ(y.host_read()[0], 1);

  // The old values of a target are not uploaded either.
  y.host_write()[0] = 9;
  const Index uploaded = y.transfers().bytes_to_device;
  blas::copy(x, y);
  EXPECT_EQ(y.transfers().bytes_to_device, uploaded);
  EXPECT_EQ(y.host_read()[0], 4);
}

TEST(Operands, InputsThatOverlapTheOutputAreReadFirst) {
  for (const Index n : {Index{5}, long_length}) {
    Sample<double> x(n, 1);
    Doubles old(n);
    const auto step = [&](const std::function<void(PointerView<double>)>& call,
                          const std::function<double(Index)>& value) {
      for (Index i = 0; i < n; ++i) old[i] = narrow<double>(x[i]);
      call(x.view());
      for (Index i = 0; i < n; ++i) x[i] = value(i);
      return x.agrees();
    };
    const Range head{0, n - 1}, tail{1, n};
    const auto first = [](PointerView<double> v) { return Kokkos::View<double>(v.data()); };
    EXPECT_TRUE(step([&](auto v) { blas::axpy(2, v.slice(head), v.slice(tail)); },
                     [&](Index i) { return old[i] + (i > 0 ? 2 * old[i - 1] : 0); }));
    EXPECT_TRUE(step([&](auto v) { blas::copy(v.reversed(), v); }, [&](Index i) { return old[n - 1 - i]; }));
    EXPECT_TRUE(step([&](auto v) { blas::axpy(2, v, v); }, [&](Index i) { return 3 * old[i]; }));
    EXPECT_TRUE(step([&](auto v) { blas::axpby(2, v, 3, v); }, [&](Index i) { return 5 * old[i]; }));
    EXPECT_TRUE(step([&](auto v) { blas::axpy(1, PointerView<double>(v.data(), n, 0), v); },
                     [&](Index i) { return old[i] + old[0]; }));
    EXPECT_TRUE(step([&](auto v) { blas::scal(first(v), v); }, [&](Index i) { return old[i] * old[0]; }));
    EXPECT_TRUE(step([&](auto v) { blas::swap(v, v); }, [&](Index i) { return old[i]; }));
    const double product = blas::dot(x.view(), x.view());
    EXPECT_TRUE(
        step([&](auto v) { blas::dot(into(first(v)), v, v); }, [&](Index i) { return i == 0 ? product : old[i]; }));
  }
}

TEST(Operands, AnOutputAtStrideZeroFollowsTheLoopEvenWithinItsInput) {
  Sample<double> x(std::vector<Wide>{1, 2, 3});
  blas::axpy(1, x.view(), PointerView<double>(x.view().data() + 1, 3, 0));
  EXPECT_TRUE(x.holds({1, 9, 3}));  // 2 + 1, then 3 + 3, then 6 + 3.
}

TEST(Operands, OutputsMayInterleaveButNotOverlap) {
  const auto x = vector_of({1, 2, 3, 4});
  const auto head = x.slice(Range{0, 3}), tail = x.slice(Range{1, 4});
  const auto one = x.slice(0), two = x.slice(1), three = x.slice(2);
  EXPECT_EQ(refusal<OverlapError>([&] { blas::swap(head, tail); }),
            R"(weft::blas::swap: the outputs "values" of shape (3,) and "values" of shape (3,) share memory)");
  EXPECT_THROW(blas::rot(x, x, 0.6, 0.8), OverlapError);
  EXPECT_THROW(blas::swap(PointerView<double>(x.device_write().data() + 1, 4, 0), x), OverlapError);
  EXPECT_THROW(blas::rotm(head, tail, Doubles{-1, 1, 2, 3, 4}), OverlapError);
  EXPECT_THROW(blas::rotg(one, two, three, one), OverlapError);
  const auto param = vector_of(Doubles(5));
  EXPECT_THROW(blas::rotmg(one, two, two, three, param), OverlapError);
  blas::swap(x.slice(Range{0, 4, 2}), x.slice(Range{1, 4, 2}));
  EXPECT_EQ(values_of(x), (Doubles{2, 1, 4, 3}));
}

TEST(Operands, UnequalLengthsAreRefusedBeforeAnyWrite) {
  const Buffer<float> p("p", {1, 2, 3, 4}), q("q", {5, 6, 7});
  const auto s = in_tensor(9.0F);
  const std::pair<std::string, std::function<void()>> calls[] = {
      {"dot", [&] { blas::dot(into(s), p, q); }}, {"dotc", [&] { blas::dotc(p, q); }},
      {"dsdot", [&] { blas::dsdot(p, q); }},      {"sdsdot", [&] { blas::sdsdot(into(s), 1, p, q); }},
      {"copy", [&] { blas::copy(p, q); }},        {"swap", [&] { blas::swap(p, q); }},
      {"axpy", [&] { blas::axpy(0, p, q); }},     {"axpby", [&] { blas::axpby(1, p, 2, q); }},
      {"rot", [&] { blas::rot(p, q, 0, 1); }},    {"rotm", [&] { blas::rotm(p, q, std::array<float, 5>{-2}); }},
  };
  for (const auto& call : calls) {
    EXPECT_EQ(refusal<ShapeError>(call.second),
              "weft::blas::" + call.first + R"(: x "p" has length 4, but y "q" has length 3)");
  }
  EXPECT_THAT(std::vector(p.host_read().data(), p.host_read().data() + 4), testing::ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(std::vector(q.host_read().data(), q.host_read().data() + 3), testing::ElementsAre(5, 6, 7));
  EXPECT_EQ(s.item(), 9);
}

TEST(Operands, ABadParamIsRefused) {
  const auto x = vector_of({1, 2}), y = vector_of({3, 4});
  EXPECT_EQ(refusal<ShapeError>([&] {
              blas::rotm(x, y, vector_of({-1, 1, 2, 3}));
            }),
            R"(weft::blas::rotm: param "values" has length 4, but needs 5)");
  EXPECT_THAT(refusal<RangeError>([&] {
                blas::rotm(x, y, Doubles{0.5, 1, 2, 3, 4});
              }),
              testing::HasSubstr("has flag 0.5"));
  const auto param = vector_of(Doubles(5));
  assign(param, 2);  // On a GPU, the host has not seen this.
  EXPECT_THAT(refusal<RangeError>([&] { blas::rotm(x, y, param); }), testing::HasSubstr("has flag 2"));
  const auto too_long = vector_of(Doubles(6));
  EXPECT_THROW(blas::rotmg(x.slice(0), x.slice(1), y.slice(0), y.slice(1), too_long), ShapeError);
  EXPECT_EQ(values_of(x), (Doubles{1, 2}));
  EXPECT_EQ(values_of(y), (Doubles{3, 4}));
}

}  // namespace
}  // namespace weft::test
