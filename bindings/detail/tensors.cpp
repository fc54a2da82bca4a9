#include <weft/bindings/detail/tensors.hpp>

#include <weft/backends/foreign.hpp>
#include <weft/core/detail/storage/handle.hpp>

#include <algorithm>
#include <string>
#include <string_view>

namespace weft::detail::bindings {
namespace {

static_assert(most_axes == max_rank);

/// DLPack's types of device for the kinds of memory of each back end. Its older headers lack the name of oneAPI's.
struct DeviceTypes {
  std::string_view back_end;
  int device, pinned, shared;
};

constexpr DeviceTypes device_types[] = {
    {"Cuda", kDLCUDA, kDLCUDAHost, kDLCUDAManaged}, {"HIP", kDLROCM, kDLROCMHost, kDLROCM}, {"SYCL", 14, 14, 14}};

const DeviceTypes& own_device_types() {
  static constexpr DeviceTypes of_host{"", kDLCPU, kDLCPU, kDLCPU};
  static const auto* const found = std::ranges::find(device_types, GpuSpace::name(), &DeviceTypes::back_end);
  return found == std::end(device_types) ? of_host : *found;
}

bool operator==(DLDataType a, DLDataType b) { return a.code == b.code && a.bits == b.bits && a.lanes == b.lanes; }

std::string text_of(DLDataType type) {
  for (const ElementKind& kind : element_kinds) {
    if (kind.dlpack == type) return kind.name;
  }
  return "DLPack code " + std::to_string(type.code) + " with " + std::to_string(type.bits) + " bits and " +
         std::to_string(type.lanes) + " lanes";
}

std::string quoted(const std::string& name) { return "weft::fuse: '" + name + "' "; }

}  // namespace

Array array_of(const DLTensor* tensor, const Parameter& parameter) {
  const auto subject = [&] { return quoted(parameter.name); };
  if (tensor == nullptr) throw Error(subject() + "is a null pointer");
  if (!(tensor->dtype == parameter.element.dlpack))
    throw TypeError(subject() + "must have elements of " + parameter.element.name + ", not " + text_of(tensor->dtype));
  if (tensor->ndim != parameter.rank) {
    throw ShapeError(subject() + "must have rank " + std::to_string(parameter.rank) + ", not " +
                     std::to_string(tensor->ndim));
  }
  if (parameter.rank > 0 && tensor->shape == nullptr) throw Error(subject() + "has a null pointer for its shape");

  Blueprint blueprint{MemoryKind::host, tensor->dtype.bits / 8, parameter.rank, {}, Order::row_major, Mirror{}};
  std::copy_n(tensor->shape, parameter.rank, blueprint.extents.begin());
  Array array = lay_out("weft::fuse", parameter.name, blueprint);
  array.view_label = ViewLabel(parameter.name);
  if (array.size() == 0) return array;

  if (tensor->data == nullptr) throw Error(subject() + "has a null pointer for its elements");
  // By way of bytes, since CuPy divides a negative stride as if it had no sign.
  for (int axis = 0; tensor->strides != nullptr && axis < parameter.rank; ++axis) {
    const auto bytes = static_cast<Index>(static_cast<std::uint64_t>(tensor->strides[axis]) * array.element_size);
    array.strides[axis] = bytes / array.element_size;
  }
  array.data = static_cast<std::byte*>(tensor->data) + tensor->byte_offset;
  const int alignment = tensor->dtype.code == kDLComplex ? array.element_size / 2 : array.element_size;
  if (reinterpret_cast<std::uintptr_t>(array.data) % alignment != 0)
    throw ShapeError(subject() + "is not aligned to " + std::to_string(alignment) + " bytes");
  return array;
}

MemoryKind memory_of(const Array& array, DLDevice device) {
  const DeviceTypes& own = own_device_types();
  const int said = device.device_type;
  const bool is_told = said != any_device.device_type, on_host = said == kDLCPU || said == own.pinned;
  if (is_told && !on_host && said != own.device && said != own.shared) {
    throw DeviceError(quoted(array.label()) + "is on a device of DLPack type " + std::to_string(said) +
                      ", but weft was built for " + GpuSpace::name());
  }
  if (array.size() == 0) return !is_told ? MemoryKind::pinned : on_host ? MemoryKind::host : MemoryKind::device;

  const auto [kind, gpu] = runtime::memory_at(array.data);
  if (is_told && (kind == MemoryKind::device ? said != own.device : kind == MemoryKind::host && said != kDLCPU)) {
    throw DeviceError(quoted(array.label()) + "is said to be on a device of DLPack type " + std::to_string(said) +
                      ", but its address is in " + name_of(kind));
  }
  if (kind == MemoryKind::device && gpu != runtime::default_device()) {
    throw DeviceError(quoted(array.label()) + "is on GPU " + std::to_string(gpu) + ", but Kokkos uses GPU " +
                      std::to_string(runtime::default_device()) + "; choose one with KOKKOS_DEVICE_ID");
  }
  return kind == MemoryKind::shared && said == kDLCPU ? MemoryKind::pinned : kind;
}

DLDevice gpu_device() { return {static_cast<DLDeviceType>(own_device_types().device), runtime::default_device()}; }

}  // namespace weft::detail::bindings
