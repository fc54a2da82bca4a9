// A distributed call whose program needs the rows of other ranks, such as `x + transpose(x)`.
#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>
#include <weft/ops/bind/outputs.hpp>
#include <weft/ops/distributed/census.hpp>
#include <weft/ops/distributed/splits.hpp>
#include <weft/ops/distributed/teamwork.hpp>
#include <weft/ops/run/fold.hpp>
#include <weft/ops/run/invocation.hpp>

#include <deque>
#include <limits>
#include <optional>
#include <utility>

namespace weft::detail {
namespace {

constexpr const char* gathering = "weft::distributed";

Array with_axes_swapped(Array array, int a, int b) {
  std::swap(array.extents[a], array.extents[b]);
  std::swap(array.strides[a], array.strides[b]);
  return array;
}

/// An array with the rows of all ranks, which arrive in its mirror.
class Gathered {
 public:
  /// Takes in this rank's block, which that line of the census counts.
  Gathered(const Stream& stream, const Array& block, const Census& census, int line) : census_(census), line_(line) {
    Blueprint blueprint{own_memory(stream), block.element_size, block.rank, block.extents};
    blueprint.extents[0] = census.total(line);
    whole_ = Handle::uninitialized(stream, block.label(), blueprint, gathering);
    for (int axis = 1; axis < block.rank; ++axis) row_bytes_ *= block.extents[axis];
    row_bytes_ *= block.element_size;
    host_ = acquire_on_host(whole_.array(), host_stream(), Intent::overwrite);
    read_into(gathering, stream, {block, ElementType::opaque, own_memory(stream)}, row(census.origin(line)),
              ElementType::opaque, block.element_size);
  }

  std::byte* row(Index number) const { return host_ + number * row_bytes_; }
  const Handle& whole() const { return whole_; }

  void share(Ranks& ranks) const {
    for (int root = 0; root < ranks.size(); ++root) {
      std::byte* const first = row(census_.below(line_, root));
      ranks.broadcast(first, row(census_.below(line_, root + 1)) - first, root);
    }
  }

 private:
  const Census& census_;
  int line_;
  Handle whole_{1, 1};
  std::byte* host_ = nullptr;
  Index row_bytes_ = 1;
};

class GatheredRows final : public DistributedInvocation {
 public:
  GatheredRows(const Executable& executable, const Stream& stream, std::span<const Argument> arguments, Teamwork& team)
      : stream_(stream),
        arguments_(arguments),
        team_(team),
        census_(team.exchange, static_cast<int>(arguments.size()), true),
        all_rows_(arguments.begin(), arguments.end()) {
    if (team.dry) return;
    gather(team.exchange);
    whole_.emplace(executable, stream, all_rows_);
    splits_.emplace(whole_->program(), team.axes_from_cut);
  }

  Array new_result(int r, int rank) const override {
    if (!whole_) return {};
    Array result = whole_->new_result(r, rank);
    const Order order = order_of_copy(result);
    result = own_rows_of(result, r);
    set_contiguous_strides(result, order);
    return result;
  }

  Mark mark_of_result(int r, int rank) const override {
    return team_.mark_of_result(split_of(whole_->new_result(r, rank), r), rank);
  }

  void run(std::span<const Array> outputs) override {
    std::vector<Handle> results;
    std::vector<Array> wholes;
    std::vector<Extents> own;
    for (int r = 0; r < std::ssize(outputs); ++r) {
      const Array shape = whole_->new_result(r, max_rank);
      results.push_back(Handle::uninitialized(
          stream_, "result", {own_memory(stream_), shape.element_size, max_rank, shape.extents}, gathering));
      wholes.push_back(results.back().array());
      own.push_back(Extents{own_rows_of(wholes.back(), r).extents});
    }
    const std::vector<Region> targets = output_regions(whole_->program(), whole_->shapes(), outputs, own);
    whole_->run(wholes);
    team_.exchange.send(stream_);
    for (const Array& output : outputs) acquire(output, stream_, Intent::overwrite);
    for (int r = 0; r < std::ssize(outputs); ++r) {
      const Array part = own_rows_of(wholes[r], r);
      copy_region(stream_, {targets[r], Region::strided(part.data, targets[r].type, {part.extents}, part.strides)});
    }
  }

  std::string explain(std::span<const Array>) override {
    return "each rank gathers the rows of all, because an operation needs those of others; it then runs the whole "
           "program, and keeps its own rows of the results\n";
  }

