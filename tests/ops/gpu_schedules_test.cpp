// The GPU schedules: on the GPU if there is one, and otherwise on simulated lanes.
#include <ops/schedule_cases.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <string>

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// It has a vector that all rows share, an index, and a result of each width.
constexpr auto two_results = [](auto x, auto gain) {
  auto y = (x - row_mean(x * gain)) * gain;
  return std::tuple{y + col_index(x) * row_max(x), row_sum(y * y)};
};

TEST(GpuSchedules, Softmax) {
  check_softmax<float, Gpu>();
  check_softmax<double, Gpu>();
}
TEST(GpuSchedules, LayerNorm) { check_layer_norm<float, Gpu>(); }
TEST(GpuSchedules, Svm) { check_svm<double, Gpu>(); }
TEST(GpuSchedules, Hessian) { check_hessian<double, Gpu>(); }

// Many partial results of many columns are merged side by side, and the last team has fewer columns than groups.
TEST(GpuSchedules, MergesNeighbouringColumnsTogether) {
  const Index m = has_gpu ? 20011 : 300, n = has_gpu ? 261 : 3;
  expect_right<double, Gpu>(programs::svm, matrix(m, n, 1), vector(m, 2), vector(n, 3, -0.1, 0.1));
}

// Short rows share a warp, whose last groups may have no row.
TEST(GpuSchedules, StreamingInStep) {
  constexpr auto program = [](auto x) { return std::tuple{cumsum(x), col_max(cumsum(x)), sum(cumsum(x))}; };
  for (const Index m : {1, 31, 70}) {
    for (const Index n : {2, 16, 33, 128, 300}) expect_right<double, Gpu>(program, matrix(m, n, 1));
  }
}

TEST(GpuSchedules, WriteInPlace) {
  const auto in_place = [](auto program, const Values<2>& first, const auto&... others) {
    const auto x = tensor<double, Gpu::Space>(first);
    Gpu::run(program, into(x), x, tensor<double, Gpu::Space>(others)...);
    EXPECT_TRUE(all_close(x, program(first, others...))) << first.rows() << " rows of " << first.cols();
  };
  for (const Index n : {13, 20000, 20001}) in_place(programs::softmax, matrix(n == 13 ? 301 : 3, n, 1));
  in_place([](auto x) { return cumsum(x); }, matrix(70, 16, 1));
  const Index m = has_gpu ? 100003 : 1001;
  in_place([](auto p, auto x, auto v) { return p * matmul(x, v); }, matrix(m, 4, 1), matrix(m, 6, 2), matrix(6, 4, 3));
}

TEST(GpuSchedules, ClustersAndBeyond) {
  const std::vector<Index> simulated = {65535, 65536, 65540},
                           real = {65535, 65540, 100003, 262144, 262148, 524287, 524288, 524289, 524292};
  for (const Index n : has_gpu ? real : simulated)
    expect_right<float, Gpu>(programs::softmax, matrix(has_gpu ? 19 : 2, n, 1));
}

// Each cluster takes several rows in turn.
TEST(GpuSchedules, ClustersSumAcrossRows) {
  using Shapes = std::vector<std::pair<Index, Index>>;
  const Shapes simulated = {{5, 8193}, {3, 16384}}, real = {{201, 8193}, {135, 16384}, {23, 65537}, {15, 131072}};
  for (const auto& [m, n] : has_gpu ? real : simulated) {
    const Tensor<double, 2, Gpu::Space> x("X", m, n);
    EXPECT_THAT(Gpu::explain(programs::svm, x, x.slice(all, 0), x.slice(0, all)),
                where_tuned(AllOf(HasSubstr("in registers"), HasSubstr("clusters of"))));
    expect_right<double, Gpu>(programs::svm, matrix(m, n, 1), vector(m, 2), vector(n, 3, -0.01, 0.01));
  }
  const Index rows = 67, beyond = has_gpu ? 131073 : 16385;
  expect_right<double, Gpu>(programs::svm, matrix(rows, beyond, 1), vector(rows, 2), vector(beyond, 3, -0.01, 0.01));
  for (const Index n : {2049, has_gpu ? 32768 : 4096, has_gpu ? 32769 : 4097}) {
    const Index m = has_gpu ? 101 : 3;
    expect_right<double, Gpu>(programs::multinomial_hessian, matrix(m, n, 1), matrix(m, 3, 2), matrix(n, 3, 3));
  }
}

