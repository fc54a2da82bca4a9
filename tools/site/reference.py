"""Writes the reference as Markdown, a page for each header, from Doxygen's XML. Fails if a public name has no comment.

    reference.py XML_FOLDER OUTPUT_FOLDER

Overloads share an entry, and need one comment between them. Constructors may rest on that of their class.
"""

import itertools
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, parse

FOLDERS = ["ops", "core", "blas", "io", "mpi", "bindings", "backends"]
PREFACE = """# Reference

Every public name, from the comments in the headers. `<weft/weft.hpp>` includes all headers but those in `bindings/`.
Names in `detail` are private: let `auto` or the call deduce them."""


class Declaration(NamedTuple):
    header: str
    line: int
    name: str
    owner: str  # The class of a member.
    signature: str
    comment: str


def text(node: Element | None) -> str:
    return "" if node is None else re.sub(r"(?<=<) | (?=>)", "", " ".join("".join(node.itertext()).split()))


def markdown(node: Element) -> str:
    """A comment, which Doxygen has taken apart."""
    if node.tag == "computeroutput":
        return f"`{text(node)}`"
    if node.tag == "verbatim":
        return f"\n\n```cpp\n{(node.text or '').rstrip()}\n```\n\n"
    parts = [escaped(node.text)] + [markdown(child) + escaped(child.tail) for child in node]
    body = "".join(parts).strip()
    return {"para": f"{body}\n\n", "listitem": f"\n- {body}", "ndash": "--"}.get(node.tag, body)


def comment(node: Element) -> str:
    return "\n\n".join(markdown(node.findall(part)[0]) for part in ("briefdescription", "detaileddescription")).strip()


def escaped(prose: str | None) -> str:
    return re.sub(r"([*<\[_])", r"\\\1", prose or "")


def signature(node: Element, name: str) -> str:
    """Without the `requires` clause, whose concepts are private."""
    parameters = [
        " = ".join(filter(None, [f"{text(p.find('type'))} {text(p.find('declname'))}".strip(), text(p.find("defval"))]))
        for p in node.findall("templateparamlist/param")
    ]
    template = f"template <{', '.join(parameters)}>\n" if parameters else ""
    kind, of_type = node.get("kind"), text(node.find("type"))
    if kind in ("class", "struct"):
        return f"{template}{kind} {name}" + "".join(f" : {text(base)}" for base in node.findall("basecompoundref"))
    if kind == "enum":
        values = [f"{text(v.find('name'))} {text(v.find('initializer'))}".strip() for v in node.findall("enumvalue")]
        return f"enum {'class ' if node.get('strong') == 'yes' else ''}{name} {{ {', '.join(values)} }}"
    if kind == "typedef":
        return f"{template}using {name} = {of_type}"
    if kind == "define":
        arguments = ", ".join(text(p) for p in node.findall("param"))
        return f"#define {name}" + (f"({arguments})" if arguments else "")
    flags = [flag for flag in ("static", "explicit") if node.get(flag) == "yes"]
    words = [*flags, of_type, name + text(node.find("argsstring")), text(node.find("initializer"))]
    return template + " ".join(filter(None, words))


def declaration(node: Element, scope: str, name: str, owner: str = "") -> Declaration:
    place = node.findall("location")[0]
    values = [f"- `{text(v.find('name'))}`: {comment(v)}" for v in node.findall("enumvalue") if comment(v)]
    described = "\n".join([comment(node), "", *values]).strip() if comment(node) else ""
    return Declaration(place.attrib["file"], int(place.attrib["line"]), f"{scope}::{name}".lstrip(":"), owner,
                       signature(node, name), described)


def is_public(scope: str) -> bool:
    return scope.split("::")[0].startswith("weft") and "detail" not in scope.split("::")


def is_public_macro(macro: Declaration) -> bool:
    """One that a header of the interface leaves defined."""
    header = Path(macro.header)
    in_interface = len(header.parts) == 2 and header.parts[0] != "backends"
    return in_interface and "DETAIL" not in macro.name and f"#undef {macro.name}\n" not in header.read_text()


