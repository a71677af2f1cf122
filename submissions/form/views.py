"""These views show the submission form, whose script uploads through the API."""

import json

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from accounts.models import Team
from leaderboard.board.selection import benchmark_or_404
from leaderboard.cohorts.aliases import Names
from leaderboard.models.release import why_closed
from leaderboard.releases.lookup import installed_releases, pick
from leaderboard.site import offered_benchmarks
from submissions.form.fields import DescriptionForm
from validation.files.ends import HEAD_BYTES, TAIL_BYTES
from validation.registry import DEFAULT_BENCHMARK


@require_safe
def submit(request: HttpRequest) -> HttpResponse:
    offered = offered_benchmarks()
    default = DEFAULT_BENCHMARK if DEFAULT_BENCHMARK in offered else next(iter(offered))
    benchmark = benchmark_or_404(request.GET.get("benchmark") or default)
    if benchmark.key not in offered:
        raise Http404(f"This site takes no runs of {benchmark.name}.")
    wanted_team = request.GET.get("team")
    if wanted_team and not request.user.is_authenticated:  # The upload would otherwise be public.
        return redirect_to_login(request.get_full_path())
    teams = list(Team.objects.of(request.user))
    team = next((each for each in teams if str(each.pk) == wanted_team), None)
    if wanted_team and team is None:
        raise Http404("You are not a member of the team that this address names.")
    installed = installed_releases(benchmark.key)
    releases = [release for release in installed if not release.is_closed]
    release = pick(releases, request.GET.get("release", "")) or next(iter(releases), None)
    has_demo = any(release.is_demo for release in releases)
    context = {
        "benchmark": benchmark,
        "releases": releases,
        "chosen": release,
        "closed": [why_closed(each) for each in installed if each.is_closed and each.is_current],
        "lacks_real_release": all(each.is_synthetic for each in installed),
        "is_judged_here": bool(settings.JUDGE) and benchmark.site_judging,
        "form": DescriptionForm(release) if release else None,
        "protocols": {name: json.dumps(fixed) for name, fixed in benchmark.protocols.items()},
        "samples": benchmark.demo().samples if benchmark.demo and has_demo else {},
        "judges_private_runs": settings.JUDGE.get("private_runs", False),
        "teams": teams,
        "team": team,
        "largest": settings.LIMITS.archive_bytes,
        "head_bytes": HEAD_BYTES,
        "tail_bytes": TAIL_BYTES,
    }
    response = render(request, "submissions/submit.html", context)
    patch_cache_control(response, private=True)
    return response


@require_safe
def harness_advice(request: HttpRequest) -> JsonResponse:
    name = request.GET.get("name", "").strip()[:120]
    benchmark = offered_benchmarks().get(request.GET.get("benchmark", ""))
    matters = benchmark is None or benchmark.ranks_by_harness
    return JsonResponse({"warning": Names().harness_warning(name) if name and matters else ""})
