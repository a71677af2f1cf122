"""This module reads `tests.json`, which has each test's conversation, grades and judge replies."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from validation.benchmark import Index
from validation.dolphinbench import calls, grading
from validation.dolphinbench.checks import Call
from validation.dolphinbench.conversation import Conversation, Message, read_conversation
from validation.dolphinbench.document import SPARE_ENTRIES, Document
from validation.dolphinbench.hashes import Hashes
from validation.dolphinbench.judge import REGRADE, Rejudging, Replay, read_exchanges
from validation.dolphinbench.layout import TESTS, RunSource
from validation.dolphinbench.phase import Phase
from validation.dolphinbench.release import Spec, question
from validation.dolphinbench.settings import check_judge_settings
from validation.dolphinbench.shapes import has_keys, is_amount, wrong
from validation.findings import Fault, Findings, Place
from validation.report import ItemOutcome, JudgeCase
from validation.sums import total
from validation.text import counted, first_difference, listing, show


class Execution(Document):
    file = TESTS
    prefix = "tests"
    noun = "test"
    head_keys = (*Document.head_keys, "judge_settings")
    record_keys = (*Document.record_keys, "grading")

    def __init__(
        self,
        archive: RunSource,
        index: Index,
        findings: Findings,
        wants_cases: bool = False,
        verdicts: Mapping[str, list[bool]] | None = None,
    ) -> None:
        super().__init__(archive, index["tests"], findings)
        self._judge_prompts = index["judge_prompts"]
        self.grading = Phase()
        self.outcomes: dict[tuple[str, str], ItemOutcome] = {}
        self.hashes = Hashes()
        self.cases: dict[str, list[JudgeCase]] = {}  # Each test has its cases, if they are wanted.
        self._wants_cases = wants_cases
        self._verdicts = verdicts

    def read(self) -> None:
        super().read()
        if "judge_settings" in self.head:
            check_judge_settings(self.place_of("judge_settings"), self.head["judge_settings"])

    @cached_property
    def _judge_settings(self) -> dict[str, Any]:
        """Return the judge's settings, reading ahead for them if they follow the records."""
        settings = self.head.get("judge_settings")
        if "judge_settings" not in self.head:
            with suppress(Fault), self.archive.entries(self.file, with_progress=False) as entries:
                early = islice(entries, 100 * SPARE_ENTRIES)
                settings = next((one.value for one in early if one.key == "judge_settings"), None)
        return settings if type(settings) is dict else {}

    def check_record(
        self, place: Place, record: dict[str, Any], conversation: Conversation, expected: Any
    ) -> None:
        judge_messages = self._read_grades(place, record["grading"])
        if expected is None:
            return
        spec = Spec(**expected)
        _check_request(place, spec, conversation)
        graded = self._graded_calls(place, spec, record, conversation)
        if graded is None or judge_messages is None:
            return
        exchanges = read_exchanges(
            judge_messages, lambda: self._judge_settings.get("system_prompt")
        )
        system_hash = self._judge_prompts[str(spec.judge_version)]
        replay = Replay(spec, system_hash, exchanges, self.findings.quotes_release)
        result = grading.grade(spec, graded, replay, self.findings.limits)
        _compare_grades(place, spec, record["grading"], result.passed)
        persona = record["persona"]
        key = record["test_id"]
        test = question(persona, key, spec.request)
        self.hashes.add_test(test.id, record, conversation, [passed for _, passed in replay.asked])
        if self._wants_cases:
            self.cases[test.id] = [
                JudgeCase(test.id, passed, messages=exchange.as_sent())
                for exchange, passed in replay.asked
            ]
        if self._verdicts is not None:
            verdicts = self._verdicts.get(test.id, [])
            _require_verdicts(verdicts, len(replay.asked))
            rejudging = Rejudging(spec, system_hash, exchanges, verdicts)
            result = grading.grade(spec, graded, rejudging, self.findings.limits)
        score = 1.0 if all(result.passed) else 0.0
        lines = grading.explain(spec, graded, result)
        outcome = ItemOutcome(test.id, test.group, score, result.failure, lines)
        outcome.usage["input_tokens"] = sum(tokens.all_input for tokens in conversation.tokens)
        if is_amount(record["duration_ms"]):
            outcome.usage["latency"] = record["duration_ms"] / 1000
        self.outcomes[persona, key] = outcome

    def _read_grades(self, place: Place, grades: Any) -> list[Message] | None:
        """Return all of a test's judge messages, or None if its grades cannot be relied on."""
        if type(grades) is not list:
            wrong(place, "grading", grades, "a list with one grade for each check")
            return None
        joined: list[Message] = []
        sound = True
        for position, grade in enumerate(grades):
            label = f"grading[{position}]"
            if not has_keys(place, label, grade, ("check", "passed"), ("messages",)):
                sound = False
                continue
            if type(grade["check"]) is not int or grade["check"] != position:
                expected = f"{position}, its place in the list,"
                wrong(place, f"{label}.check", grade["check"], expected, "grade_number")
            if type(grade["passed"]) is not bool:
                wrong(place, f"{label}.passed", grade["passed"], "true or false")
                sound = False
            if "messages" in grade:
                if self._read_judge_messages(place, f"{label}.messages", grade["messages"]):
                    joined += grade["messages"]
                else:
                    sound = False
        return joined if sound else None

    def _read_judge_messages(self, place: Place, label: str, messages: Any) -> bool:
        conversation = read_conversation(place, label, messages, of_judge=True)
        durations: list[Any] = [message.get("duration_ms") for _, message in conversation.responses]
        self.grading.add(conversation, total(durations) if all(map(is_amount, durations)) else None)
        for at, message in conversation.responses:
            if "settings" in message and message["settings"] != self._judge_settings:
                place.problem(
                    "judge_settings_differ",
                    f"{at}.settings is {show(message['settings'])}; "
                    f"the file's judge_settings are expected. {REGRADE}",
                )
        return conversation.sound

    def _graded_calls(
        self, place: Place, spec: Spec, record: dict[str, Any], conversation: Conversation
    ) -> list[Call] | None:
        limits = self.findings.limits
        logged = record.get("app_calls", [])
        if not calls.app_calls_well_formed(place, logged) or not conversation.sound:
            return None
        if (count := max(len(conversation.calls), len(logged))) > limits.calls_per_test:
            raise Fault(
                "limit_calls",
                f"The test has {count:,} calls; the limit is {limits.calls_per_test:,}. "
                "The agent probably looped: run it again with a cap on its turns.",
            )
        made = calls.conversation_calls(conversation)
        named = {check["tool"] for check in spec.checks}
        if "app_calls" not in record:
            return [
                calls.with_parsed_result(call, limits) if call["tool"] in named else call
                for call in made
            ]
        left_out = calls.reconcile_test_calls(place, logged, made, named)
        if left_out is None:
            return None
        if tools := sorted(named & {call["tool"] for call in left_out}):
            place.note(
                "call_not_in_app_log",
                f"The conversation has a call of {listing(tools)} that app_calls leave out, "
                "so it was not graded. The test's checks name that tool.",
            )
        return logged


