"""Fits amplitude * exp(-rate * t) + offset to data, wherever those are. Each step reads them once."""

from typing import Any

from scipy.optimize import OptimizeResult, minimize

from . import kernels  # type: ignore[attr-defined]  # The build makes it, and its stub.


def fit(t: Any, observed: Any) -> OptimizeResult:
    """Takes vectors of float64 from NumPy, CuPy, PyTorch or JAX."""

    def objective(parameters: Any) -> tuple[float, list[float]]:
        amplitude, rate, offset = parameters
        value, *slopes = map(float, kernels.misfit_and_slopes(amplitude, rate, offset, t, observed))
        return value, slopes

    return minimize(objective, [1.0, 1.0, 0.0], jac=True, method="BFGS", tol=1e-10)