 private:
  /// How result `r`, which has the rows of all, is cut.
  Split split_of(const Array& result, int r) const {
    Split split = (*splits_)[whole_->program().results[r].edge];
    // Of a matrix that could be cut either way, a rank keeps rows.
    if (split.axis == last_axis && split.crossing >= 0 && result.rank >= 2 &&
        result.extents[result.rank - 2] == census_.total(split.crossing))
      split = {last_axis - 1, split.crossing};
    if (!split.exists() || result.rank == 0) return {};
    const int axis = split.axis_among(result.rank);
    return axis >= 0 && (split.is_trimmed || result.extents[axis] == census_.total(split.argument)) ? split : Split();
  }

  Array own_rows_of(Array result, int r) const {
    const Split split = split_of(result, r);
    if (!split.exists()) return result;
    const int axis = split.axis_among(result.rank);
    result.extents[axis] = census_.own_among(split.argument, result.extents[axis]);
    if (result.data != nullptr && result.extents[axis] > 0)
      result.data += census_.origin(split.argument) * result.strides[axis] * result.element_size;
    return result;
  }

  // The second collective shows that every rank has found the memory, and a third that each has its results.
  void gather(Exchange& exchange) {
    const int count = static_cast<int>(arguments_.size());
    for (int a = 0; a < count; ++a) {
      const Argument& argument = arguments_[a];
      if (argument.is_distributed()) census_.enter(a, argument.own_rows());
      if (argument.is_distributed() && argument.sparse != nullptr)
        census_.enter(census_.line_of_entries(a), argument.sparse->entries());
    }
    exchange.plan(stream_, {{}, {}, {}}, signature_of(arguments_),
                  [arguments = arguments_] { return shapes_in_words(arguments); });
    exchange.send(stream_);
    for (int a = 0; a < count; ++a) {
      if (arguments_[a].is_distributed()) take_own_rows(a);
    }
    exchange.send(stream_);
    for (const Gathered& array : arrays_) array.share(exchange.ranks());

    auto array = arrays_.begin();
    for (Argument& argument : all_rows_) {
      if (!argument.is_distributed()) continue;
      if (argument.sparse == nullptr) {
        argument.array = with_axes_swapped(array++->whole().array(), 0, argument.cut_axis);
        continue;
      }
      argument.sparse = &matrices_.emplace_back(joined_matrix(*argument.sparse, array[0], array[1], array[2]));
      argument.array = argument.sparse->shape();
      array += 3;
    }
  }

  /// A sparse matrix goes as where its rows end, its columns, and its values.
  void take_own_rows(int a) {
    const Argument& argument = arguments_[a];
    if (argument.sparse == nullptr) {
      arrays_.emplace_back(stream_, with_axes_swapped(argument.array, 0, argument.cut_axis), census_, a);
      return;
    }
    argument.sparse->check(stream_);
    const CsrArrays& own = argument.sparse->arrays();
    const Index rows = argument.array.extents[0];
    const int entries = census_.line_of_entries(a);
    const Handle ends = own.offsets.slice(gathering, {rows == 0 ? Range{0, 0} : Range{1, rows + 1}});
    const Gathered& all_ends = arrays_.emplace_back(stream_, ends.array(), census_, a);
    const Integers own_ends{all_ends.row(census_.origin(a)), ends.array().element_size == 8};
    if (!own_ends.wide && census_.total(entries) > std::numeric_limits<std::int32_t>::max())
      throw RangeError(std::string(gathering) + ": all ranks' entries of '" + argument.label() +
                       "' are too many for 32-bit offsets");
    for (Index i = 0; i < rows; ++i) own_ends.set(i, own_ends[i] + census_.origin(entries));
    for (const Handle* list : {&own.columns, &own.values})
      arrays_.emplace_back(stream_, list->array(), census_, entries);
  }

  Csr joined_matrix(const Csr& own, const Gathered& ends, const Gathered& columns, const Gathered& values) const {
    const Index rows = ends.whole().array().extents[0];
    CsrType type = own.type();
    type.kind = own_memory(stream_);
    std::vector<std::byte> offsets(type.offset_size);
    offsets.insert(offsets.end(), ends.row(0), ends.row(rows));
    const Handle list =
        Handle::filled(gathering, stream_, own.label(), {type.kind, type.offset_size, 1, {rows + 1}}, offsets.data());
    return {stream_, type, own.label(), rows, own.extent(1), {list, columns.whole(), values.whole()}};
  }

  const Stream& stream_;
  std::span<const Argument> arguments_;
  Teamwork& team_;
  Census census_;
  std::vector<Argument> all_rows_;
  std::deque<Gathered> arrays_;
  std::deque<Csr> matrices_;
  std::optional<Invocation> whole_;
  std::optional<Splits> splits_;
};

}  // namespace

std::unique_ptr<DistributedInvocation> on_gathered_rows(const Executable& executable, const Stream& stream,
                                                        std::span<const Argument> arguments, Teamwork& team) {
  return std::make_unique<GatheredRows>(executable, stream, arguments, team);
}

}  // namespace weft::detail
