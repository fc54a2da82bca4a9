// The untyped part of a call from another language: its arrays, checked, and the place where it runs.
#pragma once

#include <weft/backends/pool.hpp>
#include <weft/backends/stream.hpp>
#include <weft/bindings/detail/program.hpp>
#include <weft/core/detail/array.hpp>
#include <weft/core/detail/storage/handle.hpp>

#include <cstring>
#include <exception>
#include <optional>
#include <vector>

namespace weft::detail::bindings {

class Call {
 public:
  explicit Call(const Request& request);

  /// Runs the program, and waits if it must.
  void run();

  const Stream& stream() const { return stream_; }
  const int* communicator() const { return request_.communicator; }
  bool makes_results() const { return !request_.new_results.empty(); }

  /// Throws if any tensor was unfit. A distributed program asks where the other ranks learn of that.
  const Array& array(int parameter) const;

  template <class T>
  T number(int parameter) const {
    T value{};
    if (!fault_) std::memcpy(reinterpret_cast<std::byte*>(&value), arrays_[parameter].data, sizeof value);
    return value;
  }

  void keep_result(int parameter, const Handle& result) const;

 private:
  void describe_arrays();

  const Request& request_;
  std::vector<Array> arrays_;
  std::exception_ptr fault_;
  Stream stream_ = host_stream();
  DLDevice device_{kDLCPU, 0};

  /// A GPU writes here the single numbers that the caller wants on the host.
  struct Relayed {
    int parameter;
    std::byte* to;
    Block pinned;
  };
  std::vector<Relayed> relayed_;
};

}  // namespace weft::detail::bindings