// In place there are no batches, as the sums would read what has been overwritten.
TEST(GpuSchedules, LongRowsAreSummedInBatches) {
  constexpr auto program = [](auto x) {
    auto y = (x - row_mean(x)) * row_min(x);
    return std::tuple{y, col_sum(y), col_max(x * row_max(x)), sum(y * y)};
  };
  using Matrix = Tensor<double, 2, Gpu::Space>;
  for (const auto& [m, n] : {std::pair<Index, Index>{has_gpu ? 67 : 3, 131073}, {has_gpu ? 33 : 2, 139262}}) {
    const Values<2> values = matrix(m, n, 1);
    const auto [y, sums, greatest, total] = program(reference::Array(values));
    const Matrix x = tensor<double, Gpu::Space>(values), other("Y", m, n), own_sums("S", 1, n), own_greatest("G", 1, n);
    const Tensor<double, 0, Gpu::Space> own_total("T");
    EXPECT_THAT(Gpu::explain(program, x), where_tuned(HasSubstr("summed in batches")));
    for (const Matrix& own_y : {other, x}) {
      Gpu::run(program, into(own_y, own_sums, own_greatest, own_total), x);
      EXPECT_TRUE(all_close(own_y, y)) << n;
      EXPECT_TRUE(all_close(own_sums, sums)) << n;
      EXPECT_TRUE(all_close(own_greatest, greatest)) << n;
      EXPECT_TRUE(all_close(own_total, total)) << n;
    }
  }
}

// One team of a cluster reads what another has kept.
TEST(GpuSchedules, ClustersMoveColumns) {
  constexpr auto program = [](auto x) {
    auto y = hstack(x * 2, x - row_max(x));
    return std::tuple{columns(y, 7, 70007) + 1, take_along_row(y, row_argmin(y))};
  };
  EXPECT_THAT(Gpu::explain(program, Tensor<double, 2, Gpu::Space>("X", 3, 40001)),
              where_tuned(HasSubstr("clusters of")));
  expect_right<double, Gpu>(program, matrix(3, 40001, 1));
}

// The last team has spare groups, which must neither store nor count.
TEST(GpuSchedules, ColumnMajorRowsStreamSideBySide) {
  constexpr auto program = [](auto x) {
    auto y = x - row_mean(x);
    return std::tuple{y, row_max(y), sum(y * y)};
  };
  const Index n = has_gpu ? 65539 : 8195;
  for (const Index m : {9, 70}) {
    EXPECT_THAT(Gpu::explain(program, Tensor<float, 2, Gpu::Space>("X", Order::column_major, m, n)),
                where_tuned(AllOf(HasSubstr("streaming"), HasSubstr("rows side by side"))));
    const Values<2> values = matrix(m, n, 1);
    expect_right<float, Gpu>(Layout::column_major, program, values);
    const auto x = tensor<float, Gpu::Space>(values, Layout::column_major);
    Gpu::run(programs::softmax, into(x), x);
    EXPECT_TRUE(all_close(x, programs::softmax(values)));
  }
}

TEST(GpuSchedules, ColumnMajorRowsAreSummedAcrossSideBySide) {
  const Index n = has_gpu ? 131075 : 16387;
  for (const Index m : {2, 9, has_gpu ? 131 : 19}) {
    const Tensor<double, 2, Gpu::Space> x("X", Order::column_major, m, n);
    EXPECT_THAT(Gpu::explain(programs::svm, x, x.slice(all, 0), x.slice(0, all)),
                where_tuned(AllOf(HasSubstr("streaming"), HasSubstr("rows side by side"))));
    expect_right<double, Gpu>(Layout::column_major, programs::svm, matrix(m, n, 1), vector(m, 2),
                              vector(n, 3, -0.01, 0.01));
  }
}

