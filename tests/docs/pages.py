"""Turns the C++ blocks of the README and of docs/ into programs, and checks that none is left out.

    pages.py write PAGE N OUT.cpp    writes the page's program number N, from 0
    pages.py run PAGE N COMMAND...   checks that the command prints the `text` blocks that follow that program
    pages.py fill TEMPLATE OUT.cpp   replaces each @PAGE@ with the page's statements, and @declarations@
    pages.py check PAGE:N...         checks that each block is in those programs or in the template, or is a quotation

A block that starts with `inline` or `struct` declares, one with a `main` is a program, and any other has statements.
A program grows by the blocks that follow it. One that is only a `main` keeps what stood above the last.
A block of any language after `<!-- from FILE... -->` is a quotation: its lines must be in those files, in order.
"""

import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
TEMPLATE = Path(__file__).with_name("examples.cpp.in")
FENCE = re.compile(r"^(?:<!-- from (.*) -->\n+)?( *)```(\S*)\n((?s:.*?))^\2```$", re.MULTILINE)
MAIN = "int main("


class Block(NamedTuple):
    place: str
    language: str
    code: str
    quoted: list[str]

    @property
    def is_example(self) -> bool:
        return self.language in ("cpp", "c++") and not self.quoted

    @property
    def declares(self) -> bool:
        return self.code.startswith(("inline ", "struct "))


class Program(NamedTuple):
    source: str
    blocks: list[Block]


def blocks(page: str) -> list[Block]:
    text = (ROOT / page).read_text()
    found = [(text.count("\n", 0, match.start(4)), match) for match in FENCE.finditer(text)]
    return [Block(f"{page}:{line}", m[3], m[4], (m[1] or "").split()) for line, m in found]


def grown(source: str, block: Block) -> str:
    """Declarations go above `main`, and statements at the end of the scope in which Kokkos runs."""
    if block.declares:
        return source.replace(MAIN, f"{block.code}\n{MAIN}")
    scope = re.search(r"^( *)  Kokkos::ScopeGuard(?s:.*?)^(?=\1\})", source, re.MULTILINE)
    assert scope, f"{block.place}: the program above has no Kokkos::ScopeGuard"
    return source[: scope.end()] + block.code + source[scope.end() :]


def programs(page: str) -> list[Program]:
    found: list[Program] = []
    for block in blocks(page):
        if block.is_example and MAIN in block.code:
            above = found[-1].source.partition(MAIN)[0] if block.code.startswith(MAIN) else ""
            found.append(Program(above + block.code, [block]))
        elif found:
            source = grown(found[-1].source, block) if block.is_example else found[-1].source
            found[-1] = Program(source, [*found[-1].blocks, block])
    return found


def examples(template: Path) -> dict[str, list[Block]]:
    pages = re.findall(r"@(\S+\.md)@", template.read_text())
    return {page: [block for block in blocks(page) if block.is_example] for page in pages}


def filled(template: Path) -> str:
    source, declarations = template.read_text(), ""
    for page, found in examples(template).items():
        declarations += "".join(block.code for block in found if block.declares)
        source = source.replace(f"@{page}@", "".join(f"{{\n{block.code}}}\n" for block in found if not block.declares))
    return source.replace("@declarations@", declarations)


def run(program: Program, command: list[str]) -> None:
    """In the output that a page shows, … stands for anything."""
    shown = "".join(block.code for block in program.blocks if block.language == "text")
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    if not shown or not re.fullmatch(".*".join(map(re.escape, shown.split("…"))), printed, re.DOTALL):
        sys.exit(f"{program.blocks[0].place} shows\n{shown}but the program prints\n{printed}")


def is_quotation(block: Block) -> bool:
    """Comments and spacing may differ."""

    def bare(code: str) -> list[str]:
        return [line for line in (re.sub(r"//.*|\s", "", line) for line in code.splitlines()) if line]

    source = iter(bare("".join((ROOT / file).read_text() for file in block.quoted)))
    return all(line in source for line in bare(block.code))


def check(built: list[str]) -> None:
    compiled = [block for found in examples(TEMPLATE).values() for block in found]
    for page, number in (name.split(":") for name in built):
        compiled += programs(page)[int(number)].blocks
    faults = []
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for block in blocks(str(path.relative_to(ROOT))):
            if block.quoted and not is_quotation(block):
                faults.append(f"{block.place}: this block is not in {' or '.join(block.quoted)}")
            elif block.is_example and block not in compiled:
                faults.append(f"{block.place}: no test compiles this block")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", page, number, output]:
            Path(output).write_text(programs(page)[int(number)].source)
        case ["run", page, number, *command]:
            run(programs(page)[int(number)], command)
        case ["fill", template, output]:
            Path(output).write_text(filled(Path(template)))
        case ["check", *built]:
            check(built)
        case _:
            sys.exit(__doc__)
