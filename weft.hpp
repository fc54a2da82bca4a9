// All of weft's public interface.
#pragma once

#include <weft/core/buffer.hpp>
#include <weft/core/error.hpp>
#include <weft/core/into.hpp>
#include <weft/core/mirror.hpp>
#include <weft/core/pointer_view.hpp>
#include <weft/core/range.hpp>
#include <weft/core/tensor.hpp>
