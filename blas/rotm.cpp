#include <weft/blas/rotm.hpp>

#include <weft/backends/kokkos_kernels.hpp>
#include <weft/blas/detail/staged.hpp>
#include <weft/blas/detail/update.hpp>
#include <weft/core/conversion.hpp>
#include <weft/core/error.hpp>

#include <sstream>

namespace weft::detail::level1 {
namespace {

template <class R>
struct Rotm : Step<R, 1, 2> {
  Strided<const R> param{};  ///< Empty once it has been read.
  R flag = 0, h11 = 0, h21 = 0, h12 = 0, h22 = 0;

  /// Leaves the implied entries unread, since rotmg does not write them.
  WEFT_INLINE bool prepare() {
    if (param.size != 0) {
      flag = param[0];
      h11 = flag == -1 || flag == 1 ? param[1] : 1;
      h21 = flag == -1 || flag == 0 ? param[2] : -1;
      h12 = flag == -1 || flag == 0 ? param[3] : 1;
      h22 = flag == -1 || flag == 1 ? param[4] : 1;
      param = {};
    }
    return flag == -1 || flag == 0 || flag == 1;
  }

  WEFT_INLINE void write_scalars(R* to) const {
    const R whole[] = {flag == -2 ? flag : -1, h11, h21, h12, h22};
    for (int k = 0; k < 5; ++k) to[k] = whole[k];
  }

  template <int N>
  WEFT_INLINE void operator()(Pack<R, N>& x, Pack<R, N>& y, auto times) const {
    const Pack<R, N> new_x = times(broadcast<N>(h11), x) + times(broadcast<N>(h12), y);
    y = times(broadcast<N>(h21), x) + times(broadcast<N>(h22), y);
    x = new_x;
  }
};

void check_flag(const Array& param, double flag) {
  if (flag == -2 || flag == -1 || flag == 0 || flag == 1) return;
  std::ostringstream text;
  text << name_of(Routine::rotm) << ": param \"" << param.label() << "\" has flag " << flag << ", not -2, -1, 0 or 1";
  throw RangeError(text.str());
}

/// Waits for the stream, unless the host has it.
double fetch_flag(const Stream& stream, TypedArray param) {
  double flag = 0;
  param.array.extents[0] = 1;
  read_into(name_of(Routine::rotm), stream, param, reinterpret_cast<std::byte*>(&flag), ElementType::float64,
            sizeof flag);
  return flag;
}

}  // namespace

void rotm(const Stream& stream, const TypedArray& x, const TypedArray& y, const TypedArray& param) {
  require_five(Routine::rotm, param.array);
  const bool host_reads = param.borrowed || stream.on_host();
  if (!host_reads) check_flag(param.array, fetch_flag(stream, param));
  Operands operands(Routine::rotm, stream, x, y);
  const Array h = param.borrowed ? param.array : operands.input(param.array);
  with_real_type(x.type, [&]<class R>() {
    Rotm<R> step{{}, {reinterpret_cast<const R*>(h.data), 5, h.strides[0]}};
    if (host_reads && !step.prepare()) return check_flag(param.array, step.flag);
    const Route route = operands.route();
    if (route != Route::kokkos_kernels) return update(operands, route, step);
    with_staged_scalars(operands, step, [&](const R* scalars) {
      kokkos_kernels::rotm(stream, numbers(operands.x<R>()), numbers(operands.y<R>()), scalars);
    });
  });
}

}  // namespace weft::detail::level1
