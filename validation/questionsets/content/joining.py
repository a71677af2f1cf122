"""This module joins the parts of a run, and its files of answers, into one item per question."""

from collections import defaultdict
from dataclasses import replace

from validation.findings import Fault, Findings, Place
from validation.questionsets.content.parts import Part
from validation.questionsets.content.runs import MOST_RUNS, agree
from validation.questionsets.coverage import check_passes
from validation.questionsets.nearness import Nearness, nearness
from validation.questionsets.passes import join_passes
from validation.questionsets.run import JUDGES_FILE, Item
from validation.questionsets.values import Row

# Each answer is compared with each verdict on its question. Thirty systems make about this many.
MOST_PAIRS = 1_500_000


def join(parts: list[Part], findings: Findings) -> list[Item]:
    """Return the run's items. Rows that contradict earlier ones come last, to be reported."""
    has_passes = _has_passes(parts)
    numbers = sorted({part.pass_number for part in parts})
    if has_passes:
        check_passes(len(numbers), findings.limits)
    positions = {number: position for position, number in enumerate(numbers, 1)}
    passes: dict[str, dict[int, Item]] = defaultdict(dict)
    repeated = []
    latest: dict[tuple[str, int], Item] = {}  # This has the last row to contradict an earlier one.
    for part in parts:
        position = positions[part.pass_number] if has_passes else 1
        for item in part.items:
            earlier = passes[item.id].setdefault(position, item)
            if earlier is item or not item.scores:
                continue
            if earlier.scores and not agree(item, latest.get((item.id, position), earlier)):
                repeated.append(replace(item, pass_index=position - 1))
                latest[item.id, position] = item
            elif (item.id, position) in latest:
                continue
            elif not earlier.scores or _length(item) > _length(earlier):
                passes[item.id][position] = item
    return [*join_passes(passes, findings), *repeated]


def _has_passes(parts: list[Part]) -> bool:
    """Return whether numbered parts are passes, which they are if they share a question."""
    if len({part.pass_number for part in parts}) == 1:
        return False
    first: dict[str, tuple[int, ...]] = {}
    for part in parts:
        for key in part.judged:
            if first.setdefault(key, part.pass_number) != part.pass_number:
                return True
    return False


def _length(item: Item) -> int:
    return sum(map(len, item.answers))


def add_answers(run: list[Part], everything: list[Part], place: Place) -> list[Part]:
    """Copy missing answers from the nearest unjudged parts, and return the parts that were used."""
    lacking = {id(part) for part in run if not part.roles.answer}
    if not lacking:
        return []
    owners: dict[str, list[Part]] = defaultdict(list)  # These parts judge each question.
    for part in everything:
        for key in part.judged:
            owners[key].append(part)
    offers: dict[tuple[int, str], list[tuple[Nearness, Item, Part]]] = defaultdict(list)
    sources = [part for part in everything if part.roles.answer and not part.has_verdicts]
    _check_pairs(sources, owners)
    for source in sources:
        for item, part, distance in _nearest_owners(source, owners):
            if id(part) in lacking:
                offers[id(part), item.id].append((distance, item, source))
    used = {}
    for part in run:
        for key, item in part.judged.items():
            if offered := offers.get((id(part), key)):
                best = max(distance for distance, _, _ in offered)
                tied = [(given, source) for distance, given, source in offered if distance == best]
                given, source = tied[0]
                if all(agree(given, replace(other, scores=given.scores)) for other, _ in tied[1:]):
                    item.answers = given.answers
                    item.rows = [_with_judges_fields(given, item)]
                    used[id(source)] = source
                else:
                    message = "Several files could hold this run's answers, so none was read."
                    place.note("answers_unclear", f"{message} Give each run a folder of its own.")
    return list(used.values())


def _with_judges_fields(answered: Item, judged: Item) -> Row:
    """Return one row for both files, in which the judge's usage cannot pass for the answer's."""
    judges = {JUDGES_FILE + path: value for path, value in judged.rows[0].items()}
    return answered.rows[0] | judges


def _check_pairs(sources: list[Part], owners: dict[str, list[Part]]) -> None:
    counts = [len(owners.get(item.id, ())) for source in sources for item in source.items]
    if sum(counts) > MOST_PAIRS or max(counts, default=0) > MOST_RUNS:
        raise Fault(
            "limit_records",
            "The file has too many lists of answers and of verdicts to pair them. Send one run.",
        )


def _nearest_owners(
    source: Part, owners: dict[str, list[Part]]
) -> list[tuple[Item, Part, Nearness]]:
    """Pair each answer with the nearest parts that judge its question, and their nearness."""
    distances: dict[int, Nearness] = {}
    found = []
    for item in source.items:
        rivals = owners.get(item.id, []) if item.answers else []
        for part in rivals:
            if id(part) not in distances:
                distances[id(part)] = nearness(_path(source), _path(part))
        best = max((distances[id(part)] for part in rivals), default=(0, 0))
        found += [(item, part, best) for part in rivals if distances[id(part)] == best]
    return found


def _path(part: Part) -> str:
    return "/".join((part.file_name, *part.inner_label))
