// The maths functions of reals on a CPU. A GPU calls its own library, but for those of portable.hpp.
#pragma once

#include <weft/backends/compiler.hpp>

#include <type_traits>

#ifndef WEFT_GPU_COMPILER
#include <weft/backends/simd_math/angles.hpp>
#include <weft/backends/simd_math/erf.hpp>
#include <weft/backends/simd_math/evaluate.hpp>
#include <weft/backends/simd_math/exponentials.hpp>
#include <weft/backends/simd_math/gamma.hpp>
#include <weft/backends/simd_math/logarithms.hpp>
#include <weft/backends/simd_math/powers.hpp>
#include <weft/backends/simd_math/trigonometry.hpp>
#endif

namespace weft::detail::simd_math {

/// Whether `Form` names a record that is to give elements of type T.
#ifndef WEFT_GPU_COMPILER
template <class Form, class T>
concept Computes = std::is_floating_point_v<T> && is_worthwhile<typename Form::Type, Registers<T, 0>>;
#else
template <class Form, class T>
concept Computes = false;

// Only the names, for the code that mentions them.
template <class F, class... Packs>
void of_packs(const Packs&...);
template <class F>
struct InStep {};
#endif

}  // namespace weft::detail::simd_math