def _require_verdicts(verdicts: list[bool], questions: int) -> None:
    if len(verdicts) != questions or None in verdicts:
        raise Fault(
            "site_verdict_missing",
            f"It has {counted(questions, 'judge question')}, and needs one verdict of the site's "
            "judge for each. Judge the run again.",
        )


def _check_request(place: Place, spec: Spec, conversation: Conversation) -> None:
    dated = f"[{spec.date}] {spec.request.strip()}"
    for content in conversation.users[:1]:
        if content not in (dated, spec.request):
            if type(content) is str:
                closest = dated if content.startswith("[") else spec.request
                found = first_difference(content, closest, place.findings.quotes_release)
            else:
                found = f"it is {show(content)} where text is expected"
            place.problem(
                "request_changed",
                f"The user turn is not the release's request: {found}. "
                "Run the test again with the request as the release has it.",
            )


def _compare_grades(
    place: Place, spec: Spec, grades: list[dict[str, Any]], replayed: list[bool]
) -> None:
    if len(grades) != len(replayed):
        place.problem(
            "grade_count",
            f"grading has {len(grades)} grades; "
            f"one for each of the test's {len(replayed)} checks is expected. {REGRADE}",
        )
        return
    for number, (grade, passed) in enumerate(zip(grades, replayed, strict=True)):
        if grade["passed"] != passed:
            place.problem(
                "verdict_differs",
                f"grading[{number}].passed is {show(grade['passed'])}, but replaying check "
                f"{show(spec.checks[number]['check_id'])} gives {show(passed)}. "
                f"An action's checks pass or fail together. {REGRADE}",
            )
