// How programs are traced and cut into passes, and that what is planned is what is launched.
#include <ops/harness.hpp>
#include <ops/programs.hpp>
#include <support/recorder.hpp>

#include <string>
#include <typeinfo>

namespace weft::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr const char* pass = "weft::fuse::pass";
constexpr const char* merge = "weft::fuse::merge";

/// The kernels of a second call, when the mirrors are current.
template <class Call>
std::vector<std::string> kernels_of(Call call) {
  call();
  const Recorder recorder;
  call();
  return recorder.kernels;
}

template <int Count>
struct ChainedNorms {
  template <class X>
  constexpr auto operator()(X x) const {
    for (int i = 0; i < Count; ++i) x = programs::normalise(x);
    return x;
  }
};

template <int Count>
using ChainPlan =
    detail::Planned<typename detail::Caller<detail::Cpu, ChainedNorms<Count>, Tensor<float, 2>>::Source, true>;

template <class F, class... A>
using NameFor = typename detail::Naming<
    typename detail::Encode<detail::Planned<typename detail::TraceFor<F, A...>::Source, true>, 0>::Type>::Name;

template <class F, class T>
using NameOfPass = NameFor<F, Tensor<T, 2>>;

template <int Factor>
struct Times {
  KOKKOS_FUNCTION float operator()(float x) const { return Factor * x; }
};

template <int Factor>
struct MapTimes {
  constexpr auto operator()(auto x) const { return weft::map(Times<Factor>{}, x); }
};

struct Doubled {
  constexpr auto operator()(auto x) const { return x + x; }
};

struct RowDots {
  constexpr auto operator()(auto x, auto y) const { return row_sum(x * y); }
};

TEST(Planner, APassHasAShortNameOfItsOwn) {
  // These have the same steps, but the rows of the first read one matrix again and again.
  static_assert(!std::is_same_v<NameFor<RowDots, Tensor<float, 3>, Tensor<float, 2>>,
                                NameFor<RowDots, Tensor<float, 3>, Tensor<float, 3>>>);
  EXPECT_LT(std::string(typeid(NameOfPass<ChainedNorms<5>, float>).name()).size(), 60);
  static_assert(!std::is_same_v<NameOfPass<MapTimes<2>, float>, NameOfPass<MapTimes<3>, float>>);
  static_assert(
      !std::is_same_v<NameOfPass<Doubled, Kokkos::complex<float>>, NameOfPass<Doubled, Kokkos::complex<double>>>);
}

TEST(Planner, FiveChainedLayerNormsHaveLinearSize) {
  constexpr int nodes_per_norm = ChainPlan<2>::nodes.size - ChainPlan<1>::nodes.size;
  EXPECT_EQ(nodes_per_norm, 27);  // Seven, and those of the careful variance.
  EXPECT_EQ(ChainPlan<5>::nodes.size, ChainPlan<1>::nodes.size + 4 * nodes_per_norm);
  EXPECT_EQ(ChainPlan<5>::steps.size, ChainPlan<1>::steps.size + 4 * nodes_per_norm);

  const auto x = matrix(7, 45, 1);
  expect_right<float>(ChainedNorms<5>{}, x);
  const auto X = tensor<float>(x);
  EXPECT_THAT(kernels_of([&] { fuse(ChainedNorms<5>{})(X); }), ElementsAre(pass));
}

TEST(Planner, SumsAcrossRowsAreOnePassAndOneMerge) {
  const auto X = tensor<double>(matrix(500, 12, 1));
  const auto y = tensor<double>(vector(500, 2)), v = tensor<double>(vector(12, 3));
  EXPECT_THAT(kernels_of([&] { fuse(programs::svm)(X, y, v); }), ElementsAre(pass, merge));

  const auto P = tensor<double>(matrix(500, 3, 4)), V = tensor<double>(matrix(12, 3, 5), Layout::column_major);
  EXPECT_THAT(kernels_of([&] { fuse(programs::multinomial_hessian)(X, P, V); }), ElementsAre(pass, merge));
  // The streaming schedule first makes the columns of a row-major side matrix dense.
  const auto by_rows = tensor<double>(matrix(12, 3, 5));
  EXPECT_THAT(kernels_of([&] { fuse(programs::multinomial_hessian)(X, P, by_rows); }), Contains(pass).Times(1));
}

TEST(Planner, WhatCannotFuseTakesTheFewestPasses) {
  constexpr auto standardise = [](auto x) { return std::tuple{(x - col_mean(x)) / (max(x) - min(x)), col_mean(x)}; };
  const auto x = matrix(70, 9, 1);
  expect_right<double>(standardise, x);
  const auto X = tensor<double>(x);
  EXPECT_THAT(kernels_of([&] { fuse(standardise)(X); }), ElementsAre(pass, merge, pass));
  EXPECT_THAT(fuse(standardise).explain(X), StartsWith("2 passes"));
}

TEST(Planner, ExplainsWithoutRunning) {
  const auto X = tensor<double>(matrix(500, 12, 1));
  const auto y = tensor<double>(vector(500, 2)), v = tensor<double>(vector(12, 3));
  const Recorder recorder;
  const std::string text = fuse(programs::svm).explain(X, y, v);
  EXPECT_THAT(text, StartsWith("1 pass"));
  EXPECT_THAT(text, HasSubstr("500 rows of 12"));
  EXPECT_THAT(text, HasSubstr(has_gpu ? "in registers" : "SIMD"));
  EXPECT_THAT(text, HasSubstr("reads 52096 bytes, writes 104 bytes"));  // 8 (6000 + 500 + 12) and 8 (12 + 1)
  EXPECT_THAT(recorder.kernels, IsEmpty());
  EXPECT_THAT(recorder.allocations, IsEmpty());
  EXPECT_EQ(X.transfers().bytes_to_device, 0);
}

TEST(Planner, ARepeatedCallWithIntoAllocatesNothing) {
  const auto X = tensor<double>(matrix(500, 12, 1));
  const auto y = tensor<double>(vector(500, 2)), v = tensor<double>(vector(12, 3));
  const Tensor<double, 1> gradient("gradient", 12);
  const Tensor<double, 0> loss("loss");
  fuse(programs::svm)(into(gradient, loss), X, y, v);
  const Recorder recorder;
  fuse(programs::svm)(into(gradient, loss), X, y, v);
  EXPECT_THAT(recorder.allocations, IsEmpty());
  EXPECT_THAT(recorder.kernels, ElementsAre(pass, merge));
}

TEST(Planner, DifferentLiteralsAreNotMerged) {
  constexpr auto program = fuse([](auto x) { return row_sum(2 * x) - row_sum(3 * x); });
  EXPECT_THAT(values_of(program(tensor<double>(matrix_of(1, 2, {1, 1})))).values, ElementsAre(-2));
}

TEST(Planner, AProgramCalledInsideAnotherIsInlined) {
  static constexpr auto softmax = fuse(programs::softmax);
  constexpr auto backward = fuse([](auto x, auto y) {
    auto g = softmax(x) * y;
    g -= softmax(x) * row_sum(g);
    return g;
  });
  const auto x = matrix(9, 21, 1), y = matrix(9, 21, 2);
  const auto X = tensor<double>(x), Y = tensor<double>(y);
  const auto s = programs::softmax(reference::Array(x));
  EXPECT_TRUE(all_close(backward(X, Y), s * y - s * row_sum(s * y)));
  EXPECT_THAT(kernels_of([&] { backward(X, Y); }), ElementsAre(pass));
}

}  // namespace
}  // namespace weft::test
