#include <mpi/ranks.hpp>

namespace weft::test {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not;

template <class Whole>
reference::Array flat_values(const Whole& t) {
  return values_of(t.clone(Order::row_major).reshape(t.size()));
}

TEST(Halos, ReachAnyNumberOfRanksInAnyLayout) {
  constexpr auto program = fuse([](auto u, auto far) {
    auto flux = u * shift(u, -1, Axis{0}, edge) + position(u, Axis{0});
    auto next = roll(flux, far, Axis{0}) + shift(roll(u, 1, Axis{2}), 2, Axis{0}, 0.5) - roll(u, -1, Axis{0});
    auto centred = next - mean(next);
    return std::tuple{next, max(next), weft::slice(roll(cumsum(centred), 1, Axis{0}), Axis{1}, 1, 3)};
  });
  for (const Index rows : {1, 3, 29}) {
    const auto whole = tensor<double>(vector(rows * 12, 1)).reshape(rows, 3, 4);
    for (const Index far : {0, 1, -3, 40}) {
      const auto [next, most, later] = program(whole, far);
      for (const Range cut : cuts_of(rows)) {
        const auto own =
            spread(whole.slice(cut, all, all).clone(own_rank() % 2 == 0 ? Order::row_major : Order::column_major));
        EXPECT_THAT(program.explain(own, far), AllOf(HasSubstr("halos"), Not(HasSubstr("gathers"))));
        const auto [own_next, own_most, own_later] = program(own, far);
        EXPECT_EQ(to_vector(own_next.local()), to_vector(next.slice(cut, all, all))) << rows << " rows, by " << far;
        EXPECT_EQ(own_most.item(), most.item());
        EXPECT_TRUE(all_close(flat_values(own_later.local()), flat_values(later.slice(cut, all, all)), 1e-11));
      }
    }
  }
}

/// That part of the first axis of `whole`, as far as it goes.
template <class Whole>
auto rows_among(const Whole& whole, Range cut) {
  return whole.slice(Range{std::min(cut.begin, whole.extent(0)), std::min(cut.end, whole.extent(0))}, all);
}

TEST(Halos, ServeDifferences) {
  constexpr auto program = fuse([](auto u, auto k) {
    auto flux = k * diff(u * position(u, Axis{0}) + roll(u, 1, Axis{0}), Axis{0});
    auto later = diff(shift(flux - max(flux), 2, Axis{0}, edge), Axis{0});
    return std::tuple{diff(flux, Axis{0}), later, diff(cumsum(flux), Axis{0}), min(diff(u, Axis{0}))};
  });
  constexpr auto gathering = fuse([](auto u) { return roll(diff(u, Axis{0}), 1, Axis{0}); });
  for (const Index rows : {2, 4, 29}) {
    const auto u = tensor<double>(matrix(rows, 3, 1)), k = tensor<double>(matrix(rows - 1, 3, 2));
    const auto [first, second, third, least] = program(u, k);
    for (const Range cut : cuts_of(rows)) {
      const auto own = spread(rows_among(u, cut)), own_k = spread(rows_among(k, cut));
      EXPECT_THAT(program.explain(own, own_k), AllOf(HasSubstr("halos"), Not(HasSubstr("gathers"))));
      const auto [own_first, own_second, own_third, own_least] = program(own, own_k);
      EXPECT_EQ(to_vector(own_first.local()), to_vector(rows_among(first, cut))) << rows << " rows";
      EXPECT_EQ(to_vector(own_second.local()), to_vector(rows_among(second, cut)));
      EXPECT_TRUE(all_close(values_of(own_third.local()), values_of(rows_among(third, cut)), 1e-13));
      EXPECT_EQ(own_least.item(), least.item());
      EXPECT_EQ(to_vector(gathering(own).local()), to_vector(rows_among(gathering(u), cut)));
      if (rows > 2) {
        EXPECT_THROW(program(own, own), ShapeError);
      }
    }
  }
}

TEST(Halos, LeaveTheUsersMessagesAloneAndWorkInPlace) {
  const auto whole = tensor<double>(vector(41, 1));
  const auto wanted = roll(whole, 1, Axis{0});
  const Range cut = cuts_of(41)[0];
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  const auto own = whole.slice(cut).clone();
  roll(into(own), spread(own), 1, Axis{0});
  EXPECT_EQ(to_vector(own), to_vector(wanted.slice(cut)));
  const int rank = own_rank();
  MPI_Send(&rank, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, rank);
}

TEST(Halos, AreNotSentIfOneRankFails) {
  const Tensor<double, 1> own("own", 3), out("out", is_last_rank() ? 2 : 3);
  EXPECT_THROW(roll(into(out), spread(own), 1, Axis{0}), ShapeError);
  if (all_ranks() > 1) {
    EXPECT_THROW(roll(spread(own), is_last_rank() ? 1 : -1, Axis{0}), ShapeError);
  }
}

TEST(DistributedPrograms, ScatterToAllRanksWithTheSameBits) {
  constexpr auto program = fuse([](auto x, auto table) {
    auto ids = weft::cast<int>(4 * row_max(x));
    auto bins = sum(ids, Axis{1});
    return std::tuple{segment_sum(x / 3, bins, 3), bincount(bins, 4), take(table, ids, Axis{0}, OutOfRange::clip)};
  });
  const auto whole = tensor<double>(matrix(41, 2, 1));
  const auto table = tensor<double>(vector(3, 2));
  const auto [sums, counts, taken] = program(whole, table);
  for (const Range cut : cuts_of(41)) {
    const auto own = spread(whole.slice(cut, all));
    EXPECT_THAT(program.explain(own, table), Not(HasSubstr("gathers")));
    const auto [own_sums, own_counts, own_taken] = program(own, table);
    EXPECT_EQ(to_vector(own_sums), to_vector(sums));
    EXPECT_EQ(to_vector(own_counts), to_vector(counts));
    EXPECT_EQ(to_vector(own_taken.local()), to_vector(taken.slice(cut, all)));
  }
}

TEST(DistributedPrograms, GatherToFlipTakeOrRecurAlongTheCutAxis) {
  constexpr auto program = fuse([](auto y, auto indices) {
    return std::tuple{flip(y, Axis{0}), scan([](auto carry, auto a) { return carry / 2 + a; }, 0, Axis{0}, y),
                      take(y, indices, Axis{0})};
  });
  const auto whole = tensor<double>(vector(9, 1));
  const Tensor<int, 1> indices("indices", {8, 0});
  const auto [flipped, running, taken] = program(whole, indices);
  for (const Range cut : cuts_of(9)) {
    const auto [own_flipped, own_running, all_taken] = program(spread(whole.slice(cut)), indices);
    EXPECT_EQ(to_vector(own_flipped.local()), to_vector(flipped.slice(cut)));
    EXPECT_EQ(to_vector(own_running.local()), to_vector(running.slice(cut)));
    EXPECT_EQ(to_vector(all_taken), to_vector(taken));
  }
}

}  // namespace
}  // namespace weft::test
