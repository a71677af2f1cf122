"""This module computes the validator's version, a hash of the code that verdicts depend on.

Every `memboard check` computes it, so the source is scanned line by line. Parsing it would take
tens of times as long, and syntax trees differ between Python versions.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from validation.benchmark import Benchmark

_PACKAGE = Path(__file__).parent
# This matches up to a comment, or up to a string that is not closed yet.
_CODE_AND_STRINGS = re.compile(
    r"""(?: [^"'\#]+
          | ("{3}|'{3}) (?:[^"'\\]+(?![^"'\\])|\\.|(?!\1)["'])* \1
          | "(?!"") [^"\\]*(?:\\.[^"\\]*)* "
          | '(?!'') [^'\\]*(?:\\.[^'\\]*)* '
        )*""",
    re.VERBOSE | re.DOTALL,
)
# This matches the module of an import statement, and any names that are imported from it.
_IMPORT = re.compile(r"(validation[\w.]*)(?: import (\([^)]*|.*))?")


def validator_version(benchmark: Benchmark | None = None) -> str:
    """Return the version as twelve hex digits, which are the same on every system.

    A benchmark's version covers the module that declares it and all that it imports from this
    package, directly or not. Without a benchmark, the version covers the whole package, as it does
    for a benchmark that is declared outside it.
    """
    if benchmark and benchmark.engine.__module__ in _source_files():
        return _version_of(benchmark.engine.__module__)
    return _version_of_package()


@cache
def _version_of(module: str) -> str:
    files = _source_files()
    used: dict[str, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        if name in files and name not in used:
            used[name] = _read_code(files[name])
            waiting += _imported_names(used[name])
            waiting.append(name.rpartition(".")[0])  # Importing a module runs its package too.
    return _digest(used)


@cache
def _version_of_package() -> str:
    return _digest({name: _read_code(path) for name, path in _source_files().items()})


def _digest(modules: dict[str, str]) -> str:
    digest = hashlib.sha256()
    for name, code in sorted(modules.items()):
        digest.update(f"{name}\0{code}\0".encode())
    return digest.hexdigest()[:12]


@cache
def _source_files() -> dict[str, Path]:
    """Return the path of each of the package's modules, by the module's name."""
    files = {}
    for path in _PACKAGE.rglob("*.py"):
        name = ".".join(path.parts[len(_PACKAGE.parts) - 1 :])
        files[name.removesuffix(".py").removesuffix(".__init__")] = path
    return files


def _imported_names(code: str) -> Iterator[str]:
    """Yield every imported name that might be a module, from inside functions too."""
    for module, members in _IMPORT.findall(code):
        yield module
        for member in members.replace(",", " ").lstrip("(").split():
            yield f"{module}.{member}"


def _read_code(path: Path) -> str:
    """Return a module's source without its comments, docstrings and blank lines."""
    lines = iter(path.read_text(encoding="utf-8").split("\n"))
    kept: list[str] = []
    for line in lines:
        if "#" in line or '"""' in line or "'''" in line:
            line = _without_comment(line, lines)
            starts_block = not kept or kept[-1].endswith(":")
            if starts_block and line.lstrip().startswith(('"""', 'r"""')) and line.endswith('"""'):
                continue
        if line := line.rstrip():
            kept.append(line)
    return "\n".join(kept)


def _without_comment(line: str, following: Iterator[str]) -> str:
    """Return the line without its comment, joined to any further lines of an open string."""
    while True:
        code = _CODE_AND_STRINGS.match(line)[0]  # type: ignore[index]
        if code == line or line[len(code)] == "#":
            return code.rstrip()
        line += "\n" + next(following)
