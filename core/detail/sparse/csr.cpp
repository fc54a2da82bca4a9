#include <weft/core/detail/sparse/csr.hpp>

#include <weft/backends/event.hpp>
#include <weft/core/detail/sparse/arrangement.hpp>
#include <weft/core/detail/sparse/lists.hpp>
#include <weft/core/detail/storage/storage.hpp>
#include <weft/core/error.hpp>

#include <atomic>
#include <limits>
#include <mutex>
#include <optional>
#include <utility>

namespace weft::detail {

struct IsLongRow {
  Integers offsets;

  WEFT_INLINE bool operator()(Index row) const { return offsets[row + 1] - offsets[row] > long_row; }
};

struct WriteRowNumbers {
  Pattern pattern;
  Index rows;
  Integers to;

  WEFT_INLINE void operator()(Index entry) const { to.set(entry, pattern.row_of(entry, rows)); }
};

/// The matrix with sorted rows. If that is not how it was given, its values are copies, which `arrangement` renews.
struct SortedForm {
  CsrArrays arrays;
  Handle long_rows;
  std::optional<Arrangement> arrangement;
  std::optional<std::uint64_t> version;  // that of the values which were last copied
  std::optional<Snapshot> snapshot{};    // of those, if they have no versions
  bool was_captured = false;             // so a graph may renew the copies unseen
};

namespace {

Pattern pattern_of(const CsrArrays& arrays) { return {integers_of(arrays.offsets), integers_of(arrays.columns)}; }

void acquire_pattern(const CsrArrays& arrays, const Stream& stream) {
  acquire(arrays.offsets.array(), stream, Intent::read);
  acquire(arrays.columns.array(), stream, Intent::read);
}

SortedForm form_of(const Stream& stream, CsrArrays arrays, Index rows, std::optional<Arrangement> arrangement = {}) {
  Handle long_rows = select(stream, rows, IsLongRow{integers_of(arrays.offsets)});
  return {std::move(arrays), std::move(long_rows), std::move(arrangement), {}};
}

SortedForm rearranged(const Stream& stream, const Csr& matrix, bool transposed) {
  const Index rows = matrix.extent(0), count = matrix.entries();
  const Pattern given = pattern_of(matrix.arrays());
  const Handle row_numbers = new_list(stream, count, rows);
  for_each_index("weft::sparse::rows", stream, count, WriteRowNumbers{given, rows, integers_of(row_numbers)});
  Coordinates entries{integers_of(row_numbers), given.columns, count, rows, matrix.extent(1)};
  if (transposed) entries = entries.transposed();

  Arrangement arrangement(stream, entries, transposed);
  const Index size = arrangement.size();
  const auto new_array = [&](Index extent, int element_size) {
    return Handle::uninitialized(stream, matrix.label(), {matrix.type().kind, element_size, 1, {extent}},
                                 "weft::CsrMatrix");
  };
  const auto bytes_for = [](Index greatest) { return greatest > std::numeric_limits<std::int32_t>::max() ? 8 : 4; };
  CsrArrays arrays{new_array(entries.row_extent + 1, bytes_for(size)),
                   new_array(size, bytes_for(entries.column_extent)), new_array(size, matrix.type().value_size)};
  arrangement.write_pattern(stream, entries, pattern_of(arrays));
  return form_of(stream, std::move(arrays), entries.row_extent, std::move(arrangement));
}

}  // namespace

struct Csr::Shared {
  std::string label;
  Index rows = 0, cols = 0;
  std::mutex mutex;
  bool is_sorted = false;
  std::atomic<bool> pattern_was_written = false;  // since the last check
  std::optional<SortedForm>
      forms[2][2];  // for the host and for a GPU, which may share pinned memory; and transposed or not