def declarations(folder: Path) -> Iterator[Declaration]:
    for entry in parse(folder / "index.xml").findall("compound"):
        compound = parse(folder / f"{entry.get('refid')}.xml").findall("compounddef")[0]
        kind, scope = compound.get("kind"), text(compound.find("compoundname"))
        members = [(m, text(m.find("name"))) for m in compound.findall("*/memberdef") if m.get("prot") == "public"]
        if kind == "file":
            for member, name in members:
                found = declaration(member, "", name)
                if is_public_macro(found) if member.get("kind") == "define" else scope.endswith(".h"):
                    yield found
        elif kind == "namespace" and is_public(scope):
            # A deduction guide looks like a function without a type.
            named = [(m, name) for m, name in members if m.get("kind") != "function" or text(m.find("type"))]
            yield from (declaration(m, scope, name) for m, name in named)
        elif kind in ("class", "struct") and is_public(scope) and compound.get("prot") == "public":
            outer, _, name = scope.rpartition("::")
            yield declaration(compound, outer, name)
            yield from (declaration(m, scope, name, scope) for m, name in members if m.get("kind") != "friend")


def entry(overloads: list[Declaration]) -> str:
    """A heading, and each comment with the declarations from its own to the next."""
    first = overloads[0]
    groups: list[list[Declaration]] = []
    for overload in overloads:
        if not groups or (overload.comment and groups[-1][0].comment != overload.comment):
            groups.append([])
        groups[-1].append(overload)
    lines = [f"### `{first.name.removeprefix('weft::')}`" if first.owner else f"## `{first.name}`"]
    for group in groups:
        signatures = dict.fromkeys(d.signature.replace("=default", " = default") for d in group)
        lines += [group[0].comment, "```cpp\n" + "\n".join(signatures) + "\n```"]
    return "\n\n".join(lines)


def introduction(header: str) -> str:
    """The comment at the top of a header."""
    lines = itertools.takewhile(lambda line: line.startswith("//"), Path(header).read_text().splitlines())
    return "\n".join(line.lstrip("/")[1:] for line in lines if not line.endswith("\\file"))


def main(xml: Path, output: Path) -> None:
    found = sorted(declarations(xml), key=lambda d: (FOLDERS.index(d.header.split("/")[0]), d.header, d.line))
    described = [d for d in found if d.comment or d.name == f"{d.owner}::{d.owner.rpartition('::')[2]}"]
    commented = {(d.name, d.header) for d in described}
    homes = {d.name: d.header for d in reversed(described)}
    missing = {d.name: d for d in reversed(found) if d.name not in homes}
    if missing:
        sys.exit("\n".join(f"{d.header}:{d.line}: {d.name} has no /// comment" for d in reversed(missing.values())))

    # An overload that a header adds without a comment joins the name's own entry, at its end.
    pages: dict[str, dict[str, list[Declaration]]] = defaultdict(lambda: defaultdict(list))
    for d in sorted(found, key=lambda d: (d.name, d.header) not in commented):
        if (d.name, d.header) in commented:
            pages[d.header][d.name].append(d)
        else:
            pages[homes[d.name]][d.name].append(d._replace(comment=f"From `{d.header}`: {introduction(d.header)}"))

    output.mkdir(parents=True)
    stems = {header: re.sub(r"\W", "-", header) for header in pages}
    index = [PREFACE]
    for header, names in pages.items():
        stem = stems[header]
        labels = {name: f"{stem}-{number}" for number, name in enumerate(names)}
        entries = [f"({labels[name]})=\n{entry(overloads)}" for name, overloads in names.items()]
        (output / f"{stem}.md").write_text("\n\n".join([f"# {header}", introduction(header), *entries]) + "\n")
        links = [f"[`{name.removeprefix('weft::')}`](#{labels[name]})" for name, ds in names.items() if not ds[0].owner]
        index.append(f"[{header}]({stem}.md)\n: {', '.join(links)}")
    index.append("```{toctree}\n:hidden:\n\n" + "\n".join(stems.values()) + "\n```")
    (output / "index.md").write_text("\n\n".join(index) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
