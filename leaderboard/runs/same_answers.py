"""Of runs with the same answers, only one ranks under a site judge, and none after a removal."""

from datetime import UTC, datetime

from django.db.models import Min, Q, QuerySet

from leaderboard.models import Result, Run, Visibility
from leaderboard.models.result import Repeats

_NEVER = datetime.max.replace(tzinfo=UTC)


def with_same_answers(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Add to these runs every other that has the answers of one of them."""
    answers = runs.exclude(answers_sha256="").values("answers_sha256")
    return Run.objects.filter(Q(pk__in=runs) | Q(answers_sha256__in=answers))


class SameAnswers:
    """Says which results repeat another run's answers. Ask about them in the order of `since`.

    The run that the public saw first with a set of answers has the claim to it. So nobody takes
    a rank from a run by copying its answers, even if a maintainer then removes the copy.
    """

    def __init__(self, runs: QuerySet[Run]) -> None:
        """Read when each set of answers first showed. Get `runs` from `with_same_answers`."""
        self._since: dict[tuple[str, str], datetime] = {}
        self._removed_since: dict[tuple[str, str], datetime] = {}
        self._ranked: set[tuple[str, int, str]] = set()
        answered = runs.exclude(answers_sha256="").filter(is_sample=False)
        dated = answered.annotate(shown=Min("public_names__since"))
        found = dated.values_list("lineage", "answers_sha256", "shown", "ended_at")
        # A run inherits the date of one with the same answers that it replaces.
        for lineage, answers, shown, ended_at in found:
            earliest = self._since.get((lineage, answers), _NEVER)
            self._since[lineage, answers] = min(earliest, shown or ended_at or _NEVER)
        removed = answered.filter(visibility=Visibility.REMOVED)
        found_removed = removed.values_list("lineage", "answers_sha256", "release__benchmark")
        for lineage, answers, benchmark in found_removed:
            earliest = self._removed_since.get((benchmark, answers), _NEVER)
            self._removed_since[benchmark, answers] = min(earliest, self._since[lineage, answers])

    def since(self, result: Result) -> datetime:
        """Return when the result's run was first shown with its answers."""
        run = result.scored_run
        return self._since.get((run.lineage, run.answers_sha256), _NEVER)

    def repeats(self, result: Result) -> str:
        run = result.scored_run
        if not run.answers_sha256 or run.is_sample or not run.is_uploaded:
            return ""
        removed_since = self._removed_since.get((result.release.benchmark, run.answers_sha256))
        if removed_since and removed_since <= self.since(result) and not run.answers_cleared:
            return Repeats.REMOVED
        return Repeats.RANKED if _race_of(result) in self._ranked else ""

    def note_rank(self, result: Result) -> None:
        """Note a rank under a site judge. By their own verdicts, all such runs may rank."""
        if result.is_ranked and result.judge:
            self._ranked.add(_race_of(result))


def _race_of(result: Result) -> tuple[str, int, str]:
    return result.scored_run.answers_sha256, result.cohort.release_id, result.judge
