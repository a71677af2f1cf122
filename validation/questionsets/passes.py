from dataclasses import replace

from validation.findings import Findings
from validation.questionsets.coverage import check_passes
from validation.questionsets.rates import mean
from validation.questionsets.run import Item
from validation.text import listing, printable


def join_passes(passes: dict[str, dict[int, Item]], findings: Findings) -> list[Item]:
    """Return one item per question. `passes` is keyed by question, and then by pass number."""
    every_pass = sorted(set().union(*passes.values()))
    check_passes(len(every_pass), findings.limits)
    for key, own in passes.items():
        is_blank = not any(one.scores or one.answers for one in own.values())
        if len(own) != len(every_pass) and not is_blank:
            findings.at(f"questions/{printable(key, 80)}").problem(
                "pass_missing",
                f"It is in pass {listing(sorted(own))} of {listing(every_pass)}; "
                "every pass needs every question. Add the rest.",
            )
    return [rejoined([own[number] for number in sorted(own)]) for own in passes.values()]


def rejoined(passes: list[Item]) -> Item:
    """Make one item of a question's rows, which are in the order of their passes."""
    if len(passes) == 1:
        return passes[0]
    answers = [given for item in passes for given in item.answers]
    scores = [score for item in passes for score in item.scores]
    if not all(item.scores for item in passes):
        scores = []  # A question that is unjudged in one pass counts as unjudged.
    extra = {**passes[0].extra, "passes": [item.extra for item in passes]}
    joined = replace(passes[0], answers=answers, scores=scores, reason="", extra=extra)
    joined.passes = passes
    joined.rows = [row for item in passes for row in item.rows]
    unscored = (item.unscored_verdict for item in passes)
    joined.unscored_verdict = mean(verdict for verdict in unscored if verdict is not None)
    return joined
