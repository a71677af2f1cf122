"""Find the address of a benchmark's file, either where it was published or on a mirror."""

from urllib.parse import quote

import httpx

from memboard.downloads.transfer import DownloadError
from validation.benchmark import Benchmark


def address_of(benchmark: Benchmark, path: str, home: str, mirror: str) -> str:
    """Return the file's address on the mirror, or else under `home`, where it was published."""
    folder = f"{mirror.rstrip('/')}/{benchmark.key}" if mirror else home
    return f"{folder}/{quote(path)}"


def require_usable(mirror: str) -> None:
    """Refuse a mirror that is not the address of a folder. An empty one means no mirror."""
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
