"""Which changes to the source change which benchmark's validator version."""

import ast
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from validation import indexes, version
from validation.dolphinbench import DOLPHINBENCH, engine
from validation.registry import BENCHMARKS, QUESTION_SETS
from validation.version import validator_version

SOURCE = Path(version.__file__).parent
PACKAGE = "the whole package"
RETRIEVAL_KEYS = {"locomo-retrieval", "longmemeval-retrieval"}  # One module declares both.
QUESTION_SET_KEYS = {benchmark.key for benchmark in QUESTION_SETS} | RETRIEVAL_KEYS
LOCOMO_READER = "questionsets/locomo/reader.py"


def forget_versions():
    for cached in (version._source_files, version._version_of, version._version_of_package):
        cached.cache_clear()


def versions():
    forget_versions()
    own = {key: validator_version(benchmark) for key, benchmark in BENCHMARKS.items()}
    return {**own, PACKAGE: validator_version()}


@pytest.fixture
def source(tmp_path, monkeypatch):
    """A copy of the package, which versions are then read from."""
    copy = tmp_path / "validation"
    shutil.copytree(SOURCE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(version, "_PACKAGE", copy)
    forget_versions()
    yield copy
    forget_versions()


def changed_by(path, old_ending, new_ending):
    """Whose versions differ between two endings of one file."""
    text = path.read_text(encoding="utf-8")
    path.write_text(text + old_ending, encoding="utf-8")
    before = versions()
    path.write_text(text + new_ending, encoding="utf-8")
    return {key for key, after in versions().items() if after != before[key]}


def test_a_version_is_twelve_hex_digits():
    assert all(re.fullmatch("[0-9a-f]{12}", found) for found in versions().values())


def test_each_benchmark_has_its_own():
    own = {key: found for key, found in versions().items() if key != "locomo-retrieval"}
    assert len(set(own.values())) == len(own)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x = 1\n", "# It's a comment.\nx = 1\n"),
        ("x = '#'\n", 'x = \'#\'  # with """ in it\n'),
        ("x = 1\n", "\n\n  \nx = 1\n\n"),
        ("def f():\n    pass\n", 'def f():\n    """A docstring."""\n    pass\n'),
        (
            "class A:\n    pass\n",
            'class A:  # a\n    r"""It\'s "long".\n\n    # b\n    """\n    pass\n',
        ),
    ],
    ids=["comment", "trailing comment", "blank lines", "docstring", "long docstring"],
)
def test_prose_changes_no_version(source, old, new):
    assert changed_by(source / "text.py", old, new) == set()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x = 1\n", "x = 2\n"),
        ('x = "a # b"\n', 'x = "a # c"\n'),
        ('x = "\\" # b"\n', 'x = "\\" # c"\n'),
        ('x = """a\n\nb"""\n', 'x = """a\nb"""\n'),
        ("x = '''a\n# b\n'''\n", "x = '''a\n# c\n'''\n"),
        ('x = (\n    """a"""\n)\n', 'x = (\n    """b"""\n)\n'),
        ("if x:\n    a()\n    b()\n", "if x:\n    a()\nb()\n"),
    ],
)
def test_code_and_strings_change_the_version(source, old, new):
    assert changed_by(source / LOCOMO_READER, old, new) == {"locomo", *RETRIEVAL_KEYS, PACKAGE}


@pytest.mark.parametrize(
    ("name", "users"),
    [
        ("questionsets/locomo/__init__.py", {"locomo", *RETRIEVAL_KEYS}),
        ("questionsets/emobench/formulas.py", {"emo-bench"}),
        ("dolphinbench/bullets.py", {"dolphinbench"}),
        ("files/readahead.py", {"dolphinbench"}),
        ("questionsets/coverage.py", QUESTION_SET_KEYS),
        ("jsonstream/scanner.py", set(BENCHMARKS)),
        ("registry.py", set()),
    ],
)
def test_a_module_changes_the_versions_of_those_that_use_it(source, name, users):
    assert changed_by(source / name, "", "x = 1\n") == {*users, PACKAGE}


def test_folder_and_line_ends_change_no_version(source, monkeypatch):
    for path in source.rglob("*.py"):
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8", newline="\r\n")
    on_windows = versions()
    monkeypatch.undo()
    assert on_windows == versions()


def test_benchmark_declared_elsewhere_has_the_packages_version():
    assert validator_version(replace(DOLPHINBENCH, engine=lambda: engine)) == validator_version()


def syntax_without_docstrings(code):
    tree = ast.parse(code)
    for node in ast.walk(tree):
        can_have_one = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if can_have_one and ast.get_docstring(node):
            del node.body[0]
    return "".join(ast.unparse(tree).split())


def test_the_quick_scan_keeps_all_of_the_real_code():
    for path in SOURCE.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        scanned = with_docstrings_for_empty_bodies(version._read_code(path))
        assert syntax_without_docstrings(scanned) == syntax_without_docstrings(text), path


def with_docstrings_for_empty_bodies(code):
    """A body that was only a docstring is no longer valid Python."""
    end_of_header = r"^( *)((?:def|class|\) ->) .*:)$(?!\n\1 )"
    return re.sub(end_of_header, r'\1\2 "Empty."', code, flags=re.MULTILINE)


def modules_loaded_by(statements):
    script = f"import sys\n{statements}\nprint(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=SOURCE.parent, text=True)
    return set(output.split())


def test_listing_the_benchmarks_imports_no_parser():
    loaded = modules_loaded_by("import validation.registry")
    assert loaded.isdisjoint({"jiter", "isal", "yaml", "csv", "validation.questionsets.engine"})


@pytest.mark.parametrize("key", BENCHMARKS)
def test_a_version_covers_every_module_that_the_engine_loads(key, monkeypatch):
    declared_in = BENCHMARKS[key].engine.__module__
    load = f"{declared_in}.{BENCHMARKS[key].engine.__name__}()"
    loaded = modules_loaded_by(f"import {declared_in}\n{load}")
    monkeypatch.setattr(version, "_digest", set)
    covered = version._version_of.__wrapped__(declared_in)
    assert {name for name in loaded if name.startswith("validation")} <= covered


@pytest.mark.parametrize(("name", "compiles"), [(LOCOMO_READER, 0), ("dolphinbench/release.py", 1)])
def test_cached_index_goes_by_its_benchmarks_version(
    source, release_folder, monkeypatch, name, compiles
):
    monkeypatch.setenv("MEMBOARD_CACHE_DIR", str(source.parent / "cache"))
    index = indexes.cached_index(DOLPHINBENCH, release_folder)
    compiled = []

    def compile_again(path):
        compiled.append(path)
        return index

    monkeypatch.setattr(engine, "compile_release", compile_again)
    with (source / name).open("a") as file:
        file.write("x = 1\n")
    forget_versions()
    indexes.cached_index(DOLPHINBENCH, release_folder)
    assert len(compiled) == compiles
