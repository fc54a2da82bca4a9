#include <weft/ops/schedules/sparse/schedule.hpp>

#include <weft/ops/schedules/operands.hpp>

#include <algorithm>
#include <cstdlib>

namespace weft::detail {
namespace {

/// A warp's partial results may take this share of a multiprocessor's memory. With more, too few warps fit to keep it
/// busy.
constexpr Index on_chip_shares = 9;

constexpr int lanes_for_sector = sector_bytes / sizeof(double);

Index on_chip_bytes(const Step& step, const Shapes& shapes) {
  return step.sums_entries_across() ? round_up(shapes[step.source].size() * step.state_bytes(), 16) : 0;
}

const Csr& matrix_read_by(const Step& step, const BoundPass& pass) {
  return *pass.places.arguments[pass.program.nodes[step.source.node].value].sparse;
}

bool is_by_columns(const Step& load) { return load.source.map[last_axis] == rows_axis; }

/// Whether a CPU finds unasked what the columns of a matrix index: if those are few, or if each row has its entries
/// beside those of the row before, as on a grid. It takes a sample.
bool is_foreseen(const Pattern& pattern, Index rows, Index cols) {
  constexpr Index most_cached_columns = 65536, samples = 16, near = 16;
  if (cols <= most_cached_columns || rows <= samples) return cols <= most_cached_columns;
  const auto early_column = [&](Index row) {
    const Index begin = pattern.offsets[row], end = pattern.offsets[row + 1];
    return begin < end ? pattern.columns[begin + (end - begin) / 4] : -cols * (row % 2 + 1);
  };
  Index followers = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    const Index row = (rows - 1) / samples * sample + (rows - 1) / samples * 5 / 13;
    followers += std::abs(early_column(row + 1) - early_column(row)) <= near ? 1 : 0;
  }
  return followers >= samples * 3 / 4;
}

/// Whether a CPU should take that reduction through reduce_short_rows(), which neither broadcasts nor asks ahead.
bool has_short_rows(const BoundPass& pass, const Step& reduction) {
  constexpr Index most_entries = 12;
  const Step& load = pass.steps[reduction.pattern];
  const Binding &x = pass[load], &own = pass[reduction];
  return !pass.is_gpu && pass.facts.outer_axes == 0 && x.rows == pass.domain.rows && own.rows == x.rows &&
         own.cols == x.cols && x.number == 0 && matrix_read_by(load, pass).entries() <= most_entries * x.rows;
}

/// Whether its partial results are those of each team.
bool is_on_chip(const BoundPass& pass, const Step& step) { return pass.is_gpu && step.sums_entries_across(); }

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

void SparseSchedule::plan(BoundPass& pass, const Choice& choice) {
  kernel_ = choice.kernel;
  bind_matrices(pass);
  for (const Step& step : pass.steps) {
    if (step.action == Action::reduce && step.pattern >= 0) pass[step].staged = has_short_rows(pass, step);
  }
  make_sides_dense(pass);
  choose_stores(pass);
  lay_out(pass, is_on_chip);
  grid_ = choose_grid(pass);
  memory_.allocate(pass, grid_.groups());
  for (const Step& step : pass.steps) {
    if (!is_on_chip(pass, step)) continue;
    Binding& binding = pass[step];
    const Index team_bytes = binding.cols * binding.depth * step.state_bytes();
    binding.row_stride = binding.cols;
    binding.data = pass.arena.allocate(grid_.teams * team_bytes);
    memory_.add_merge(pass, step, grid_.teams, team_bytes);
  }
}

void SparseSchedule::bind_matrices(BoundPass& pass) {
  const Places& places = pass.places;
  Domain& domain = pass.domain;
  for (const Step& step : pass.steps) {
    if (step.sums_entries_across()) pass[step].number = lines_;
    lines_ += on_chip_bytes(step, places.shapes);
    if (!step.sparse || !step.reads_memory()) continue;
    const Csr& matrix = matrix_read_by(step, pass);
    const SortedRows rows = pass.arena.is_dry() ? SortedRows() : matrix.sorted(pass.stream, is_by_columns(step));
    Binding& binding = pass[step];
    binding.data = rows.values;
    binding.pattern = rows;
    const CsrType& type = matrix.type();
    const Index row_count = places.shapes[step.source].count(the_rows);
    pass.bytes_read += matrix.entries() * (type.value_size + type.column_size) + (row_count + 1) * type.offset_size;
    if (!pass.is_gpu && rows.values != nullptr && !is_foreseen(rows, row_count, binding.cols))
      binding.number = rows.offsets[row_count] - streaming::entries_ahead - streaming::unroll;
    // The matrix with most entries decides how the rows are shared.
    const bool leads = step.action == Action::load && row_count == domain.rows && matrix.entries() >= entries_;
    if (leads) domain.balance = {rows.offsets, rows.long_rows, rows.long_row_count, std::max(domain.wide, Index{16})};
    entries_ = std::max(entries_, matrix.entries());
  }
}

Grid SparseSchedule::choose_grid(const BoundPass& pass) const {
  const Domain& domain = pass.domain;
  const Hardware& hardware = pass.hardware;
  Grid grid = streaming_grid(kernel_->tile, domain, pass.is_gpu, hardware,
                             can_share_warps(pass.steps, pass.bindings, domain), entries_);
  // Finding a row costs each of its lanes more than so few entries do.
  const bool only_reduces = lines_ == 0 && std::max(domain.wide, domain.narrow) == 1;
  if (only_reduces && grid.lanes < hardware.warp && entries_ <= short_row * domain.rows) grid.lanes = 1;
  // Lanes that share the columns of a product should fill a sector between them.
  const auto is_wide_product = [&](const Step& step) {
    return step.action == Action::product && step.pattern >= 0 && pass[step].cols >= Index{2} * lanes_for_sector;
  };
  if (pass.is_gpu && pass.any_step(is_wide_product)) grid.lanes = std::max(grid.lanes, lanes_for_sector);
  // Clearing and merging a group's partial results should cost no more than its share of the entries. To a CPU, an
  // entry's random access costs several times as much as a partial result in order.
  const Index work = entries_ * (pass.is_gpu ? 1 : 4) + domain.rows * domain.wide;
  for (const Step& step : pass.steps) {
    if (!step.sums_entries_across()) continue;
    const Binding& binding = pass[step];
    grid.teams = std::min(grid.teams, std::max<Index>(work / std::max<Index>(binding.cols, 1), 1));
  }
  if (!pass.is_gpu || lines_ == 0) return grid;
  grid.on_chip_bytes = static_cast<int>(lines_);
  grid.teams =
      std::min(grid.teams, hardware.processors * (hardware.on_chip_bytes / (lines_ + resident_team_overhead_bytes)));
  return grid;
}

void SparseSchedule::run(const BoundPass& pass) const {
  copy_sides(pass);
  Domain domain = pass.domain;
  Balance& balance = domain.balance;
  const int lanes = kernel_->tile.max_lanes;
  const bool splits = balance.long_row_count > 0 && grid_.team_size <= lanes / 4 && grid_.on_chip_bytes == 0;
  balance.takes = splits ? Balance::short_rows : Balance::all_rows;
  memory_.clear(pass.stream);
  pass.launch(*kernel_, grid_, domain, pass.bindings);
  if (splits) {
    balance.takes = Balance::listed_rows;
    domain.resumes = true;
    pass.launch(*kernel_, {std::min(grid_.teams, balance.long_row_count), lanes, lanes}, domain, pass.bindings);
  }
  memory_.merge(pass.stream);
}

std::string SparseSchedule::describe(const BoundPass& pass) const {
  std::string text = describe_sweeps(pass) + (grid_.on_chip_bytes > 0 ? ", with partial results on chip" : "") +
                     describe_grid() + "\n";
  const auto add = [&](const Step& load, const std::string& before, const std::string& after) {
    const std::string line = "  " + before + " '" + matrix_read_by(load, pass).label() + "'" + after +
                             (is_by_columns(load) ? ", through its column-ordered index\n" : "\n");
    if (text.find(line) == std::string::npos) text += line;
  };
  for (const Step& step : pass.steps) {
    if (step.action == Action::expand) {
      const Step& load = pass.steps[step.pattern];
      add(load, "dense way: expands each row of",
          " to " + std::to_string(pass.places.shapes[load.source].cols()) + " columns");
    } else if (step.pattern >= 0 && step.action != Action::load) {
      const Step& load = pass.steps[step.pattern];
      const Index entries = matrix_read_by(load, pass).entries();
      add(load, "sparse way: visits only the " + std::to_string(entries) + " stored entries of", "");
    } else if (step.action == Action::load && step.sparse) {
      const auto walks_it = [&](const Step& other) { return &other != &step && other.pattern == step.pattern; };
      if (std::ranges::none_of(pass.steps, walks_it))
        add(step, "dense way: looks up each element that it needs of", "");
    }
  }
  text.pop_back();
  return text;
}

}  // namespace weft::detail
