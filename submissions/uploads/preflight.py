"""These checks refuse a hopeless upload before any of its bytes are sent."""

from django.conf import settings

from leaderboard.models import Release
from leaderboard.models.release import why_closed
from leaderboard.refusals import Refusal
from leaderboard.releases.lookup import installed_releases, pick
from leaderboard.site import offered_benchmarks, the_maintainers
from validation.files.archive import check_size
from validation.files.ends import inspect_ends
from validation.findings import Fault
from validation.report import Problem
from validation.text import show


def installed_release(benchmark: str, name: str) -> Release:
    """Return the named release, or raise `Refusal` if it does not take uploads."""
    offered = offered_benchmarks()
    if benchmark not in offered:
        message = f"{show(benchmark)} is not one of {', '.join(offered)}."
        raise Refusal(400, "benchmark_unknown", message)
    installed = installed_releases(benchmark)
    release = pick(installed, name)
    if release is None:
        names = ", ".join(each.name for each in installed) or f"none yet; ask {the_maintainers()}"
        raise Refusal(
            400,
            "release_not_installed",
            f"The release {show(name)} of {offered[benchmark].name} is not installed here. "
            f"Installed: {names}.",
        )
    if reason := why_closed(release):
        raise Refusal(409, "release_closed", reason)
    return release


def check_file(release: Release, name: str, length: int, head: bytes, tail: bytes) -> None:
    """Refuse a file whose size, or whose first and last bytes, show it to be hopeless."""
    problem = None
    try:
        check_size(length, settings.LIMITS)
        if head:
            problem = inspect_ends(release.spec, name, length, head, tail, settings.LIMITS)
    except Fault as fault:
        problem = Problem(fault.code, name, fault.message, examples=[name])
    if problem:
        status = 413 if problem.code == "limit_archive" else 422
        raise Refusal(status, problem.code, problem.message, [problem])
