#include <weft/ops/schedules/sparse_rows.hpp>

#include <weft/ops/schedules/streaming_grid.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

/// A warp's partial results may take this share of a multiprocessor's memory. With more, too few warps fit to keep it
/// busy.
constexpr Index on_chip_shares = 9;

Index on_chip_bytes(const Step& step, const Shapes& shapes) {
  return step.sums_entries_across() ? round_up(shapes[step.source].size() * state_bytes(step.type), 16) : 0;
}

const Csr& matrix_read_by(const Step& step, const Program& program, const Places& places) {
  return *places.arguments[program.nodes[step.source.node].value].sparse;
}

}  // namespace

const Executable& choose_way(const Executable& executable, std::span<const Argument> arguments, const Stream& stream) {
  if (executable.by_columns == nullptr) return executable;
  const Program& program = executable.program;
  const Shapes shapes = Shapes::unchecked(program, arguments);
  for (const Pass& pass : program.passes) {
    Index bytes = 0;
    for (const Step& step : program.steps_of(pass)) bytes += on_chip_bytes(step, shapes);
    if (bytes > executable.hardware(stream).on_chip_bytes / on_chip_shares) return *executable.by_columns;
  }
  return executable;
}

SparseRows::SparseRows(std::span<const Step> steps, std::span<Binding> bindings, Domain& domain, const Program& program,
                       const Places& places, const Stream& stream, bool dry)
    : steps_(steps) {
  for (const Step& step : steps) {
    if (step.sums_entries_across()) bindings[step.slot].number = lines_;
    lines_ += on_chip_bytes(step, places.shapes);
    if (!step.sparse || !step.reads_memory()) continue;
    const Csr& matrix = matrix_read_by(step, program, places);
    const SortedRows rows = dry ? SortedRows() : matrix.sorted(stream, step.source.flipped);
    Binding& binding = bindings[step.slot];
    binding.data = rows.values;
    binding.pattern = rows;
    const CsrType& type = matrix.type();
    const Index row_count = places.shapes[step.source].rows;
    bytes_read_ += matrix.entries() * (type.value_size + type.column_size) + (row_count + 1) * type.offset_size;
    // The matrix with most entries decides how the rows are shared.
    const bool leads = step.action == Action::load && row_count == domain.rows && matrix.entries() >= entries_;
    if (leads) domain.balance = {rows.offsets, rows.long_rows, rows.long_row_count, std::max(domain.wide, Index{16})};
    entries_ = std::max(entries_, matrix.entries());
  }
}

Grid SparseRows::choose_grid(std::span<const Binding> bindings, const Tile& tile, const Domain& domain, bool is_gpu,
                             const Hardware& hardware) const {
  Grid grid = streaming_grid(tile, domain, is_gpu, hardware, can_share_warps(steps_, bindings, domain), entries_);
  // Clearing and merging a group's partial results should cost no more than its share of the entries. To a CPU, an
  // entry's random access costs several times as much as a partial result in order.
  const Index work = entries_ * (is_gpu ? 1 : 4) + domain.rows * domain.wide;
  for (const Step& step : steps_) {
    if (!step.sums_entries_across()) continue;
    const Binding& binding = bindings[step.slot];
    grid.teams = std::min(grid.teams, std::max<Index>(work / std::max<Index>(binding.cols, 1), 1));
  }
  if (!is_gpu || lines_ == 0) return grid;
  grid.on_chip_bytes = static_cast<int>(lines_);
  grid.teams =
      std::min(grid.teams, hardware.processors * (hardware.on_chip_bytes / (lines_ + resident_team_overhead_bytes)));
  return grid;
}

void SparseRows::run(const Stream& stream, const Kernel& kernel, const Grid& grid, Domain domain,
                     std::span<const Binding> bindings) const {
  Balance& balance = domain.balance;
  const int lanes = kernel.tile.max_lanes;
  const bool splits = balance.long_row_count > 0 && grid.team_size <= lanes / 4 && grid.on_chip_bytes == 0;
  balance.takes = splits ? Balance::short_rows : Balance::all_rows;
  kernel.launch(stream, grid, domain, bindings);
  if (!splits) return;
  balance.takes = Balance::listed_rows;
  domain.resumes = true;
  kernel.launch(stream, {std::min(grid.teams, balance.long_row_count), lanes, lanes}, domain, bindings);
}

std::string SparseRows::describe(const Program& program, const Places& places) const {
  std::string text;
  const auto add = [&](const Step& load, const std::string& before, const std::string& after) {
    const std::string line = "  " + before + " '" + matrix_read_by(load, program, places).label() + "'" + after +
                             (load.source.flipped ? ", through its column-ordered index\n" : "\n");
    if (text.find(line) == std::string::npos) text += line;
  };
  for (const Step& step : steps_) {
    if (step.action == Action::expand) {
      const Step& load = steps_[step.pattern];
      add(load, "dense way: expands each row of",
          " to " + std::to_string(places.shapes[load.source].cols) + " columns");
    } else if (step.pattern >= 0 && step.action != Action::load) {
      const Step& load = steps_[step.pattern];
      const Index entries = matrix_read_by(load, program, places).entries();
      add(load, "sparse way: visits only the " + std::to_string(entries) + " stored entries of", "");
    } else if (step.action == Action::load && step.sparse) {
      const auto walks_it = [&](const Step& other) { return &other != &step && other.pattern == step.pattern; };
      if (std::ranges::none_of(steps_, walks_it)) add(step, "dense way: looks up each element that it needs of", "");
    }
  }
  return text;
}

}  // namespace weft::detail
