"""This site: its name and contact, and the benchmarks that it has."""

from dataclasses import dataclass

from django.conf import settings
from django.db import Error
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from leaderboard.models import Release, Site
from validation.benchmark import Benchmark
from validation.registry import BENCHMARKS


def current_site() -> Site:
    return Site.objects.defer("logo").first() or Site()


def known_benchmarks() -> dict[str, Benchmark]:
    """The built-in ones, then the declared ones, each as its current release declares it."""
    declared = Release.objects.exclude(declaration="").order_by("benchmark", "is_current", "pk")
    return BENCHMARKS | {release.benchmark: release.spec for release in declared}


def offered_benchmarks(site: Site | None = None) -> dict[str, Benchmark]:
    """Those that the site lists and takes uploads for. The others' stored pages still open."""
    known = known_benchmarks()
    chosen = (site or current_site()).benchmarks
    return {key: benchmark for key, benchmark in known.items() if key in chosen} or known


def the_maintainers() -> str:
    """For a message that sends somebody to them."""
    return f"the maintainers ({current_site().contact or f'{settings.SITE_URL}/about/'})"


@dataclass(frozen=True)
class Frame:
    """What every page's header and footer show."""

    site: Site
    benchmarks: list[Benchmark]

    @property
    def keys(self) -> list[str]:
        return [benchmark.key for benchmark in self.benchmarks]


def site_context(request: HttpRequest) -> dict[str, object]:
    """Read only by a template that uses it. A page that reports an outage gets the defaults."""
    return {"frame": SimpleLazyObject(current_frame)}


def current_frame() -> Frame:
    try:
        site = current_site()
        return Frame(site, list(offered_benchmarks(site).values()))
    except Error:
        return Frame(Site(), [])
