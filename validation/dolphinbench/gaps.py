"""This module reports what a run lacks: as problems if it is finished, and as notes if partial."""

from collections import Counter

from validation.benchmark import SUBSET_KEY
from validation.dolphinbench.document import COST, Document
from validation.dolphinbench.execution import Execution
from validation.dolphinbench.ingestion import Ingestion
from validation.findings import Place, choice_of
from validation.text import SUBSET_AFTER, subset_name


def read_finished(ingestion: Ingestion, tests: Execution) -> None:
    """Read a finished run. If its only problems are gaps, offer to take it as a partial run."""
    problems = tests.findings.problems
    gaps = 0
    for document in (ingestion, tests):
        document.read()
        before = problems.added
        document.report_gaps()
        gaps += problems.added - before
    if tests.count and 0 < gaps == problems.added:
        choice = choice_of("partial", {"yes": [_share(ingestion), _share(tests)]})
        tests.findings.choices.append(choice)


def read_partial(ingestion: Ingestion, tests: Execution, whole: Place) -> None:
    ingestion.read()
    tests.read()
    if not ingestion.count and not tests.count:
        ingestion.report_gaps()
    elif not (_is_finished(ingestion) and _is_finished(tests)):
        _note(ingestion)
        _note(tests)
        whole.note("subset", "The run is not finished, so it never ranks with full runs.")


def conditions(ingestion: Ingestion, tests: Execution) -> dict[str, list[str]]:
    if _is_finished(ingestion) and _is_finished(tests):
        return {}
    ids = [outcome.id for outcome in tests.outcomes.values()]
    subset = subset_name(ids, tests.total, "test")
    if ingestion.missing():
        subset += SUBSET_AFTER + _share(ingestion)
    return {SUBSET_KEY: [subset]}


def _is_finished(document: Document) -> bool:
    return document.count == document.total and COST in document.head


def _share(document: Document) -> str:
    return f"{document.count:,} of {document.total:,} {document.noun}s"


def _note(document: Document) -> None:
    if missing := document.missing():
        counts = Counter(persona for persona, _ in missing)
        first = dict(reversed(missing))
        lacking = "; ".join(
            f"{count:,} of {persona}'s, first {first[persona]}" for persona, count in counts.items()
        )
        message = f"The run has {_share(document)}. Still missing: {lacking}."
        document.place_of(document.noun).note(f"{document.noun}s_to_come", message)
    if COST not in document.head:
        message = "This phase's cost is not there yet, so the run has no total cost."
        document.place_of(COST).note("cost_to_come", message, document.file)
