"""Where a benchmark's files are: beside its pinned address, or on a mirror."""

from urllib.parse import quote

import httpx

from memboard.downloads.transfer import DownloadError
from validation.benchmark import Benchmark


def address_of(benchmark: Benchmark, path: str, home: str, mirror: str) -> str:
    """`home` is the address of the folder that has the file where it was published."""
    folder = f"{mirror.rstrip('/')}/{benchmark.key}" if mirror else home
    return f"{folder}/{quote(path)}"


def require_usable(mirror: str) -> None:
    """No mirror is fine too."""
    if mirror and not _is_folder_address(mirror):
        raise DownloadError(
            "--mirror takes the http or https address of a folder, "
            "such as https://example.org/benchmarks."
        )


def _is_folder_address(text: str) -> bool:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return False
    if url.query or url.fragment or (url.port or 0) > 65535:
        return False
    return url.scheme in ("http", "https") and bool(url.host)
