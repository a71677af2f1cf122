"""A visitor can download these synthetic runs and their release, to try the portal with."""

import io
import tarfile
import tempfile
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from leaderboard.board.selection import benchmark_or_404


@require_safe
def sample(request: HttpRequest, benchmark: str, name: str) -> HttpResponse:
    demo = benchmark_or_404(benchmark).demo
    if not demo or name not in demo().samples:
        raise Http404("There is no such sample.")
    return _download(demo().build_sample(name), name, "application/zip")


@require_safe
def demo_release(request: HttpRequest, benchmark: str) -> HttpResponse:
    """Send the demo release, so that the samples can be tried with `memboard check` too."""
    demo = benchmark_or_404(benchmark).demo
    if not demo:
        raise Http404("This benchmark has no demo release.")
    out = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=out, mode="w:gz") as packed:
        demo().write_release(Path(folder))
        packed.add(folder, "demo-release")
    return _download(out.getvalue(), "demo-release.tar.gz", "application/gzip")


@require_safe
def plain(request: HttpRequest, benchmark: str) -> HttpResponse:
    rows = benchmark_or_404(benchmark).plain_sample
    if not rows:
        raise Http404("This benchmark has no plain layout.")
    return _download(rows.encode(), f"{benchmark}-sample.csv", "text/csv; charset=utf-8")


def _download(content: bytes, name: str, content_type: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(content, content_type=content_type, headers=headers)
