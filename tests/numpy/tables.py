"""Reads the `| NumPy | weft |` tables of a Markdown file, and writes the C++ that evaluates their right-hand side.

    tables.py FUNCTION FILE.md OUT.cpp
"""

import re
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

INPUTS = re.findall(r"\bf\((\w+),", (Path(__file__).parent / "inputs.hpp").read_text())


class Row(NamedTuple):
    name: str
    fused: bool
    numpy: list[str]
    weft: list[str]


def rows(path: Path) -> Iterator[Row]:
    fused, in_table = True, False
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.startswith("#"):
            fused = "Outside a program" not in line
        in_table = line == "| NumPy | weft |" or (in_table and line.startswith("|"))
        if in_table and "`" in line:
            numpy, weft = (re.findall(r"`([^`]+)`", cell) for cell in line.split(" | "))
            if len(numpy) != len(weft):
                sys.exit(f"{path}:{number}: the two sides have different numbers of expressions")
            yield Row(f"{path.name}:{number}", fused, numpy, weft)


def statement(row: Row) -> str:
    body = ", ".join(row.weft)
    used = [name for name in INPUTS if re.search(rf"\b{name}\b", body)]
    function = f"[]({', '.join('auto ' + name for name in used)}) {{ return std::tuple{{{body}}}; }}"
    arguments = ", ".join("in." + name for name in used)
    return f'  print("{row.name}", {"weft::fuse" if row.fused else ""}({function})({arguments}));\n'


if __name__ == "__main__":
    statements = "".join(map(statement, rows(Path(sys.argv[2]))))
    Path(sys.argv[3]).write_text(
        f"#include <numpy/inputs.hpp>\n\nvoid numpy_test::{sys.argv[1]}(const Inputs& in) {{\n{statements}}}\n"
    )