TEST(GpuSchedules, LongColumnMajorRowsMultiplyThroughGemm) {
  using Matrix = Tensor<double, 2, Gpu::Space>;
  constexpr Index m = 37, k = 3;
  for (const Index n : {128, 129, 1025}) {
    const std::string plan = Gpu::explain(programs::multinomial_hessian, Matrix("X", Order::column_major, m, n),
                                          Matrix("P", m, k), Matrix("V", n, k));
    EXPECT_THAT(plan, where_tuned(has_gpu && n > 128 ? takes_gemm_if_any<Gpu>() : Not(HasSubstr("GEMM"))));
    expect_right<double, Gpu>(Layout::column_major, programs::multinomial_hessian, matrix(m, n, 1), matrix(m, k, 2),
                              matrix(n, k, 3));
  }
}

TEST(GpuSchedules, LanesRunDownColumnMajorRows) {
  for (const Index m : {2, 5, 33, 70}) {
    for (const Index n : {3, 17, 64, 515, 2000, has_gpu ? 9001 : 2100, has_gpu ? 70001 : 21}) {
      expect_right<float, Gpu>(Layout::column_major, programs::softmax, matrix(m, n, 1));
      expect_right<double, Gpu>(Layout::column_major, programs::svm, matrix(m, n, 1), vector(m, 2),
                                vector(n, 3, -0.01, 0.01));
    }
  }
  for (const auto& [m, n, rows] :
       {std::tuple{20, 64, 32}, {64, 64, 64}, {999, 64, 128}, {999, 1025, has_gpu ? 32 : 16}}) {
    EXPECT_THAT(Gpu::explain(programs::softmax, Tensor<float, 2, Gpu::Space>("X", Order::column_major, m, n)),
                where_tuned(HasSubstr("; " + std::to_string(rows) + " rows side by side")));
  }
}

/// Checks softmax into the rows from `first` of a column-major matrix of `pitch` rows, and then in place.
template <class T>
void expect_right_between_sectors(Index m, Index n, Index first, Index pitch) {
  SCOPED_TRACE(testing::PrintToString(std::tuple{sizeof(T), m, n, first, pitch}));
  const Values<2> values = matrix(m, n, 1);
  const reference::Array once = programs::softmax(reference::Array(values));
  const auto x = tensor<T, Gpu::Space>(values, Layout::column_major);
  const Tensor<T, 2, Gpu::Space> whole("Y", Order::column_major, pitch, n);
  const auto y = whole.slice(Range{first, first + m}, all);
  EXPECT_THAT(Gpu::explain(programs::softmax, into(y), x), where_tuned(HasSubstr("teams overlap")));
  Gpu::run(programs::softmax, into(y), x);
  EXPECT_TRUE(all_close(y, once));
  EXPECT_EQ(std::ranges::count(values_of(whole).values, 0), (pitch - m) * n);
  Gpu::run(programs::softmax, into(y), y);
  EXPECT_TRUE(all_close(y, programs::softmax(once)));
}

TEST(GpuSchedules, TeamsOverlapToStoreWholeSectors) {
  for (const Index n : {9, 50, 300}) {
    for (const Index m : {240, 241, has_gpu ? 5003 : 129}) {
      expect_right_between_sectors<float>(m, n, 0, m + 1 + m % 2);
      expect_right_between_sectors<double>(m, n, 3, detail::round_up(m + 3, 8));
    }
  }
  expect_right_between_sectors<float>(75, has_gpu ? 4001 : 1001, 5, 83);
}

