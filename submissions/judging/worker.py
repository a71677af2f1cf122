"""From a claimed judging to its run's result."""

import traceback
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import IO, Any

from django.conf import settings
from django.db import Error, connection

from submissions.judging import turns
from submissions.judging.asking import TRIES, Answers, Ask, Asking
from submissions.judging.identity import record_parameters
from submissions.judging.ledger import TurnLedger
from submissions.judging.prompting import Prompts, digest_of, messages_for
from submissions.judging.provider import Provider, scrubbed
from submissions.judging.queueing import queue_new, stored_verdicts
from submissions.judging.recording import record_nothing, record_sample, record_score
from submissions.judging.replies import read_verdict
from submissions.judging.sampling import LEAST_ANSWERED, draw_sample, secret_for
from submissions.models import Judging
from submissions.queue import broker
from submissions.queue.attempts import Failure
from submissions.queue.child_process import run_validator
from submissions.queue.jobs import job_for
from submissions.queue.lease import HeldLease
from submissions.queue.worker import stopping, worker_name
from submissions.uploads.stores import StoreError, part_store
from validation.report import JudgeCase, Report
from validation.text import counted, printable, size

Validate = Callable[..., Report]  # takes what to add to the validator's job


class CannotJudge(Exception):
    """Another try would end the same way."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.detail = detail


def work_off_judgings() -> None:
    if not settings.JUDGE:
        return
    queue_new()
    while not stopping.is_set() and (judging := turns.claim(worker_name())):
        if turns.due().exists():
            broker.wake_judge()
        take_turn(judging)


def take_turn(judging: Judging) -> None:
    """If even a failure cannot be recorded, the lease runs out and the sweep retries."""
    renew = partial(turns.renew, judging)
    # Progress is stored with the verdicts, so renewals need not be as frequent as an attempt's.
    seconds = max(settings.SWEEP_SECONDS, settings.RENEW_SECONDS)
    with HeldLease(judging.submission_id, renew, seconds) as lease:
        try:
            with part_store().open(judging.submission) as file:
                _judge(judging, partial(_validate, judging, file, lease))
        except CannotJudge as error:
            turns.give_up(judging, error.cause, error.detail)
        except Exception as error:
            if stopping.is_set():
                turns.put_back(judging)
            else:
                turns.fail(judging, _as_failure(error))


def _validate(judging: Judging, file: IO[bytes], lease: HeldLease, **more: Any) -> Report:
    job: Any = {**job_for(judging.submission, judging.release), **more}
    report, _ = run_validator(
        file, job, lambda share: None, lambda: lease.is_lost or stopping.is_set()
    )
    if report.problems:
        cause = "The site judge cannot read it, since the validator no longer accepts it."
        raise CannotJudge(cause, f"Re-run its validation. {report.problems[0].message}")
    return report


def _as_failure(error: Exception) -> Failure:
    if isinstance(error, Failure):
        return error
    if isinstance(error, StoreError):
        return Failure("The archive could not be read from storage.", scrubbed(str(error), 2000))
    if isinstance(error, Error):
        connection.close()
        return Failure("The database did not take a verdict.", scrubbed(str(error), 2000))
    return Failure("The worker met an error of its own.", scrubbed(traceback.format_exc(), 8000))


def _judge(judging: Judging, validate: Validate) -> None:
    is_sampled = judging.release.spec.site_judging == "sample"
    report = validate(wants_cases=True)
    cases = draw_sample(report, secret_for(report.content_sha256)) if is_sampled else report.cases
    by_digest = {digest_of(case): case for case in cases}
    answers = _ask_the_rest(judging, by_digest)
    # From the database, where the first verdict stands if two workers asked at once.
    verdicts = _count_stored(judging, by_digest)
    unjudged = answers.unjudged.keys() - verdicts.keys()
    is_complete = len(verdicts) + len(unjudged) == len(by_digest)
    may_lack = (1 - LEAST_ANSWERED) * len(by_digest) if is_sampled else 0
    if answers.gave_up or (is_complete and len(unjudged) > may_lack):
        raise _no_verdict(answers, by_digest)
    if not is_complete and answers.trouble:
        turns.wait_for_provider(judging, answers.trouble)
    elif not is_complete:
        turns.put_back(judging)
    elif not cases:
        record_nothing(judging)
    elif is_sampled:
        record_sample(judging, [(by_digest[key], verdict) for key, verdict in verdicts.items()])
    else:
        by_item: dict[str, list[bool]] = {}
        for case in cases:
            by_item.setdefault(case.id, []).append(verdicts[digest_of(case)])
        record_score(judging, validate(verdicts=by_item), cases)


def _count_stored(judging: Judging, cases: dict[str, JudgeCase]) -> dict[str, bool]:
    verdicts = stored_verdicts(judging.judge_id, cases)
    turns.leased(judging).update(digests=list(cases), total=len(cases), done=len(verdicts))
    return verdicts


def _ask_the_rest(judging: Judging, cases: dict[str, JudgeCase]) -> Answers:
    judge = judging.judge
    stored = _count_stored(judging, cases)
    read_reply = judging.release.spec.read_judge_reply or read_verdict
    asks = [
        Ask(digest, _messages(case, judge.prompts), read_reply)
        for digest, case in cases.items()
        if digest not in stored
    ]
    if not asks:
        return Answers()
    with closing(Provider(judge.model, judge.parameters)) as provider:
        answers = Asking(provider, TurnLedger(judging), stopping).ask_all(asks)
    record_parameters(judge, provider.parameters)
    return answers


def _messages(case: JudgeCase, prompts: Prompts) -> list[dict[str, str]]:
    messages = messages_for(case, prompts)
    length = sum(len(message["content"].encode()) for message in messages)
    limit = settings.JUDGE["prompt_bytes"]
    if length > limit:
        raise CannotJudge(
            f"The site judge reads each answer whole, and takes a prompt of {size(limit)} at most. "
            f"The one for {printable(case.id)} has {size(length)}.",
            "Raise MEMBOARD_JUDGE_PROMPT_BYTES if the model can read that much, then try again.",
        )
    return messages


def _no_verdict(answers: Answers, cases: dict[str, JudgeCase]) -> CannotJudge:
    digest, reply = next(iter(answers.unjudged.items()))
    return CannotJudge(
        f"The site judge gave no verdict on {counted(len(answers.unjudged), 'answer')}, after "
        f"{TRIES} tries at each. On {printable(cases[digest].id)}, {reply.reason}. "
        "No answer is counted as wrong for that, so the judging is unfinished.",
        reply.detail,
    )
