#include "peers.hpp"

#ifdef WEFT_HAS_EIGEN
#include <Eigen/Core>
#endif

#include <cmath>

namespace weft::bench {

template <class T>
Peer eigen([[maybe_unused]] bool is_softmax, [[maybe_unused]] const RowOperands<T, Kokkos::LayoutRight>& operands) {
  Peer peer{"Eigen", {}};
#ifdef WEFT_HAS_EIGEN
  peer.work = [is_softmax, o = operands] {
    using Row = Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>>;
    const Index m = o.x.extent_int(0), n = o.x.extent_int(1);
    const Row gain(o.gain.data(), n), bias(o.bias.data(), n);
#pragma omp parallel for schedule(static)
    for (Index i = 0; i < m; ++i) {
      const Row x(o.x.data() + i * n, n);
      Row y(o.y.data() + i * n, n);
      if (is_softmax) {
        y = (x - x.maxCoeff()).exp();
        y *= 1 / y.sum();
      } else {
        const T mean = x.mean();
        y = (x - mean) * (1 / std::sqrt((x - mean).square().mean() + static_cast<T>(epsilon))) * gain + bias;
      }
    }
  };
#endif
  return peer;
}

template Peer eigen(bool, const RowOperands<float, Kokkos::LayoutRight>&);
template Peer eigen(bool, const RowOperands<double, Kokkos::LayoutRight>&);

}  // namespace weft::bench
