#include <weft/bindings/python/arrays.hpp>

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace weft::detail::bindings::python {
namespace {

using namespace nb::literals;

// The interpreter's lock guards the statics here. They are never released, since it ends before they do.

nb::handle function_of(const char* module, const char* name) {
  return nb::object(nb::module_::import_(module).attr(name)).release();
}

nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }

Library library_defining(nb::handle type) {
  constexpr std::pair<std::string_view, Library> packages[] = {{"numpy", Library::numpy},
                                                               {"torch", Library::torch},
                                                               {"cupy", Library::cupy},
                                                               {"jax", Library::jax},
                                                               {"jaxlib", Library::jax}};
  for (const nb::handle base : type.attr("__mro__")) {
    const nb::str module(base.attr("__module__"));
    const std::string_view path = module.c_str();
    if (path == "numpy.ma" || path.starts_with("numpy.ma.")) return Library::masked;
    for (const auto& [package, library] : packages) {
      if (path.substr(0, path.find('.')) == package) return library;
    }
  }
  return Library::other;
}

/// What nanobind is to import. The DLPack methods of PyTorch and CuPy would order streams, which takes long and is not
/// needed on their own.
nb::object source_of(nb::handle array, Library library) {
  static const nb::handle dlpack = interned("__dlpack__"), requires_grad = interned("requires_grad"),
                          is_conj = interned("is_conj"), is_neg = interned("is_neg");
  if (library == Library::masked) throw nb::type_error("has a mask, which would be lost; pass its filled()");
  if (library == Library::cupy) return array.attr(dlpack)("stream"_a = -1);
  if (library != Library::torch) return nb::borrow(array);
  static nb::handle to_dlpack;
  if (!to_dlpack) to_dlpack = function_of("torch.utils.dlpack", "to_dlpack");
  if (array.attr(requires_grad).is(Py_True)) throw nb::value_error("requires a gradient; pass its detach()");
  if (array.attr(is_conj)().is(Py_True)) throw nb::value_error("is conjugated lazily; pass its resolve_conj()");
  if (array.attr(is_neg)().is(Py_True)) throw nb::value_error("is negated lazily; pass its resolve_neg()");
  return to_dlpack(array);
}

nb::ndarray<nb::ro> import_array(nb::handle array, Library library, bool is_written) {
  const nb::object source = source_of(array, library);
  nb::ndarray<> writable;
  nb::ndarray<nb::ro> readable;
  if (is_written && library != Library::jax && nb::try_cast(source, writable, false))
    return nb::ndarray<nb::ro>(writable);
  if (!nb::try_cast(source, readable, false) || !readable.is_valid()) {
    const bool offers_dlpack = nb::hasattr(array, "__dlpack__");
    if (offers_dlpack) array.attr("__dlpack__")();  // It raises with its reason, such as a foreign byte order.
    const std::string fault = std::string("must be an array with DLPack, not ") + nb::inst_name(array).c_str();
    throw nb::type_error(fault.c_str());
  }
  if (is_written) throw nb::value_error("is read-only");
  return readable;
}

}  // namespace

Library library_of(nb::handle array) {
  static auto* const known = new std::unordered_map<PyObject*, Library>;
  const nb::handle type = array.type();
  if (const auto found = known->find(type.ptr()); found != known->end()) return found->second;
  const Library library = library_defining(type);
  known->emplace(type.inc_ref().ptr(), library);
  return library;
}

Queue default_queue(int device_type) { return {device_type == kDLROCM || device_type == kDLROCMHost ? 0U : 1U, {}}; }

Queue current_queue(Library library, int device) {
  if (library == Library::torch) {
    static nb::handle raw_stream;  // as PyTorch's own compiler finds it
    if (!raw_stream) raw_stream = function_of("torch._C", "_cuda_getCurrentRawStream");
    return {nb::cast<std::uintptr_t>(raw_stream(device)), {}};
  }
  static nb::handle current_stream;
  if (!current_stream) current_stream = function_of("cupy.cuda", "get_current_stream");
  nb::object stream = current_stream(device);
  return {nb::cast<std::uintptr_t>(stream.attr("ptr")), stream};
}

Imported::Imported(nb::handle array, Library library, const char* program, const Parameter& parameter) {
  const auto subject = [&] { return std::string(program) + ": '" + parameter.name + "' "; };
  try {
    array_ = import_array(array, library, parameter.role == Role::result);
  } catch (const nb::builtin_exception& error) {
    throw nb::builtin_exception(error.type(), (subject() + error.what()).c_str());
  } catch (nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;
    const std::string fault = subject() + "cannot be passed without a copy: " + nb::str(error.value()).c_str();
    throw nb::type_error(fault.c_str());
  }
  const nb::dlpack::dtype type = array_.dtype();
  tensor_ = {const_cast<void*>(array_.data()),
             {static_cast<DLDeviceType>(array_.device_type()), array_.device_id()},
             static_cast<int>(array_.ndim()),
             {type.code, type.bits, type.lanes},
             const_cast<std::int64_t*>(array_.shape_ptr()),
             const_cast<std::int64_t*>(array_.stride_ptr()),
             0};
}

void order_before(nb::handle array, std::uintptr_t stream) { array.attr("__dlpack__")("stream"_a = stream); }

void mark_written(nb::handle array, Library library) {
  if (library != Library::torch) return;
  static nb::handle increment_version;
  if (!increment_version) increment_version = function_of("torch.autograd.graph", "increment_version");
  increment_version(array);
}

nb::object exported(NewResult result, const Parameter& parameter, Library library, nb::object stream_owner) {
  struct Owners {
    nb::object stream;  // The result's memory is given back in order on it.
    std::shared_ptr<const Handle> result;
  };
  const nb::capsule owner(new Owners{std::move(stream_owner), std::move(result.owner)},
                          [](void* owners) noexcept { delete static_cast<Owners*>(owners); });
  const HeldTensor& tensor = result.tensor;
  std::size_t shape[most_axes];
  std::ranges::copy(tensor.shape, shape);
  const DLDataType type = parameter.element.dlpack;
  const auto as = [&]<class Framework>(Framework) -> nb::object {
    return nb::ndarray<Framework>(tensor.data, parameter.rank, shape, owner, tensor.strides.data(),
                                  {type.code, type.bits, type.lanes}, tensor.device.device_type,
                                  tensor.device.device_id)
        .cast();
  };
  if (library == Library::torch) return as(nb::pytorch{});
  if (library == Library::jax) {
    nb::object array = as(nb::jax{});
    if (nb::cast<int>(array.attr("itemsize")) * 8 == type.bits) return array;
    const std::string fault = std::string("weft: JAX would narrow the result '") + parameter.name + "' from " +
                              parameter.element.name + "; set jax_enable_x64";
    throw nb::type_error(fault.c_str());
  }
  if (tensor.device.device_type == kDLCPU && type.code != kDLBfloat) return as(nb::numpy{});
  return library == Library::cupy ? as(nb::cupy{}) : as(nb::array_api{});
}

}  // namespace weft::detail::bindings::python
