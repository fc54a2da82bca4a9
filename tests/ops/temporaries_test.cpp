// What becomes of temporaries: a write that nothing could see is refused, and a view keeps the elements alive.
#include <weft/weft.hpp>

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <iterator>
#include <vector>

namespace weft::test::temporaries {
namespace {

using testing::ElementsAre;
using Matrix = Tensor<double, 2>;
using Vector = Tensor<double, 1>;
using Scalar = Tensor<double, 0>;

#define EXPECT_LOST(...) \
  EXPECT_THAT([&] { __VA_ARGS__; }, testing::ThrowsMessage<Error>(testing::HasSubstr("take it with slice")))

Kokkos::View<double**> matrix_view() {
  Kokkos::View<double**> view("matrix", 2, 3);
  assign(view, Matrix("values", {{1, 2, 3}, {4, 5, 6}}));
  return view;
}

Kokkos::View<double*> vector_view() {
  Kokkos::View<double*> view("vector", 3);
  assign(view, {1, 2, 3});
  return view;
}

TEST(Temporaries, AreNotWrittenIfTheyAloneOwnTheirElements) {
  const Matrix x("x", {{1, 2}, {3, 4}});
  const Vector y("y", {1, 2});
  EXPECT_LOST(assign(columns(x, 0, 1), 0));
  EXPECT_LOST(assign(Kokkos::DefaultExecutionSpace(), x.clone(), x));
  EXPECT_LOST(put(y.clone(), {0}, 7));
  EXPECT_LOST(softmax(into(x.clone()), x));
  EXPECT_LOST(x.clone() += 1);
  EXPECT_LOST(assign(Buffer<double>("b", 2), 1));
  EXPECT_LOST(assign(matrix_view(), 1));
  EXPECT_LOST(assign(CsrMatrix<double>::from_dense(x).values(), 1));
}

TEST(Temporaries, AreNotWrittenThroughViewsOfThem) {
  const Matrix x("x", {{1, 2}, {3, 4}});
  EXPECT_LOST(assign(x.clone().slice(0, all), 0));
  EXPECT_LOST(assign(x.clone().transposed().permute(1, 0), 0));
  EXPECT_LOST(assign(x.clone().reshape(4), 0));
  EXPECT_LOST(assign(transpose(x.clone()), 0));
  EXPECT_LOST(assign(per_col(Buffer<double>("b", 2)), 0));
  EXPECT_LOST(assign(Buffer<double>("b", 2).slice(Range{0, 1}), 0));
  EXPECT_LOST(assign(weft::transpose(matrix_view()), 0));
  EXPECT_LOST(assign(weft::per_col(vector_view()), 0));
}

TEST(Temporaries, AreNoOutputsOfBlas) {
  const Vector y("y", {1, 2}), param("param", 5);
  const Scalar a("a"), b("b"), c("c"), d("d");
  EXPECT_LOST(blas::axpy(2, y, y.clone()));
  EXPECT_LOST(blas::axpby(2, y, 3, y.clone()));
  EXPECT_LOST(blas::copy(y, y.clone()));
  EXPECT_LOST(blas::scal(2, y.clone()));
  EXPECT_LOST(blas::swap(y.clone(), y));
  EXPECT_LOST(blas::rot(y, y.clone(), 0, 1));
  EXPECT_LOST(blas::rotm(y, y.clone(), param));
  EXPECT_LOST(blas::rotg(a, b, c, Scalar("s")));
  EXPECT_LOST(blas::rotmg(a, b, c, d, param.clone()));
  EXPECT_LOST(blas::dot(into(Scalar("s")), y, y));
  EXPECT_THAT(to_vector(y), ElementsAre(1, 2));
}

TEST(Temporaries, GiveNoAccessForWriting) {
  const Matrix x("x", {{1, 2}, {3, 4}});
  const Buffer<double> b("b", 2);
  EXPECT_LOST(x.clone().host_write());
  EXPECT_LOST(x.clone().host_overwrite<Kokkos::LayoutRight>());
  EXPECT_LOST(x.clone().device_write());
  EXPECT_LOST(x.clone().device_overwrite(Kokkos::DefaultExecutionSpace()));
  EXPECT_LOST(b.clone().set(0, 1));
  EXPECT_LOST(b.clone().host_write());
  EXPECT_LOST(b.clone().device_overwrite(Range{0, 1}));
  EXPECT_LOST(CsrMatrix<double>::from_dense(x).host_write());
}

TEST(Temporaries, AreWrittenIfTheyShareTheirElements) {
  const Matrix x("x", 2, 2);
  assign(x.slice(all, Range{0, 1}).transposed(), 1);
  x.reshape(4).slice(Range{1, 4, 2}) += 2;
  blas::scal(10, transpose(x).slice(all, 1));
  x.slice(0, all).host_write()(0) = 7;
  EXPECT_THAT(to_vector(x), ElementsAre(7, 2, 10, 20));

  const auto view = vector_view();
  assign(Kokkos::subview(view, std::pair(0, 1)), 4);
  assign(Kokkos::View<double*, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(view), {5, 3, 4});
  Kokkos::fence();  // Separate wraps of one View are for their owner to order.
  Buffer<double>(view).set(2, 9);
  EXPECT_THAT(to_vector(view), ElementsAre(5, 3, 9));
}

TEST(Temporaries, OfAViewThatAKernelHasCapturedAreWritten) {
  const Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> rows("rows", 3, 2);
  std::atomic<int> refusals = 0;
  Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, 3), [rows, &refusals](int i) {
    try {
      assign(Kokkos::subview(rows, i, Kokkos::ALL), i + 1);
    } catch (const Error&) {
      ++refusals;
    }
  });
  Kokkos::fence();
  EXPECT_EQ(refusals, 0);
  EXPECT_THAT(to_vector(rows), ElementsAre(1, 1, 2, 2, 3, 3));
}

