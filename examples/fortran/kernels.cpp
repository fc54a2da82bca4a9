#include "../column.hpp"

#include <weft/bindings/export.hpp>

WEFT_EXPORT(set_start, start, (initial), (T, double, 2));
WEFT_EXPORT(mix, step, (next), (T, double, 2), (temperatures, double, 1), (diffusivities, double, 1), (scale, double));
WEFT_EXPORT(misfit_and_slope, weft::value_and_grad<0>(misfit), (value, slope), (scale, double), (T, double, 2),
            (temperatures, double, 1), (diffusivities, double, 1), (observed, double, 2));
WEFT_EXPORT(summarise, summary, (average, contrast), (T, double, 2));
