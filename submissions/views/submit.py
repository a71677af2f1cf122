"""The submission form. Its script uploads through the API."""

import json
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from leaderboard.models import Release
from leaderboard.names import Names
from leaderboard.releases import pick
from leaderboard.selection import benchmark_or_404
from submissions.forms import DescriptionForm
from validation.files.ends import HEAD_BYTES, TAIL_BYTES
from validation.registry import DEFAULT_BENCHMARK


@require_safe
def submit(request: HttpRequest) -> HttpResponse:
    benchmark = benchmark_or_404(request.GET.get("benchmark") or DEFAULT_BENCHMARK)
    releases = list(Release.objects.filter(benchmark=benchmark.key).exclude(installed_at=None))
    release = pick(releases, request.GET.get("release", "")) or next(iter(releases), None)
    has_demo = any(release.is_demo for release in releases)
    context = {
        "benchmark": benchmark,
        "releases": releases,
        "chosen": release,
        "form": release and DescriptionForm(release),
        "protocols": {name: json.dumps(fixed) for name, fixed in benchmark.protocols.items()},
        "samples": benchmark.demo().samples if benchmark.demo and has_demo else {},
        "largest": settings.LIMITS.archive_bytes,
        "head_bytes": HEAD_BYTES,
        "tail_bytes": TAIL_BYTES,
    }
    return render(request, "submissions/submit.html", context)


@require_safe
def harness_advice(request: HttpRequest) -> JsonResponse:
    name = request.GET.get("name", "").strip()[:120]
    return JsonResponse({"warning": Names().harness_warning(name) if name else ""})


@require_safe
def sample(request: HttpRequest, benchmark: str, name: str) -> HttpResponse:
    demo = benchmark_or_404(benchmark).demo
    if not demo or name not in demo().samples:
        raise Http404("There is no such sample.")
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(demo().build_sample(name), content_type="application/zip", headers=headers)


@require_safe
def demo_release(request: HttpRequest, benchmark: str) -> HttpResponse:
    """So that the samples can be tried with `memboard check` too."""
    if not (demo := benchmark_or_404(benchmark).demo):
        raise Http404("This benchmark has no demo release.")
    headers = {"Content-Disposition": 'attachment; filename="demo-release.tar.gz"'}
    response: Any = HttpResponse(content_type="application/gzip", headers=headers)
    with (
        tempfile.TemporaryDirectory() as folder,
        tarfile.open(fileobj=response, mode="w|gz") as packed,
    ):
        demo().write_release(Path(folder))
        packed.add(folder, "demo-release")
    return response