TEST(Temporaries, LiveOnInTheirTransposes) {
  const auto transposed = weft::transpose(matrix_view());
  const auto column = weft::per_row(vector_view());
  const auto row = weft::per_col(vector_view());
  ASSERT_EQ(transposed.use_count(), 1);
  ASSERT_EQ(column.use_count(), 1);
  ASSERT_EQ(row.use_count(), 1);
  EXPECT_THAT(to_vector(transposed), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(to_vector(column), ElementsAre(1, 2, 3));
  EXPECT_THAT(to_vector(row), ElementsAre(1, 2, 3));
  EXPECT_EQ(row.extent(1), 3U);
  EXPECT_EQ(transposed.label(), "matrix");
}

TEST(Temporaries, LiveOnInTheViewsThatReadThem) {
  const Vector y("y", {1, 2, 3});
  const auto in_use = [] { return pool_statistics().bytes_in_use; };
  const auto before = in_use();
  {
    const auto host = y.clone().host_read();
    const auto device = y.clone().device_read<Kokkos::LayoutRight>();
    const Vector first("first", {7, 7, 7}), second("second", {8, 8, 8});  // These would be given the same memory.
    EXPECT_EQ(host(2), 3);
    EXPECT_THAT(to_vector(device), ElementsAre(1, 2, 3));
  }
  EXPECT_EQ(in_use(), before);
}

TEST(Temporaries, LiveOnInThePointerViewsThatReadThem) {
  const Buffer<double> b("b", {1, 2, 3});
  const Matrix x("x", {{0, 2}, {3, 4}});
  const auto in_use = [] { return pool_statistics().bytes_in_use; };
  const auto sparse = [&] { return CsrMatrix<double>::from_dense(x); };
  const auto before = in_use();
  {
    auto host = take(b, {2, 1}).host_read();
    const auto device = b.clone().device_read(Range{1, 3}).reversed();
    const auto view = b.clone().host_read().view();
    const auto [offsets, columns, values] = sparse().host_read();
    const auto on_device = sparse().device_read();
    const auto alone = sparse().columns().host_read();
    const auto repeated = x.clone().broadcast_to(1, 2, 2).host_read();
    std::vector<Buffer<double>> others;  // These would be given the same memory.
    std::generate_n(std::back_inserter(others), 32, [] { return Buffer<double>("other", {7, 7, 7, 7}); });
    EXPECT_EQ(host[0], 3);
    EXPECT_THAT(to_vector(device), ElementsAre(3, 2));
    EXPECT_EQ(view(0), 1);
    EXPECT_EQ(offsets[1], 1);
    EXPECT_EQ(columns[0], 1);
    EXPECT_EQ(values[0], 2);
    EXPECT_THAT(to_vector(on_device.values), ElementsAre(2, 3, 4));
    EXPECT_EQ(alone[0], 1);
    EXPECT_EQ(repeated(0, 1, 0), 3);

    host = b.host_read();
    const PointerView<const double, Kokkos::HostSpace> plain = b.slice(Range{1, 3}).host_read();
    EXPECT_EQ(plain[0], host[1]);
  }
  EXPECT_EQ(in_use(), before);
}

#undef EXPECT_LOST

}  // namespace
}  // namespace weft::test::temporaries
