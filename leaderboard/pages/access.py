"""Find a result for a public page, or raise a 404 that says why it is not shown."""

from django.http import Http404

from leaderboard.models import Result, Run, Visibility

WHAT_HAPPENED: dict[str, str] = {
    Visibility.WITHDRAWN: "This result was withdrawn by its author{when}.",
    Visibility.REMOVED: "This result was removed by a maintainer{when}.",
    Visibility.HELD: "This result has been changed, and is off the board until it is reviewed.",
}


class NoLongerPublic(Http404):
    """Says what happened to a result that was once public, since it may have been cited."""

    def __init__(self, run: Run) -> None:
        self.visibility = run.visibility
        when = f" on {run.ended_at.day} {run.ended_at:%B %Y}" if run.ended_at else ""
        super().__init__(WHAT_HAPPENED[run.visibility].format(when=when))


def public_result(key: str) -> Result:
    results = Result.objects.select_related("scored_run", "release", "cohort__release")
    result = results.filter(pk=key).first() if key.isalnum() else None
    if result and result.scored_run.is_public:
        return result
    if result and result.scored_run.was_public:
        raise NoLongerPublic(result.scored_run)
    raise Http404("There is no public result at this address.")


def result_with_public_evidence(key: str) -> Result:
    result = public_result(key)
    if not result.scored_run.evidence_public:
        raise Http404("This result's author has not made its evidence public.")
    if not result.shows_evidence:
        raise Http404("This release's gold is private, so no run's evidence is public.")
    return result
