// The types that carry a Mark: what weft::distributed gives, and the results of calls on that.
#pragma once

#include <weft/core/detail/mark.hpp>
#include <weft/core/detail/operand.hpp>
#include <weft/core/error.hpp>
#include <weft/core/tensor.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <type_traits>
#include <utility>

namespace weft::detail {

/// This rank's block of the rows of an array. It is no Operand, so that nothing takes the block for the whole.
template <class A>
struct Distributed {
  A block;
  Mark mark;

  A local() const& { return block; }
  A local() && { return std::move(block); }
};

template <class A>
inline constexpr bool is_distributed = false;
template <class A>
inline constexpr bool is_distributed<Distributed<A>> = true;

/// Which axis the type of an array allows to be cut. Only its Mark tells whether one is.
enum class CutAxis { none, first, any };

template <class T, int Rank, class Space, CutAxis Cut>
class DistributedTensor;

struct MarkAccess {
  template <class A>
  static const Mark& of(const A& array) {
    return array.mark_;
  }
};

/// `tensor` with that mark, in the plainest type that can hold it.
template <CutAxis Cut, class T, int Rank, class Space>
auto marked(Tensor<T, Rank, Space> tensor, [[maybe_unused]] Mark mark) {
  if constexpr (Cut == CutAxis::none || Rank == 0) {
    return tensor;
  } else {
    return DistributedTensor<T, Rank, Space, (Rank == 1 ? CutAxis::first : Cut)>(std::move(tensor), std::move(mark));
  }
}

/// A result that may have the distributed axis, as `D * 2` has. Programs and Level-1 routines take it for the whole
/// array. To all else it is the Tensor of this rank's block, and with an empty mark it is that to everything.
template <class T, int Rank, class Space, CutAxis Cut>
class DistributedTensor : public Tensor<T, Rank, Space> {
  using Block = Tensor<T, Rank, Space>;

 public:
  DistributedTensor() = default;
  DistributedTensor(Block block, Mark mark) : Block(std::move(block)), mark_(std::move(mark)) {}

  /// Rebinds, to a replicated array or to another result.
  DistributedTensor& operator=(Block whole) & { return *this = DistributedTensor(std::move(whole), {}); }
  template <CutAxis Other>
  DistributedTensor& operator=(const DistributedTensor<T, Rank, Space, Other>& other) & {
    if (Cut == CutAxis::first && other.mark_.axis() > 0)
      throw ShapeError("weft::distributed: a variable for distributed rows cannot take columns; use a new one");
    return *this = DistributedTensor(other, other.mark_);
  }
  DistributedTensor(const DistributedTensor&) = default;
  DistributedTensor(DistributedTensor&&) noexcept = default;
  DistributedTensor& operator=(const DistributedTensor&) & = default;
  DistributedTensor& operator=(DistributedTensor&&) & noexcept = default;

  /// This rank's block, as an array of its own. It shares the elements.
  Block local() const& { return *this; }
  Block local() && { return std::move(*this); }

  // These keep the mark with the distributed axis. Their indices and extents count this rank's rows.

  auto transposed() const& { return DistributedTensor(*this).transposed(); }
  auto transposed() && {
    return moved_to<CutAxis::any>(Rank - 1 - mark_.axis(), std::move(*this).local().transposed());
  }

  template <std::integral... Axes>
  auto permute(Axes... axes) const& {
    return DistributedTensor(*this).permute(axes...);
  }
  template <std::integral... Axes>
  auto permute(Axes... axes) && {
    const std::array sources{static_cast<Index>(axes)...};
    const auto axis = std::find(sources.begin(), sources.end(), mark_.axis()) - sources.begin();
    return moved_to<CutAxis::any>(static_cast<int>(axis), std::move(*this).local().permute(axes...));
  }

  template <Selector... Selectors>
  auto slice(Selectors... selectors) const& {
    return DistributedTensor(*this).slice(selectors...);
  }
  template <Selector... Selectors>
  auto slice(Selectors... selectors) && {
    constexpr std::array whole{std::is_same_v<Selectors, All>...}, kept{!std::is_integral_v<Selectors>...};
    const int cut = mark_.axis();
    const int axis = cut >= 0 && kept[cut] ? static_cast<int>(std::count(kept.begin(), kept.begin() + cut, true)) : -1;
    constexpr CutAxis new_cut = Cut == CutAxis::first && !kept[0] ? CutAxis::none : Cut;
    return marked<new_cut>(std::move(*this).local().slice(selectors...),
                           axis >= 0 && whole[cut] ? mark_.on_axis(axis) : mark_.recut(axis));
  }

  template <std::integral... Extents>
  auto reshape(Extents... extents) const& {
    return DistributedTensor(*this).reshape(extents...);
  }
  template <std::integral... Extents>
  auto reshape(Extents... extents) && {
    const Block block = std::move(*this).local();
    auto view = block.reshape(extents...);
    Mark mark = reshaped_mark(mark_, describe(block), describe(view));
    return marked<Cut>(std::move(view), std::move(mark));
  }

  template <std::integral... Extents>
  auto broadcast_to(Extents... extents) const& {
    return DistributedTensor(*this).broadcast_to(extents...);
  }
  template <std::integral... Extents>
  auto broadcast_to(Extents... extents) && {
    const Block block = std::move(*this).local();
    auto view = block.broadcast_to(extents...);
    Mark mark = broadcast_mark(mark_, describe(block), describe(view));
    return marked<(sizeof...(Extents) == Rank ? Cut : CutAxis::any)>(std::move(view), std::move(mark));
  }

  template <class... Options>
  auto clone(const Options&... options) const {
    return marked<Cut>(Block::clone(options...), mark_);
  }

 private:
  template <class, int, class, CutAxis>
  friend class DistributedTensor;
  friend MarkAccess;

  template <CutAxis NewCut, class View>
  auto moved_to(int axis, View view) const {
    return marked<NewCut>(std::move(view), mark_.on_axis(axis));
  }

  Mark mark_;
};

template <class T, int Rank, class Space, CutAxis Cut>
struct OperandTraits<DistributedTensor<T, Rank, Space, Cut>> : OperandTraits<Tensor<T, Rank, Space>> {};

template <class A>
inline constexpr CutAxis cut_axis_of = CutAxis::none;
template <class A>
inline constexpr CutAxis cut_axis_of<Distributed<A>> = CutAxis::first;
template <class T, int Rank, class Space, CutAxis Cut>
inline constexpr CutAxis cut_axis_of<DistributedTensor<T, Rank, Space, Cut>> = Cut;

/// Either of the two.
template <class A>
concept Markable = cut_axis_of<std::remove_cvref_t<A>>
!= CutAxis::none;

/// Empty for anything else.
template <class A>
Mark mark_of([[maybe_unused]] const A& argument) {
  if constexpr (is_distributed<A>) {
    return argument.mark;
  } else if constexpr (Markable<A>) {
    return MarkAccess::of(argument);
  } else {
    return {};
  }
}

/// `result`, whose first axes are those of `model`, with the mark of that.
template <class A, class Result>
auto marked_like([[maybe_unused]] const A& model, Result result) {
  if constexpr (Markable<A>) {
    return marked<cut_axis_of<A>>(std::move(result), mark_of(model));
  } else {
    return result;
  }
}

}  // namespace weft::detail
