"""Grading one test from its calls, and saying how it failed."""

from dataclasses import dataclass, field

from validation.dolphinbench import checks
from validation.dolphinbench.checks import JUDGED, MISSING, TRACE_RULES, Call, Check, value_at
from validation.dolphinbench.judge import Replay, Verdict
from validation.dolphinbench.matching import match
from validation.dolphinbench.release import Spec
from validation.limits import Limits
from validation.report import Line
from validation.text import printable, show

NO_CALL, WRONG_ARGUMENT, WRONG_COUNT, JUDGE_SAID_NO = FAILURES = (
    "No call made",
    "Wrong argument",
    "Wrong number of calls",
    "Judge said no",
)
CALLS_SHOWN = 12


@dataclass
class Trial:
    """One action tried on one call. A check that was never reached has no verdict."""

    position: int
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    judged: bool = False
    fits: bool = False


@dataclass
class Grading:
    passed: list[bool]  # by check
    failure: str  # the most basic of the ways in which it failed
    closest: dict[int, Verdict]  # by check, on the call that came closest


def grade(spec: Spec, calls: list[Call], judge: Replay, limits: Limits) -> Grading:
    checks.require_light_markdown(spec.checks, calls, limits)
    passed, failures, closest = [False] * len(spec.checks), set(), {}
    actions: dict[str, dict[int, Check]] = {}
    for number, check in enumerate(spec.checks):
        if check["type"] not in TRACE_RULES:
            actions.setdefault(check["action_id"], {})[number] = check
            continue
        passed[number] = checks.holds_on_trace(check, calls)
        closest[number] = Verdict(passed[number], "")
        if not passed[number]:
            failures.add(_trace_failure(check, calls))
    trials = [_try_action(action, calls, judge, limits) for action in actions.values()]
    judge.finish()
    matched = match([[trial.position for trial in tried if trial.fits] for tried in trials])
    for claimant, (action, tried) in enumerate(zip(actions.values(), trials, strict=True)):
        best = max(
            tried,
            key=lambda t: (t.fits, t.judged, sum(v.passed for v in t.verdicts.values())),
            default=None,
        )
        closest |= best.verdicts if best else {}
        for number in action:
            passed[number] = claimant in matched
        if claimant not in matched:
            failures.add(_action_failure(best))
    return Grading(
        passed, next((failure for failure in FAILURES if failure in failures), ""), closest
    )


def _try_action(
    action: dict[int, Check], calls: list[Call], judge: Replay, limits: Limits
) -> list[Trial]:
    tool, trials = next(iter(action.values()))["tool"], []
    for position, call in enumerate(calls):
        if call["tool"] != tool:
            continue
        trial = Trial(position)
        trials.append(trial)
        for number, check in action.items():
            if check["type"] != JUDGED:
                holds = checks.holds_on_call(check, call, limits)
                trial.verdicts[number] = Verdict(holds, "" if holds else _found(call, check))
        if not all(verdict.passed for verdict in trial.verdicts.values()):
            continue
        judged = {number: check for number, check in action.items() if check["type"] == JUDGED}
        asked = {
            number: check
            for number, check in judged.items()
            if value_at(call, check["path"]) is not MISSING
        }
        trial.verdicts |= {
            number: Verdict(False, _found(call, judged[number])) for number in judged.keys() - asked
        }
        trial.verdicts |= zip(asked, judge.ask(call, list(asked.values())), strict=True)
        trial.judged = len(asked) == len(judged)
        trial.fits = all(verdict.passed for verdict in trial.verdicts.values())
    return trials


def _found(call: Call, check: Check) -> str:
    value = value_at(call, check["path"])
    return (
        f"The call has no {check['path']}."
        if value is MISSING
        else f"The call has {show(value, 200)}."
    )


def _trace_failure(check: Check, calls: list[Call]) -> str:
    if not any(call["tool"] == check["tool"] for call in calls):
        return NO_CALL
    return WRONG_ARGUMENT if "path" in check else WRONG_COUNT


def _action_failure(best: Trial | None) -> str:
    if best is None:
        return NO_CALL
    if best.fits:  # another action needed the same call
        return WRONG_COUNT
    return JUDGE_SAID_NO if best.judged else WRONG_ARGUMENT


def explain(spec: Spec, calls: list[Call], grading: Grading) -> list[Line]:
    lines = [Line("Request", printable(spec.request.strip(), 2000))]
    named = {check["tool"] for check in spec.checks}
    shown = sorted(
        sorted(range(len(calls)), key=lambda n: calls[n]["tool"] not in named)[:CALLS_SHOWN]
    )
    for call in (calls[position] for position in shown):
        length = 2000 if call["tool"] in named else 200
        lines.append(Line("Call", f"{printable(call['tool'], 80)} {show(call['args'], length)}"))
    if len(calls) != len(shown) or not calls:
        lines.append(
            Line(
                "Call",
                f"{len(calls) - len(shown):,} more are in the archive." if calls else "None.",
            )
        )
    for number, check in enumerate(spec.checks):
        verdict = grading.closest.get(number)
        lines.append(
            Line(
                "Check",
                printable(checks.describe(check), 1500),
                verdict.passed if verdict else None,
            )
        )
        if verdict and verdict.reason:
            lines.append(
                Line(
                    "Judge" if check["type"] == JUDGED else "Found", printable(verdict.reason, 1000)
                )
            )
    return lines
