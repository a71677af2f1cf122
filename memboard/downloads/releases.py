"""Download an official release into the cache.

A file gets its name only once it has the right hash. A download can therefore be interrupted,
repeated or run twice at once, and needs no lock.
"""

import hashlib
import re
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import httpx

from memboard.downloads.addresses import address_of, require_usable
from memboard.downloads.transfer import DownloadError, connection, receive, shown
from memboard.progress import progress_bar, tell
from validation.benchmark import Benchmark, Download, Progress
from validation.registry import BENCHMARKS
from validation.text import counted, show

ABANDONED_SECONDS = 3600  # A draft that is idle for this long was left by a killed process.
# Backslashes and colons lead out of a folder on Windows, which also drops a name's last dots.
_UNSAFE_STEP = re.compile(r"[. ]*|.*[\\:\x00-\x1f].*", re.DOTALL)


def require_download(benchmark: Benchmark) -> Download:
    if benchmark.download is None:
        sentences = [
            f"{benchmark.name} has no official download.",
            benchmark.questions_from,
            "Get the questions, and give their path to `release add` or `check --release`.",
        ]
        raise DownloadError(" ".join(filter(None, sentences)))
    return benchmark.download


def official_release(benchmark: Benchmark, cache: Path, mirror: str = "") -> Path:
    """Download the files that the cache lacks, and return the release's path."""
    download = require_download(benchmark)
    require_usable(mirror)
    benchmark = BENCHMARKS.get(benchmark.uses_questions_of, benchmark)
    with ExitStack() as cleanup:
        return _CachedRelease(benchmark, download, cache / "downloads", mirror, cleanup).complete()


class _CachedRelease:
    def __init__(
        self, benchmark: Benchmark, download: Download, root: Path, mirror: str, cleanup: ExitStack
    ) -> None:
        self._benchmark = benchmark
        self._download = download
        self._folder = root / f"{benchmark.key}-{download.sha256[:16]}"
        self._drafts = root / "drafts"
        self._mirror = mirror
        self._cleanup = cleanup

    def complete(self) -> Path:
        download = self._download
        first = self._folder / download.file_name
        if not _has_hash(first, download.sha256):
            http = self._http
            with progress_bar(f"Downloading {download.file_name}") as progress:
                self._get(http, download.file_name, download.sha256, progress)
        if download.listed_files is None:
            return first
        self._get_listed(download.listed_files(first))
        return self._folder

    def _get_listed(self, hashes: Mapping[str, str]) -> None:
        for path in hashes:
            if any(_UNSAFE_STEP.fullmatch(step) for step in path.split("/")):
                raise DownloadError(
                    f"The manifest lists {show(path)}, which is no path inside its folder."
                )
        missing = [path for path in hashes if not _has_hash(self._folder / path, hashes[path])]
        if not missing:
            return
        http = self._http
        with progress_bar(f"Downloading {counted(len(missing), 'file')}") as progress:
            for done, path in enumerate(missing, 1):
                self._get(http, path, hashes[path])
                progress(done / len(missing))

    @cached_property
    def _http(self) -> httpx.Client:
        """Announce the download and open a client, the first time that a file is missing."""
        self._prepare_drafts()
        source = shown(self._address(self._download.file_name))
        tell(f"Downloading {self._benchmark.name} from {source} into {self._folder}")
        tell(f"Its licence is {self._download.licence}.")
        return self._cleanup.enter_context(connection())

    def _prepare_drafts(self) -> None:
        try:
            self._drafts.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DownloadError(
                f"Cannot write to {self._drafts.parent}: {error.strerror}. "
                "Set MEMBOARD_CACHE_DIR to another folder."
            ) from None
        for draft in self._drafts.glob("*/*"):
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                    draft.unlink()
                    draft.parent.rmdir()

    def _address(self, path: str) -> str:
        home = self._download.address.rpartition("/")[0]
        return address_of(self._benchmark, path, home, self._mirror)

    def _get(
        self, http: httpx.Client, path: str, sha256: str, progress: Progress = lambda share: None
    ) -> None:
        address = self._address(path)
        with tempfile.TemporaryDirectory(dir=self._drafts) as own_folder:
            draft = Path(own_folder, "draft")
            with draft.open("wb") as file:
                receive(http, address, file, self._download.most_bytes, progress)
            found = _hash_of(draft)
            if found != sha256:
                raise DownloadError(
                    f"{shown(address)} is not the official file, and was not kept: "
                    f"its SHA-256 is {found}, and {sha256} is expected."
                )
            _put(draft, self._folder / path, sha256)


def _put(draft: Path, target: Path, sha256: str) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.replace(target)
    except PermissionError:
        # Windows replaces no file that is open, as when another process has just downloaded it.
        if not _has_hash(target, sha256):
            raise


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _has_hash(path: Path, sha256: str) -> bool:
    return path.is_file() and _hash_of(path) == sha256
