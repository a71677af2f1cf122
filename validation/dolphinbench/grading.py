"""This module grades one test from its calls, and says how it failed."""

from dataclasses import dataclass, field

from validation.dolphinbench import checks
from validation.dolphinbench.checks import JUDGED, MISSING, TRACE_RULES, Call, Check, value_at
from validation.dolphinbench.judge import Replay, Verdict
from validation.dolphinbench.matching import match
from validation.dolphinbench.release import REQUEST_SHOWN, Spec
from validation.limits import Limits
from validation.report import Line
from validation.text import printable, show

NO_CALL = "No call made"
WRONG_ARGUMENT = "Wrong argument"
WRONG_COUNT = "Wrong number of calls"
JUDGE_SAID_NO = "Judge said no"
FAILURES = (NO_CALL, WRONG_ARGUMENT, WRONG_COUNT, JUDGE_SAID_NO)  # The most basic is first.
CALLS_SHOWN = 12


@dataclass
class Trial:
    """A trial is one action tried on one call. A check that was never reached has no verdict."""

    position: int
    verdicts: dict[int, Verdict] = field(default_factory=dict)
    judged: bool = False
    fits: bool = False


@dataclass
class Grading:
    passed: list[bool]  # Each check has one.
    failure: str  # This is the most basic of the ways in which the test failed.
    closest: dict[int, Verdict]  # These are the checks' verdicts on the call that came closest.


def grade(spec: Spec, calls: list[Call], judge: Replay, limits: Limits) -> Grading:
    checks.require_light_markdown(spec.checks, calls, limits)
    passed = [False] * len(spec.checks)
    failures = set()
    closest = {}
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
    fitting_calls = [[trial.position for trial in tried if trial.fits] for tried in trials]
    matched = match(fitting_calls)
    for claimant, (action, tried) in enumerate(zip(actions.values(), trials, strict=True)):
        best = max(tried, key=_closeness, default=None)
        if best:
            closest |= best.verdicts
        for number in action:
            passed[number] = claimant in matched
        if claimant not in matched:
            failures.add(_action_failure(best))
    most_basic = min(failures, key=FAILURES.index, default="")
    return Grading(passed, most_basic, closest)


def _closeness(trial: Trial) -> tuple[bool, bool, int]:
    passed = [verdict for verdict in trial.verdicts.values() if verdict.passed]
    return trial.fits, trial.judged, len(passed)


def _try_action(
    action: dict[int, Check], calls: list[Call], judge: Replay, limits: Limits
) -> list[Trial]:
    tool = next(iter(action.values()))["tool"]
    return [
        _try_call(action, position, call, judge, limits)
        for position, call in enumerate(calls)
        if call["tool"] == tool
    ]


def _try_call(
    action: dict[int, Check], position: int, call: Call, judge: Replay, limits: Limits
) -> Trial:
    """Try an action on a call, asking the judge only if the call passes the other checks."""
    trial = Trial(position)
    judged = {}
    for number, check in action.items():
        if check["type"] == JUDGED:
            judged[number] = check
        else:
            holds = checks.holds_on_call(check, call, limits)
            trial.verdicts[number] = Verdict(holds, "" if holds else _found(call, check))
    if not all(verdict.passed for verdict in trial.verdicts.values()):
        return trial
    asked = {}
    for number, check in judged.items():
        if value_at(call, check["path"]) is MISSING:
            trial.verdicts[number] = Verdict(False, _found(call, check))
        else:
            asked[number] = check
    trial.verdicts |= zip(asked, judge.ask(call, list(asked.values())), strict=True)
    trial.judged = len(asked) == len(judged)
    trial.fits = all(verdict.passed for verdict in trial.verdicts.values())
    return trial


def _found(call: Call, check: Check) -> str:
    value = value_at(call, check["path"])
    if value is MISSING:
        return f"The call has no {check['path']}."
    return f"The call has {show(value, 200)}."


def _trace_failure(check: Check, calls: list[Call]) -> str:
    if not any(call["tool"] == check["tool"] for call in calls):
        return NO_CALL
    return WRONG_ARGUMENT if "path" in check else WRONG_COUNT


def _action_failure(best: Trial | None) -> str:
    if best is None:
        return NO_CALL
    if best.fits:  # Another action needed the same call.
        return WRONG_COUNT
    return JUDGE_SAID_NO if best.judged else WRONG_ARGUMENT


def explain(spec: Spec, calls: list[Call], grading: Grading) -> list[Line]:
    lines = [Line("Request", printable(spec.request.strip(), REQUEST_SHOWN))]
    lines += _explain_calls(spec, calls)
    for number, check in enumerate(spec.checks):
        verdict = grading.closest.get(number)
        passed = verdict.passed if verdict else None
        lines.append(Line("Check", printable(checks.describe(check), 1500), passed))
        if verdict and verdict.reason:
            label = "Judge" if check["type"] == JUDGED else "Found"
            lines.append(Line(label, printable(verdict.reason, 1000)))
    return lines


def _explain_calls(spec: Spec, calls: list[Call]) -> list[Line]:
    """Return a line for each call. Of too many, keep those whose tools the checks name."""
    if not calls:
        return [Line("Call", "None.")]
    named = {check["tool"] for check in spec.checks}
    named_first = sorted(range(len(calls)), key=lambda n: calls[n]["tool"] not in named)
    lines = []
    for position in sorted(named_first[:CALLS_SHOWN]):
        call = calls[position]
        length = 2000 if call["tool"] in named else 200
        lines.append(Line("Call", f"{printable(call['tool'], 80)} {show(call['args'], length)}"))
    if len(calls) > CALLS_SHOWN:
        lines.append(Line("Call", f"{len(calls) - CALLS_SHOWN:,} more are in the archive."))
    return lines
