#include <weft/bindings/python/call.hpp>

#include <weft/bindings/python/arrays.hpp>

#include <algorithm>
#include <chrono>
#include <exception>
#include <string>
#include <thread>
#include <vector>

namespace weft::detail::bindings::python {
namespace {

[[noreturn]] void raise(int status) {
  PyObject* const type = status == WEFT_TYPE_ERROR     ? PyExc_TypeError
                         : status == WEFT_RANGE_ERROR  ? PyExc_IndexError
                         : status == WEFT_MEMORY_ERROR ? PyExc_MemoryError
                         : status == WEFT_ERROR        ? PyExc_RuntimeError
                                                       : PyExc_ValueError;
  PyErr_SetString(type, weft_last_error());
  throw nb::python_error();
}

int fortran_handle(const WeftProgram& program, nb::handle comm) {
  if (nb::hasattr(comm, "py2f")) return nb::cast<int>(comm.attr("py2f")());
  const std::string fault =
      std::string(program.name) + ": 'comm' must be a communicator of mpi4py, not " + nb::inst_name(comm).c_str();
  throw nb::type_error(fault.c_str());
}

/// Once the interpreter is ending, it unwinds any thread that asks for its lock. That would abort the process, so such
/// a thread sleeps instead.
int perform_unlocked(const Request& request) {
  struct Sleeper {
    bool has_lock = false;
    ~Sleeper() {
      while (!has_lock) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } sleeper;
  PyThreadState* const thread = PyEval_SaveThread();
  const int status = perform(request);
  PyEval_RestoreThread(thread);
  sleeper.has_lock = true;
  return status;
}

/// The tensors of one call, and the stream that suits them.
class Tensors {
 public:
  explicit Tensors(const WeftProgram& program) : program_(program), entries_(program.parameters.size()) {
    addresses_.reserve(entries_.size());
    for (const Entry& entry : entries_) addresses_.push_back(&entry.tensor);
  }

  std::span<const DLTensor* const> addresses() const { return addresses_; }

  void take(std::size_t p, const Argument& argument) {
    Entry& entry = entries_[p];
    const Parameter& parameter = program_.parameters[p];
    if (argument.convert != nullptr) {
      if (!argument.convert(argument.object, entry.number.data())) {
        const std::string fault = std::string(program_.name) + ": '" + parameter.name +
                                  "' must be a number that fits " + parameter.element.name + ", which this " +
                                  nb::inst_name(argument.object).c_str() + " is not";
        throw nb::type_error(fault.c_str());
      }
      entry.tensor = number_at(entry.number.data(), parameter);
      return;
    }
    entry.array = argument.object;
    entry.library = library_of(entry.array);
    entry.tensor = entry.imported.emplace(entry.array, entry.library, program_.name, parameter).tensor();
  }

  void take_results(nb::handle out, std::size_t count) {
    if (count == 1 && !nb::isinstance<nb::tuple>(out)) return take(0, {out});
    if (!nb::isinstance<nb::tuple>(out) || nb::len(out) != count) {
      const std::string fault =
          std::string(program_.name) + ": 'out' must be a tuple of " + std::to_string(count) + ", one for each result";
      throw nb::type_error(fault.c_str());
    }
    for (std::size_t r = 0; r < count; ++r) take(r, {PyTuple_GET_ITEM(out.ptr(), r)});
  }

  void mark_written(std::size_t results) const {
    for (const Entry& entry : std::span(entries_).first(results)) python::mark_written(entry.array, entry.library);
  }

  /// That of the first array which is not on the host, or else of the first.
  Library library() const {
    auto leader = std::ranges::find_if(entries_, &Entry::is_off_host);
    if (leader == entries_.end()) leader = std::ranges::find_if(entries_, [](auto& e) { return e.array.is_valid(); });
    return leader == entries_.end() ? Library::numpy : leader->library;
  }

  /// A call on arrays of PyTorch alone, or of CuPy alone, is one more step on their stream. Other libraries could
  /// reuse an array's memory before the call is done with it, so then it waits.
  Queue order(Request& request) const {
    const auto leader = std::ranges::find_if(entries_, &Entry::is_off_host);
    if (leader == entries_.end()) return {};
    const DLDevice device = leader->tensor.device;
    if (device.device_type > kDLCUDAManaged) return {};  // DLPack does not say how to name the queues of others.
    request.waits = !has_current_queue(leader->library) || std::ranges::any_of(entries_, [&](const Entry& entry) {
      return entry.array.is_valid() && (entry.library != leader->library || !entry.is_off_host());
    });
    Queue queue = request.waits ? default_queue(device.device_type) : current_queue(leader->library, device.device_id);
    for (const Entry& entry : entries_) {
      if (request.waits && entry.is_off_host()) order_before(entry.array, queue.stream);
    }
    request.stream = queue.stream;
    request.follows_all_work = request.waits;
    return queue;
  }

 private:
  struct Entry {
    nb::handle array;
    Library library = Library::other;
    std::optional<Imported> imported;
    DLTensor tensor{};
    alignas(16) std::array<std::byte, sizeof(std::complex<double>)> number{};

    bool is_off_host() const {
      const DLDeviceType type = tensor.device.device_type;
      return array.is_valid() && type != kDLCPU && type != kDLCUDAHost && type != kDLROCMHost;
    }
  };

  const WeftProgram& program_;
  std::vector<Entry> entries_;
  std::vector<const DLTensor*> addresses_;
};

}  // namespace

void release_pool() {
  if (const int status = weft_release_pool(); status != WEFT_SUCCESS) raise(status);
}

nb::object call(const WeftProgram& program, std::initializer_list<Argument> arguments, nb::handle out,
                nb::handle comm) {
  const std::size_t results = program.parameters.size() - arguments.size();
  const int communicator = comm.is_none() ? 0 : fortran_handle(program, comm);
  Tensors tensors(program);
  std::vector<NewResult> made(out.is_none() ? results : 0);
  Request request{program, tensors.addresses(), comm.is_none() ? nullptr : &communicator};
  request.new_results = made;

  Queue queue{};
  std::exception_ptr refusal;
  try {
    if (!out.is_none()) tensors.take_results(out, results);
    for (std::size_t a = 0; a < arguments.size(); ++a) tensors.take(results + a, arguments.begin()[a]);
    queue = tensors.order(request);
  } catch (const std::exception& error) {
    if (comm.is_none()) throw;
    refusal = std::current_exception();
    request.refusal = error.what();
  }
  const int status = perform_unlocked(request);
  if (refusal) std::rethrow_exception(refusal);
  if (status != WEFT_SUCCESS) raise(status);

  if (!out.is_none()) {
    tensors.mark_written(results);
    return results == 1 && nb::isinstance<nb::tuple>(out) ? nb::object(out[0]) : nb::borrow(out);
  }
  const auto result = [&](std::size_t r) {
    return exported(std::move(made[r]), program.parameters[r], tensors.library(), queue.owner);
  };
  if (results == 1) return result(0);
  nb::list all;
  for (std::size_t r = 0; r < results; ++r) all.append(result(r));
  return nb::tuple(all);
}

}  // namespace weft::detail::bindings::python
