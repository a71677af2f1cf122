"""This module packs a folder of result files as a ZIP, which is what the portal takes."""

import re
import shutil
import zipfile
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import IO

from validation.files.archive import is_clutter
from validation.findings import Fault
from validation.limits import MIB, Limits

# LongMemEval's judge adds to the name of the answers' file.
_DATA_NAME = re.compile(r"\.(?:json|jsonl|ndjson|csv|tsv)(?:\.gz|\.eval-results.*)?$", re.I)


def is_data_name(name: str) -> bool:
    return bool(_DATA_NAME.search(name))


def zip_folder(folder: Path, target: IO[bytes], limits: Limits) -> None:
    """Pack the JSON files and tables that are not hidden. The same files give the same bytes."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    wanted = sorted(islice(filter(_is_wanted, names), limits.archive_entries + 1))
    if not wanted:
        raise Fault("file_missing", "The folder has no JSON or CSV file. Give the results' folder.")
    if len(wanted) > limits.archive_entries:
        raise Fault(
            "limit_entries",
            f"The folder is past the limit of {limits.archive_entries:,} JSON and CSV files. "
            "Give a folder with only the run's files.",
        )
    zip_files({name: folder / name for name in wanted}, target)


def zip_files(files: Mapping[str, Path], target: IO[bytes]) -> None:
    """Pack each file under its name, at the quickest level, since the files may be large."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for name, path in files.items():
            with path.open("rb") as file, packed.open(name, "w", force_zip64=True) as out:
                shutil.copyfileobj(file, out, MIB)


def _is_wanted(name: str) -> bool:
    is_hidden = any(step.startswith(".") for step in name.split("/"))
    return is_data_name(name) and not is_hidden and not is_clutter(name)
