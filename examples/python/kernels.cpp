#include <weft/bindings/export.hpp>

inline constexpr auto misfit = weft::fuse([](auto amplitude, auto rate, auto offset, auto t, auto observed) {
  auto miss = amplitude * exp(-rate * t) + offset - observed;
  return mean(miss * miss);
});

WEFT_EXPORT(misfit_and_slopes, weft::value_and_grad<0, 1, 2>(misfit), (value, by_amplitude, by_rate, by_offset),
            (amplitude, double), (rate, double), (offset, double), (t, double, 1), (observed, double, 1));
