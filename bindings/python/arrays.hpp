// The arrays of Python's libraries, taken and given with no copy.
#pragma once

#include <weft/bindings/detail/program.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>

namespace weft::detail::bindings::python {

namespace nb = nanobind;

enum class Library { numpy, masked, torch, cupy, jax, other };

Library library_of(nb::handle array);

/// The stream on which a call is in order with the work of its arrays' libraries.
struct Queue {
  std::uintptr_t stream;
  nb::object owner;  ///< If the stream ends with it.
};

/// DLPack's number for the legacy default stream, which waits for all blocking ones.
Queue default_queue(int device_type);

/// The current one of PyTorch or CuPy.
Queue current_queue(Library library, int device);

inline bool has_current_queue(Library library) { return library == Library::torch || library == Library::cupy; }

/// An array, which is kept alive and as it is for as long as this.
class Imported {
 public:
  /// Throws TypeError for what is no array, and ValueError for a result that is read-only.
  Imported(nb::handle array, Library library, const char* program, const Parameter& parameter);

  const DLTensor& tensor() const { return tensor_; }

 private:
  nb::ndarray<nb::ro> array_;
  DLTensor tensor_;
};

/// Has the array's library order its work before what is next queued on that stream.
void order_before(nb::handle array, std::uintptr_t stream);

/// So that PyTorch does not derive with values that are gone.
void mark_written(nb::handle array, Library library);

/// An array of that library, which keeps the result and the stream that writes it.
nb::object exported(NewResult result, const Parameter& parameter, Library library, nb::object stream_owner);

}  // namespace weft::detail::bindings::python
