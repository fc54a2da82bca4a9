// Cuts the same values between the ranks in several ways, and compares a program on the blocks with the reference.
#pragma once

#include <ops/harness.hpp>

#include <mpi.h>

#include <vector>

namespace weft::test {

/// The calls of MPI_Allreduce so far.
extern int collectives;

inline int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int all_ranks() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline bool is_last_rank() { return own_rank() == all_ranks() - 1; }

/// This rank's rows: an even share; all on the last rank; one row on each of the others; none on the odd ranks.
inline std::vector<Range> cuts_of(Index rows) {
  const Index rank = own_rank(), first = std::min(rank, rows);
  const Range even_ranks = Part{rank / 2, (all_ranks() + 1) / 2}.of(rows);
  return {Part{rank, all_ranks()}.of(rows), Range{0, is_last_rank() ? rows : 0},
          Range{first, is_last_rank() ? rows : std::min(first + 1, rows)},
          Range{rank % 2 == 0 ? even_ranks.begin : even_ranks.end, even_ranks.end}};
}

template <class A>
auto spread(const A& block) {
  return distributed(block, MPI_COMM_WORLD);
}

/// Part of the first axis of a matrix or a vector.
inline reference::Array rows_in(const reference::Array& values, Range cut) {
  const Index width = values.shape.size() == 2 ? values.cols() : 1;
  reference::Shape shape = values.shape;
  shape[0] = cut.end - cut.begin;
  return {shape, {values.values.begin() + cut.begin * width, values.values.begin() + cut.end * width}};
}

/// An argument that is to be distributed.
template <class V>
struct Cut : V {
  explicit Cut(const V& values) : V(values) {}
};

template <class T, class V>
auto block_of(const V& values, Range, Layout layout) {
  return tensor<T, detail::DefaultMemorySpace>(values, layout);
}

template <class T, class V>
auto block_of(const Cut<V>& values, Range cut, Layout layout) {
  return spread(tensor<T, detail::DefaultMemorySpace>(V(rows_in(values, cut)), layout));
}

/// The first argument has the rows that are cut, and results whose first extent is that number are expected to be cut
/// alike. Gives the most collectives that a call took when it was repeated.
template <class T = double, class F, class First, class... Rest>
int expect_right_on_ranks(F program, const First& first, const Rest&... rest) {
  const auto expected = detail::as_tuple(program(reference::Array(first), reference::Array(rest)...));
  const Index rows = first.shape[0];
  int most = 0;
  for (int way = 0; const Range cut : cuts_of(rows)) {
    const Layout layout = layouts[way++];
    const std::tuple blocks{block_of<T>(first, cut, layout), block_of<T>(rest, cut, layout)...};
    const int before = collectives;
    const auto actual = detail::as_tuple(std::apply(fuse(program), blocks));
    if (way > 1) most = std::max(most, collectives - before);
    [&]<std::size_t... R>(std::index_sequence<R...>) {
      const auto compare = [&](int r, const reference::Array& got, int cut_axis, const reference::Array& whole) {
        const bool is_cut = !whole.shape.empty() && whole.shape[0] == rows;
        EXPECT_EQ(cut_axis, is_cut ? 0 : -1) << "in result " << r;
        EXPECT_TRUE(all_close(got, is_cut ? rows_in(whole, cut) : whole, tolerance<T>))
            << "in result " << r << " on rank " << own_rank() << ", with rows " << cut.begin << " to " << cut.end;
      };
      (compare(R, values_of(std::get<R>(actual)), detail::mark_of(std::get<R>(actual)).axis(), std::get<R>(expected)),
       ...);
    }
    (std::make_index_sequence<std::tuple_size_v<decltype(expected)>>{});
  }
  return most;
}

}  // namespace weft::test
