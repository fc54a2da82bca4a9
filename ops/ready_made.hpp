// Ready-made operators on the last axis of an array of any rank. Each takes an optional execution space instance and an
// optional `into` first, and inside a program becomes part of it. For float and double they are compiled into the
// library.
#pragma once

#include <weft/ops/ready_made/programs.hpp>

#include <tuple>

namespace weft {
namespace detail {

inline constexpr double default_epsilon = 1e-5;

/// The rank of the argument that stands `FromEnd` before the last.
template <int FromEnd, class... A>
inline constexpr int rank_from_end =
    ArgumentKind<std::tuple_element_t<sizeof...(A) - 1 - FromEnd, std::tuple<A...>>>::rank;

}  // namespace detail

/// exp(x) / row_sum(exp(x)), without overflow.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto softmax(const A&... x) { return detail::Fused<detail::Softmax>{}(x...); }

/// The logarithm of softmax(x), without underflow.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto log_softmax(const A&... x) { return detail::Fused<detail::LogSoftmax>{}(x...); }

/// log(row_sum(exp(x))), without the last axis. It is right for infinite elements too.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto logsumexp(const A&... x) { return detail::Fused<detail::LogSumExp>{}(x...); }

/// `layer_norm(x, [gain, bias,] epsilon = 1e-5)` is (x - row_mean(x)) / sqrt(row_var(x) + epsilon) * gain + bias.
template <class... A>
requires detail::Takes<1, A...> || detail::Takes<2, A...> || detail::Takes<3, A...> || detail::Takes<4, A...>
constexpr auto layer_norm(const A&... arguments) {
  if constexpr (detail::Takes<1, A...> || detail::Takes<3, A...>) {
    return detail::Fused<std::conditional_t<detail::Takes<1, A...>, detail::LayerNorm, detail::AffineLayerNorm>>{}(
        arguments..., detail::default_epsilon);
  } else {
    static_assert(detail::rank_from_end<0, A...> == 0,
                  "weft::layer_norm takes a gain and a bias, or neither; epsilon is a scalar");
    return detail::Fused<std::conditional_t<detail::Takes<2, A...>, detail::LayerNorm, detail::AffineLayerNorm>>{}(
        arguments...);
  }
}

/// `rms_norm(x, [gain,] epsilon = 1e-5)` is x / sqrt(row_mean(x * x) + epsilon) * gain.
template <class... A>
requires detail::Takes<1, A...> || detail::Takes<2, A...> || detail::Takes<3, A...>
constexpr auto rms_norm(const A&... arguments) {
  if constexpr (detail::Takes<3, A...>) {
    return detail::Fused<detail::ScaledRmsNorm>{}(arguments...);
  } else if constexpr (detail::Takes<2, A...> && detail::rank_from_end<0, A...> == 0) {
    return detail::Fused<detail::RmsNorm>{}(arguments...);
  } else {
    return detail::Fused<std::conditional_t<detail::Takes<1, A...>, detail::RmsNorm, detail::ScaledRmsNorm>>{}(
        arguments..., detail::default_epsilon);
  }
}

/// Each row over its Euclidean norm, even where the squares would overflow or underflow. A row of zeros stays as it is.
template <class... A>
requires detail::Takes<1, A...>
constexpr auto normalize(const A&... x) { return detail::Fused<detail::Normalize>{}(x...); }

/// `cross_entropy(logits, target)` is the loss of each row, -row_sum(target * log_softmax(logits)), without the last
/// axis. The target holds probabilities, or if it lacks the last axis, a column number for each row. Then the call
/// waits to check those, and throws RangeError if one is negative or too large.
template <class... A>
requires detail::Takes<2, A...>
constexpr auto cross_entropy(const A&... arguments) {
  constexpr bool labels = detail::rank_from_end<0, A...> == detail::rank_from_end<1, A...> - 1;
  return detail::Fused<std::conditional_t<labels, detail::LabelCrossEntropy, detail::CrossEntropy>>{}(arguments...);
}

}  // namespace weft
