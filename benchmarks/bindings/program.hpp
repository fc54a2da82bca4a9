#pragma once

#include <weft/weft.hpp>

inline constexpr auto affine = weft::fuse([](auto x, auto a) { return a * x + 1; });
