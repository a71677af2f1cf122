"""Store a result's outcomes, and read them by result, by question, or one at a time."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import QuerySet
from django.db.models.functions import Substr

from leaderboard.models import EvidenceBlock, Item, Outcomes, Question, Release, Result
from leaderboard.models.outcomes import FIRST_MARK, NOT_ASKED, QUESTIONS_PER_BLOCK
from validation.report import ItemOutcome, Line

RUNS_OWN_LINES = ("Answer", "Call")
QUESTION_LINES = ("Question", "Request")


@dataclass(frozen=True)
class ItemEvidence:
    item: Item
    lines: list[Line]
    following: Item | None  # the next item that also passed, or that failed in the same way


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
    """Return the result's items. A published row without evidence has none."""
    outcomes = Outcomes.objects.filter(result=result).select_related("result__release").first()
    return outcomes.items if outcomes else []


def covering(question: Question) -> QuerySet:
    """Return the outcomes that include the question, each annotated with its `mark` for it."""
    outcomes = Outcomes.objects.filter(result__release=question.release_id)
    marked = outcomes.annotate(mark=Substr("marks", question.position + 1, 1))
    return marked.exclude(mark__in=("", NOT_ASKED))


def outcomes_on(question: Question) -> dict[str, Item]:
    """Map each result's id to its item for the question. The caller decides who sees which."""
    asked = covering(question)
    return {
        result_id: Item(question.key, question.group, *kinds[ord(mark) - FIRST_MARK])
        for result_id, mark, kinds in asked.values_list("result", "mark", "kinds")
    }


def evidence_for(result: Result, item_id: str) -> ItemEvidence | None:
    """Return an item's evidence, or None if there is no such item. The caller checks access."""
    items = iter(items_of(result))
    item = next((item for item in items if item.id == item_id), None)
    if item is None:
        return None
    following = next((later for later in items if later.failure == item.failure), None)
    position = result.release.questions.get(key=item_id).position
    block = result.evidence_blocks.get(number=position // QUESTIONS_PER_BLOCK)
    return ItemEvidence(item, _disclosed(block.read()[item_id], result.release), following)


def evidence_of(result: Result, item_ids: list[str]) -> dict[str, list[Line]]:
    """Return these items' whole evidence. It includes the gold, so it is for maintainers only."""
    positions = result.release.questions.filter(key__in=item_ids).values_list("position", flat=True)
    numbers = {position // QUESTIONS_PER_BLOCK for position in positions}
    stored: dict[str, list[Line]] = {}
    for block in result.evidence_blocks.filter(number__in=numbers):
        stored |= block.read()
    return {key: stored[key] for key in item_ids if key in stored}


def disclosed_evidence(result: Result) -> dict[str, list[Line]]:
    """Return the evidence for each of a result's questions. The caller checks access."""
    evidence: dict[str, list[Line]] = {}
    for block in result.evidence_blocks.all():
        evidence |= {key: _disclosed(lines, result.release) for key, lines in block.read().items()}
    return evidence


def disclosed_questions(release: Release) -> dict[str, list[Line]]:
    """Return each question's text and gold as evidence, as far as the release makes them public."""
    if not release.shows_questions:
        return {}
    evidence = {}
    for key, text, gold in release.questions.values_list("key", "text", "gold"):
        evidence[key] = [Line("Question", text)]
        if gold and release.shows_gold:
            evidence[key].append(Line("Gold", gold))
    return evidence


def answers_to(question: Question, results: list[Result]) -> dict[str, list[Line]]:
    """Map each result's id to its answer to the question. The caller decides who sees which."""
    number = question.position // QUESTIONS_PER_BLOCK
    blocks = EvidenceBlock.objects.filter(
        result__in=results, result__release=question.release_id, number=number
    )
    return {
        block.result_id: _only(RUNS_OWN_LINES, block.read().get(question.key, []))
        for block in blocks
    }


def _disclosed(lines: list[Line], release: Release) -> list[Line]:
    """Keep only the safe lines if the gold is private, since a check or a judge may quote it."""
    if not release.guards_gold:
        return lines
    question_lines = QUESTION_LINES if release.shows_questions else ()
    return _only(RUNS_OWN_LINES + question_lines, lines)


def _only(labels: tuple[str, ...], lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.label in labels]
