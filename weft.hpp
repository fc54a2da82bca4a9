// All of weft's public interface.
#pragma once

#include <weft/core/error.hpp>
