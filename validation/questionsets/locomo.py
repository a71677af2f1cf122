"""LoCoMo, scored as in the Mem0 paper: categories 1 to 4, each question weighing the same."""

import re
from collections import defaultdict, deque
from pathlib import Path

from validation.benchmark import Index
from validation.findings import Fault, Place
from validation.questionsets import layouts, model, overlap
from validation.questionsets.documents import Document
from validation.questionsets.engine import Metrics, QuestionSet
from validation.questionsets.model import (
    Item,
    Layout,
    Question,
    Reading,
    Row,
    Run,
    answer,
    part,
    text,
    verdict,
)
from validation.text import printable, show

# By the dataset's number, since papers and harnesses disagree on the names.
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
TUNING_SPLIT = ("conv-26", "conv-30", "conv-41")


def read_questions(files: list[tuple[Path, Document]]) -> Index:
    scored, unscored, aliases, conversations = [], [], dict[str, str](), []
    for position, conversation in enumerate(files[0][1].rows):
        name, listed = conversation["sample_id"], []
        for number, entry in enumerate(conversation["qa"]):
            key, category = f"{name}_q{number}", CATEGORIES.get(entry["category"])
            aliases |= dict.fromkeys(
                (f"conv{position}_q{number}", f"locomo_{position}_qa{number}"), key
            )
            listed.append([key, model.folded(str(entry["question"])), bool(category)])
            if category:
                own = {"held_out": name not in TUNING_SPLIT}
                scored.append(
                    (key, model.question(entry["question"], [entry["answer"]], category, **own))
                )
            else:
                unscored.append(key)
        conversations.append(listed)
    return {
        "questions": model.by_id(scored),
        "unscored": unscored,
        "aliases": aliases,
        "conversations": conversations,
    }


def _by_conversation(key_pattern: str, answer_key: str, verdict_key: str, name: str) -> Layout:
    """Rows without ids, in dataset order. Each takes the next question with its text, so gaps shift nothing."""

    def recognises(document: Document) -> bool:
        firsts = [
            rows[0]
            for key, rows in document.fields.items()
            if re.fullmatch(key_pattern, key) and isinstance(rows, list) and rows
        ]
        return any(isinstance(row, dict) and "question" in row for row in firsts)

    def read(reading: Reading) -> Run:
        items, conversations = [], reading.index["conversations"]
        for key, rows in reading.document.fields.items():
            if match := re.fullmatch(key_pattern, key):
                if int(match[1]) >= len(conversations):
                    raise Fault(
                        "question_unknown",
                        f"{show(key)} is past the release's {len(conversations)} conversations.",
                    )
                items += _read_conversation(
                    reading, key, rows, conversations[int(match[1])], answer_key, verdict_key
                )
        return Run(items)

    return Layout(name, recognises, read)


def _read_conversation(
    reading: Reading,
    label: str,
    rows: object,
    listed: list[list],
    answer_key: str,
    verdict_key: str,
) -> list[Item]:
    waiting: dict[tuple[str, bool], deque[str]] = defaultdict(deque)
    for key, wording, is_scored in listed:
        waiting[wording, is_scored].append(key)

    def read(row: Row) -> Item:
        wording, is_scored = (
            model.folded(text(row["question"], "question")),
            str(row.get("category")) != "5",
        )
        keys = waiting.get((wording, is_scored)) or waiting.get((wording, not is_scored))
        if not keys:
            seen = (wording, True) in waiting or (wording, False) in waiting
            code, found = (
                ("question_repeated", "is judged once too often")
                if seen
                else ("question_unknown", "is not there")
            )
            raise Fault(
                code,
                f"In this conversation, {show(row['question'])} {found}. Check the release and the export.",
            )
        return Item(keys.popleft(), answer(row, answer_key), verdict(row.get(verdict_key)))

    return reading.items(rows, read, printable(label, 60))


def _read_repeated(reading: Reading) -> Run:
    def read(row: Row) -> Item:
        judgments = model.mapping(row.get("llm_judgments") or {}, "llm_judgments")
        scores = [score for name in sorted(judgments) for score in verdict(judgments[name])]
        return Item(text(row["question_id"]), answer(row, "generated_answer"), scores)

    fields = reading.document.fields
    items = [
        item
        for key, rows in fields["detailed_results"].items()
        for item in reading.items(rows, read, printable(key))
    ]
    names = {"model": "answer_model", "judge": "judge_model", "reader_prompt": "answer_prompt"}
    conditions = {name: part(fields, "metadata", key) for name, key in names.items()}
    conditions["verdict_rule"] = "mean" if any(len(item.scores) > 1 for item in items) else None
    return Run(
        items,
        conditions,
        fields.get("accuracy"),
        claimed_items=fields.get("total_questions"),
        judge_repeats=True,
    )


def _read_hms(reading: Reading) -> Run:
    def read(row: Row) -> Item:
        answers = [text(response) for response in model.sequence(row["responses"], "responses")]
        scores = [
            score
            for value in model.sequence(row.get("judge") or [], "judge")
            for score in verdict(value)
        ]
        if scores and len(scores) != len(answers):
            raise Fault(
                "pass_missing",
                f"The row has {len(answers)} responses and {len(scores)} verdicts. Judge each.",
            )
        return Item(f"{text(row['sample_id'])}_q{text(row['qa_index'])}", answers, scores)

    return Run(reading.items(reading.document.rows, read))


def measure(run: Run, questions: dict[str, Question], place: Place) -> Metrics:
    def groups_of(item: Item) -> list[str]:
        return [questions[item.id]["group"].replace("-", "_")] + ["held_out"] * questions[item.id][
            "held_out"
        ]

    metrics: Metrics = dict(model.rate_by(run.items, groups_of))
    if any(item.answers for item in run.items):
        for name, compare in (("f1", overlap.mem0_f1), ("bleu1", overlap.bleu1)):
            overlaps = [
                Item(
                    item.id,
                    scores=[
                        compare(given, questions[item.id]["gold"][0])
                        for given in item.answers or [""]
                    ],
                )
                for item in run.items
            ]
            metrics[name] = model.percent(map(model.score_of, overlaps))
            metrics |= {
                f"{name}_{group}": rate
                for group, rate in model.rate_by(overlaps, groups_of).items()
            }
    run.conditions["reruns"] = "some questions" if run.merged else None
    return metrics


ENGINE = QuestionSet(
    read_questions,
    (
        _by_conversation(r"([0-9]{1,4})", "response", "llm_score", "Mem0 paper harness"),
        _by_conversation(r"locomo_\w*user_([0-9]{1,4})", "answer", "grade", "Zep"),
        layouts.MEM0,
        Layout(
            "repeated judgments",
            lambda doc: isinstance(doc.fields.get("detailed_results"), dict),
            _read_repeated,
        ),
        Layout("HMS", lambda document: document.has_rows_with("sample_id", "qa_index"), _read_hms),
        layouts.AMB,
        layouts.PLAIN,
    ),
    measure,
    id_hint="Ids read like conv-26_q3: the sample_id, then the position in its qa list, from 0.",
)
