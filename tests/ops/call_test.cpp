// What a call takes and gives: Views, streams, layouts, `into`, and errors.
#include <ops/harness.hpp>
#include <ops/programs.hpp>
#include <support/capture.hpp>
#include <support/streams.hpp>

#include <future>
#include <set>

namespace weft::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Matrix = Tensor<double, 2>;
using Vector = Tensor<double, 1>;

constexpr auto softmax = fuse(programs::softmax);
constexpr auto svm = fuse(programs::svm);

reference::Array softmax_of(const reference::Array& x) { return programs::softmax(x); }

template <class Layout>
void check_view() {
  const auto x = matrix(37, 10, 1);
  const Kokkos::View<double**, Layout> in("in", 37, 10), out("out", 37, 10);
  const auto host = Kokkos::create_mirror_view(in);
  for (int e = 0; e < 370; ++e) host(e / 10, e % 10) = static_cast<double>(x(e / 10, e % 10));
  Kokkos::deep_copy(in, host);

  const Matrix result = softmax(Kokkos::View<const double**, Layout>(in));
  EXPECT_TRUE(all_close(result, softmax_of(x)));
  EXPECT_EQ(result.stride(0), static_cast<Index>(in.stride(0)));  // the first input's layout

  softmax(into(out), in);
  Kokkos::deep_copy(host, out);
  const auto expected = result.host_read();
  for (int e = 0; e < 370; ++e) EXPECT_EQ(host(e / 10, e % 10), expected(e / 10, e % 10));
}

TEST(Call, TakesKokkosViews) {
  check_view<Kokkos::LayoutRight>();
  check_view<Kokkos::LayoutLeft>();
}

TEST(Call, TakesBuffersAndPointerViews) {
  const Buffer<double> buffer("buffer", 5);
  const auto host = buffer.host_write();
  for (int i = 0; i < 5; ++i) host[i] = i + 1;
  EXPECT_EQ(weft::matmul(buffer, buffer).item(), 55);
  const PointerView<const double> reversed(buffer.device_read().data() + 4, 5, -1);
  EXPECT_EQ(weft::matmul(buffer, reversed).item(), 35);
}

TEST(Call, IsOrderedBetweenStreams) {
  const auto x = matrix(300, 200, 1);
  const Matrix X = tensor<double>(x), Y("Y", 300, 200);
  const auto first = new_instance(), second = new_instance();
  softmax(first, into(Y), Y);  // A kernel's first launch may wait for the whole device.
  X.device_read(first);
  keep_busy(first);
  softmax(first, into(Y), X);
  EXPECT_TRUE(all_close(softmax(second, Y), softmax_of(softmax_of(x))));
}

TEST(Call, GivesTheSameBitsEachTime) {
  const Matrix X = tensor<double>(matrix(20001, 10, 1));
  const Vector y = tensor<double>(vector(20001, 2)), v = tensor<double>(vector(10, 3));
  const auto expected = values_of(std::get<0>(svm(X, y, v))).values;
  for (int i = 0; i < 5; ++i) EXPECT_EQ(values_of(std::get<0>(svm(X, y, v))).values, expected);
}

TEST(Call, ThreadsMayShareTheirInputs) {
  const Matrix X = tensor<double>(matrix(20001, 10, 1));
  const Vector y = tensor<double>(vector(20001, 2)), v = tensor<double>(vector(10, 3));
  const auto gradient_on = [&](const Exec& exec) { return values_of(std::get<0>(svm(exec, X, y, v))); };
  auto first = std::async(std::launch::async, gradient_on, new_instance());
  auto second = std::async(std::launch::async, gradient_on, new_instance());
  // The main thread may have more threads to work with than the others.
  const auto expected = gradient_on(Exec()), found = first.get();
  EXPECT_TRUE(all_close(found, expected, tolerance<double>));
  EXPECT_EQ(second.get().values, found.values);
}

// Such a kernel is too large for the arguments of a launch.
TEST(Call, ThreadsMayPassManyArraysOnOneInstance) {
  const auto of_many = [](auto program, const auto& x, const auto&... first) {
    return [&]<int... I>(std::integer_sequence<int, I...>) { return program(first..., (static_cast<void>(I), x)...); }
    (std::make_integer_sequence<int, 26>{});
  };
  const auto repeated = [&](auto program, double value) {
    const Tensor<double, 3> x = full({2, 3, 5}, value);
    std::set<double> found;
    for (int i = 0; i < 200; ++i) {
      for (const double element : to_vector(of_many(program, x))) found.insert(element);
    }
    return found;
  };
  constexpr auto add = fuse([](auto... x) { return (x + ...); });
  auto total = std::async(std::launch::async, repeated, add, 1);
  EXPECT_THAT(repeated(fuse([](auto... x) { return (x * ...); }), 2), testing::ElementsAre(1 << 26));
  EXPECT_THAT(total.get(), testing::ElementsAre(26));

#ifdef KOKKOS_ENABLE_CUDA
  const Exec exec = new_instance();
  const Tensor<double, 3> x(exec, "x", 2, 3, 5), y(exec, "y", 2, 3, 5);
  const auto call = [&] { of_many(add, x, exec, into(y)); };
  EXPECT_THAT([&] { Captured(exec, call); }, ThrowsMessage<Error>(HasSubstr("so many arrays")));
#endif
}

TEST(Into, WritesOnlyTheElementsOfItsOutput) {
  for (const Index n : {7, 8, 100}) {
    const auto x = matrix(5, n, 1);
    const Matrix whole("whole", 7, n + 4);
    const Matrix part = whole.slice(Range{1, 6}, Range{2, n + 2});
    softmax(into(part), tensor<double>(x));
    EXPECT_TRUE(all_close(part, softmax_of(x)));
    EXPECT_EQ(std::ranges::count(values_of(whole).values, 0), whole.size() - part.size());
  }
}

