#!/usr/bin/env python3
"""Checks the everyday programs against PyTorch, times them beside it and torch.compile, and prints a table."""
import argparse
import dataclasses
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import time

from report import Row, svg, table

# With OMP_PROC_BIND, importing PyTorch binds this thread to one core, and a child would inherit that.
CORES = os.sched_getaffinity(0)


def measure(program: pathlib.Path, row: Row, folder: pathlib.Path, earlier: dict[str, list[Row]]) -> str:
    """Fills in a row, and returns the machine. The program saves its arrays, and awaits a verdict before it is timed."""
    from twins import Twin

    environment = {"OMP_PROC_BIND": "spread", "OMP_PLACES": "threads", **os.environ, "WEFT_EVERYDAY_FOLDER": str(folder)}
    command = [str(program), f"--benchmark_filter=^{row.group}/{row.name}/", f"--benchmark_out={folder}/times.json"]
    with subprocess.Popen(command, env=environment, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, preexec_fn=lambda: os.sched_setaffinity(0, CORES)) as child:
        assert child.stdout
        said = ""
        while not (line := child.stdout.readline()).startswith("check "):
            if not line:
                raise RuntimeError(f"{program} ended with status {child.wait()}:\n{said}")
            said += line
        _, device, threads = line.split()
        twin = Twin(row.name, folder, device, int(threads))
        twin.check_weft()
        time.sleep(0.3)  # PyTorch's idle threads spin for up to 0.2 s.
        said, _ = child.communicate("right\n")
        if child.returncode != 0:
            raise RuntimeError(f"{program} ended with status {child.returncode}:\n{said}")
    times = json.loads((folder / "times.json").read_text())["benchmarks"][0]
    row.data, row.ms, row.of_copy = twin.data(), times["ms"], times["of_copy"]
    machine = "CUDA" if device == "cuda" else f"{threads} threads"
    known = [old.peers for old in earlier.get(machine, []) if (old.name, old.data) == (row.name, row.data) and old.peers]
    row.peers = known[0] if known else twin.time_peers()
    return machine


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=pathlib.Path, help="a build folder with WEFT_BUILD_BENCHMARKS, or an everyday_benchmark")
    parser.add_argument("--filter", default=".", help="a regular expression for the names to run")
    parser.add_argument("--peers", type=pathlib.Path, help="an earlier --json file, whose times of the peers are used for "
                        "the same program, shape and number of threads; weft's results are still checked")
    parser.add_argument("--json", type=pathlib.Path, help="write the table here too, after each program")
    parser.add_argument("--plot", type=pathlib.Path, help="write an SVG plot of the speed-ups here")
    options = parser.parse_args()

    program = (options.build if options.build.is_file() else options.build / "benchmarks/everyday_benchmark").resolve()
    if not program.exists():
        sys.exit(f"there is no {program}: configure with -DWEFT_BUILD_BENCHMARKS=ON, and build")
    names = subprocess.run([program, "--benchmark_list_tests", f"--benchmark_filter={options.filter}"], text=True,
                           capture_output=True, check=True).stdout
    rows = [Row(group, name, bound) for group, name, bound in re.findall(r"^(\w+)/(\w+)/(\w+)/", names, re.MULTILINE)]
    if not rows:
        sys.exit(f"no program matches {options.filter}")
    earlier = {}
    if options.peers:
        report = json.loads(options.peers.read_text())
        earlier[report["machine"]] = [Row(**row) for row in report["rows"]]

    machine = ""
    for done, row in enumerate(rows, 1):
        print(f"running {row.name}", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            try:
                machine = measure(program, row, pathlib.Path(folder), earlier)
            except (LookupError, RuntimeError, ValueError) as error:
                row.error = str(error)
        if options.json:
            report = {"machine": machine, "rows": list(map(dataclasses.asdict, rows[:done]))}
            options.json.write_text(json.dumps(report, indent=1) + "\n")

    print(table(rows), end="")
    if options.plot:
        options.plot.write_text(svg(rows, machine))
    sys.exit(1 if any(row.error for row in rows) else 0)


if __name__ == "__main__":
    main()
