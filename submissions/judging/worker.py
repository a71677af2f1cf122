"""The judge's worker takes a claimed judging to its run's result."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import IO, Any

from django.conf import settings

from submissions.judging import transitions
from submissions.judging.asking import TRIES, Answers, Ask, Asking
from submissions.judging.ledger import TurnLedger
from submissions.judging.oversized import is_oversized, is_oversized_without_answer, unread_note
from submissions.judging.prompting import digest_of, messages_for
from submissions.judging.provider import Outcome, Provider, Reply, scrubbed
from submissions.judging.queueing import queue_new, stored_verdicts
from submissions.judging.recording import record_nothing, record_sample, record_score
from submissions.judging.registration import record_parameters
from submissions.judging.replies import read_verdict
from submissions.judging.reservations import reserved_cases, reserving
from submissions.judging.sampling import LEAST_ANSWERED, draw_sample, secret_for
from submissions.models import Judging
from submissions.queue import broker
from submissions.queue.child_process import run_validator
from submissions.queue.failures import Failure
from submissions.queue.jobs import job_for
from submissions.queue.lease import HeldLease, stopping, worker_name
from submissions.uploads.stores import part_store
from submissions.worker_errors import as_failure
from validation.report import JudgeCase, Report
from validation.text import counted, printable, size

Validate = Callable[..., Report]  # Its keyword arguments are added to the validator's job.
_LOOK_SECONDS = 0.5  # A turn that waits for another's verdicts looks for them this often.


class CannotJudge(Failure):
    """The run cannot be judged, and another try would end the same way."""


def work_off_judgings() -> None:
    if not settings.JUDGE:
        return
    queue_new()
    while not stopping.is_set() and (judging := transitions.claim(worker_name())):
        if transitions.due().exists():
            broker.wake_judge()
        take_turn(judging)


def take_turn(judging: Judging) -> None:
    """Work on the judging. If even its failure cannot be stored, the sweep retries it."""
    renew = partial(transitions.renew, judging)
    # Progress is stored with the verdicts, so renewals need not be as frequent as an attempt's.
    seconds = max(settings.SWEEP_SECONDS, settings.RENEW_SECONDS)
    with HeldLease(judging.submission_id, renew, seconds) as lease:
        try:
            with part_store().open(judging.submission) as file:
                _judge(judging, partial(_validate, judging, file, lease))
        except CannotJudge as error:
            transitions.give_up(judging, error.cause, error.detail)
        except Exception as error:
            if stopping.is_set():
                transitions.put_back(judging)
            else:
                transitions.fail(judging, as_failure(error, scrubbed))


def _validate(judging: Judging, file: IO[bytes], lease: HeldLease, **more: Any) -> Report:
    job: Any = {**job_for(judging.submission, judging.release), **more}
    report, _ = run_validator(
        file, job, lambda share: None, lambda: lease.is_lost or stopping.is_set()
    )
    if report.problems:
        cause = "The site judge cannot read it, since the validator no longer accepts it."
        raise CannotJudge(cause, f"Re-run its validation. {report.problems[0].message}")
    return report


def _judge(judging: Judging, validate: Validate) -> None:
    is_sampled = judging.release.spec.site_judging == "sample"
    report = validate(wants_cases=True)
    cases = draw_sample(report, secret_for(report.content_sha256)) if is_sampled else report.cases
    by_digest = _cases_to_ask(judging, cases)
    answers = _ask_the_rest(judging, by_digest)
    # The database also has the verdicts that other turns got.
    verdicts = _count_stored(judging, by_digest)
    unjudged = answers.unjudged.keys() - verdicts.keys()
    is_complete = len(verdicts) + len(unjudged) == len(by_digest)
    if is_sampled:
        lacks_too_many = len(unjudged) > (1 - LEAST_ANSWERED) * len(by_digest)
    else:
        # If the provider declines most answers, the fault is more likely the site's.
        are_declined = all(answers.unjudged[digest].is_declined for digest in unjudged)
        lacks_too_many = not are_declined or len(unjudged) > len(verdicts)
    if refusal := _refusal_of_everything(answers, len(by_digest)):
        transitions.wait_for_provider(judging, refusal)
    elif answers.gave_up or (is_complete and lacks_too_many):
        raise _no_verdict(answers, by_digest)
    elif not is_complete and answers.trouble:
        transitions.wait_for_provider(judging, answers.trouble)
    elif not is_complete:
        transitions.put_back(judging)
    elif not cases:
        record_nothing(judging)
    elif is_sampled:
        _record_spot_check(judging, cases, verdicts)
    else:
        _record_answers(judging, cases, verdicts, validate)


def _record_spot_check(judging: Judging, cases: list[JudgeCase], verdicts: dict[str, bool]) -> None:
    """An oversized question counts as a disagreement, so that padding it hides no forgery."""
    answered = []
    for digest, case in {digest_of(case): case for case in cases}.items():
        if digest in verdicts:
            answered.append((case, verdicts[digest]))
        elif is_oversized(case, judging.judge.prompts):
            answered.append((case, not case.recorded))
    record_sample(judging, answered)


def _record_answers(
    judging: Judging, cases: list[JudgeCase], verdicts: dict[str, bool], validate: Validate
) -> None:
    """An answer that has no verdict by now is oversized, or the provider has declined it."""
    by_item: dict[str, list[bool]] = {}
    for case in cases:
        by_item.setdefault(case.id, []).append(verdicts.get(digest_of(case), False))
    report = validate(verdicts=by_item)
    if unread := [case for case in cases if digest_of(case) not in verdicts]:
        report.notes.append(unread_note(unread))
    record_score(judging, report, cases)


def _cases_to_ask(judging: Judging, cases: list[JudgeCase]) -> dict[str, JudgeCase]:
    """Return the cases by their digests, without the oversized ones."""
    prompts = judging.judge.prompts
    by_digest = {}
    for case in cases:
        if not is_oversized(case, prompts):
            by_digest[digest_of(case)] = case
        elif is_oversized_without_answer(case, prompts):
            raise CannotJudge(
                f"The site judge takes a prompt of {size(settings.JUDGE['prompt_bytes'])} at most, "
                f"which leaves no room for an answer to {printable(case.id)}.",
                "Raise MEMBOARD_JUDGE_PROMPT_BYTES if the model can read more, then try again.",
            )
    return by_digest


def _count_stored(judging: Judging, cases: dict[str, JudgeCase]) -> dict[str, bool]:
    verdicts = _stored(judging, cases)
    transitions.leased(judging).update(digests=list(cases), total=len(cases), done=len(verdicts))
    return verdicts


def _stored(judging: Judging, digests: Iterable[str]) -> dict[str, bool]:
    """Return the stored verdicts, with the old ones if any judging of this run keeps those."""
    of_run = Judging.objects.filter(submission=judging.submission_id, judge=judging.judge_id)
    with_old = of_run.filter(keeps_old_verdicts=True).exists()
    return stored_verdicts(judging.judge_id, digests, with_old)


def _ask_the_rest(judging: Judging, cases: dict[str, JudgeCase]) -> Answers:
    missing = cases.keys() - _count_stored(judging, cases).keys()
    with reserving(judging, missing) as reserved:
        # Another turn may have stored a verdict, and ended, just before the case was reserved.
        unasked = reserved - _stored(judging, reserved).keys()
        answers = _ask(judging, {key: case for key, case in cases.items() if key in unasked})
    if unasked <= answers.verdicts.keys() | answers.unjudged.keys():
        _wait_for_other_turns(judging, missing - reserved)
    return answers


def _ask(judging: Judging, cases: dict[str, JudgeCase]) -> Answers:
    if not cases:
        return Answers()
    judge = judging.judge
    benchmark = judging.release.spec
    read_reply = benchmark.read_judge_reply or read_verdict
    asks = [Ask(key, messages_for(case, judge.prompts), read_reply) for key, case in cases.items()]
    wants_json = benchmark.site_judging == "sample"
    with closing(Provider(judge.model, judge.parameters, wants_json)) as provider:
        answers = Asking(provider, TurnLedger(judging), stopping).ask_all(asks)
    record_parameters(judge, provider.parameters)
    return answers


def _wait_for_other_turns(judging: Judging, digests: set[str]) -> None:
    """Wait until no other turn is still asking about these cases."""
    while digests and not stopping.wait(_LOOK_SECONDS):
        digests = digests & reserved_cases(judging.judge_id)
        digests -= _stored(judging, digests).keys()


def _refusal_of_everything(answers: Answers, cases: int) -> Reply | None:
    """Return a refusal if the provider turns away case after case, in words that we do not know.

    The fault is then the account's or the settings', and the run must wait instead of failing.
    """
    replies = list(answers.unjudged.values())
    is_everything = answers.gave_up or len(replies) == cases
    if replies and is_everything and all(reply.is_unexplained for reply in replies):
        return replace(replies[0], outcome=Outcome.REFUSAL)
    return None


def _no_verdict(answers: Answers, cases: dict[str, JudgeCase]) -> CannotJudge:
    digest, reply = next(iter(answers.unjudged.items()))
    return CannotJudge(
        f"The site judge gave no verdict on {counted(len(answers.unjudged), 'answer')}, after "
        f"{TRIES} tries at each. On {printable(cases[digest].id)}, {reply.reason}. "
        "No answer is counted as wrong for that, so the judging is unfinished.",
        reply.detail,
    )
