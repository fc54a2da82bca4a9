"""Checks weft's results against each program's twin in PyTorch, and times the twin, eager and compiled."""
import importlib
import pathlib
import statistics
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

Form = Callable[..., Tensor | tuple[Tensor, ...]]
AnyForm = TypeVar("AnyForm", bound=Form)

FORMS: dict[str, list[Form]] = defaultdict(list)
EAGER_ONLY: set[Form] = set()

# Of an element's size plus the mean size in its array. The peers need only show that they do the same work.
TOLERANCES = {torch.float64: 1e-10, torch.float32: 2e-5, torch.float16: 2**-10, torch.bfloat16: 2**-7}
PEER_TOLERANCES = {torch.float64: 1e-8, torch.float32: 2e-3, torch.float16: 2**-7, torch.bfloat16: 2**-5}


def twin(*names: str, compiles: bool = True) -> Callable[[AnyForm], AnyForm]:
    """Marks a way to write those programs. The first is the reference, and the quickest counts."""
    def register(form: AnyForm) -> AnyForm:
        for name in names:
            FORMS[name].append(form)
        if not compiles:
            EAGER_ONLY.add(form)
        return form

    return register


def as_tuple(results: Tensor | tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return results if isinstance(results, tuple) else (results,)


def milliseconds(form: Form, arguments: Sequence[Tensor]) -> float:
    """As in timing.cpp: a median of nine, or of fewer for a slow form, and calls back to back on a GPU."""
    wait, calls = (torch.cuda.synchronize, 5) if arguments[0].is_cuda else (torch.cpu.synchronize, 1)
    times: list[float] = []
    while len(times) < 3 or (len(times) < 9 and sum(times) * calls < 2000):
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            form(*arguments)
        wait()
        times.append((time.perf_counter() - start) * 1e3 / calls)
    return statistics.median(times)


class Twin:
    """One program, on the arrays that weft saved in a folder. Its reference is computed in double precision."""

    def __init__(self, name: str, folder: pathlib.Path, device: str, threads: int) -> None:
        def load(path: pathlib.Path) -> Tensor:
            array = torch.from_numpy(np.load(path))
            return array.to(device, torch.bfloat16 if ".bfloat16" in path.suffixes else array.dtype, copy=True)

        warnings.simplefilter("ignore")
        torch.set_num_threads(threads)
        for module in pathlib.Path(__file__).parent.glob("torch_*.py"):
            importlib.import_module(module.stem)
        self.forms = FORMS[name]
        if not self.forms:
            raise LookupError(f"no torch_*.py has a twin of {name}")
        self.inputs = [load(path) for path in sorted(folder.glob("input*"))]
        self.outputs = [load(path) for path in sorted(folder.glob("output*"))]
        self.expected = as_tuple(self.forms[0](*(x.to(torch.float64, copy=True) if x.is_floating_point() else x
                                                 for x in self.inputs)))

    def data(self) -> str:
        """The type, shape and order of the largest input."""
        x = max(self.inputs, key=lambda x: (x.numel(), x.element_size()))
        return f"{str(x.dtype).removeprefix('torch.')} {'x'.join(map(str, x.shape))} {'C' if x.is_contiguous() else 'F'}"

    def check(self, who: str, results: Sequence[Tensor], tolerances: dict[torch.dtype, float]) -> None:
        """Results must have the reference's values, and the types and layouts of weft's."""
        for i, (got, wanted, own) in enumerate(zip(results, self.expected, self.outputs, strict=True)):
            if (got.shape, got.dtype, got.stride()) != (wanted.shape, own.dtype, own.stride()):
                raise ValueError(f"result {i} of {who} is {got.dtype} {got.shape} at strides {got.stride()}, "
                                 f"not {own.dtype} {wanted.shape} at {own.stride()}")
            size = wanted.abs()
            error = float((got - wanted).abs_().div_(size.add_(size.mean())).max())
            if not error <= tolerances[got.dtype]:
                raise ValueError(f"result {i} of {who} is off by {error:.2g}, beyond {tolerances[got.dtype]:.2g}")

    def check_weft(self) -> None:
        self.check("weft", self.outputs, TOLERANCES)

    def time_peers(self) -> dict[str, float]:
        def checked_time(who: str, form: Form) -> float:
            arguments = [x.clone() for x in self.inputs]
            self.check(who, as_tuple(form(*arguments)), PEER_TOLERANCES)
            return milliseconds(form, arguments)

        torch.compiler.reset()
        return {"PyTorch": min(checked_time(form.__name__, form) for form in self.forms),
                "torch.compile": min(checked_time(f"compiled {form.__name__}", torch.compile(form, dynamic=False))
                                     for form in self.forms if form not in EAGER_ONLY)}
