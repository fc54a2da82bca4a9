"""Has weft read what NumPy writes, in every type, order, byte order and version, and NumPy read what weft writes.

    exchange.py PROGRAM
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TYPES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128".split()


def values_of(name: str, shape: tuple[int, ...]) -> np.ndarray:
    dtype, random = np.dtype(name), np.random.default_rng(1)
    if dtype.kind in "biu":
        low, high = (0, 1) if dtype.kind == "b" else (max(np.iinfo(dtype).min, -(2**53)), min(np.iinfo(dtype).max, 2**53))
        return random.integers(low, high, shape, endpoint=True).astype(dtype)
    real, imaginary = random.normal(size=(2, *shape))
    return (real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


with tempfile.TemporaryDirectory() as folder:
    arrays = {}
    forms = itertools.product(TYPES, [(5, 3, 7), (2, 0, 1)], "CF", "<>", [1, 2, 3])
    for number, (name, shape, order, byte_order, version) in enumerate(forms):
        path = Path(folder, f"{name}-{number}.npy")
        arrays[path] = np.asarray(values_of(name, shape), order=order)
        with path.open("wb") as file:
            np.lib.format.write_array(file, arrays[path].astype(np.dtype(name).newbyteorder(byte_order)), (version, 0))
    subprocess.run([sys.argv[1], folder], check=True)
    for path, array in arrays.items():
        copy = np.load(path.with_suffix(".out"))
        np.testing.assert_array_equal(copy, array, path.name, strict=True)
        assert copy.flags.f_contiguous == array.flags.f_contiguous, path.name
        half = array[(len(array) + 1) // 2 :].astype(np.complex128)
        np.testing.assert_array_equal(np.load(path.with_suffix(".wide")), half, path.name, strict=True)
    print(len(arrays), "files, with NumPy", np.__version__)
