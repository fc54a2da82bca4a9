"""The time of one small call from Python, beside those of calls.cpp: calls.py FOLDER_OF_THE_MODULE"""

import importlib
import importlib.util
import sys
import timeit
from functools import partial
from typing import Any

import numpy as np

sys.path.insert(0, sys.argv[1])
timed = importlib.import_module("timed")


def report(name: str, x: Any, y: Any) -> None:
    calls = [partial(timed.scaled, x, 2.0, out=y), partial(timed.scaled, x, 2.0)]
    into, new = (min(timeit.repeat(call, number=2000, repeat=9)) / 2000 * 1e6 for call in calls)
    print(f"{name:14} {into:6.2f} us with out, {new:6.2f} us with a new result")


report("NumPy", np.ones((4, 4)), np.ones((4, 4)))
if importlib.util.find_spec("torch"):
    torch = importlib.import_module("torch")
    for device in ["cpu", "cuda"][: 1 + torch.cuda.is_available()]:
        report(f"PyTorch, {device}", *torch.ones(2, 4, 4, dtype=torch.float64, device=device))
if importlib.util.find_spec("cupy"):
    report("CuPy", *importlib.import_module("cupy").ones((2, 4, 4)))
