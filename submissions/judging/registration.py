"""Keeps the judges' public rows in step with the settings."""

import hashlib
import json
import logging

from django.conf import settings

from leaderboard.board_lock import changing_board
from leaderboard.models import Judge, Result
from leaderboard.runs.saving import regroup
from leaderboard.site import known_benchmarks
from submissions.judging.prompting import LATEST_EDITION, prompts_for
from submissions.models import Judging, JudgingState
from validation.benchmark import Benchmark

log = logging.getLogger(__name__)


def judge_for(benchmark: Benchmark) -> Judge:
    """Return the judge that this process's settings describe, unsaved.

    Unless the operator names an edition of the prompts, a judge that the site already has keeps
    its own. An upgrade therefore retires no judge.
    """
    if edition := settings.JUDGE.get("prompt_edition"):
        return _judge_with(benchmark, edition)
    first = _judge_with(benchmark, 1)
    latest = _judge_with(benchmark, LATEST_EDITION)
    keeps_first = first.pk != latest.pk and Judge.objects.filter(pk=first.pk).exists()
    return first if keeps_first else latest


def _judge_with(benchmark: Benchmark, edition: int) -> Judge:
    """The server's address and key are no part of a judge's identity."""
    model = settings.JUDGE["model"]
    parameters = settings.JUDGE["parameters"]
    prompts = prompts_for(benchmark, edition)
    identity = json.dumps([benchmark.key, model, prompts, parameters], sort_keys=True)
    return Judge(
        id=hashlib.sha256(identity.encode()).hexdigest()[:16],
        benchmark=benchmark.key,
        model=model,
        prompts=prompts,
        parameters=parameters,
    )


def configured_judges() -> list[Judge]:
    if not settings.JUDGE:
        return []
    return [judge_for(each) for each in known_benchmarks().values() if each.site_judging]


def register_judges() -> None:
    """Make the judges that the settings describe the current ones, and retire all others."""
    judges = configured_judges()
    ids = {judge.pk for judge in judges}
    current = Judge.objects.filter(is_current=True)
    if set(current.values_list("pk", flat=True)) != ids:
        with changing_board():
            current.exclude(pk__in=ids).update(is_current=False)
            _make_current(judges)


def register_missing_judges() -> None:
    """Give a judge to each benchmark that has none. This retires no judge."""
    covered = set(Judge.objects.filter(is_current=True).values_list("benchmark", flat=True))
    if missing := [judge for judge in configured_judges() if judge.benchmark not in covered]:
        with changing_board():
            _make_current(missing)


def _make_current(judges: list[Judge]) -> None:
    Judge.objects.bulk_create(judges, ignore_conflicts=True)
    Judge.objects.filter(pk__in=[judge.pk for judge in judges]).update(is_current=True)
    regroup()  # A cohort says whether its judge is retired.
    _repeat_spot_checks(judges)


def _repeat_spot_checks(judges: list[Judge]) -> None:
    """Queue the spot checks that a returning judge lost, since a result keeps only one.

    The judge's verdicts are stored, so that costs no call.
    """
    for judge in judges:
        checked = Result.objects.filter(spot_check__judge__isnull=False)
        by_another = checked.exclude(spot_check__judge=judge.pk).values("scored_run")
        done = Judging.objects.filter(judge=judge, state=JudgingState.DONE)
        done.filter(submission__submitted_run__in=by_another).update(state=JudgingState.QUEUED)


def record_parameters(judge: Judge, parameters: dict[str, object]) -> None:
    """Publish the parameters that the provider really took. The judge keeps its id."""
    if parameters != judge.parameters:
        log.info("The judge's provider takes the parameters %s", json.dumps(parameters))
        judge.parameters = parameters
        with changing_board():
            judge.save(update_fields=["parameters"])


def unused_prompt_files() -> list[str]:
    """Return the operator's prompt files that name no benchmark whose answers are judged."""
    keys = {key for key, each in known_benchmarks().items() if each.site_judging == "answers"}
    names = settings.JUDGE.get("prompts", {})
    return [f"{name}.txt" for name in sorted(names) if name.partition(".")[0] not in keys]
