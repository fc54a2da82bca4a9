// Lloyd's method for k-means. Each step reads the data once: it finds every row's nearest centre, and sums the rows of
// each cluster, in one pass.
#include "arguments.hpp"
#include "dataset.hpp"
#include "files.hpp"
#include "world.hpp"

#include <weft/weft.hpp>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace {

using weft::all, weft::Index, weft::into, weft::Range, world::rows;
using Matrix = weft::Tensor<double, 2>;

/// Gives each row's nearest centre, each cluster's sum and size, and how many rows have changed cluster.
constexpr auto assign_rows = weft::fuse([](auto X, auto C, auto before) {
  auto D = transpose(row_sum(C * C)) - 2 * matmul(X, transpose(C));  // squared distances, less the row's own square
  auto nearest = row_argmin(D);
  auto A = col_index(D) == nearest;
  return std::tuple{nearest, matmul(transpose(A), X), col_sum(A), sum(nearest != before)};
});

/// A cluster with no rows keeps its centre.
constexpr auto move_centres =
    weft::fuse([](auto C, auto sums, auto sizes) { return where(per_row(sizes) > 0, sums / per_row(sizes), C); });

/// The sum of the squared distances from each row to its centre.
constexpr auto inertia = weft::fuse([](auto X, auto C, auto nearest) {
  auto R = X - matmul(col_index(transpose(row_sum(C))) == nearest, C);
  return sum(R * R);
});

/// Gives the centres.
Matrix cluster(const Dataset& data, Index k) {
  const Index m = data.table.extent(0), n = data.table.extent(1);
  if (k > data.all_rows)
    throw std::invalid_argument("--k is " + std::to_string(k) + ", but the file has " + std::to_string(data.all_rows) +
                                " rows");
  // Distances do not depend on the origin, and their expansion in D is accurate only near it.
  const Matrix start = first_rows(data, k), origin = start.slice(Range{0, 1}, all);
  const Matrix X = data.table - origin, C = start - origin, sums("sums", k, n);
  const auto nearest = weft::full<Index>({m, 1}, -1);
  const weft::Tensor<Index, 1> sizes("sizes", k);
  const weft::Tensor<Index, 0> changed("changed");

  for (int step = 1; step <= 10000; ++step) {
    assign_rows(into(nearest, sums, sizes, changed), rows(X), C, rows(nearest));
    std::printf("step %3d  changed %s\n", step, std::to_string(changed.item()).c_str());
    if (changed.item() == 0) {
      std::printf("inertia %#.12g\n", inertia(rows(X), C, rows(nearest)).item());
      return C + origin;
    }
    move_centres(into(C), C, sums, sizes);
  }
  throw std::runtime_error("no convergence in 10000 steps");
}

constexpr const char* usage = R"(usage: kmeans FILE --k K [--output FILE]

Clusters the rows by Lloyd's method, starting from the first K. Ties go to the first centre.

  FILE       .csv, .npy or .mtx, with one sample a row; the last column is left out
  --k K      the number of clusters
  --output   save the centres, one a row, as .csv, .npy or .mtx
  --help     show this
)";

void run(std::vector<std::string> words) {
  const Output output(words);
  const auto clusters = take_option(words, "--k");
  if (words.size() != 1 || !clusters) throw std::invalid_argument(std::string("expected a file and --k K\n") + usage);
  const Index k = positive_integer(*clusters, "K");
  output.save(cluster(load_features(words[0]), k));
}

}  // namespace

int main(int argc, char** argv) { return run_example("kmeans", usage, argc, argv, run); }
