"""Write the message that `memboard serve` prints once the portal answers."""

from django.conf import settings
from django.contrib.auth.models import User

from leaderboard.models import Release
from leaderboard.site import offered_benchmarks
from memboard.cli.invocation import operator_command
from validation.registry import BENCHMARKS


def greeting(address: str) -> str:
    address = settings.PUBLIC_URL or address
    has_staff = User.objects.filter(is_staff=True).exists()
    account = "To add an account" if has_staff else "There is no account yet. To make one"
    return (
        f"\nMemboard is running at {address}/\n\n"
        f"  Submit a run:  {address}/submit/\n"
        f"{_fetch_step()}"
        f"  Maintainers:   {address}/admin/\n"
        f"                 {account}, in another terminal:\n"
        f"                 {operator_command('manage', 'createsuperuser')}\n"
        f"  Data:          {settings.DATA_DIR}\n\n"
        "Ctrl-C stops it."
    )


def _fetch_step() -> str:
    """Return advice on downloading the real releases that are missing, if any are."""
    real = Release.objects.filter(is_synthetic=False).exclude(installed_at=None)
    installed = set(real.values_list("benchmark", flat=True))
    downloadable = [key for key, benchmark in offered_benchmarks().items() if benchmark.download]
    sources = (BENCHMARKS[key].uses_questions_of or key for key in downloadable)
    missing = [key for key in dict.fromkeys(sources) if key not in installed]
    if not missing:
        return ""
    return (
        "  Real runs:     They need the real questions. To download those, in another terminal:\n"
        f"                 {operator_command('release', 'fetch', *missing)}\n"
    )
