"""Install a list of a release's faulty questions, and score results without those questions."""

from dataclasses import dataclass
from typing import NamedTuple

from leaderboard.board_lock import changing_board
from leaderboard.models import KnownError, Outcomes, Release, Result
from leaderboard.models.outcomes import FIRST_MARK, NOT_ASKED
from leaderboard.questions.error_files import Finding
from leaderboard.questions.indexing import index_of
from validation.benchmark import ReleaseError
from validation.report import ItemOutcome
from validation.text import listing


class ScoreWithout(NamedTuple):
    score: float | None  # None if the release has no such list, or nothing else was asked
    items: int


@dataclass(frozen=True)
class Installed:
    findings: int
    spoiling: int  # the findings that make the gold wrong or unusable
    unscored: int  # the findings left out, since their questions are outside the score


def set_score_without_errors(result: Result, outcomes: list[ItemOutcome]) -> None:
    """Set the score that leaves out questions with a wrong gold. The caller saves the result."""
    spoiled = set(_spoiled(result.release).values())
    sound = [outcome.score for outcome in outcomes if outcome.id not in spoiled] if spoiled else []
    result.score_without_errors, result.items_without_errors = _mean(sum(sound), len(sound))


def _mean(total: float, items: int) -> ScoreWithout:
    return ScoreWithout(100 * total / items if items else None, items)


def _spoiled(release: Release) -> dict[int, str]:
    """Return the ids of the questions whose gold is known to be wrong, by position."""
    questions = release.questions.filter(known_error__spoils_gold=True)
    return dict(questions.values_list("position", "key"))


def install_errors(release: Release, findings: list[Finding]) -> Installed:
    """Replace the release's known errors with these findings. Ranks do not change."""
    index = index_of(release)
    aliases = index.get("aliases", {})
    unscored = set(index.get("unscored", ()))
    questions = dict(release.questions.values_list("key", "pk"))
    keys = [aliases.get(finding.id, finding.id) for finding in findings]
    if unknown := [key for key in keys if key not in questions and key not in unscored]:
        raise ReleaseError(f"{release} has no question {listing(unknown)}. Nothing was installed.")
    errors: dict[str, KnownError] = {}
    for key, finding in zip(keys, findings, strict=True):
        if key in errors:
            raise ReleaseError(f"The question {key} is listed twice. Give it one line.")
        if key in questions:
            errors[key] = KnownError(
                question_id=questions[key],
                kind=finding.kind,
                finding=finding.text,
                correct_answer=finding.correct_answer,
                source=finding.source,
                spoils_gold=finding.spoils_gold,
            )
    with changing_board():
        KnownError.objects.filter(question__release=release).delete()
        KnownError.objects.bulk_create(errors.values(), batch_size=200)
        _score_again(release)
    spoiling = sum(error.spoils_gold for error in errors.values())
    return Installed(len(errors), spoiling, len(findings) - len(errors))


def _score_again(release: Release) -> None:
    spoiled = _spoiled(release)
    release.results.update(score_without_errors=None, items_without_errors=0)
    if not spoiled:
        return
    results = []
    for outcomes in Outcomes.objects.filter(result__release=release).iterator():
        left_out = "".join(outcomes.marks[position : position + 1] for position in spoiled)
        total = 0.0
        for kind, (score, _) in enumerate(outcomes.kinds):
            mark = chr(FIRST_MARK + kind)
            total += score * (outcomes.marks.count(mark) - left_out.count(mark))
        without = _mean(total, _asked(outcomes.marks) - _asked(left_out))
        result = Result(pk=outcomes.result_id)
        result.score_without_errors, result.items_without_errors = without
        results.append(result)
    fields = ("score_without_errors", "items_without_errors")
    Result.objects.bulk_update(results, fields, batch_size=200)


def _asked(marks: str) -> int:
    return len(marks) - marks.count(NOT_ASKED)
