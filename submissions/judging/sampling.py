"""A spot check asks the site judge again about a sample of a run's recorded verdicts."""

import hmac
from collections import Counter

from django.utils.crypto import salted_hmac

from leaderboard.models.result import SpotCheck
from submissions.judging.prompting import digest_of
from validation.report import JudgeCase, Report
from validation.statistics import wilson

# The sample has half of the questions that earned the run a point, within these bounds.
FEWEST_CREDITED = 250
MOST_CREDITED = 1000
OTHERS = 50
LEAST_AGREEMENT = 93  # A run is suspect if its whole interval lies below this percentage.
LEAST_ANSWERED = 0.95  # This share of the sample needs a verdict for the check to count.


def secret_for(content_sha256: str) -> bytes:
    """Return a run's sampling secret, which no submitter can work out or change by uploading."""
    return salted_hmac("judge sample", content_sha256, algorithm="sha256").digest()


def draw_sample(report: Report, secret: bytes) -> list[JudgeCase]:
    """Draw the sample that the secret fixes, favouring verdicts that a forger would change."""
    passed = {outcome.id for outcome in report.outcomes if outcome.score}
    credited: list[JudgeCase] = []
    others: list[JudgeCase] = []
    for case in _shuffled(report.cases, secret):
        if case.recorded is not None:
            (credited if case.recorded and case.id in passed else others).append(case)
    count = min(MOST_CREDITED, max(FEWEST_CREDITED, len(credited) // 2))
    return _item_by_item(credited)[:count] + _item_by_item(others)[:OTHERS]


def _shuffled(cases: list[JudgeCase], secret: bytes) -> list[JudgeCase]:
    return sorted(cases, key=lambda case: hmac.digest(secret, digest_of(case).encode(), "sha256"))


def _item_by_item(cases: list[JudgeCase]) -> list[JudgeCase]:
    """Put every item's first case before any second, so that padded items hide no others."""
    seen: Counter[str] = Counter()
    rounds = []
    for case in cases:
        rounds.append((seen[case.id], case))
        seen[case.id] += 1
    rounds.sort(key=lambda entry: entry[0])
    return [case for _, case in rounds]


def spot_check(judge_id: str, answered: list[tuple[JudgeCase, bool]]) -> SpotCheck:
    """Compare the site judge's verdicts with those that the run recorded."""
    disputed = [case.id for case, verdict in answered if verdict != case.recorded]
    agreed = len(answered) - len(disputed)
    low, high = wilson(100 * agreed / len(answered), len(answered))
    return SpotCheck(
        judge=judge_id,
        asked=len(answered),
        agreed=agreed,
        interval=[low, high],
        is_suspect=high < LEAST_AGREEMENT,
        doubtful=sorted(set(disputed)),
    )
