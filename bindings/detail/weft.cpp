// The functions of weft.h. Here exceptions become statuses.
#include <weft/bindings/weft.h>

#include <weft/backends/startup.hpp>
#include <weft/bindings/detail/call.hpp>
#include <weft/bindings/detail/tensors.hpp>
#include <weft/core/pool.hpp>

#include <cstdio>
#include <new>

namespace weft::detail::bindings {
namespace {

/// Keeping a message must not need memory, whose lack may be the cause.
thread_local char last_error[2048];
thread_local std::uintptr_t stream_of_thread = 0;

int failure(int status, const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

template <class F>
int status_of(const F& action) noexcept {
  try {
    action();
    return WEFT_SUCCESS;
  } catch (const TypeError& error) {
    return failure(WEFT_TYPE_ERROR, error.what());
  } catch (const ShapeError& error) {
    return failure(WEFT_SHAPE_ERROR, error.what());
  } catch (const RangeError& error) {
    return failure(WEFT_RANGE_ERROR, error.what());
  } catch (const OverlapError& error) {
    return failure(WEFT_OVERLAP_ERROR, error.what());
  } catch (const MemoryError& error) {
    return failure(WEFT_MEMORY_ERROR, error.what());
  } catch (const DeviceError& error) {
    return failure(WEFT_DEVICE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return failure(WEFT_MEMORY_ERROR, "weft: not enough memory on the host");
  } catch (const std::exception& error) {
    return failure(WEFT_ERROR, error.what());
  } catch (...) {
    return failure(WEFT_ERROR, "weft: a functor threw something that is no std::exception");
  }
}

}  // namespace

int perform(const Request& request) noexcept {
  return status_of([&] {
    const auto in_use = ensure_kokkos();
    Call(request).run();
  });
}

Request request_for(const WeftProgram& program, const DLTensor* const* tensors, const int* communicator) {
  const bool is_queued = stream_of_thread != 0;
  return {program,
          {tensors, program.parameters.size()},
          communicator,
          is_queued ? std::optional(stream_of_thread) : std::nullopt,
          !is_queued};
}

}  // namespace weft::detail::bindings

namespace bindings = weft::detail::bindings;

int weft_initialize() { return bindings::status_of(weft::detail::ensure_kokkos); }
int weft_finalize() { return bindings::status_of(weft::detail::end_own_kokkos); }

int weft_release_pool() {
  return bindings::status_of([] {
    const auto in_use = weft::detail::ensure_kokkos();
    weft::release_pool();
    weft::release_pool<Kokkos::HostSpace>();
  });
}

const char* weft_last_error() { return bindings::last_error; }
void weft_set_stream(void* stream) { bindings::stream_of_thread = reinterpret_cast<std::uintptr_t>(stream); }

int weft_call(const WeftProgram* program, const DLTensor* const* tensors, const int* communicator) {
  return bindings::perform(bindings::request_for(*program, tensors, communicator));
}
