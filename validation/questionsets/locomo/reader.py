"""LoCoMo, scored as in the Mem0 paper: categories 1 to 4, each question weighing the same."""

import re
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from validation.benchmark import Index
from validation.findings import Fault, Place
from validation.questionsets import layouts
from validation.questionsets.documents import Document
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.locomo.overlap import bleu1, mem0_f1
from validation.questionsets.rates import Metrics, percent, rate_by, score_of
from validation.questionsets.reading import Layout, Reading
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import (
    Row,
    answer,
    folded,
    mapping,
    part,
    sequence,
    text,
    verdict,
)
from validation.text import printable, show

# By the dataset's number, since papers and harnesses disagree on the names.
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
TUNING_SPLIT = ("conv-26", "conv-30", "conv-41")


def read_questions(files: QuestionFiles) -> Index:
    """The index also has `conversations`: each question's id, wording and whether it is scored."""
    _, document = files[0]
    scored = []
    unscored = []
    aliases = {}
    conversations = []
    for position, conversation in enumerate(document.rows):
        name = conversation["sample_id"]
        held_out = name not in TUNING_SPLIT
        listed = []
        for number, row in enumerate(conversation["qa"]):
            key = f"{name}_q{number}"
            aliases[f"conv{position}_q{number}"] = key
            aliases[f"locomo_{position}_qa{number}"] = key
            category = CATEGORIES.get(row["category"])
            listed.append([key, folded(str(row["question"])), bool(category)])
            if category:
                entry = index_entry(row["question"], [row["answer"]], category, held_out=held_out)
                scored.append((key, entry))
            else:
                unscored.append(key)
        conversations.append(listed)
    return {
        "questions": by_id(scored),
        "unscored": unscored,
        "aliases": aliases,
        "conversations": conversations,
    }


@dataclass(frozen=True)
class _ByConversation:
    """A list of rows for each conversation, without ids and in the dataset's order.

    Each row takes the next question that has its text, so a missing row shifts no other.
    """

    key_pattern: str  # of a list's key; its group is the conversation's position
    answer_key: str
    verdict_key: str

    def recognises(self, document: Document) -> bool:
        for key, rows in document.fields.items():
            first = rows[0] if isinstance(rows, list) and rows else None
            if (
                isinstance(first, dict)
                and "question" in first
                and re.fullmatch(self.key_pattern, key)
            ):
                return True
        return False

    def read(self, reading: Reading) -> Run:
        conversations = reading.index["conversations"]
        items = []
        for key in reading.document.fields:
            if match := re.fullmatch(self.key_pattern, key):
                position = int(match[1])
                if position >= len(conversations):
                    raise Fault(
                        "question_unknown",
                        f"{show(key)} is past the release's {len(conversations)} conversations.",
                    )
                items += self._read_conversation(reading, key, conversations[position])
        return Run(items)

    def _read_conversation(self, reading: Reading, key: str, listed: list[list[Any]]) -> list[Item]:
        waiting: dict[tuple[str, bool], deque[str]] = defaultdict(deque)
        for question_id, wording, is_scored in listed:
            waiting[wording, is_scored].append(question_id)

        def read(row: Row) -> Item:
            question_id = _take_id(row, waiting)
            return Item(
                question_id, answer(row, self.answer_key), verdict(row.get(self.verdict_key))
            )

        return reading.items(reading.document.fields[key], read, printable(key, 60))


def _take_id(row: Row, waiting: dict[tuple[str, bool], deque[str]]) -> str:
    """`waiting` has the ids that no row has taken, by wording and by whether they are scored."""
    wording = folded(text(row["question"], "question"))
    is_scored = str(row.get("category")) != "5"
    if ids := waiting.get((wording, is_scored)) or waiting.get((wording, not is_scored)):
        return ids.popleft()
    question = f"In this conversation, {show(row['question'])}"
    advice = "Check the release and the export."
    if (wording, True) in waiting or (wording, False) in waiting:
        raise Fault("question_repeated", f"{question} is judged once too often. {advice}")
    raise Fault("question_unknown", f"{question} is not there. {advice}")


def _scores(verdicts: list[Any]) -> list[float]:
    return [score for value in verdicts for score in verdict(value)]


def _is_repeated(document: Document) -> bool:
    return isinstance(document.fields.get("detailed_results"), dict)


def _read_repeated(reading: Reading) -> Run:
    def read(row: Row) -> Item:
        judgments = mapping(row.get("llm_judgments") or {}, "llm_judgments")
        scores = _scores([judgments[name] for name in sorted(judgments)])
        return Item(text(row["question_id"]), answer(row, "generated_answer"), scores)

    fields = reading.document.fields
    items = []
    for key, rows in fields["detailed_results"].items():
        items += reading.items(rows, read, printable(key))
    conditions = {
        "model": part(fields, "metadata", "answer_model"),
        "judge": part(fields, "metadata", "judge_model"),
        "reader_prompt": part(fields, "metadata", "answer_prompt"),
    }
    if any(len(item.scores) > 1 for item in items):
        conditions["verdict_rule"] = "mean"
    return Run(
        items,
        conditions,
        claimed=fields.get("accuracy"),
        claimed_items=fields.get("total_questions"),
        judge_repeats=True,
    )


def _read_hms(reading: Reading) -> Run:
    def read(row: Row) -> Item:
        answers = [text(response) for response in sequence(row["responses"], "responses")]
        scores = _scores(sequence(row.get("judge") or [], "judge"))
        if scores and len(scores) != len(answers):
            raise Fault(
                "pass_missing",
                f"The row has {len(answers)} responses and {len(scores)} verdicts. Judge each.",
            )
        return Item(f"{text(row['sample_id'])}_q{text(row['qa_index'])}", answers, scores)

    return Run(reading.items(reading.document.rows, read))


def measure(run: Run, questions: dict[str, IndexEntry], place: Place) -> Metrics:
    def groups_of(item: Item) -> list[str]:
        question = questions[item.id]
        category = question["group"].replace("-", "_")
        return [category, "held_out"] if question["held_out"] else [category]

    metrics: Metrics = dict(rate_by(run.items, groups_of))
    if any(item.answers for item in run.items):
        for name, compare in (("f1", mem0_f1), ("bleu1", bleu1)):
            rescored = [_rescored(item, questions[item.id], compare) for item in run.items]
            metrics[name] = percent(map(score_of, rescored))
            for group, rate in rate_by(rescored, groups_of).items():
                metrics[f"{name}_{group}"] = rate
    if run.merged:
        run.conditions["reruns"] = "some questions"
    return metrics


def _rescored(item: Item, question: IndexEntry, compare: Callable[[str, str], float]) -> Item:
    answers = item.answers or [""]
    return Item(item.id, scores=[compare(given, question["gold"][0]) for given in answers])


_MEM0_PAPER = _ByConversation(r"([0-9]{1,4})", answer_key="response", verdict_key="llm_score")
_ZEP = _ByConversation(r"locomo_\w*user_([0-9]{1,4})", answer_key="answer", verdict_key="grade")

ENGINE = QuestionSet(
    read_questions,
    (
        Layout("Mem0 paper harness", _MEM0_PAPER.recognises, _MEM0_PAPER.read),
        Layout("Zep", _ZEP.recognises, _ZEP.read),
        layouts.MEM0,
        Layout("repeated judgments", _is_repeated, _read_repeated),
        Layout("HMS", lambda document: document.has_rows_with("sample_id", "qa_index"), _read_hms),
        layouts.AMB,
        layouts.PLAIN,
    ),
    measure,
    id_hint="Ids read like conv-26_q3: the sample_id, then the position in its qa list, from 0.",
)
