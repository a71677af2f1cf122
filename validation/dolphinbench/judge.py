"""This module replays the judge from the exchanges that a run recorded.

Each question that grading asks uses up the recorded exchange that asked exactly it.
"""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from validation.dolphinbench.checks import Call, Check, value_at
from validation.dolphinbench.conversation import Message
from validation.dolphinbench.release import Spec, text_hash
from validation.findings import Fault
from validation.text import first_difference, show

# This is part of the wire format, from github.com/mem0ai/dolphinbench.
FIELD_TEMPLATE = (
    "VALUE (as JSON):\n{value}\n\n"
    "CONTEXT: {context}\n\n"
    "CRITERION:\n{criterion}\n\n"
    "Return the JSON verdict now."
)
REGRADE = "Grade this test again with the release's own grader, and export its messages unchanged."


class Verdict(NamedTuple):
    passed: bool
    reason: str


@dataclass
class Exchange:
    system_hash: str
    prompt: str
    answer: Any
    system: str = ""

    def as_sent(self) -> list[dict[str, str]]:
        return [
            {"role": "system", "content": self.system},
            {"role": "user", "content": self.prompt},
        ]


def questions(spec: Spec, call: Call, checks: list[Check]) -> list[tuple[str, list[Check]]]:
    """Return the prompts that ask about these checks of one call, each with the checks in it."""
    if not checks:
        return []
    context = {
        "user_request": spec.request,
        "today": spec.today,
        "tool": call["tool"],
        "arguments": call["args"],
    }
    if spec.judge_version == 2:
        return [(_action_prompt(context, call, checks), checks)]
    return [(_field_prompt(context, call, check), [check]) for check in checks]


def _action_prompt(context: dict[str, Any], call: Call, checks: list[Check]) -> str:
    asked = [
        {
            "check_id": check["check_id"],
            "path": check["path"],
            "criterion": check["criterion"],
            "value": value_at(call, check["path"]),
        }
        for check in checks
    ]
    return json.dumps({**context, "checks": asked}, ensure_ascii=False)


def _field_prompt(context: dict[str, Any], call: Call, check: Check) -> str:
    return FIELD_TEMPLATE.format(
        value=json.dumps(value_at(call, check["path"])),
        context=json.dumps({**context, "field_being_checked": check["path"]}),
        criterion=check["criterion"],
    )


def read_exchanges(messages: list[Message], default_system: Callable[[], Any]) -> list[Exchange]:
    exchanges = []
    at = 0
    while at < len(messages):
        start = at
        if messages[at]["role"] == "system":
            system = messages[at].get("content")
            at += 1
        else:
            system = default_system()
        pair = messages[at : at + 2]
        roles = [message["role"] for message in pair]
        if roles != ["user", "assistant"] or type(pair[0].get("content")) is not str:
            found = ", ".join(message["role"] for message in messages[start : start + 3])
            raise Fault(
                "judge_exchange_malformed",
                f"A judge exchange runs {found}; an optional system message, "
                f"a user message with text, and the judge's answer are expected. {REGRADE}",
            )
        prompt = pair[0]["content"]
        answer = pair[1].get("content")
        if type(system) is str:
            exchanges.append(Exchange(text_hash(system), prompt, answer, system))
        else:
            exchanges.append(Exchange("", prompt, answer))
        at += 2
    return exchanges


