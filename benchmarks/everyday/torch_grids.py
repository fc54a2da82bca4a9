"""The twins of grids.cpp. PyTorch's results are row-major, so a column-major array is worked on as its transpose."""
import torch
import torch.nn.functional as F
from torch import Tensor
from twins import twin


@twin("heat_interior")
def heat_interior(grid: Tensor, following: Tensor) -> Tensor:
    u = grid.permute(2, 1, 0)
    centre = u[1:-1, 1:-1, 1:-1]
    near = (u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1] + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1] + u[1:-1, 1:-1, :-2]
            + u[1:-1, 1:-1, 2:])
    following.permute(2, 1, 0)[1:-1, 1:-1, 1:-1] = centre + 0.1 * (near - 6 * centre)
    return following


@twin("reaction_diffusion")
def reaction_diffusion(u: Tensor, v: Tensor) -> tuple[Tensor, Tensor]:
    def laplacian(x: Tensor) -> Tensor:
        return x.roll(1, 0) + x.roll(-1, 0) + x.roll(1, 1) + x.roll(-1, 1) - 4 * x

    reaction = u * v * v
    return u + 0.16 * laplacian(u) - reaction + 0.035 * (1 - u), v + 0.08 * laplacian(v) + reaction - 0.1 * v


@twin("hydrostatic_density")
def hydrostatic_density(dp: Tensor, t: Tensor) -> Tensor:
    return ((225 + dp.T.cumsum(0) - dp.T / 2) / (287.04 * t.T)).T


@twin("saturation_adjustment")
def saturation_adjustment(p: Tensor, temperature: Tensor, vapour: Tensor, cloud: Tensor) -> tuple[Tensor, ...]:
    condensed = torch.zeros_like(temperature)
    for _ in range(2):
        t = temperature + 2490 * condensed
        saturated = 380 / p * torch.exp(17.27 * (t - 273.15) / (t - 35.86))
        slope = 4098 * saturated / (t - 35.86) ** 2
        condensed = torch.maximum(condensed + (vapour - condensed - saturated) / (1 + 2490 * slope), -cloud)
    return temperature.add_(condensed, alpha=2490), vapour.sub_(condensed), cloud.add_(condensed)


@twin("time_mean")
def time_mean(x: Tensor) -> Tensor:
    return x.mean(0)


@twin("column_water")
def column_water(q: Tensor, dp: Tensor) -> Tensor:
    return (q * dp).sum(1) / 9.81


@twin("fortran_to_c")
def fortran_to_c(x: Tensor) -> Tensor:
    return x.contiguous()


@twin("acoustic_wave")
def acoustic_wave(field: Tensor, courant: Tensor, older: Tensor) -> Tensor:
    u, c, previous = (x.permute(2, 1, 0) for x in (field, courant, older))
    padded = F.pad(u, (2,) * 6)

    def ring(distance: int) -> Tensor:
        low, high = slice(2 - distance, -2 - distance), slice(2 + distance, distance - 2 or None)
        return (padded[low, 2:-2, 2:-2] + padded[high, 2:-2, 2:-2] + padded[2:-2, low, 2:-2] + padded[2:-2, high, 2:-2]
                + padded[2:-2, 2:-2, low] + padded[2:-2, 2:-2, high])

    previous.copy_(2 * u - previous + c * c * (4 / 3 * ring(1) - 1 / 12 * ring(2) - 7.5 * u))
    return older


@twin("direct_sunlight")
def direct_sunlight(extinction: Tensor, dz: Tensor, mu: Tensor) -> Tensor:
    return (extinction.T * dz.T).cumsum_(0).div_(-mu).exp_().mul_(1361 * mu).T


@twin("ensemble_spread")
def ensemble_spread(x: Tensor) -> tuple[Tensor, Tensor]:
    spread, centre = torch.std_mean(x, 1)
    return centre, spread


@twin("ensemble_spread")
def ensemble_spread_by_sums(x: Tensor) -> tuple[Tensor, Tensor]:
    centre = x.mean(1)
    return centre, ((x - centre[:, None]).square_().sum(1) / (x.shape[1] - 1)).sqrt_()
