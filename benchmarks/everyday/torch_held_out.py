"""The twins of held_out.cpp. A column-major array is worked on as its transpose."""
import torch
import torch.nn.functional as F
from torch import Tensor
from torch_solvers import eager_sparse_product
from twins import twin


@twin("tracer_advection")
def tracer_advection(tracer: Tensor, u: Tensor, v: Tensor, w: Tensor) -> Tensor:
    """Nothing flows through a wall, so every axis may wrap around."""
    following = q = tracer.permute(2, 1, 0)
    for axis, courant in enumerate(x.permute(2, 1, 0) for x in (w, v, u)):
        flux = courant * torch.where(courant > 0, q, q.roll(-1, axis))
        following = following - flux + flux.roll(1, axis)
    return following.permute(2, 1, 0)


@twin("tracer_advection")
def tracer_advection_by_slices(tracer: Tensor, u: Tensor, v: Tensor, w: Tensor) -> Tensor:
    q = tracer.permute(2, 1, 0)
    following = q.clone()

    def move(courant: Tensor, axis: int, source: int, target: int, count: int) -> None:
        c = courant.permute(2, 1, 0).narrow(axis, source, count)
        flux = torch.where(c > 0, q.narrow(axis, source, count), q.narrow(axis, target, count)).mul_(c)
        following.narrow(axis, source, count).sub_(flux)
        following.narrow(axis, target, count).add_(flux)

    for axis, courant in enumerate((w, v, u)):
        move(courant, axis, 0, 1, q.shape[axis] - 1)
    move(u, 2, q.shape[2] - 1, 0, 1)
    return following.permute(2, 1, 0)


@twin("vertical_mixing")
def vertical_mixing(temperature: Tensor, diffusivity: Tensor, dz: Tensor) -> Tensor:
    """PyTorch has no tridiagonal solver, so this is Thomas's algorithm, a level at a time."""
    t, factors = temperature.T, 2 * 1800 / (dz + torch.cat([dz[1:], dz[-1:]]))
    above = ratio = x = t.new_zeros(())
    ratios, xs = [], []
    for k in range(len(dz)):
        exchange = diffusivity.T[k] * factors[k]
        pivot = (exchange + dz[k]).addcmul_(above, 1 - ratio)
        x = (t[k] * dz[k]).addcmul_(above, x).div_(pivot)
        above, ratio = exchange, exchange / pivot
        ratios.append(ratio)
        xs.append(x)
    for k in reversed(range(len(dz) - 1)):
        xs[k].addcmul_(ratios[k], xs[k + 1])
    return torch.stack(xs).T


@twin("lennard_jones")
def lennard_jones(x: Tensor, neighbours: Tensor, box: Tensor) -> tuple[Tensor, Tensor]:
    d = x[:, None] - x[neighbours]
    d.addcmul_((d / box).round_(), box, value=-1)
    r2 = d.square().sum(2, keepdim=True)
    inverse2 = torch.where(r2 < 6.25, r2.reciprocal(), 0)
    inverse6 = inverse2**3
    return 48 * d.mul_(inverse6 * (inverse6 - 0.5) * inverse2).sum(1), 2 * (inverse6 * (inverse6 - 1)).sum()


@twin("lennard_jones")
def lennard_jones_by_components(x: Tensor, neighbours: Tensor, box: Tensor) -> tuple[Tensor, Tensor]:
    """No array of pairs has a last axis of three."""
    apart = [along[:, None] - along[neighbours] for along in x.unbind(1)]
    dx, dy, dz = (d.addcmul_((d / side).round_(), side, value=-1) for d, side in zip(apart, box.unbind(), strict=True))
    r2 = (dx * dx).addcmul_(dy, dy).addcmul_(dz, dz)
    inverse2 = torch.where(r2 < 6.25, r2.reciprocal(), 0)
    inverse6 = inverse2**3
    strength = (inverse6 - 0.5).mul_(inverse6).mul_(inverse2)
    return 48 * torch.stack([(strength * d).sum(1) for d in (dx, dy, dz)], 1), 2 * (inverse6 * (inverse6 - 1)).sum()


@twin("chebyshev_filter")
def chebyshev_filter(offsets: Tensor, columns: Tensor, values: Tensor, x: Tensor, older: Tensor) -> Tensor:
    centre, radius = 1, 5
    shifted = eager_sparse_product(offsets, columns, values, x).sub_(x, alpha=centre)
    return older.neg_().add_(shifted, alpha=2 / radius)


@twin("chebyshev_filter", compiles=False)
def chebyshev_filter_by_addmm(offsets: Tensor, columns: Tensor, values: Tensor, x: Tensor, older: Tensor) -> Tensor:
    centre, radius = 1, 5
    h = torch.sparse_csr_tensor(offsets, columns, values, (len(x), len(x)), check_invariants=False)
    return torch.addmm(older, h, x, beta=-1, alpha=2 / radius, out=older).sub_(x, alpha=2 * centre / radius)


