// The operators that the library holds compiled.
#include <ops/harness.hpp>
#include <ops/programs.hpp>
#include <support/recorder.hpp>

namespace weft::test {
namespace {

using reference::Array;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Array flat(const Array& a) { return {{a.rows() * a.cols()}, a.values}; }

template <class T>
void check_operators(Layout layout, Index m, Index n) {
  const auto x = matrix(m, n, 1, -5, 5), target = matrix(m, n, 2, 0, 1);
  const auto gain = vector(n, 3), bias = vector(n, 4);
  auto label = vector(m, 5, 0, static_cast<double>(n));
  for (auto& value : label.values) value = std::min<reference::Real>(std::floor(value), n - 1);
  const auto X = tensor<T>(x, layout);
  const auto G = tensor<T>(gain, layout), B = tensor<T>(bias);
  const Array lse = log(row_sum(exp(x))), centred = x - row_mean(x);

  EXPECT_TRUE(all_close(weft::softmax(X), exp(x - lse)));
  EXPECT_TRUE(all_close(values_of(weft::log_softmax(X)) + 1, x - lse + 1, tolerance<T>));
  EXPECT_TRUE(all_close(weft::logsumexp(X), flat(lse)));
  EXPECT_TRUE(all_close(weft::layer_norm(X), centred * rsqrt(row_var(x) + 1e-5)));
  EXPECT_TRUE(all_close(weft::layer_norm(X, G, B, 0.5), centred * rsqrt(row_var(x) + 0.5) * gain + bias));
  EXPECT_TRUE(all_close(weft::rms_norm(X, 0.5), x * rsqrt(row_mean(x * x) + 0.5)));
  EXPECT_TRUE(all_close(weft::rms_norm(X, G), x * rsqrt(row_mean(x * x) + 1e-5) * gain));
  EXPECT_TRUE(all_close(weft::normalize(X), x * rsqrt(row_sum(x * x))));
  EXPECT_TRUE(all_close(values_of(weft::cross_entropy(X, tensor<T>(target))) + 1, flat(row_sum(target * (lse - x))) + 1,
                        tolerance<T>));
  EXPECT_TRUE(all_close(values_of(weft::cross_entropy(X, tensor<std::int64_t>(label))) + 1,
                        flat(lse - take_along_row(x, per_row(label))) + 1, tolerance<T>));
}

TEST(ReadyMade, MatchTheReference) {
  for (const Index n : {1, 5, 33, 128, 1001, 4096, 16385, 40000}) {
    check_operators<float>(Layout::row_major, 7, n);
    check_operators<double>(Layout::row_major, 3, n);
  }
  for (const Layout layout : layouts) check_operators<float>(layout, 131, 20);
}

TEST(ReadyMade, TakeAnyRankAndHostArraysAndWriteInPlace) {
  const auto x = matrix(6, 5, 1);
  const auto X = tensor<float, Kokkos::HostSpace>(x);
  const Array expected = programs::softmax(Array(x)), lse = flat(log(row_sum(exp(x))));
  EXPECT_TRUE(all_close(weft::softmax(X.reshape(1, 2, 1, 3, 1, 5)).reshape(6, 5), expected));
  EXPECT_TRUE(all_close(weft::logsumexp(X.reshape(2, 3, 5)).reshape(6), lse));
  EXPECT_TRUE(all_close(weft::logsumexp(X.slice(0, all)), lse.values[0]));
  const Tensor<std::int64_t, 2, Kokkos::HostSpace> labels("labels", 2, 3);
  const Array loss = lse - flat(columns(x, 0, 1));
  EXPECT_TRUE(all_close(weft::cross_entropy(X.reshape(2, 3, 5), labels).reshape(6), loss));
  EXPECT_TRUE(all_close(weft::cross_entropy(X.slice(0, all), labels.slice(0, 0)), loss.values[0]));

  const Recorder recorder;
  weft::softmax(Kokkos::DefaultHostExecutionSpace(), into(X), X);
  EXPECT_THAT(recorder.kernels, ElementsAre("weft::fuse::pass"));
  EXPECT_TRUE(all_close(X, expected));
}

TEST(ReadyMade, CrossEntropyOfComputedLogitsNeedNotStream) {
  constexpr auto program = [](auto x, auto label) { return weft::cross_entropy(x / 2, label); };
  using Source = detail::TraceFor<decltype(program), Tensor<float, 2>, Tensor<Index, 1>>::Source;
  static_assert(detail::Planned<Source, false>::program.passes.back().two_widths);

  const auto x = matrix(5, 3, 1);
  const Values<1> label({{5}, {2, 0, 1, 1, 2}});
  const auto loss = Host::run(program, tensor<float, Host::Space>(x), tensor<Index, Host::Space>(label));
  EXPECT_TRUE(all_close(loss, flat(log(row_sum(exp(x / 2))) - take_along_row(x / 2, per_row(label)))));
}

TEST(ReadyMade, AreNotCompiledByTheCaller) {
  using namespace detail;
  const Stream stream = Kokkos::DefaultExecutionSpace();
  using Target = TargetOf<Kokkos::DefaultExecutionSpace>;
  using Affine =
      TraceFor<AffineLayerNorm, Kokkos::View<const float***>, Buffer<float>, Tensor<float, 1>, float>::Source;
  using Labels = TraceFor<LabelCrossEntropy, Tensor<double, 2>, Tensor<Index, 1>>::Source;
  EXPECT_EQ(&(KernelsOf<Target, Affine>::on(stream)), &kernels_in_library<AffineLayerNorm>(Type::float32, stream));
  EXPECT_EQ(&(KernelsOf<Target, Labels>::on(stream)), &kernels_in_library<LabelCrossEntropy>(Type::float64, stream));
}

TEST(ReadyMade, SurviveExtremes) {
  const auto X = tensor<float>(matrix_of(4, 2, {-inf, -inf, inf, 0, 1e30F, 1e30F, -inf, 2}));
  EXPECT_THAT(values_of(weft::logsumexp(X)).values, ElementsAre(-inf, inf, 1e30F, 2));
  EXPECT_THAT(values_of(weft::logsumexp(Tensor<float, 2>("X", 2, 0))).values, ElementsAre(-inf, -inf));
  EXPECT_EQ(weft::normalize(Tensor<float, 2>("X", 2, 0)).extent(0), 2);
  const auto target = tensor<float>(matrix_of(1, 2, {0, 1}));
  EXPECT_THAT(values_of(weft::cross_entropy(X.slice(Range{3, 4}, all), target)).values, ElementsAre(0));
  EXPECT_TRUE(all_close(weft::normalize(tensor<float>(matrix_of(3, 2, {3e25, 4e25, 3e-25, -4e-25, 0, 0}))),
                        {{3, 2}, {0.6, 0.8, 0.6, -0.8, 0, 0}}));
}

TEST(ReadyMade, RefuseBadLabelsAndShapesBeforeWriting) {
  const Tensor<float, 2> X("X", 2, 3);
  const Tensor<float, 1> loss("loss", {7, 7});
  using Labels = Tensor<std::int64_t, 1>;
  EXPECT_THAT(
      [&] {
        weft::cross_entropy(into(loss), X, Labels("labels", {0, 3}));
      },
      ThrowsMessage<RangeError>(HasSubstr("cross_entropy of 'X' of shape (2, 3): the index 3")));
  EXPECT_THROW(weft::cross_entropy(into(loss), X, Labels("labels", {-1, 0})), RangeError);
  EXPECT_THROW(weft::cross_entropy(X.slice(0, all), Labels("labels", {5, 0}).slice(0)), RangeError);
  EXPECT_THROW(weft::cross_entropy(into(loss), X, Labels("labels", 3)), ShapeError);
  EXPECT_THROW(weft::cross_entropy(into(loss), X, per_row(loss)), ShapeError);
  EXPECT_THAT(to_vector(loss), ElementsAre(7, 7));
  EXPECT_THAT([&] { weft::rms_norm(X, loss); },
              ThrowsMessage<ShapeError>(testing::ContainsRegex("shape .2, 3. and 'loss' of shape .2,.")));
}

// A CPU stores a result of this size past its cache if it is aligned, and each half of it as usual.
TEST(ReadyMade, GivesALargeResultTheBitsOfItsHalves) {
  for (const auto& [n, offset] : {std::pair<Index, Index>{1008, 0}, {1008, 1}, {1001, 0}}) {
    const auto x = arange<float>(static_cast<double>(16801 * n)).reshape(16801, n) % 13;
    const auto whole = zeros<float>({x.size() + offset}).slice(Range{offset, x.size() + offset}).reshape(16801, n);
    softmax(into(whole), x);
    for (const Range rows : {Range{0, 8400}, Range{8400, 16801}}) {
      const auto half = whole.slice(rows, all).clone();
      softmax(into(whole.slice(rows, all)), x.slice(rows, all));
      EXPECT_TRUE(array_equal(whole.slice(rows, all), half));
    }
    EXPECT_EQ(x.slice(16800, n - 1).item(), std::fmod(static_cast<float>(x.size() - 1), 13.0F));
  }
}

}  // namespace
}  // namespace weft::test
