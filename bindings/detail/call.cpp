#include <weft/bindings/detail/call.hpp>

#include <weft/backends/event.hpp>
#include <weft/backends/foreign.hpp>
#include <weft/bindings/detail/tensors.hpp>
#include <weft/core/detail/scratch.hpp>
#include <weft/ops/bind/program_name.hpp>

#include <algorithm>
#include <map>
#include <mutex>

namespace weft::detail::bindings {
namespace {

/// An instance takes long to make. None is ever destroyed, since that would use a stream that may be gone.
const GpuSpace& instance_on(std::uintptr_t stream) {
  static auto* const instances = new std::map<std::uintptr_t, GpuSpace>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto known = instances->find(stream);
  return (known != instances->end() ? known : instances->emplace(stream, runtime::instance_on(stream)).first)->second;
}

}  // namespace

Call::Call(const Request& request) : request_(request), arrays_(request.program.parameters.size()) {
  try {
    describe_arrays();
  } catch (const std::exception&) {
    fault_ = std::current_exception();
  }
}

void Call::describe_arrays() {
  if (request_.refusal != nullptr) throw Error(std::string("weft::fuse: ") + request_.refusal);
  const std::span<const Parameter> parameters = request_.program.parameters;
  const Array *on_host = nullptr, *on_gpu = nullptr;
  bool has_shared = false, gpu_reaches_one = false;
  std::vector<int> host_numbers;
  for (int p = static_cast<int>(request_.new_results.size()); p < std::ssize(parameters); ++p) {
    const Array& array = arrays_[p] = array_of(request_.tensors[p], parameters[p]);
    if (parameters[p].is_number) continue;
    const MemoryKind kind = memory_of(array, request_.tensors[p]->device);
    has_shared |= kind == MemoryKind::shared;
    gpu_reaches_one |= kind != MemoryKind::host && array.size() > 0;
    if (kind == MemoryKind::device) on_gpu = &array;
    if (kind != MemoryKind::host || runs_on_host<GpuSpace>) continue;
    if (parameters[p].role == Role::result && array.rank == 0) {
      host_numbers.push_back(p);
    } else {
      on_host = &array;
    }
  }
  if (on_host != nullptr && on_gpu != nullptr) {
    throw DeviceError("weft::fuse: '" + on_host->label() + "' is in the host's memory and '" + on_gpu->label() +
                      "' in the GPU's; weft copies neither");
  }
  if (on_gpu == nullptr && (on_host != nullptr || !has_shared)) {
    if (gpu_reaches_one && request_.stream) wait_for(instance_on(*request_.stream));
    return;
  }

  if (request_.follows_all_work) Kokkos::fence();
  stream_ = request_.stream ? instance_on(*request_.stream) : GpuSpace();
  device_ = gpu_device();
  for (const int p : host_numbers) {
    refuse_capture(stream_, "gives a result to the host");
    relayed_.push_back({p, arrays_[p].data, scratch_block(stream_, MemoryKind::pinned, arrays_[p].byte_count())});
    arrays_[p].data = relayed_.back().pinned.data();
  }
}

void Call::run() {
  const ProgramName name(request_.program.name);
  const NamedCall scope(name);
  try {
    if (!fault_ || communicator() != nullptr) {
      try {
        request_.program.run(*this);
      } catch (const std::exception&) {
        if (!fault_) throw;
      }
    }
    if (fault_) std::rethrow_exception(fault_);
  } catch (Error& error) {
    name.sign(error);
    throw;
  }
  if (!stream_.on_host() && (request_.waits || !relayed_.empty())) wait_for(stream_);
  for (const auto& [p, to, pinned] : relayed_) std::memcpy(to, pinned.data(), arrays_[p].byte_count());
}

const Array& Call::array(int parameter) const {
  if (fault_) std::rethrow_exception(fault_);
  return arrays_[parameter];
}

void Call::keep_result(int parameter, const Handle& result) const {
  NewResult& kept = request_.new_results[parameter];
  const Array& array = result.array();
  kept = {{array.data, device_, {}, {}}, std::make_shared<const Handle>(result)};
  std::copy_n(array.extents.begin(), array.rank, kept.tensor.shape.begin());
  std::copy_n(array.strides.begin(), array.rank, kept.tensor.strides.begin());
}

}  // namespace weft::detail::bindings
