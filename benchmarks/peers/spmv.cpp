#include "peers.hpp"

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include <memory>

namespace weft::bench {

Work spmv(const Vector<double>& y, const CsrOperands& x, bool transposed, const Vector<double>& v) {
  using Device = Kokkos::DefaultExecutionSpace::device_type;
  using Crs = KokkosSparse::CrsMatrix<double, int, Device, void, int>;
  const Crs matrix("X", static_cast<int>(x.rows), static_cast<int>(x.cols), x.values.extent_int(0), x.values, x.offsets,
                   x.columns);
  const char* const mode = transposed ? "T" : "N";
#if __has_include(<KokkosSparse_spmv_handle.hpp>)  // It keeps its analysis of the matrix from call to call.
  const auto handle = std::make_shared<KokkosSparse::SPMVHandle<Device, Crs, Vector<double>, Vector<double>>>();
  return [=] { KokkosSparse::spmv(handle.get(), mode, 1.0, matrix, v, 0.0, y); };
#else
  return [=] { KokkosSparse::spmv(mode, 1.0, matrix, v, 0.0, y); };
#endif
}

}  // namespace weft::bench
