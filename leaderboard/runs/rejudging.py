"""Record the site judge's work on a run. The caller holds the run through `editing_run`."""

from leaderboard.models import Judge, Release, Result, Run, Screening, Trust
from leaderboard.models.result import SpotCheck
from leaderboard.runs.scoring import add_result, record_report
from validation.report import Report


def record_rejudged(
    run: Run, release: Release, judge: Judge, report: Report, validator: str
) -> Result:
    """Store a report that the judge's verdicts scored. Doing so again updates the same result."""
    result = run.result_on(release, judge.pk) or add_result(run, release, Trust.REJUDGED, judge.pk)
    were_answers_read = any(
        each.screen == Screening.SUSPECT and each.is_cleared for each in run.all_results
    )
    record_report(result, report, validator)
    result.is_cleared = were_answers_read
    return result


def record_spot_check(result: Result, check: SpotCheck) -> None:
    """Store a spot check on the result, which must be one of its run's `all_results`."""
    screen = Screening.SUSPECT if check["is_suspect"] else Screening.PASSED
    if screen != result.screen:
        result.is_cleared = False
    result.screen = screen
    result.spot_check = check
