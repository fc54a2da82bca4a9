// All of Level-1 BLAS.
#pragma once

#include <weft/blas/asum.hpp>
#include <weft/blas/axpby.hpp>
#include <weft/blas/axpy.hpp>
#include <weft/blas/copy.hpp>
#include <weft/blas/dot.hpp>
#include <weft/blas/dsdot.hpp>
#include <weft/blas/iamax.hpp>
#include <weft/blas/nrm2.hpp>
#include <weft/blas/reproducibly.hpp>
#include <weft/blas/rot.hpp>
#include <weft/blas/rotg.hpp>
#include <weft/blas/rotm.hpp>
#include <weft/blas/rotmg.hpp>
#include <weft/blas/scal.hpp>
#include <weft/blas/swap.hpp>
