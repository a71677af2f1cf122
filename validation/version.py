"""The validator's identity: a hash of the code that a benchmark's verdicts depend on.

Every `memboard check` computes it, so the source is scanned with two regular expressions. Parsing
it would take tens of times as long, and syntax trees differ between Python versions.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from validation.benchmark import Benchmark

_PACKAGE = "validation"
_ROOT = Path(__file__).parent.parent
_STRING_OR_COMMENT = re.compile(
    r'("""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""'
    r"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''"
    r'|"[^"\\]*(?:\\.[^"\\]*)*"'
    r"|'[^'\\]*(?:\\.[^'\\]*)*'"
    r"|#[^\n]*)",
    re.DOTALL,
)
# The module in `import validation.a`, or the module and names in `from validation.a import b, c`.
_IMPORT = re.compile(r" (validation[\w.]*)(?: import (\([^)]*|.*))?")


class _Code(NamedTuple):
    """A module without its comments, docstrings and blank lines."""

    statements: str  # in which a quotation mark stands for each string
    strings: list[str]


def validator_version(benchmark: Benchmark | None = None) -> str:
    """Twelve hex digits, the same on every system.

    A benchmark's version covers the module that declares it and all that it imports from this
    package, directly or not. Without a benchmark, the version covers the whole package, as it does
    for a benchmark that is declared outside it.
    """
    declared_in = benchmark.engine.__module__ if benchmark else ""
    if declared_in.startswith(f"{_PACKAGE}."):
        return _version_of(declared_in)
    return _version_of_package()


@cache
def _version_of(module: str) -> str:
    used: dict[str, _Code] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name in _source_files() and name not in used:
            used[name] = _read_code(name)
            waiting += _imported_names(used[name])
            waiting.append(name.rpartition(".")[0])  # importing a module runs its package too
    return _digest(used)


@cache
def _version_of_package() -> str:
    return _digest({name: _read_code(name) for name in _source_files()})


def _digest(modules: dict[str, _Code]) -> str:
    digest = hashlib.sha256()
    for name, code in sorted(modules.items()):
        digest.update("\0".join([name, code.statements, *code.strings, ""]).encode())
    return digest.hexdigest()[:12]


@cache
def _source_files() -> dict[str, Path]:
    """By module name."""
    files = {}
    for path in (_ROOT / _PACKAGE).rglob("*.py"):
        name = ".".join(path.parts[len(_ROOT.parts) :])
        files[name.removesuffix(".py").removesuffix(".__init__")] = path
    return files


def _imported_names(code: _Code) -> Iterator[str]:
    """Every name that might be a module, from imports inside functions too."""
    for module, members in _IMPORT.findall(code.statements):
        yield module
        for member in members.replace(",", " ").lstrip("(").split():
            yield f"{module}.{member}"


def _read_code(module: str) -> _Code:
    source = _source_files()[module].read_text(encoding="utf-8")
    first, *pieces = _STRING_OR_COMMENT.split(source)
    statements = first
    strings = []
    for found, following in zip(pieces[::2], pieces[1::2], strict=True):
        if found[0] == "#":
            statements += following
        elif found.startswith('"""') and _stands_alone(statements, following):
            statements = statements.removesuffix("r") + following
        else:
            statements += '"' + following
            strings.append(found)
    lines = map(str.rstrip, statements.split("\n"))
    return _Code("\n".join(filter(None, lines)), strings)


def _stands_alone(before: str, after: str) -> bool:
    """Whether the string between the two is a whole statement, as a docstring is."""
    earlier_lines, _, line_start = before.rpartition("\n")
    line_end = after.partition("\n")[0]
    if line_start.strip() not in ("", "r") or line_end.strip() or earlier_lines.endswith("\\"):
        return False
    open_brackets = sum(map(before.count, "([{")) - sum(map(before.count, ")]}"))
    return open_brackets == 0
