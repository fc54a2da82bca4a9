"""The losses of programs.hpp in JAX and in PyTorch, each as a function that gives the value and the gradients."""
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Loss = Callable[..., Any]

# The positions of the arguments that each loss is derived by.
POSITIONS = {"logistic": (2,), "multinomial": (2,), "normed": (1, 2, 3), "network": (2, 3, 4), "energy": (0,), "solved": (2, 3)}


def shared_losses(xp: Any) -> dict[str, Loss]:
    """Those that both write alike."""
    def energy(u: Any) -> Any:
        return ((xp.roll(u, -1, 0) - u) ** 2 + (xp.roll(u, -1, 1) - u) ** 2 + (u * u - 1) ** 2).sum()

    return {"logistic": lambda x, y, w: xp.logaddexp(xp.zeros_like(y), -y * (x @ w)).sum(),
            "network": lambda x, y, w1, b1, w2: ((xp.tanh(x @ w1 + b1) @ w2 - y) ** 2).sum(),
            "energy": energy}


class Jax:
    name = "JAX"

    def __init__(self, loss: str, inputs: Sequence[Array], on_gpu: bool) -> None:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # The others need the GPU's memory too.
        os.environ.update(JAX_ENABLE_X64="1", JAX_DEFAULT_MATMUL_PRECISION="highest")
        import jax
        import jax.numpy as jnp

        def multinomial(x: Any, y: Any, w: Any) -> Any:
            return -(jax.nn.log_softmax(x @ w) * (jnp.arange(w.shape[1]) == y[:, None])).sum()

        def normed(target: Any, x: Any, gain: Any, bias: Any) -> Any:
            return ((jax.nn.standardize(x, epsilon=1e-5) * gain + bias - target) ** 2).sum()

        def solved(lower: Any, upper: Any, diagonal: Any, rhs: Any) -> Any:
            x = jax.lax.linalg.tridiagonal_solve(lower.at[:, 0].set(0), diagonal, upper.at[:, -1].set(0), rhs[..., None])
            return (x * x).sum()

        try:
            device = jax.devices("gpu" if on_gpu else "cpu")[0]
        except RuntimeError as error:
            raise ImportError("this JAX has no GPU") from error
        losses: dict[str, Loss] = {**shared_losses(jnp), "multinomial": multinomial, "normed": normed, "solved": solved}
        self.derived = jax.jit(jax.value_and_grad(losses[loss], POSITIONS[loss]))
        self.arguments = [jax.device_put(x, device) for x in inputs]

    def run(self, calls: int) -> list[Any]:
        for _ in range(calls):
            value, gradients = self.derived(*self.arguments)
        return [x.block_until_ready() for x in (value, *gradients)]

    def results(self) -> list[Array]:
        return [np.asarray(x) for x in self.run(1)]


class Torch:
    name = "torch.compile"

    def __init__(self, loss: str, inputs: Sequence[Array], on_gpu: bool) -> None:
        import torch
        from torch.nn import functional

        def solved(lower: Any, upper: Any, diagonal: Any, rhs: Any) -> Any:
            levels = list(zip(*(x.unbind(1) for x in (lower, diagonal, upper, rhs))))
            factors, partial = [levels[0][2] / levels[0][1]], [levels[0][3] / levels[0][1]]
            for below, own, above, right in levels[1:]:
                scale = 1 / (own - below * factors[-1])
                factors.append(above * scale)
                partial.append((right - below * partial[-1]) * scale)
            for k in range(len(levels) - 2, -1, -1):
                partial[k] = partial[k] - factors[k] * partial[k + 1]
            return (torch.stack(partial) ** 2).sum()

        def normed(target: Any, x: Any, gain: Any, bias: Any) -> Any:
            return ((functional.layer_norm(x, gain.shape, gain, bias) - target) ** 2).sum()

        if on_gpu and not torch.cuda.is_available():
            raise ImportError("this PyTorch has no GPU")
        losses: dict[str, Loss] = {
            **shared_losses(torch), "normed": normed, "solved": solved,
            "multinomial": lambda x, y, w: functional.cross_entropy(x @ w, y.long(), reduction="sum")}
        torch.compiler.reset()
        self.derived = torch.compile(torch.func.grad_and_value(losses[loss], POSITIONS[loss]), dynamic=False)
        self.arguments = [torch.from_numpy(x).to("cuda" if on_gpu else "cpu") for x in inputs]
        self.wait = torch.cuda.synchronize if on_gpu else torch.cpu.synchronize

    def run(self, calls: int) -> list[Any]:
        for _ in range(calls):
            gradients, value = self.derived(*self.arguments)
        self.wait()
        return [value, *gradients]

    def results(self) -> list[Array]:
        return [x.cpu().numpy() for x in self.run(1)]
