#include <weft/core/detail/pack_conversions.hpp>

#include <weft/backends/target.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

template <class To, class From>
struct ConvertPacks {
  static constexpr int pack = simd_bytes / sizeof(float);

  Stretches<longest_stretch_on_host> stretches;

  void operator()(const SingleLane& lane) const {
    const Share own = even_share(stretches.size(), lane.group(), lane.groups());
    for (Index k = own.first; k < own.last; ++k) {
      const Stretch s = stretches[k];
      auto* const to = reinterpret_cast<To*>(s.to);
      const auto* const from = reinterpret_cast<const From*>(s.from);
      Index i = 0;
      for (; i + pack <= s.count; i += pack) store_pack(to + i, convert<To>(load_pack<pack>(from + i)));
      for (; i < s.count; ++i) to[i] = static_cast<To>(from[i]);
    }
  }
};

template <class To, class From>
bool convert_if_of(const Stream& stream, const Walk& walk, ElementType to, ElementType from) {
  if (to != element_type_of<To>() || from != element_type_of<From>() || walk.axes[0].to_step != Index{sizeof(To)} ||
      walk.axes[0].from_step != Index{sizeof(From)})
    return false;
  constexpr Index worth_a_thread = 16;
  const ConvertPacks<To, From> kernel{Stretches<longest_stretch_on_host>(walk)};
  const Index threads = std::clamp<Index>(kernel.stretches.size() / worth_a_thread, 1, Cpu::processors(stream));
  Cpu::launch<Bounds<1>>(stream, "weft::convert", {threads}, kernel);
  return true;
}

}  // namespace

bool convert_in_packs(const Stream& stream, const Walk& walk, ElementType to, ElementType from) {
  return stream.on_host() &&
         (convert_if_of<Half, float>(stream, walk, to, from) || convert_if_of<float, Half>(stream, walk, to, from) ||
          convert_if_of<BFloat16, float>(stream, walk, to, from) ||
          convert_if_of<float, BFloat16>(stream, walk, to, from));
}

}  // namespace weft::detail