// Bools need the longest overlap. One result is row-major, one has its columns in reverse, and one is a vector.
TEST(GpuSchedules, OverlappingTeamsWriteResultsOfEveryKind) {
  constexpr auto program = [](auto x) {
    auto y = x - row_max(x);
    return std::tuple{y, y * 2, x > 0, row_sum(y)};
  };
  for (const auto& [m, n] : {std::pair<Index, Index>{289, 9}, {193, 13}, {201, 40}}) {
    const Values<2> values = matrix(m, n, 1);
    const auto x = tensor<float, Gpu::Space>(values, Layout::column_major);
    const Tensor<float, 2, Gpu::Space> by_rows("A", m, n), by_columns("B", Order::column_major, m, n), sums("S", m, 1);
    const Tensor<bool, 2, Gpu::Space> signs("C", Order::column_major, m, n);
    const auto reversed = by_columns.slice(all, Range{n - 1, -1, -1});
    EXPECT_THAT(Gpu::explain(program, into(by_rows, reversed, signs, sums), x),
                where_tuned(HasSubstr("overlap by 32 rows")))
        << n;
    Gpu::run(program, into(by_rows, reversed, signs, sums), x);
    const auto [y, twice, positive, total] = program(reference::Array(values));
    EXPECT_TRUE(all_close(by_rows, y)) << n;
    EXPECT_TRUE(all_close(reversed, twice)) << n;
    EXPECT_EQ(values_of(signs).values, positive.values) << n;
    EXPECT_TRUE(all_close(sums, total)) << n;
  }
}

// The largest teams and clusters need the most memory on chip, and come at the powers of two.
TEST(GpuSchedules, ColumnMajorRowsFillTheLargestClusters) {
  for (Index n = 1024; n <= (has_gpu ? 65536 : 1024); n *= 2) {
    expect_right<float, Gpu>(Layout::column_major, programs::softmax, matrix(33, n, 1));
    expect_right<double, Gpu>(Layout::column_major, programs::softmax, matrix(33, n / 2, 1));
  }
}

/// The least and the greatest width that each kernel takes, up to `most`, and their neighbours.
template <class T, class Explain>
std::set<Index> boundaries(Index most, Explain explain) {
  const Tensor<T, 1, Gpu::Space> memory("X", 2 * most);
  std::map<std::string, std::pair<Index, Index>> widths;
  for (Index n = 1; n <= most; ++n) {
    const std::string text = explain(memory.slice(Range{0, 2 * n}).reshape(2, n));
    const std::size_t tile = text.find(" a row");
    widths.try_emplace(text.substr(tile, text.find_first_of(";\n", tile) - tile), n, n).first->second.second = n;
  }
  EXPECT_GT(widths.size(), is_tuned() ? 1U : 0U);
  std::set<Index> found;
  for (const auto& [tile, ends] : widths)
    found.insert({std::max<Index>(ends.first - 1, 1), ends.first, ends.second, ends.second + 1});
  return found;
}

TEST(GpuSchedules, BothEndsOfEveryKernel) {
  const auto softmax = [](const auto& x) { return Gpu::explain(programs::softmax, x); };
  for (const Index n : boundaries<float>(33000, softmax)) expect_right<float, Gpu>(programs::softmax, matrix(2, n, 1));
  const Tensor<float, 3, Gpu::Space> spaced("X", 2, 9000, 3);
  const auto strided = [&](const auto& x) { return softmax(spaced.slice(all, Range{0, x.extent(1)}, 0)); };
  for (const Index n : boundaries<float>(9000, strided))
    expect_right<float, Gpu>(Layout::strided, programs::softmax, matrix(2, n, 1));
  for (const Index n : boundaries<double>(17000, softmax))
    expect_right<double, Gpu>(programs::softmax, matrix(2, n, 1));

  const auto svm = [](const auto& x) { return Gpu::explain(programs::svm, x, x.slice(all, 0), x.slice(0, all)); };
  for (const Index n : boundaries<double>(9000, svm))
    expect_right<double, Gpu>(programs::svm, matrix(2, n, 1), vector(2, 2), vector(n, 3, -0.01, 0.01));

  for (const Index k : {4, 8, 16}) {
    const Tensor<double, 2, Gpu::Space> side("V", 2100, k);
    const auto hessian = [&](const auto& x) {
      return Gpu::explain(programs::multinomial_hessian, x, side.slice(Range{0, 2}, all),
                          side.slice(Range{0, x.extent(1)}, all));
    };
    for (const Index n : boundaries<double>(2100, hessian))
      expect_right<double, Gpu>(programs::multinomial_hessian, matrix(2, n, 1), matrix(2, k, 2), matrix(n, k, 3));
  }
}

