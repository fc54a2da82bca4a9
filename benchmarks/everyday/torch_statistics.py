"""The twins of statistics.cpp."""
import math

import torch
import torch.nn.functional as F
from torch import Tensor
from twins import twin


@twin("running_total")
def running_total(x: Tensor) -> Tensor:
    return x.cumsum(0)


@twin("category_cdf")
def category_cdf(w: Tensor) -> Tensor:
    return w.cumsum(1).div_(w.sum(1, keepdim=True))


@twin("random_walks")
def random_walks(noise: Tensor) -> Tensor:
    return (0.01 * noise).add_(0.002).cumsum_(1)


@twin("importance_weights")
def importance_weights(logs: Tensor) -> Tensor:
    return logs.softmax(1)


@twin("standardise", "standardise_frame")
def standardise(x: Tensor) -> Tensor:
    deviation, mean = torch.std_mean(x, 0, correction=0)
    return (x - mean).div_(deviation)


@twin("standardise", "standardise_frame")
def standardise_by_means(x: Tensor) -> Tensor:
    centred = x - x.mean(0)
    return centred.div_(centred.square().mean(0).sqrt())


@twin("covariance")
def covariance(x: Tensor) -> Tensor:
    centred = x - x.mean(0)
    return centred.T @ centred / (len(x) - 1)


@twin("group_means")
def group_means(x: Tensor, ids: Tensor) -> Tensor:
    return torch.bincount(ids, x, 1000) / torch.bincount(ids, minlength=1000)


@twin("group_means")
def group_means_by_index(x: Tensor, ids: Tensor) -> Tensor:
    return x.new_zeros(1000).index_add_(0, ids, x) / x.new_zeros(1000).index_add_(0, ids, x.new_ones(1).expand_as(x))


@twin("logistic_regression")
def logistic_regression(x: Tensor, y: Tensor, w: Tensor) -> tuple[Tensor, Tensor]:
    z = x @ w
    return F.binary_cross_entropy_with_logits(z, y, reduction="sum"), x.T @ (z.sigmoid() - y)


@twin("logistic_regression")
def logistic_regression_by_sums(x: Tensor, y: Tensor, w: Tensor) -> tuple[Tensor, Tensor]:
    """The compiler may fuse these, where for products it calls the BLAS."""
    z = (x * w).sum(1)
    return F.binary_cross_entropy_with_logits(z, y, reduction="sum"), (x * (z.sigmoid() - y)[:, None]).sum(0)


@twin("black_scholes")
def black_scholes(spot: Tensor, strike: Tensor, years: Tensor) -> tuple[Tensor, Tensor]:
    def normal_cdf(x: Tensor) -> Tensor:
        return 0.5 * (1 + torch.erf(x / math.sqrt(2)))

    rate, volatility = 0.02, 0.3
    spread = volatility * years.sqrt()
    d1 = (torch.log(spot / strike) + (rate + volatility**2 / 2) * years) / spread
    discounted = strike * torch.exp(-rate * years)
    call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - spread)
    return call, call - spot + discounted


@twin("haversine")
def haversine(lat1: Tensor, lon1: Tensor, lat2: Tensor, lon2: Tensor) -> Tensor:
    radians = math.pi / 180
    north, east = torch.sin((lat2 - lat1) * (radians / 2)), torch.sin((lon2 - lon1) * (radians / 2))
    return 2 * 6371 * torch.asin(torch.sqrt(north**2 + torch.cos(lat1 * radians) * torch.cos(lat2 * radians) * east**2))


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