TEST(Into, IgnoresAxesOfExtentOne) {
  const auto x = matrix(6, 4, 1);
  const auto y = vector(6, 2), v = vector(4, 3);
  const Tensor<double, 3> gradient("gradient", 1, 4, 1);
  const Matrix loss("loss", 1, 1);
  svm(into(gradient, loss), tensor<double>(x), tensor<double>(y), tensor<double>(v));
  const auto [expected_gradient, expected_loss] =
      programs::svm(reference::Array(x), reference::Array(y), reference::Array(v));
  EXPECT_TRUE(all_close(gradient.reshape(4), expected_gradient));
  EXPECT_TRUE(all_close(loss.reshape(), expected_loss));
}

TEST(Into, ActsAsIfAllInputsWereReadFirst) {
  const auto x = matrix(150, 150, 1);
  const auto expected = softmax_of(x);

  const Matrix same = tensor<double>(x);
  EXPECT_THAT(softmax.explain(into(same), same), Not(HasSubstr("copy")));
  softmax(into(same), same);
  EXPECT_TRUE(all_close(same, expected));

  const Matrix flipped = tensor<double>(x);
  EXPECT_THAT(softmax.explain(into(flipped.transposed()), flipped), HasSubstr("copy"));
  softmax(into(flipped.transposed()), flipped);
  EXPECT_TRUE(all_close(flipped.transposed(), expected));

  const Matrix tall("tall", 151, 150);
  const Matrix top = tall.slice(Range{0, 150}, all), bottom = tall.slice(Range{1, 151}, all);
  assign(top, tensor<double>(x));
  softmax(into(bottom), top);
  EXPECT_TRUE(all_close(bottom, expected));
}

TEST(Into, SeveralOutputsMayReplaceTheirInputs) {
  // The second result needs both old values, and the last pass needs the old `b`.
  constexpr auto program = [](auto a, auto b, auto c) { return std::tuple{a + b, a - b, c + sum(a) * b}; };
  const auto a = vector(3000, 1), b = vector(3000, 2), c = vector(3000, 3);
  const Vector A = tensor<double>(a), B = tensor<double>(b), C = tensor<double>(c);
  fuse(program)(into(A, B, C), A, B, C);
  EXPECT_TRUE(all_close(A, a + b));
  EXPECT_TRUE(all_close(B, a - b));
  EXPECT_TRUE(all_close(C, c + sum(a) * b));
}

TEST(Into, ASumAcrossRowsMayReplaceItsSideVector) {
  const auto x = matrix(900, 5, 1);
  const auto y = vector(900, 2), v = vector(5, 3);
  const Vector V = tensor<double>(v);
  const Tensor<double, 0> loss("loss");
  svm(into(V, loss), tensor<double>(x), tensor<double>(y), V);
  EXPECT_TRUE(all_close(V, std::get<0>(programs::svm(reference::Array(x), reference::Array(y), reference::Array(v)))));
}

TEST(Into, RefusesOutputsThatDoNotSuitBeforeWritingAny) {
  const Matrix X = tensor<double>(matrix(6, 4, 1));
  const Vector y = tensor<double>(vector(6, 2)), v = tensor<double>(vector(4, 3)), gradient("gradient", 4),
               loss("loss", 2);
  EXPECT_THAT([&] { svm(into(gradient, loss), X, y, v); },
              ThrowsMessage<ShapeError>(HasSubstr("output 1 'loss' of shape (2,) cannot take a result of shape ()")));
  EXPECT_THAT([&] { svm(into(gradient, gradient.slice(3)), X, y, v); },
              ThrowsMessage<OverlapError>(HasSubstr("overlaps output 0 'gradient'")));
  EXPECT_THROW(svm(into(PointerView<double>(gradient.device_write().data(), 4, 0), y.slice(0)), X, y, v), OverlapError);
  EXPECT_THROW(softmax(into(X.transposed()), X), ShapeError);
  EXPECT_THAT(values_of(gradient).values, Each(0));
}

TEST(Shapes, AMismatchNamesTheOperationTheOperandsAndBothShapes) {
  const Matrix X("X", 6, 4);
  EXPECT_THAT([&] { svm(X, Vector("y", 6), Vector("v", 5)); },
              ThrowsMessage<ShapeError>(HasSubstr("matmul of 'X' of shape (6, 4) and 'v' of shape (5,)")));
  EXPECT_THAT([&] { svm(X, Vector("y", 7), Vector("v", 4)); },
              ThrowsMessage<ShapeError>(
                  HasSubstr("multiply of 'y' of shape (7,) and a value computed from 'X' of shape (6,)")));
  // matmul does not broadcast its inner extent.
  EXPECT_THROW(svm(X, Vector("y", 6), Vector("v", 1)), ShapeError);
  EXPECT_THAT([&] { softmax(Matrix("empty", 3, 0)); },
              ThrowsMessage<ShapeError>(AllOf(HasSubstr("max of 'empty' of shape (3, 0)"), HasSubstr("no elements"))));
}

TEST(Shapes, EmptyInputsAreValid) {
  EXPECT_EQ(softmax(Matrix("X", 0, 5)).extent(1), 5);
  expect_right<double>(programs::svm, matrix(0, 3, 1), vector(0, 2), vector(3, 3));
  expect_right<double>(programs::svm, matrix(4, 0, 1), vector(4, 2), vector(0, 3));
}

}  // namespace
}  // namespace weft::test
