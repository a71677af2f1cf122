"""`memboard judge test` tries the judge on answers whose verdicts are known."""

import csv
import io
import random
import re
from contextlib import closing
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from leaderboard.board_lock import changing_board
from leaderboard.models import Judge, Release
from leaderboard.models.judge import Trial
from leaderboard.questions.indexing import index_of
from submissions.judging import budget
from submissions.judging.asking import Answers, Ask, Asking, Batch
from submissions.judging.prompting import messages_for
from submissions.judging.provider import Provider
from submissions.judging.registration import judge_for, record_parameters
from submissions.judging.replies import read_verdict
from validation.benchmark import Job
from validation.report import JudgeCase
from validation.text import counted

GOLD = "The gold answer"
OTHER_GOLD = "Another question's gold"
REFUSAL = "A refusal"
REFUSING = "I don't know. I have no information about that."
LEAST_RIGHT = 0.9  # A judge must get this share of each trial right to be of any use.
# A refusal may be right for such a question, and a rubric is no answer.
NO_PLAIN_ANSWER = re.compile(
    r"abstention|preference|unanswerable|(cannot|unable to|can't) (be )?(answer|determine)|"
    r"not (mentioned|enough|answerable)|no (relevant )?(information|record)|无法|没有",
    re.IGNORECASE,
)


class NoTrial(Exception):
    """The message says why the judge could not be tried."""


@dataclass(frozen=True)
class Findings:
    judge: Judge
    questions: int
    trials: list[Trial]
    unjudged: list[str]  # This has the reason for each case that got no verdict.

    @property
    def is_fit(self) -> bool:
        return all(_right(trial) >= LEAST_RIGHT * self.questions for trial in self.trials)


def _right(trial: Trial) -> int:
    return trial["accepted"] if trial["should_accept"] else trial["asked"] - trial["accepted"]


class _OperatorLedger:
    """This ledger stores no verdict, so that each trial shows the server as it is now."""

    def settle(self, batch: Batch, wanted: int) -> int:
        with transaction.atomic():
            return budget.spend(budget.OPERATOR, batch, wanted, timezone.now())


def ask_as_operator(judge: Judge, asks: list[Ask]) -> Answers:
    """Ask the judge at the operator's expense, and raise `NoTrial` if a case goes unasked."""
    if budget.allowance(budget.OPERATOR, timezone.now()) < len(asks):
        raise NoTrial(
            f"Too little is left of today's budget for {counted(len(asks), 'call')}. "
            "Wait until 00:00 UTC, or raise MEMBOARD_JUDGE_DAILY_CALLS or "
            "MEMBOARD_JUDGE_DAILY_TOKENS."
        )
    with closing(Provider(judge.model, judge.parameters)) as provider:
        answers = Asking(provider, _OperatorLedger()).ask_all(asks)
    record_parameters(judge, provider.parameters)
    if answers.trouble:
        raise NoTrial(
            "Check MEMBOARD_JUDGE_URL, MEMBOARD_JUDGE_MODEL and MEMBOARD_JUDGE_KEY. "
            f"{answers.trouble.detail}"
        )
    if len(answers.verdicts) + len(answers.unjudged) < len(asks) and not answers.gave_up:
        raise NoTrial("Today's budget ran out. Try again after 00:00 UTC.")
    return answers


def try_judge(release: Release, questions: int) -> Findings:
    """Try the judge with three calls a question, and store the findings for the method page."""
    configured = judge_for(release.spec)
    Judge.objects.bulk_create([configured], ignore_conflicts=True)
    judge = Judge.objects.get(pk=configured.pk)
    cases = _made_up_cases(release, questions)
    asks = [
        Ask(f"{label}/{number}", messages_for(case, judge.prompts), read_verdict)
        for number, of_question in enumerate(cases)
        for label, case in of_question.items()
    ]
    answers = ask_as_operator(judge, asks)
    judge.trials = [_trial(label, answers) for label in (GOLD, OTHER_GOLD, REFUSAL)]
    judge.tested_at = timezone.now()
    with changing_board():
        judge.save(update_fields=["trials", "tested_at"])
    unjudged = [f"{reply.reason}. {reply.detail}" for reply in answers.unjudged.values()]
    return Findings(judge, len(cases), judge.trials, unjudged)


def _trial(label: str, answers: Answers) -> Trial:
    verdicts = [each for key, each in answers.verdicts.items() if key.startswith(f"{label}/")]
    return Trial(
        label=label, should_accept=label == GOLD, accepted=sum(verdicts), asked=len(verdicts)
    )


def _made_up_cases(release: Release, questions: int) -> list[dict[str, JudgeCase]]:
    """Return three cases for each chosen question. Every judge gets the same ones."""
    pool = [case for case in _every_question(release) if _has_plain_answer(case)]
    random.Random(release.sha256).shuffle(pool)
    cases: list[dict[str, JudgeCase]] = []
    for position, case in enumerate(pool):
        others = pool[position + 1 :] + pool[:position]
        gold = _words(case.gold)  # Another gold is a wrong answer if it shares no word with this.
        if other := next((each for each in others if gold.isdisjoint(_words(each.gold))), None):
            answers = {GOLD: case.gold, OTHER_GOLD: other.gold, REFUSAL: REFUSING}
            cases.append({label: replace(case, answer=text) for label, text in answers.items()})
        if len(cases) == questions:
            break
    if not cases:
        raise NoTrial(f"{release} has too few questions with different gold answers.")
    return cases


def _every_question(release: Release) -> list[JudgeCase]:
    """Have the validator word each question, so that the trial uses a real run's prompts."""
    engine = release.spec.engine()
    index = index_of(release)
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["id", "answer", "verdict"])
    writer.writerows([question.id, REFUSING, "false"] for question in engine.questions(index))
    job = Job(index, "trial.csv", settings.LIMITS, wants_cases=True)
    report = engine.validate(io.BytesIO(table.getvalue().encode()), job)
    if report.problems:
        raise NoTrial(f"The questions of {release} cannot be listed. {report.problems[0].message}")
    return report.cases


def _has_plain_answer(case: JudgeCase) -> bool:
    return bool(case.gold.strip()) and not NO_PLAIN_ANSWER.search(f"{case.kind} {case.gold}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