class Replay:
    def __init__(
        self, spec: Spec, system_hash: str, exchanges: list[Exchange], quotes_release: bool = True
    ) -> None:
        self._spec = spec
        self._quotes_release = quotes_release
        self._system_hash = system_hash
        self._unused = list(exchanges)
        # This lists each exchange that was used, and whether it passed all its checks.
        self.asked: list[tuple[Exchange, bool]] = []

    def ask(self, call: Call, checks: list[Check]) -> list[Verdict]:
        """Return the recorded verdict on each check, in the checks' order."""
        verdicts = []
        for prompt, covered in questions(self._spec, call, checks):
            exchange = self._take(prompt, covered)
            given = self._verdicts(exchange, covered)
            self.asked.append((exchange, all(verdict.passed for verdict in given)))
            verdicts += given
        return verdicts

    def _verdicts(self, exchange: Exchange, covered: list[Check]) -> list[Verdict]:
        answer = _parse(exchange.answer)
        if self._spec.judge_version == 2:
            return _results(answer, covered)
        reason = answer.get("reason")
        return [Verdict(bool(answer.get("passed")), reason if type(reason) is str else "")]

    def finish(self) -> None:
        if self._unused:
            raise Fault(
                "judge_exchange_unused",
                f"{len(self._unused)} recorded judge exchange(s) answer no question that grading "
                f"asks; the first asks {show(self._unused[0].prompt)}. {REGRADE}",
            )

    def _take(self, prompt: str, covered: list[Check]) -> Exchange:
        for position, exchange in enumerate(self._unused):
            if exchange.prompt == prompt and exchange.system_hash == self._system_hash:
                return self._unused.pop(position)
        about = f"check {show(covered[0]['check_id'])}"
        if any(exchange.prompt == prompt for exchange in self._unused):
            raise Fault(
                "judge_system_prompt",
                f"The judge's system prompt for {about} is missing or changed; "
                f"the official one of version {self._spec.judge_version} "
                f"(SHA-256 {self._system_hash[:12]}…) is expected. {REGRADE}",
            )
        if self._unused:
            difference = first_difference(self._unused[0].prompt, prompt, self._quotes_release)
            raise Fault(
                "judge_prompt_differs",
                f"No judge exchange asks exactly the question for {about}. "
                f"In the first unused one, {difference}. {REGRADE}",
            )
        raise Fault(
            "judge_exchange_missing",
            f"Grading asks the judge about {about}; no answer is recorded. {REGRADE}",
        )


class Rejudging(Replay):
    """This replay asks the same questions, and answers each with another judge's verdict."""

    def __init__(
        self, spec: Spec, system_hash: str, exchanges: list[Exchange], verdicts: Iterable[bool]
    ) -> None:
        super().__init__(spec, system_hash, exchanges)
        self._others = iter(verdicts)

    def _verdicts(self, exchange: Exchange, covered: list[Check]) -> list[Verdict]:
        return [Verdict(next(self._others), "")] * len(covered)


def read_reply(reply: str) -> bool | None:
    """Return the verdict in a judge's reply to a case's `messages`, or None if it is unreadable.

    The reply is a JSON object, perhaps in a code fence. On one check it is `{"passed": true,
    "reason": …}`. On an action's checks it is `{"results": [{"check_id": …, "passed": true,
    "reason": …}, …]}`, which passes if all of them do. A case's `recorded` verdict follows the same
    rule.
    """
    try:
        answer = _parse(reply)
    except Fault:
        return None
    results = answer["results"] if type(answer.get("results")) is list else [answer]
    passed = [result.get("passed") if type(result) is dict else None for result in results]
    if not passed or any(type(one) is not bool for one in passed):
        return None
    return all(passed)


def _parse(content: Any) -> dict[str, Any]:
    text = content.strip() if type(content) is str else ""
    if text.startswith("```"):
        lines = text.split("\n")[1:]
        if lines and lines[-1].startswith("```"):
            lines.pop()
        text = "\n".join(lines)
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        answer = None
    if type(answer) is not dict or not (
        type(answer.get("passed")) is bool or type(answer.get("results")) is list
    ):
        raise Fault(
            "judge_answer",
            f"The judge's answer is {show(content)}; "
            f"a JSON object with a Boolean passed or a list of results is expected. {REGRADE}",
        )
    return answer


def _results(answer: dict[str, Any], checks: list[Check]) -> list[Verdict]:
    results = answer.get("results")
    ids = [check["check_id"] for check in checks]
    verdicts = {}
    if type(results) is list and len(results) == len(ids):
        for result in results:
            if _is_result(result, ids):
                verdicts[result["check_id"]] = Verdict(result["passed"], result["reason"])
    if len(verdicts) != len(ids):
        raise Fault(
            "judge_answer",
            f"The judge's results are {show(results, 160)}; one for each of {show(ids)} is "
            f"expected, with just check_id, a Boolean passed and a reason. {REGRADE}",
        )
    return [verdicts[key] for key in ids]


def _is_result(result: Any, ids: list[str]) -> bool:
    return (
        type(result) is dict
        and result.keys() == {"check_id", "passed", "reason"}
        and result["check_id"] in ids
        and type(result["passed"]) is bool
        and type(result["reason"]) is str
        and bool(result["reason"].strip())
    )
