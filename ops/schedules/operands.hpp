// What the choices of a schedule ask about how the operands of a pass lie in memory.
#pragma once

#include <weft/ops/bind/frame.hpp>
#include <weft/ops/plan/plan.hpp>

#include <span>

namespace weft::detail {

/// On a GPU, rows no longer than this are quicker a thread to each, however they lie.
inline constexpr Index short_row = 8;

/// Whether every row of `binding` can be accessed in packs of `pack` elements.
bool is_dense(const Binding& binding, Type type, int pack, bool is_gpu);

/// Sets Binding::dense of the loads and stores so.
void mark_dense(std::span<const Step> steps, std::span<Binding> bindings, int pack, bool is_gpu);

/// Whether `step` stores what another of `steps` loads.
bool stores_in_place(const Step& step, std::span<const Step> steps, std::span<const Binding> bindings);

/// Has a load, a store or an index begin that many elements further on. Other steps stay as they are.
void move_origin(const Step& step, Binding& binding, Index offset);

/// Whether most of the bytes of a pass lie closer to the next row than to the next column.
bool runs_down_the_rows(std::span<const Step> steps, std::span<const Binding> bindings);

/// Whether all loads and stores have that stride, in bytes, within an int; and addresses too.
bool has_short_steps(std::span<const Step> steps, std::span<const Binding> bindings, Index MatrixBinding::*stride);

/// Whether a GEMM could do all of a pass, on its operands where they lie.
bool only_sums_outer_products(std::span<const Step> steps);

/// The bytes that a pass loads, or stores, for one wide column of one row.
int column_bytes(std::span<const Step> steps, Action action);

}  // namespace weft::detail
