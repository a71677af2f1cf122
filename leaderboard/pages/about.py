"""Serve the site's own pages: its rules and contact, its logo, and the method."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.models import TRUST_MEANINGS, Judge, Site
from leaderboard.pages.caching import cached_by_revision
from leaderboard.site import offered_benchmarks


@cached_by_revision
def about(request: HttpRequest) -> HttpResponse:
    return render(request, "leaderboard/about.html")


@cached_by_revision
def logo(request: HttpRequest) -> HttpResponse:
    site = Site.objects.exclude(logo_type="").first()
    if site is None:
        raise Http404("This site has no logo of its own.")
    return HttpResponse(bytes(site.logo), site.logo_type)


@cached_by_revision
def method(request: HttpRequest) -> HttpResponse:
    benchmarks = offered_benchmarks()
    judges = Judge.objects.filter(benchmark__in=benchmarks)
    context = {
        "trusts": TRUST_MEANINGS,
        "judges": [(benchmarks[judge.benchmark], judge) for judge in judges],
    }
    return render(request, "leaderboard/method.html", context)
