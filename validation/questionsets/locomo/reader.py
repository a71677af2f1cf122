"""This module scores LoCoMo as Mem0's paper does: over categories 1 to 4, with equal weights."""

from collections.abc import Callable

from validation.benchmark import Index
from validation.findings import Place
from validation.questionsets import field_names, layouts
from validation.questionsets.engine import QuestionSet
from validation.questionsets.index import IndexEntry, by_id, index_entry
from validation.questionsets.locomo.evidence import UNITS, evidence_of, turns_of
from validation.questionsets.locomo.overlap import bleu1, mem0_f1
from validation.questionsets.rates import Metrics, percent, rate_by, score_of
from validation.questionsets.release import QuestionFiles
from validation.questionsets.run import Item, Run
from validation.questionsets.values import Row, as_score, folded

# Categories go by the dataset's numbers, since papers and harnesses disagree on the names.
CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
TUNING_SPLIT = ("conv-26", "conv-30", "conv-41")


def read_questions(files: QuestionFiles) -> Index:
    """Return the index, whose `conversations` lists [id, wording, is scored] for each question."""
    _, document = files[0]
    scored = []
    unscored = []
    aliases = {}
    conversations = []
    for position, conversation in enumerate(document.rows):
        name = conversation["sample_id"]
        held_out = name not in TUNING_SPLIT
        turns = turns_of(conversation)
        listed = []
        for number, row in enumerate(conversation["qa"]):
            key = f"{name}_q{number}"
            aliases[f"conv{position}_q{number}"] = key
            aliases[f"locomo_{position}_qa{number}"] = key
            category = CATEGORIES.get(row["category"])
            listed.append([key, folded(str(row["question"])), bool(category)])
            if category:
                entry = index_entry(row["question"], [row["answer"]], category, held_out=held_out)
                if turns and "evidence" in row:
                    entry["evidence"] = evidence_of(row["evidence"], turns)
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
    metrics["adversarial"] = percent(score for score in run.left_out if score is not None)
    if run.merged:
        run.conditions["reruns"] = "some questions"
    return metrics


def _rescored(item: Item, question: IndexEntry, compare: Callable[[str, str], float]) -> Item:
    answers = item.answers or [""]
    return Item(item.id, scores=[compare(given, question["gold"][0]) for given in answers])


def _says_category_5(row: Row) -> bool:
    """Return whether a row says that its question is in category 5, the adversarial one."""
    for path, value in row.items():
        words = field_names.words(path)
        if "adversarial" in words and value and as_score(value) != 0:
            return True
        is_category = not {"category", "cat", "type"}.isdisjoint(words)
        if is_category and str(value).lower() in ("5", "adversarial"):
            return True
    return False


ENGINE = QuestionSet(
    read_questions,
    (layouts.MEM0,),
    measure,
    id_hint="Ids read like conv-26_q3: the sample_id, then the position in its qa list, from 0.",
    by_content=True,
    says_unscored=_says_category_5,
    evidence_units=UNITS,
    retrieval_key="locomo-retrieval",
)
