// The exceptions that weft throws. Each message begins with the operation and gives the offending values.
#pragma once

#include <stdexcept>

namespace weft {

/// The base of every exception that weft throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Extents or layouts that do not fit the operation or each other.
class ShapeError : public Error {
 public:
  using Error::Error;
};

/// An index or a range outside its array.
class RangeError : public Error {
 public:
  using Error::Error;
};

/// Outputs that share memory, so that the result would depend on the order of the writes.
class OverlapError : public Error {
 public:
  using Error::Error;
};

/// Memory that could not be allocated.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// A file that cannot be opened or does not hold what it should.
class FileError : public Error {
 public:
  using Error::Error;
};

}  // namespace weft
