/// \file
/// What all C bindings share. The header that `weft_add_bindings` generates includes this one.
#ifndef WEFT_BINDINGS_WEFT_H
#define WEFT_BINDINGS_WEFT_H

#include <dlpack/dlpack.h>

#ifdef __cplusplus
extern "C" {
#endif

/// What a call returns. After any value but `WEFT_SUCCESS`, weft_last_error() tells the cause.
enum WeftStatus {
  WEFT_SUCCESS = 0,        ///< The results are written, or queued on the stream that was set.
  WEFT_ERROR = 1,          ///< Anything that has no code of its own, such as a null pointer.
  WEFT_TYPE_ERROR = 2,     ///< An array has another element type than the program was exported for.
  WEFT_SHAPE_ERROR = 3,    ///< A rank, a shape, a stride or an alignment does not fit.
  WEFT_RANGE_ERROR = 4,    ///< An index or a number is out of range.
  WEFT_OVERLAP_ERROR = 5,  ///< Results share memory.
  WEFT_MEMORY_ERROR = 6,   ///< There is not enough memory.
  WEFT_DEVICE_ERROR = 7    ///< The arrays are not all where one processor can reach them.
};

/// Starts Kokkos, unless it is running. The first call of a program does the same.
int weft_initialize(void);

/// Ends Kokkos if weft started it, as the end of the process otherwise does. No program can be called after that.
int weft_finalize(void);

/// Gives the idle memory of weft's pools back to the system.
int weft_release_pool(void);

/// The message of this thread's latest failure. It is good until the next one.
const char* weft_last_error(void);

/// Queues this thread's later calls on that `cudaStream_t`, `hipStream_t` or `sycl::queue*`, without waiting for them.
/// With a null pointer, as at the start, each call on a GPU has finished when it returns.
void weft_set_stream(void* stream);

/// What `WEFT_EXPORT` defines.
struct WeftProgram;

/// The call behind each generated function. It takes the results and then the arguments, with each number as a tensor
/// of rank 0 on the host. `communicator` points to a Fortran handle, or is null for one process.
int weft_call(const struct WeftProgram* program, const DLTensor* const* tensors, const int* communicator);

#ifdef __cplusplus
}
#endif

#endif