@twin("poisson_regression")
def poisson_regression(x: Tensor, counts: Tensor, exposure: Tensor, beta: Tensor) -> tuple[Tensor, Tensor]:
    expected = (x @ beta).exp_().mul_(exposure)
    return (x.T * expected) @ x, x.T @ (counts - expected)


@twin("poisson_regression")
def poisson_regression_by_sums(x: Tensor, counts: Tensor, exposure: Tensor, beta: Tensor) -> tuple[Tensor, Tensor]:
    """The compiler may fuse the sums, where for products it calls the BLAS."""
    expected = (x.T * beta[:, None]).sum(0).exp_().mul_(exposure)
    return (x.T * expected) @ x, (x.T * (counts - expected)).sum(1)


@twin("cox_likelihood")
def cox_likelihood(x: Tensor, died: Tensor, beta: Tensor) -> tuple[Tensor, Tensor]:
    eta = x @ beta
    risk = eta.exp()
    at_risk = risk.cumsum(0)
    hazard = (died / at_risk).flip(0).cumsum_(0).flip(0)
    return eta.sub_(at_risk.log_()).mul_(died).sum(), x.T @ (died - risk.mul_(hazard))


@twin("trend_with_gaps")
def trend_with_gaps(x: Tensor, years: Tensor) -> tuple[Tensor, Tensor]:
    known = ~x.isnan()
    t, y, count = torch.where(known, years[:, None, None], 0), torch.where(known, x, 0), known.sum(0)
    mean_t, mean_y = t.sum(0) / count, y.sum(0) / count
    slope = ((t * y).sum(0) / count - mean_t * mean_y) / ((t * t).sum(0) / count - mean_t * mean_t)
    return slope, mean_y - slope * mean_t


@twin("trend_with_gaps")
def trend_with_gaps_by_products(x: Tensor, years: Tensor) -> tuple[Tensor, Tensor]:
    powers = torch.stack([torch.ones_like(years), years, years * years])
    count, t, tt = torch.tensordot(powers, (~x.isnan()).to(x.dtype), 1)
    y, ty = torch.tensordot(powers[:2], x.nan_to_num(), 1)
    slope = (count * ty - t * y) / (count * tt - t * t)
    return slope, (y - slope * t) / count


@twin("rotary_embedding")
def rotary_embedding(queries: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    first, second = queries.transpose(1, 2).chunk(2, 3)
    return torch.cat([(first * cosines).addcmul_(second, sines, value=-1), (second * cosines).addcmul_(first, sines)],
                     3).contiguous()


@twin("rotary_embedding", compiles=False)
def rotary_embedding_into_halves(queries: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    q = queries.transpose(1, 2)
    turned = q.new_empty(q.shape)
    (first, second), (left, right) = q.chunk(2, 3), turned.chunk(2, 3)
    torch.mul(first, cosines, out=left).addcmul_(second, sines, value=-1)
    torch.mul(second, cosines, out=right).addcmul_(first, sines)
    return turned


def softened(logits: Tensor, temperature: float) -> Tensor:
    """Logarithms of probabilities, in single precision or more."""
    return (logits / temperature).log_softmax(1, dtype=torch.promote_types(logits.dtype, torch.float32))


@twin("distillation")
def distillation_by_autograd(student: Tensor, teacher: Tensor) -> tuple[Tensor, Tensor]:
    def divergence(logits: Tensor) -> Tensor:
        return 4 * F.kl_div(softened(logits, 2), softened(teacher, 2), reduction="batchmean", log_target=True)

    gradient, loss = torch.func.grad_and_value(divergence)(student)
    return loss, gradient


@twin("distillation")
def distillation_by_formula(student: Tensor, teacher: Tensor) -> tuple[Tensor, Tensor]:
    log_q, log_p = softened(student, 2), softened(teacher, 2)
    p = log_p.exp()
    loss = log_p.sub_(log_q).mul_(p).sum() * (4 / len(student))
    return loss, log_q.exp_().sub_(p).mul_(2 / len(student)).to(student.dtype)


@twin("lstm_step")
def lstm_step(x: Tensor, h: Tensor, c: Tensor, w: Tensor, u: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
    admit, keep, candidate, show = torch.addmm(bias, x, w.T).addmm_(h, u.T).chunk(4, 1)
    next_c = (keep.sigmoid() * c).addcmul_(admit.sigmoid(), candidate.tanh())
    return next_c.tanh().mul_(show.sigmoid()), next_c


@twin("lstm_step", compiles=False)
def lstm_cell(x: Tensor, h: Tensor, c: Tensor, w: Tensor, u: Tensor, bias: Tensor) -> tuple[Tensor, ...]:
    """What torch.nn.LSTMCell calls."""
    return tuple(torch.lstm_cell(x, (h, c), w, u, bias, torch.zeros_like(bias)))
