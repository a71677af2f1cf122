"""The spot check: which of a run's recorded judge questions to ask again, and what that shows."""

import hmac
from collections import Counter

from django.utils.crypto import salted_hmac

from leaderboard.models.result import SpotCheck
from submissions.judging.prompting import digest_of
from validation.report import JudgeCase, Report
from validation.statistics import wilson

# Of the questions that earned the run a point: half, within these bounds.
FEWEST_CREDITED = 250
MOST_CREDITED = 1000
OTHERS = 50
LEAST_AGREEMENT = 93  # in percent. A run is suspect if its whole interval lies below it
LEAST_ANSWERED = 0.95  # of the sample, for the rest to be left out


def secret_for(content_sha256: str) -> bytes:
    """From the site's secret key, so no submitter can work it out. No new upload changes it."""
    return salted_hmac("judge sample", content_sha256, algorithm="sha256").digest()


def draw_sample(report: Report, secret: bytes) -> list[JudgeCase]:
    """The same for the same secret. It favours the verdicts that a forger would have changed."""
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
    """Every item's first before any item's second, so that padding a few items hides no others."""
    seen: Counter[str] = Counter()
    rounds = []
    for case in cases:
        rounds.append((seen[case.id], case))
        seen[case.id] += 1
    rounds.sort(key=lambda entry: entry[0])
    return [case for _, case in rounds]


def spot_check(judge_id: str, answered: list[tuple[JudgeCase, bool]]) -> SpotCheck:
    """From each sampled case that got a verdict, with that verdict."""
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
