#include "program.hpp"

#include <weft/bindings/export.hpp>

WEFT_EXPORT(scaled, affine, (y), (x, double, 2), (a, double));
