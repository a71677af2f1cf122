"""Look up this site's name and contact, and the benchmarks that it knows and offers."""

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
    """Return the built-in benchmarks, then the declared ones as their current releases say."""
    declared = Release.objects.exclude(declaration="").order_by("benchmark", "is_current", "pk")
    return BENCHMARKS | {release.benchmark: release.spec for release in declared}


def offered_benchmarks(site: Site | None = None) -> dict[str, Benchmark]:
    """Return the benchmarks that are listed and take uploads. The others' pages still open."""
    known = known_benchmarks()
    chosen = (site or current_site()).benchmarks
    return {key: benchmark for key, benchmark in known.items() if key in chosen} or known


def the_maintainers() -> str:
    """Return the words "the maintainers" and how to reach them, for use in a message."""
    return f"the maintainers ({current_site().contact or f'{settings.SITE_URL}/about/'})"


@dataclass(frozen=True)
class Frame:
    """Holds what every page's header and footer show."""

    site: Site
    benchmarks: list[Benchmark]

    @property
    def keys(self) -> list[str]:
        return [benchmark.key for benchmark in self.benchmarks]


def site_context(request: HttpRequest) -> dict[str, object]:
    """Give templates the `frame`, which is read from the database only if they use it."""
    return {"frame": SimpleLazyObject(current_frame)}


def current_frame() -> Frame:
    try:
        site = current_site()
        return Frame(site, list(offered_benchmarks(site).values()))
    except Error:
        return Frame(Site(), [])
