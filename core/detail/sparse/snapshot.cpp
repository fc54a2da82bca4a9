#include <weft/core/detail/sparse/snapshot.hpp>

#include <weft/backends/copy.hpp>
#include <weft/backends/parallel.hpp>
#include <weft/core/detail/sparse/lists.hpp>

#include <cstdint>
#include <limits>

namespace weft::detail {

struct RenewWords {
  std::uint32_t* kept;
  const std::uint32_t* given;
  Index count;
  Index* latest;
  Index turn;

  WEFT_INLINE void operator()(Index batch) const {
    const Index first = first_of_batch(batch);
    if (first >= count) return;
    std::uint32_t words[batch_length]{}, differences = turn == 1 ? 1 : 0;
    WEFT_UNROLL
    for (int i = 0; i < batch_length; ++i) {
      const Index own = first + i * batch_spacing < count ? first + i * batch_spacing : first;
      words[i] = given[own];
      if (turn > 1) differences |= words[i] ^ kept[own];
    }
    if (differences == 0) return;
    WEFT_UNROLL
    for (int i = 0; i < batch_length; ++i) {
      if (first + i * batch_spacing < count) kept[first + i * batch_spacing] = words[i];
    }
    if (*static_cast<volatile Index*>(latest) != turn) Kokkos::atomic_exchange(latest, turn);
  }
};

Snapshot::Snapshot(const Stream& stream, const Array& values)
    : words_(new_list(stream, values.size() * values.element_size / 4, 0)),
      latest_(new_list(stream, 1, std::numeric_limits<Index>::max())) {
  zero_bytes(stream, latest_.array().data, sizeof(Index));
}

Change Snapshot::renew(const Stream& stream, const Array& values) {
  acquire(words_.array(), stream, Intent::write);
  acquire(latest_.array(), stream, Intent::write);
  auto* const latest = reinterpret_cast<Index*>(latest_.array().data);
  const Index count = size_of_list(words_);
  for_each_index("weft::sparse::compare", stream, batches_for(count),
                 RenewWords{reinterpret_cast<std::uint32_t*>(words_.array().data),
                            reinterpret_cast<const std::uint32_t*>(values.data), count, latest, ++turn_});
  return {latest, turn_};
}

}  // namespace weft::detail
