"""The twins of held_out.cpp. A column-major array is worked on as its transpose."""
import torch
import torch.nn.functional as F
from torch import Tensor
from torch_solvers import eager_sparse_product
from twins import twin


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


@twin("page_rank")
def page_rank(offsets: Tensor, columns: Tensor, values: Tensor, rank: Tensor) -> tuple[Tensor, Tensor]:
    following = eager_sparse_product(offsets, columns, values, rank).mul_(0.85).add_(0.15 / len(rank))
    return following, (following - rank).abs_().sum()


@twin("ritz_residuals")
def ritz_residuals(v: Tensor, av: Tensor, q: Tensor, theta: Tensor) -> tuple[Tensor, ...]:
    x = q.T @ v.T
    r = (q.T @ av.T).addcmul_(x, theta[:, None], value=-1)
    return x.T, r.T, torch.linalg.vector_norm(r, dim=1)


@twin("max_drawdown")
def max_drawdown(returns: Tensor) -> Tensor:
    wealth = (1 + returns).cumprod_(1)
    return 1 - (wealth / wealth.cummax(1).values).amin(1)


@twin("gaussian_mixture")
def gaussian_mixture(x: Tensor, weights: Tensor, means: Tensor, variances: Tensor) -> tuple[Tensor, ...]:
    squares = x * x
    offset = weights.log() - 0.5 * (means * means / variances + variances.log()).sum(0)
    shares = torch.addmm(offset, x, means / variances).addmm_(squares, -0.5 / variances).softmax(1)
    counts = shares.sum(0)
    next_means = x.T @ shares / counts
    return counts / len(x), next_means, squares.T @ shares / counts - next_means * next_means


@twin("swiglu")
def swiglu(x: Tensor) -> Tensor:
    gate, up = x.chunk(2, 1)
    return F.silu(gate).mul_(up)


@twin("layer_norm_backward")
def layer_norm_backward(dy: Tensor, x: Tensor, centre: Tensor, inverse_deviation: Tensor,
                        gain: Tensor) -> tuple[Tensor, ...]:
    """What autograd calls. Of the bias it needs only the shape and type."""
    return tuple(torch.ops.aten.native_layer_norm_backward(dy, x, gain.shape, centre[:, None], inverse_deviation[:, None],
                                                           gain, gain, [True] * 3))


@twin("prepare_images")
def prepare_images(pixels: Tensor, centre: Tensor, deviation: Tensor) -> Tensor:
    x = pixels.permute(0, 3, 1, 2).to(centre.dtype, memory_format=torch.contiguous_format)
    return x.sub_(centre[:, None, None]).div_(deviation[:, None, None])