// The second half of the tile has one element, lacks one, and is full. Five rows leave a team with spare groups.
TEST(GpuSchedules, RowsInStretches) {
  using Matrix = Tensor<float, 2, Gpu::Space>;
  for (const Index n : {257, 511, 513, 1023, 1025, 4097, 4100, 8192}) {
    EXPECT_THAT(Gpu::explain(two_results, Matrix("X", 5, n), Tensor<float, 1, Gpu::Space>("gain", n)),
                where_tuned(HasSubstr("in stretches")))
        << n;
    for (const Layout layout : {Layout::row_major, Layout::padded, Layout::misaligned})
      expect_right<float, Gpu>(layout, two_results, matrix(5, n, 1), vector(n, 2));
  }
  // A gain of one element has no stretches to load.
  expect_right<float, Gpu>(two_results, matrix(5, 513, 1), vector(1, 2));
}

TEST(GpuSchedules, StacksOfLongRows) {
  for (const auto& [width, schedule] :
       {std::pair<Index, const char*>{513, "in stretches"}, {has_gpu ? 524289 : 65537, "streaming"}}) {
    const Index n = width;
    const Tensor<float, 3, Gpu::Space> stack = tensor<float, Gpu::Space>(vector(n * 3 * 4, 1)).reshape(3, 4, n);
    const auto x = stack.slice(all, Range{1, 4}, all);
    const auto rows = [n](const auto& t) { return t.clone(Order::row_major).reshape(9, n); };
    EXPECT_THAT(Gpu::explain(programs::softmax, x), where_tuned(HasSubstr(schedule)));
    EXPECT_TRUE(all_close(rows(Gpu::run(programs::softmax, x)), programs::softmax(values_of(rows(x)))));
  }
}

TEST(GpuSchedules, ShortRowsAreStoredTogether) {
  for (const Index n : {6, 7, 9, 10, 11, 13, 33}) {
    EXPECT_THAT(Gpu::explain(programs::softmax, Tensor<float, 2, Gpu::Space>("X", 2, n)), HasSubstr("by way of")) << n;
    expect_right<float, Gpu>(programs::softmax, matrix(301, n, 1));
  }
}

TEST(GpuSchedules, RowsStayInRegistersWhileTheyFit) {
  const auto schedule = [](Index n) {
    return Gpu::explain(programs::softmax, Tensor<float, 2, Gpu::Space>("X", 2, n));
  };
  for (const Index n : {1, 5, 32, 1000, 1001, 16383, 16384, 32768})
    EXPECT_THAT(schedule(n), where_tuned(HasSubstr("in registers"))) << n;
  EXPECT_THAT(schedule(32772), where_tuned(HasSubstr("clusters of")));
  EXPECT_THAT(schedule(524292), HasSubstr("streaming"));

  const auto product = [](Index n, Index k) {
    using Matrix = Tensor<double, 2, Gpu::Space>;
    return Gpu::explain(programs::multinomial_hessian, Matrix("X", 2, n), Matrix("P", 2, k), Matrix("V", n, k));
  };
  for (const auto& [n, k] : {std::pair{32, 8}, {100, 4}, {65, 10}, {128, 16}}) {
    EXPECT_THAT(product(n, k), where_tuned(HasSubstr("multiplied by warps"))) << n << " by " << k;
  }
  EXPECT_THAT(product(129, 8), where_tuned(AllOf(HasSubstr("in registers"), Not(HasSubstr("by warps")))));
  EXPECT_THAT(product(65, 17), HasSubstr("streaming"));
}

}  // namespace
}  // namespace weft::test
