"""Storing a result's outcomes, and reading them by result, by question, or one at a time."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models.functions import Substr

from leaderboard.models import EvidenceBlock, Item, Outcomes, Question, Result
from leaderboard.models.outcomes import FIRST_MARK, NOT_ASKED, QUESTIONS_PER_BLOCK
from validation.report import ItemOutcome, Line


@dataclass(frozen=True)
class ItemEvidence:
    item: Item
    lines: list[Line]
    following: Item | None  # the next that passed too, or that failed in the same way


def store_outcomes(result: Result, outcomes: list[ItemOutcome]) -> None:
    positions = dict(result.release.questions.values_list("key", "position"))
    marks = [NOT_ASKED] * len(positions)
    kinds: dict[tuple[float, str], int] = {}
    evidence: dict[int, dict[str, list[Line]]] = defaultdict(dict)
    for outcome in outcomes:
        position = positions[outcome.id]
        kind = kinds.setdefault((outcome.score, outcome.failure), len(kinds))
        marks[position] = chr(FIRST_MARK + kind)
        evidence[position // QUESTIONS_PER_BLOCK][outcome.id] = outcome.lines
    Outcomes(result=result, marks="".join(marks), kinds=list(kinds)).save()
    blocks = [EvidenceBlock(result=result, number=number) for number in evidence]
    for block in blocks:
        block.write(evidence[block.number])
    result.evidence_blocks.all().delete()
    EvidenceBlock.objects.bulk_create(blocks)


def items_of(result: Result) -> list[Item]:
    """Empty for a published figure."""
    outcomes = Outcomes.objects.filter(result=result).select_related("result__release").first()
    return outcomes.items if outcomes else []


def outcomes_on(question: Question) -> dict[str, Item]:
    """By result, for every result that covers the question. The caller decides who sees which."""
    outcomes = Outcomes.objects.filter(result__release=question.release_id)
    marked = outcomes.annotate(mark=Substr("marks", question.position + 1, 1))
    asked = marked.exclude(mark__in=("", NOT_ASKED))
    return {
        result_id: Item(question.key, question.group, *kinds[ord(mark) - FIRST_MARK])
        for result_id, mark, kinds in asked.values_list("result", "mark", "kinds")
    }


def evidence_for(result: Result, item_id: str) -> ItemEvidence | None:
    """None if the result has no such item. The caller decides who sees it."""
    items = iter(items_of(result))
    item = next((item for item in items if item.id == item_id), None)
    if item is None:
        return None
    following = next((later for later in items if later.failure == item.failure), None)
    position = result.release.questions.get(key=item_id).position
    block = result.evidence_blocks.get(number=position // QUESTIONS_PER_BLOCK)
    return ItemEvidence(item, block.read()[item_id], following)
