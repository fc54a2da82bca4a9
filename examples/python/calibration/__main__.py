"""Makes up a decay curve, and finds its parameters again."""

import argparse
import importlib

import numpy as np

from . import fit

parser = argparse.ArgumentParser(prog="python -m calibration", description=__doc__)
parser.add_argument("library", nargs="?", default="numpy", choices=["numpy", "cupy", "torch"], help="holds the data")
library = importlib.import_module(parser.parse_args().library)
place = {"device": "cuda"} if library.__name__ == "torch" and library.cuda.is_available() else {}

t = library.asarray(np.linspace(0, 5, 1_000_000), **place)
result = fit(t, 2.5 * library.exp(-1.3 * t) + 0.4)
amplitude, rate, offset = result.x
print(f"amplitude {amplitude:.6f}  rate {rate:.6f}  offset {offset:.6f}  in {result.nfev} passes on {t.device}")
