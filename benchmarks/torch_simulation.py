"""The programs of simulation/ in PyTorch, on the same shapes."""
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

Form = Callable[..., Any]


def jacobi(points: int) -> Form:
    def step(u: Tensor) -> tuple[Tensor, Tensor]:
        near = u
        for axis in range(3):
            middle = u if points == 7 else near
            near = near + (middle.roll(1, axis) + middle.roll(-1, axis))
        residual = near - points * u
        return u + 0.03 * residual, (residual * residual).sum()

    return step


def advection(q: Tensor, *velocities: Tensor) -> Tensor:
    fluxes = [v * torch.where(v > 0, q.roll(1, axis), q) for axis, v in enumerate(velocities)]
    return q - 0.1 * sum(flux.roll(-1, axis) - flux for axis, flux in enumerate(fluxes))


def tridiagonal(lower: Tensor, diagonal: Tensor, upper: Tensor, rhs: Tensor) -> Tensor:
    factors, partial = [upper[:, 0] / diagonal[:, 0]], [rhs[:, 0] / diagonal[:, 0]]
    for k in range(1, rhs.shape[1]):
        scale = 1 / (diagonal[:, k] - lower[:, k] * factors[-1])
        factors.append(upper[:, k] * scale)
        partial.append((rhs[:, k] - lower[:, k] * partial[-1]) * scale)
    for k in range(rhs.shape[1] - 2, -1, -1):
        partial[k] = partial[k] - factors[k] * partial[k + 1]
    return torch.stack(partial).T


def interpolation(x: Tensor, points: Tensor, values: Tensor) -> Tensor:
    x = x.clamp(points[0], points[-1])
    left = (torch.searchsorted(points, x, right=True) - 1).clamp(0, len(points) - 2)
    return values[left] + (values[left + 1] - values[left]) / (points[left + 1] - points[left]) * (x - points[left])


def forces(positions: Tensor, near: Tensor) -> list[Tensor]:
    apart = [x[:, None] - x[near] for x in positions]
    r2 = 1 / (sum(d * d for d in apart) + 0.5)
    f = r2**3 * (48 * r2**3 - 24) * r2
    return [(f * d).sum(1) for d in apart]


def products_by_sums(a: Tensor, b: Tensor) -> Tensor:
    return (a[..., None] * b[:, None]).sum(2)


def scatter(bins: int) -> Form:
    return lambda weights, ids: weights.new_zeros(bins).index_add_(0, ids, weights)


def problem(device: str, kind: str, *numbers: int) -> tuple[list[Form], Sequence[Tensor]] | None:
    """The forms of a program, of which the first is the usual one, and their arguments."""
    def random(*shape: int) -> Tensor:
        return torch.rand(*shape, dtype=torch.float64, device=device) * 2 - 1

    def array(*shape: int) -> Tensor:
        return random(*shape[::-1]).permute(*range(len(shape))[::-1]) if numbers[-1] else random(*shape)

    n, cube, samples = numbers[0], (384 if device == "cuda" else 256,) * 3, 1 << (26 if device == "cuda" else 24)
    each = torch.arange(samples, device=device)
    if kind.startswith("stencil"):
        return [jacobi(int(kind.split("_")[1]))], [array(*cube)]
    if kind == "advection":
        return [advection], [array(*cube) for _ in range(4)]
    if kind == "tridiagonal":
        return [tridiagonal], [array(samples // n // 64 * 64, n) + more for more in (0, 4, 0, 0)]
    if kind == "running_sum":
        return [lambda x: x.cumsum(1)], [array(2 * samples // n, n)]
    if kind == "products":
        return [torch.matmul, products_by_sums], [array(samples // n**2, n, n) for _ in range(2)]
    if kind == "interpolation":
        return [interpolation], [random(samples), torch.linspace(-0.9, 0.9, n, dtype=torch.float64, device=device), random(n)]
    if kind == "forces":
        atoms = samples // 64
        return [forces], [random(3, atoms), (((array(atoms, 64) * 256 + 256).long() + each[:atoms, None]) % atoms).int()]
    if kind == "histogram":
        ids = each * n // samples if numbers[1] else torch.randint(n, (samples,), device=device)
        return [scatter(n)], [random(samples), ids.int()]
    if kind == "assembly":
        nodes = each // 8 + (each & 1) + (each >> 1 & 1) * 129 + (each >> 2 & 1) * 129**2
        return [scatter(samples // 8 + 2 * 129**2)], [random(samples), nodes.int()]
    return None
