#!/usr/bin/env python3
"""Checks and times value_and_grad beside the value, gradients written by hand, torch.compile and JAX, and prints a table."""
import argparse
import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
from peers import POSITIONS, Array, Jax, Torch

# With OMP_PROC_BIND, importing PyTorch binds this thread to one core, and a child would inherit that.
CORES = os.sched_getaffinity(0)


def checked_milliseconds(peer: Jax | Torch, expected: list[Array], calls: int) -> float:
    """A median of nine. The peer need only show that it does the same work."""
    for got, wanted in zip(peer.results(), expected, strict=True):
        error = float(np.abs(got - wanted).max() / np.abs(wanted).max())
        if not error <= (2e-3 if wanted.dtype == np.float32 else 1e-9):
            sys.exit(f"{peer.name} and weft differ by {error:.2g}")
    times = []
    for _ in range(9):
        start = time.perf_counter()
        peer.run(calls)
        times.append((time.perf_counter() - start) * 1e3 / calls)
    return statistics.median(times)


def measure(program: pathlib.Path, loss: str, folder: pathlib.Path) -> dict[str, float]:
    """The milliseconds of weft, and of each peer that is installed."""
    environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", **os.environ, "WEFT_DERIVATIVES_FOLDER": str(folder)}
    os.sched_setaffinity(0, CORES)
    subprocess.run([program, f"--benchmark_filter=^{loss}/", f"--benchmark_out={folder}/times.json"], env=environment,
                   check=True, capture_output=True)
    report = json.loads((folder / "times.json").read_text())
    entry, on_gpu = report["benchmarks"][0], report["context"]["back_end"] not in ("OpenMP", "Serial", "Threads")
    if entry.get("error_occurred"):
        sys.exit(f"{loss}: {entry['error_message']}")
    times = {"weft": entry["ms"], "value": entry["ms:value"], "by hand": entry["ms:by hand"]}
    inputs, outputs = ([np.load(path) for path in sorted(folder.glob(f"{kind}*"))] for kind in ("input", "output"))
    for kind in (Torch, Jax):
        try:
            peer = kind(loss, inputs, on_gpu)
        except ImportError:
            continue
        times[peer.name] = checked_milliseconds(peer, outputs, 5 if on_gpu else 1)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="a build folder with WEFT_BUILD_BENCHMARKS, or a derivatives_benchmark")
    parser.add_argument("--filter", default=".", help="a regular expression for the losses to run")
    options = parser.parse_args()
    program = (options.build if options.build.is_file() else options.build / "benchmarks/derivatives_benchmark").resolve()
    if not program.exists():
        sys.exit(f"there is no {program}: configure with -DWEFT_BUILD_BENCHMARKS=ON, and build")

    print(f"{'loss':<13}{'weft, ms':>10}{'over the value':>16}{'over by hand':>14}  peer's time over weft's")
    speed_ups = []
    for loss in filter(re.compile(options.filter).search, POSITIONS):
        with tempfile.TemporaryDirectory() as folder:
            times = measure(program, loss, pathlib.Path(folder))
        own = times["weft"]
        peers = {name: times[name] / own for name in (Torch.name, Jax.name) if name in times}
        print(f"{loss:<13}{own:>10.4g}{own / times['value']:>16.2f}{own / times['by hand']:>14.2f}  "
              + (", ".join(f"{name} {ratio:.2f}" for name, ratio in peers.items()) or "none is installed"), flush=True)
        speed_ups += [min(peers.values())] if peers else []
    if speed_ups:
        print(f"speed-up over the best peer, in the geometric mean: {statistics.geometric_mean(speed_ups):.2f}")


if __name__ == "__main__":
    main()
