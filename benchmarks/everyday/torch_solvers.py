"""The twins of solvers.cpp."""
from collections.abc import Callable

import torch
from torch import Tensor
from twins import Form, twin


def sparse_product(offsets: Tensor, columns: Tensor, values: Tensor, x: Tensor) -> Tensor:
    return torch.sparse_csr_tensor(offsets, columns, values, (len(x), len(x)), check_invariants=False) @ x


# The compiler takes no sparse tensors, but can fuse the rest.
uncompiled: Callable[[Form], Callable[..., Tensor]] = torch.compiler.disable
eager_sparse_product = uncompiled(sparse_product)


@twin("conjugate_gradients")
def conjugate_gradients(offsets: Tensor, columns: Tensor, values: Tensor, x: Tensor, r: Tensor, p: Tensor,
                        rho: Tensor) -> tuple[Tensor, ...]:
    q = eager_sparse_product(offsets, columns, values, p)
    alpha = rho / (p @ q)
    x.addcmul_(p, alpha)
    r.addcmul_(q, -alpha)
    next_rho = r @ r
    p.mul_(next_rho / rho).add_(r)
    return x, r, p, rho.copy_(next_rho)


@twin("gram_matrix")
def gram_matrix(v: Tensor) -> Tensor:
    return v.T @ v


@twin("orthogonalise")
def orthogonalise(v: Tensor, w: Tensor) -> tuple[Tensor, ...]:
    h = v.T @ w
    rest = torch.addmv(w, v, h, alpha=-1)
    return h, rest, torch.linalg.vector_norm(rest)


@twin("symmetrise")
def symmetrise(a: Tensor) -> Tensor:
    return (a + a.T).div_(2)


@twin("page_rank")
def page_rank(offsets: Tensor, columns: Tensor, values: Tensor, rank: Tensor) -> tuple[Tensor, Tensor]:
    following = eager_sparse_product(offsets, columns, values, rank).mul_(0.85).add_(0.15 / len(rank))
    return following, (following - rank).abs_().sum()


@twin("ritz_residuals")
def ritz_residuals(v: Tensor, av: Tensor, q: Tensor, theta: Tensor) -> tuple[Tensor, ...]:
    x = q.T @ v.T
    r = (q.T @ av.T).addcmul_(x, theta[:, None], value=-1)
    return x.T, r.T, torch.linalg.vector_norm(r, dim=1)
