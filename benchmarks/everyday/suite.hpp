// What the everyday programs share: their data, and the way that each is checked and timed.
#pragma once

#include "../timing.hpp"

#include <weft/weft.hpp>

namespace weft::bench {

/// A program moves 256 MiB or more on a CPU, and this many times that on a GPU.
inline constexpr Index scale = on_gpu ? 4 : 1;

std::uint64_t next_seed();

template <class T, int Rank>
Tensor<T, Rank> uniform(const Index (&shape)[Rank], double low = -1, double high = 1, Order order = Order::row_major) {
  auto result = [&]<std::size_t... Axes>(std::index_sequence<Axes...>) { return empty<T>({shape[Axes]...}, order); }
  (std::make_index_sequence<Rank>());
  const auto flat = (order == Order::row_major ? result : result.transposed()).reshape(result.size());
  assign(flat, random_uniform({result.size()}, next_seed(), low, high));
  return result;
}

/// A tensor of any type and rank.
struct AnyTensor {
  template <class T, int Rank>
  AnyTensor(const Tensor<T, Rank>& x)
      : bytes(static_cast<double>(x.size()) * sizeof(T)),
        is_bfloat16(std::is_same_v<T, BFloat16>),
        save([x](const std::string& path) { save_npy(path, x); }),
        fill([x](double value) { assign(x, value); }) {}

  double bytes;
  bool is_bfloat16;
  std::function<void(const std::string&)> save;
  std::function<void(double)> fill;
};

/// A program's twin in PyTorch takes the arrays `read` and then those `updated`, and returns those `updated` and then
/// those `written`, which must be real.
struct Arrays {
  std::vector<AnyTensor> read{}, updated{}, written{};
  /// What must move, if that is not one reading of each input and one writing of each output.
  double bytes = 0;
};

/// Has run.py check a call against the twin, and then times it. Without run.py, the time is labelled as unchecked.
void check_and_time(benchmark::State& state, const Arrays& arrays, const Work& program);

/// What limits the best possible kernel on a GPU or on many cores.
enum class Bound { memory, arithmetic };

struct Everyday {
  const char* name;
  void (*body)(benchmark::State&);
  Bound bound = Bound::memory;
};

/// Each group has a table and a summary of its own.
bool add_group(const std::string& group, const std::vector<Everyday>& programs);

}  // namespace weft::bench