  void drop_forms() {
    for (auto& side : forms) {
      for (auto& kept : side) kept.reset();
    }
  }
};

Csr::Csr(const CsrType& type)
    : type_(type), arrays_{{type.offset_size, 1}, {type.column_size, 1}, {type.value_size, 1}} {}

Csr::Csr(const Stream& stream, const CsrType& type, const std::string& label, Index rows, Index cols,
         const CsrArrays& arrays)
    : Csr(stream, type, label, rows, cols, arrays, check_csr(stream, label, rows, cols, arrays)) {
  for (const Handle* list : {&arrays_.offsets, &arrays_.columns}) {
    const Array& array = list->array();
    if (array.size() == 0) continue;
    array.storage->watch(Footprint(array).span(),
                         std::shared_ptr<std::atomic<bool>>(shared_, &shared_->pattern_was_written));
  }
}

Csr::Csr(const Stream& stream, const CsrType& type, std::string label, Index rows, Index cols, CsrArrays arrays,
         bool is_sorted)
    : type_(type), arrays_(std::move(arrays)), shared_(std::make_shared<Shared>()) {
  shared_->label = std::move(label);
  shared_->rows = rows;
  shared_->cols = cols;
  shared_->is_sorted = is_sorted;
  form(stream, false);
}

void Csr::require_other_owner(const char* operation) const {
  if (shared_.use_count() != 1) return;
  // The forms hold shares of the values too, and can be made again.
  shared_->drop_forms();
  arrays_.values.require_other_owner(operation);
}

void Csr::check(const Stream& stream) const {
  if (!shared_ || !shared_->pattern_was_written) return;
  const std::scoped_lock lock(shared_->mutex);
  follow_pattern(reaches(stream, type_.kind) ? stream : Stream(Kokkos::DefaultExecutionSpace()));
}

void Csr::follow_pattern(const Stream& stream) const {
  if (!shared_->pattern_was_written) return;
  shared_->is_sorted = check_csr(stream, label(), extent(0), extent(1), arrays_);
  shared_->drop_forms();
  shared_->pattern_was_written = false;
}

SortedForm& Csr::form(const Stream& stream, bool transposed) const {
  std::optional<SortedForm>& kept = shared_->forms[stream.on_host()][transposed];
  if (kept) return *kept;
  acquire_pattern(arrays_, stream);
  return kept.emplace(shared_->is_sorted && !transposed ? form_of(stream, arrays_, extent(0))
                                                        : rearranged(stream, *this, transposed));
}

Csr Csr::clone(const Stream& stream) const {
  if (!shared_) return *this;
  check(stream);
  return {stream,
          type_,
          label(),
          extent(0),
          extent(1),
          {arrays_.offsets.clone(stream), arrays_.columns.clone(stream), arrays_.values.clone(stream)},
          shared_->is_sorted};
}

std::string Csr::label() const { return shared_ ? shared_->label : std::string(); }

Index Csr::extent(Index axis) const {
  if (axis == 0 || axis == 1) return !shared_ ? 0 : axis == 0 ? shared_->rows : shared_->cols;
  throw RangeError(csr_subject(label(), extent(0), extent(1)) + " has no axis " + std::to_string(axis));
}

Transfers Csr::transfers() const {
  Transfers all;
  for (const Handle* array : {&arrays_.offsets, &arrays_.columns, &arrays_.values}) {
    all.bytes_to_device += array->transfers().bytes_to_device;
    all.bytes_to_host += array->transfers().bytes_to_host;
  }
  return all;
}

SortedRows Csr::sorted(const Stream& stream, bool transposed) const {
  if (!shared_) return {};
  const std::scoped_lock lock(shared_->mutex);
  follow_pattern(stream);
  SortedForm& form = this->form(stream, transposed);
  const Array &given = arrays_.values.array(), &values = form.arrays.values.array();
  if (form.arrangement && given.size() > 0) {
    // A graph is replayed with values that are yet to come.
    const auto version = is_capturing(stream) ? std::nullopt : given.storage->version();
    if (!version || version != form.version) {
      acquire(given, stream, Intent::read);
      form.was_captured |= is_capturing(stream);
      if (version) form.snapshot.reset();
      const bool compares = !stream.on_host() && !version && !form.was_captured && given.element_size % 4 == 0;
      if (compares && !form.snapshot) form.snapshot.emplace(stream, given);
      acquire(values, stream, compares ? Intent::write : Intent::overwrite);
      form.arrangement->write_values(stream, type_.element, given.data, values.data,
                                     compares ? form.snapshot->renew(stream, given) : Change{});
      form.version = version;
    }
  }
  acquire_pattern(form.arrays, stream);
  acquire(values, stream, Intent::read);
  acquire(form.long_rows.array(), stream, Intent::read);
  return {pattern_of(form.arrays), values.data, integers_of(form.long_rows), size_of_list(form.long_rows)};
}

}  // namespace weft::detail
