// The layers, losses and optimisers of neural networks.
#include "suite.hpp"

namespace weft::bench {
namespace {

/// Of scaled scores, as (batch, head, query, key).
void attention_softmax(benchmark::State& state) {
  constexpr auto attend = fuse([](auto scores) { return softmax(scores * 0.125); });
  const auto scores = uniform<Half>({4 * scale, 16, 1024, 1024}, -24, 24), weights = scores.clone();
  check_and_time(state, {.read = {scores}, .written = {weights}}, [&] { attend(into(weights), scores); });
}

void residual_rms_norm(benchmark::State& state) {
  constexpr auto block = fuse([](auto x, auto residual, auto gain) {
    auto h = x + residual;
    return std::tuple{h, rms_norm(h, gain)};
  });
  const Index tokens = 8192 * scale, width = 4096;
  const auto x = uniform<BFloat16>({tokens, width}), residual = uniform<BFloat16>({tokens, width});
  const auto h = x.clone(), y = x.clone();
  const auto gain = uniform<BFloat16>({width}, 0.5, 1.5);
  check_and_time(state, {.read = {x, residual, gain}, .written = {h, y}},
                 [&] { block(into(h, y), x, residual, gain); });
}

void bias_gelu(benchmark::State& state) {
  constexpr auto activate = fuse([](auto x, auto bias) {
    auto z = x + bias;
    return 0.5 * z * (1 + tanh(0.7978845608028654 * (z + 0.044715 * z * z * z)));
  });
  const auto x = uniform<float>({12288 * scale, 3072}, -3, 3), y = x.clone();
  const auto bias = uniform<float>({3072});
  check_and_time(state, {.read = {x, bias}, .written = {y}}, [&] { activate(into(y), x, bias); });
}

/// The mean loss over GPT-2's vocabulary, and its gradient in the logits.
void cross_entropy_gradient(benchmark::State& state) {
  constexpr auto objective = fuse([](auto logits, auto labels) {
    return std::tuple{mean(cross_entropy(logits, labels)),
                      (softmax(logits) - (col_index(logits) == per_row(labels))) / extent(logits, 0)};
  });
  const Index tokens = 1024 * scale, words = 50257;
  const auto logits = uniform<float>({tokens, words}, -8, 8), gradient = logits.clone();
  const auto labels = uniform<std::int64_t>({tokens}, 0, words);
  const auto loss = empty<float>({1}).slice(0);
  check_and_time(state, {.read = {logits, labels}, .written = {loss, gradient}},
                 [&] { objective(into(loss, gradient), logits, labels); });
}

/// A network of 16, 32, 32 and 4 units, such as stands in for a costly formula in each cell of a simulation.
void small_mlp(benchmark::State& state) {
  constexpr auto network = fuse([](auto X, auto W1, auto b1, auto W2, auto b2, auto W3, auto b3) {
    auto first = maximum(matmul(X, W1) + b1, 0);
    auto second = maximum(matmul(first, W2) + b2, 0);
    return matmul(second, W3) + b3;
  });
  const Index m = 3'500'000 * scale;
  const auto X = uniform<float>({m, 16}), Y = empty<float>({m, 4});
  const auto W1 = uniform<float>({16, 32}), W2 = uniform<float>({32, 32}), W3 = uniform<float>({32, 4});
  const auto b1 = uniform<float>({32}), b2 = uniform<float>({32}), b3 = uniform<float>({4});
  check_and_time(state, {.read = {X, W1, b1, W2, b2, W3, b3}, .written = {Y}},
                 [&] { network(into(Y), X, W1, b1, W2, b2, W3, b3); });
}

/// The tenth step, in place.
void adam(benchmark::State& state) {
  constexpr auto step = fuse([](auto g, auto w, auto m, auto v, auto rate, auto unbias_m, auto unbias_v) {
    auto next_m = 0.9 * m + 0.1 * g, next_v = 0.999 * v + 0.001 * g * g;
    return std::tuple{w - rate * unbias_m * next_m / (sqrt(unbias_v * next_v) + 1e-8), next_m, next_v};
  });
  const Index n = 12'000'000 * scale;
  const auto g = uniform<float>({n}), w = uniform<float>({n}, -0.05, 0.05), m = uniform<float>({n}, -0.2, 0.2),
             v = uniform<float>({n}, 0.001, 0.01);
  check_and_time(state, {.read = {g}, .updated = {w, m, v}}, [&] {
    step(into(w, m, v), g, w, m, v, 1e-3, 1 / (1 - std::pow(0.9, 10)), 1 / (1 - std::pow(0.999, 10)));
  });
}

/// In training, on (image, channel, row, column), which must be read twice.
void batch_norm(benchmark::State& state) {
  constexpr auto normalise = fuse([](auto x, auto gain, auto bias) {
    return (x - mean(x, Axes{0, 2, 3}, keepdims)) * rsqrt(var(x, Axes{0, 2, 3}, keepdims) + 1e-5) * gain + bias;
  });
  const auto x = uniform<float>({256 * scale, 64, 56, 56}, -1, 3), y = x.clone();
  const auto gain = uniform<float>({64}, 0.5, 1.5), bias = uniform<float>({64});
  check_and_time(state, {.read = {x, gain, bias}, .written = {y}, .bytes = 12.0 * static_cast<double>(x.size())},
                 [&] { normalise(into(y), x, gain.reshape(64, 1, 1), bias.reshape(64, 1, 1)); });
}

void channels_last(benchmark::State& state) {
  const auto x = uniform<float>({256 * scale, 64, 56, 56}), y = empty<float>({256 * scale, 56, 56, 64});
  check_and_time(state, {.read = {x}, .written = {y}}, [&] { assign(y, x.permute(0, 2, 3, 1)); });
}

/// Llama's gated activation, on the two halves of one projection.
void swiglu(benchmark::State& state) {
  constexpr auto activate = fuse([](auto gate, auto up) { return gate * sigmoid(gate) * up; });
  const Index tokens = 4096 * scale, width = 14336;
  const auto x = uniform<BFloat16>({tokens, 2 * width}, -4, 4), y = empty<BFloat16>({tokens, width});
  const Range rows{0, tokens}, left{0, width}, right{width, 2 * width};
  check_and_time(state, {.read = {x}, .written = {y}},
                 [&] { activate(into(y), x.slice(rows, left), x.slice(rows, right)); });
}

/// The gradients in the input, the gain and the bias, from the statistics that the forward pass kept.
void layer_norm_backward(benchmark::State& state) {
  constexpr auto backward = fuse([](auto dy, auto x, auto centre, auto inverse_deviation, auto gain) {
    auto z = (x - per_row(centre)) * per_row(inverse_deviation);
    auto dz = dy * gain;
    return std::tuple{(dz - row_mean(dz) - z * row_mean(dz * z)) * per_row(inverse_deviation), sum(dy * z, Axis{0}),
                      sum(dy, Axis{0})};
  });
  const Index tokens = 32768 * scale, width = 768;
  const auto dy = uniform<float>({tokens, width}), x = uniform<float>({tokens, width}, -1, 3), dx = x.clone();
  const auto centre = mean(x, Axis{1}), inverse_deviation = rsqrt(var(x, Axis{1}) + 1e-5);
  const auto gain = uniform<float>({width}, 0.5, 1.5), dgain = gain.clone(), dbias = gain.clone();
  check_and_time(state, {.read = {dy, x, centre, inverse_deviation, gain}, .written = {dx, dgain, dbias}},
                 [&] { backward(into(dx, dgain, dbias), dy, x, centre, inverse_deviation, gain); });
}

/// From decoded bytes, as (image, row, column, channel), to a network's input, as (image, channel, row, column).
void prepare_images(benchmark::State& state) {
  constexpr auto prepare = fuse([](auto pixels, auto centre, auto deviation) {
    return permute((pixels - centre) / deviation, Axes{0, 3, 1, 2});
  });
  const Index images = 256 * scale, side = 384;
  const auto pixels = uniform<std::uint8_t>({images, side, side, 3}, 0, 256);
  const auto centre = uniform<Half>({3}, 100, 125), deviation = uniform<Half>({3}, 55, 60);
  const auto y = empty<Half>({images, 3, side, side});
  check_and_time(state, {.read = {pixels, centre, deviation}, .written = {y}},
                 [&] { prepare(into(y), pixels, centre, deviation); });
}

const bool has_learning = add_group("everyday", {{"attention_softmax", attention_softmax},
                                                 {"residual_rms_norm", residual_rms_norm},
                                                 {"bias_gelu", bias_gelu},
                                                 {"cross_entropy_gradient", cross_entropy_gradient},
                                                 {"small_mlp", small_mlp, Bound::arithmetic},
                                                 {"adam", adam},
                                                 {"batch_norm", batch_norm},
                                                 {"channels_last", channels_last},
                                                 {"swiglu", swiglu},
                                                 {"layer_norm_backward", layer_norm_backward},
                                                 {"prepare_images", prepare_images}});

}  // namespace
}  // namespace weft::bench
