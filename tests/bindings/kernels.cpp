#include "programs.hpp"

#include <weft/bindings/export.hpp>

#include <complex>
#include <cstdint>

WEFT_EXPORT(standardise, standardised, (y), (x, double, 2), (epsilon, double));
WEFT_EXPORT(slopes, weft::value_and_grad<0, 1>(misfit), (value, dw, db), (w, double, 1), (b, double), (X, double, 2));
WEFT_EXPORT(curvature, weft::jvp<0>(weft::grad<0>(misfit)), (Hv), (w, double, 1), (b, double, 0), (X, double, 2),
            (v, double, 1, along));
WEFT_EXPORT(pick, weft::fuse([](auto x, auto at) { return take(x, at, weft::Axis{0}); }), (picked), (x, float, 1),
            (at, std::int64_t, 1));
WEFT_EXPORT(step, weft::fuse([](auto z, auto turn, auto n, auto on) {
              return std::tuple{z * turn + n, on && z != 0};
            }),
            (turned, flags), (z, std::complex<double>, 1), (lambda, std::complex<double>), (n, std::int8_t),
            (on, bool));
WEFT_EXPORT(multiply, weft::fuse([](auto A, auto B) { return matmul(A, B); }), (out), (A, double, 2), (B, double, 2));
WEFT_EXPORT(halve, weft::fuse([](auto x) { return x / 2; }), (y), (x, weft::Half, 3));
#ifdef WEFT_HAS_MPI
inline constexpr auto centred = weft::fuse([](auto x) { return std::tuple{x - col_mean(x), sum(x)}; });
WEFT_EXPORT(centre, centred, (y, total), (x, double, 2, distributed));

inline constexpr auto scaled_sum = weft::fuse([](auto x, auto k) { return k * sum(x); });
WEFT_EXPORT(weigh, scaled_sum, (total), (x, double, 2, distributed), (k, double));
#endif
