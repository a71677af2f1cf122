"""This module finds a question set's release files, hashes them and compiles them to an index."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from validation.benchmark import Index, ReleaseError
from validation.findings import Fault
from validation.limits import Limits
from validation.questionsets.documents import Document, read_documents

QuestionFiles = list[tuple[Path, Document]]

_SINGLE_FILE = "file"  # This is the top folder of a packed release that is one file.


@dataclass(frozen=True)
class _File:
    path: Path  # The file is read from here.
    origin: Path  # It was installed from here. This path may name whose questions it has.
    label: str  # The hash of a folder knows the file by this name.


@dataclass(frozen=True)
class Release:
    """A release is one question file, or a folder of them."""

    name: str
    files: list[_File]
    is_folder: bool

    @classmethod
    def at(cls, path: Path, folder_pattern: str) -> Self:
        if not path.is_dir():
            return cls(path.name, [_File(path, path, "")], is_folder=False)
        if not folder_pattern:
            raise ReleaseError(f"{path} is a folder. Give the benchmark's question file.")
        paths = sorted(path.rglob(folder_pattern))
        if not paths:
            raise ReleaseError(f"There is no {folder_pattern} under {path}.")
        files = [_File(found, found, found.parent.parent.name) for found in paths]
        return cls(path.name, files, is_folder=True)

    def packed_names(self) -> dict[str, Path]:
        """Return each file under a name that keeps what the hash and the index take from its path.

        The top folder has the file's position and label. Below come the last three parts of its
        real path, which differ from the label where a link leads elsewhere.
        """
        names = {}
        for position, file in enumerate(self.files):
            top = f"{position:06d}-{file.label}" if self.is_folder else _SINGLE_FILE
            below_root = file.origin.resolve().parts[1:]
            names["/".join([top, *below_root[-3:]])] = file.path
        return names

    @classmethod
    def unpacked(cls, folder: Path) -> Self:
        """Return the release in a folder that has the files under their `packed_names`."""
        files = []
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            top, *origin = path.relative_to(folder).parts
            files.append(_File(path, Path("/", *origin), label=top.partition("-")[2]))
        if not files:
            raise ReleaseError("The release's stored files hold no question file.")
        is_folder = not (folder / _SINGLE_FILE).exists()
        return cls(files[0].path.name, files, is_folder)

    def sha256(self) -> str:
        if not self.is_folder:
            return _file_hash(self.files[0].path)
        hashes = sorted((file.label, _file_hash(file.path)) for file in self.files)
        return hashlib.sha256(repr(hashes).encode()).hexdigest()

    def compile(self, read_questions: Callable[[QuestionFiles], Index]) -> Index:
        try:
            index = {"aliases": {}, "unscored": [], **read_questions(list(self._documents()))}
        except Fault as fault:
            raise ReleaseError(f"Cannot use {fault.where or self.name}: {fault.message}") from None
        except KeyError as error:
            raise self._wrong_file(f"an entry lacks {error}") from None
        except (LookupError, TypeError, AttributeError, ValueError):
            raise self._wrong_file("it has another layout") from None
        if not index["questions"]:
            raise self._wrong_file("it has no questions")
        return index

    def _documents(self) -> Iterable[tuple[Path, Document]]:
        for file in self.files:
            with file.path.open("rb") as content:
                documents, _ = read_documents(content, file.path.name, Limits())
            for document in documents:
                yield file.origin, document

    def _wrong_file(self, reason: str) -> ReleaseError:
        return ReleaseError(f"{self.name} is not this benchmark's question file: {reason}.")


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
