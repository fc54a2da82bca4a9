// All of weft's public interface.
#pragma once

#include <weft/blas/level1.hpp>
#include <weft/core/assign.hpp>
#include <weft/core/buffer.hpp>
#include <weft/core/compare.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/creation.hpp>
#include <weft/core/csr_matrix.hpp>
#include <weft/core/error.hpp>
#include <weft/core/half.hpp>
#include <weft/core/indexing.hpp>
#include <weft/core/into.hpp>
#include <weft/core/mirror.hpp>
#include <weft/core/pointer_view.hpp>
#include <weft/core/pool.hpp>
#include <weft/core/print.hpp>
#include <weft/core/random.hpp>
#include <weft/core/range.hpp>
#include <weft/core/tensor.hpp>
#include <weft/core/wrap.hpp>
#include <weft/io/csv.hpp>
#include <weft/io/csv_options.hpp>
#include <weft/io/matrix_market.hpp>
#include <weft/io/npy.hpp>
#include <weft/io/part.hpp>
#include <weft/ops/assign.hpp>
#include <weft/ops/axis.hpp>
#include <weft/ops/derivatives.hpp>
#include <weft/ops/elementwise.hpp>
#include <weft/ops/functors.hpp>
#include <weft/ops/fuse.hpp>
#include <weft/ops/gather.hpp>
#include <weft/ops/neighbours.hpp>
#include <weft/ops/operators.hpp>
#include <weft/ops/ready_made.hpp>
#include <weft/ops/recurrences.hpp>
#include <weft/ops/reductions.hpp>
#include <weft/ops/reproducible.hpp>
#include <weft/ops/structure.hpp>

// Linking weft::mpi defines this.
#ifdef WEFT_HAS_MPI
#include <weft/mpi/blas.hpp>
#include <weft/mpi/distributed.hpp>
#endif
