"""The submission form. Its script uploads through the API."""

import json

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from leaderboard.board.selection import benchmark_or_404
from leaderboard.cohorts.names import Names
from leaderboard.releases.choosing import installed_releases, pick
from submissions.form.fields import DescriptionForm
from validation.files.ends import HEAD_BYTES, TAIL_BYTES
from validation.registry import DEFAULT_BENCHMARK


@require_safe
def submit(request: HttpRequest) -> HttpResponse:
    benchmark = benchmark_or_404(request.GET.get("benchmark") or DEFAULT_BENCHMARK)
    releases = installed_releases(benchmark.key)
    release = pick(releases, request.GET.get("release", "")) or next(iter(releases), None)
    has_demo = any(release.is_demo for release in releases)
    context = {
        "benchmark": benchmark,
        "releases": releases,
        "chosen": release,
        "form": DescriptionForm(release) if release else None,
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
