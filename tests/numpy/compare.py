"""Compares the shapes, types and values that the program prints with those of NumPy 2, SciPy and JAX.

    compare.py PROGRAM FILE.md...
"""

import json
import math
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable, Iterator

import jax
import numpy as np
from scipy.linalg import solve_banded
from scipy.signal import lfilter
from tables import INPUTS, rows

Record = dict[str, Any]


def array_of(record: Record) -> np.ndarray:
    dtype = np.dtype(record["dtype"])
    parse = {"f": float, "c": complex}.get(dtype.kind, int)
    return np.array([parse(word) for word in record["values"].split()], dtype).reshape(record["shape"])


def difference(got: np.ndarray, wanted: np.ndarray, text: str) -> str | None:
    if (got.shape, got.dtype) != (wanted.shape, wanted.dtype):
        return f"gives {got.dtype} {got.shape}, not {wanted.dtype} {wanted.shape}"
    if got.dtype.kind in "fc":
        # NumPy rounds a float16 after each operation, and weft only at the end.
        tolerance = (4 if got.dtype == np.float16 else 100) * np.finfo(got.dtype).eps
        scale = np.abs(wanted[np.isfinite(wanted)]).mean(dtype=np.float64)
        right = np.isclose(got, wanted, rtol=tolerance, atol=tolerance * scale, equal_nan=True)
    else:
        right = got == wanted
    return None if right.all() else f"gives {got[~right][0]}, not {wanted[~right][0]} as {text} does"


def scan(step: Callable[..., Any], start: Any, *operands: np.ndarray) -> Any:
    """Every carry of JAX's scan along the first axis."""
    return jax.lax.scan(lambda carry, xs: (step(carry, *xs),) * 2, start, operands)[1]


def check_values(records: list[Record], paths: list[Path]) -> Iterator[str | None]:
    arrays = {record["name"]: array_of(record) for record in records if "name" in record}
    names = {"np": np, "math": math, "lfilter": lfilter, "solve_banded": solve_banded, "jax": jax, "scan": scan}
    names |= {name: arrays[name] for name in INPUTS}
    for row in (row for path in paths for row in rows(path)):
        for position, (numpy, weft) in enumerate(zip(row.numpy, row.weft)):
            problem = difference(arrays[f"{row.name}.{position}"], np.asarray(eval(numpy, names)), numpy)
            yield problem and f"{row.name}: {weft} {problem}"


def check_type_rules(records: list[Record]) -> Iterator[str | None]:
    numbers = {"1": 1, "1.0": 1.0, "1j": 1j}
    for rule in (record for record in records if "function" in record):
        operands = [numbers.get(name) or np.ones(1, name) for name in (rule["a"], rule["b"]) if name]
        wanted = getattr(np, rule["function"])(*operands).dtype
        yield None if wanted == rule["dtype"] else f"{rule} should be {wanted}"


if __name__ == "__main__":
    if int(np.__version__.split(".")[0]) < 2:
        sys.exit(f"this needs NumPy 2, not {np.__version__}")
    jax.config.update("jax_enable_x64", True)
    np.seterr(all="ignore")
    output = subprocess.run([sys.argv[1]], check=True, stdout=subprocess.PIPE, text=True).stdout
    printed = [json.loads(line) for line in output.splitlines() if line.startswith("{")]  # Kokkos prints too.
    values, types = list(check_values(printed, list(map(Path, sys.argv[2:])))), list(check_type_rules(printed))
    problems = [problem for problem in values + types if problem]
    print(*problems, f"{len(values)} expressions and {len(types)} type rules, with NumPy {np.__version__}", sep="\n")
    sys.exit(1 if problems or not values or not types else 0)
