"""This import hook looks up old module paths and names in the table of `moved.py`."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from memboard_compat.moved import MOVED


def keep_old_imports() -> None:
    if OldPathFinder not in sys.meta_path:
        sys.meta_path.insert(0, OldPathFinder)


class OldPathFinder:
    """Finds every module in the table, whether or not a file still has its path."""

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # no origin: a folder left with only its caches
            return ModuleSpec(name, _Loader(None), is_package=True)  # type: ignore[arg-type]
        spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


class _Loader:
    """Runs a module's own file, if it has one, and gives it the names that have moved away."""

    def __init__(self, file_loader: Any) -> None:
        self._file_loader = file_loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file_loader, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if self._file_loader:
            self._file_loader.exec_module(module)
        vars(module)["__getattr__"] = partial(_find_name, module.__name__)


def _find_name(old_module: str, name: str) -> Any:
    """Find an old name, importing its new module only now so that an old path loads no more."""
    places = MOVED[old_module]
    if name == "__all__":
        return _all_names(old_module)
    if name in places:
        module, _, new_name = places[name].rpartition(".")
        return getattr(import_module(module), new_name)
    if "*" in places and not name.startswith("_"):
        successor = import_module(places["*"])
        if hasattr(successor, name):
            return getattr(successor, name)
    raise AttributeError(f"module {old_module!r} has no attribute {name!r}")


def _all_names(old_module: str) -> list[str]:
    """Return the names that `from old_module import *` gives."""
    places = MOVED[old_module]
    names = [*vars(sys.modules[old_module]), *places]
    if "*" in places:
        names += vars(import_module(places["*"]))
    return [name for name in names if not name.startswith(("_", "*"))]
