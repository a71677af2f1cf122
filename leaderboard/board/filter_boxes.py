"""List the options of a board's filter boxes. A box keeps its chosen value if no row has it."""

from typing import NamedTuple

from leaderboard.board.sections import harnesses_of, models_of
from leaderboard.board.selection import Selection
from leaderboard.models import Trust
from leaderboard.spelling import spelling_key


class Option(NamedTuple):
    value: str
    label: str
    is_selected: bool


def filter_boxes(selection: Selection) -> dict[str, list[Option]]:
    query = selection.query
    cohorts = list(selection.cohorts.with_rows())
    harnesses = {name: name for name in harnesses_of(cohorts)}
    confirmed = query.confirmed
    if query.wants_confirmed is not None:
        confirmed = "yes" if query.wants_confirmed else "no"
    return {
        "harness": _options(harnesses, selection.canonical("harness")),
        "model": _options(dict(models_of(cohorts)), selection.canonical("model")),
        "trust": _options({trust: trust for trust in Trust.values}, query.trust),
        "confirmed": _options({"yes": "yes", "no": "no"}, confirmed),
        "by": _options({"makers": "its makers", "others": "a third party"}, query.by),
    }


def _options(labels: dict[str, str], asked: str) -> list[Option]:
    options = [
        Option(value, label, spelling_key(value) == spelling_key(asked))
        for value, label in labels.items()
    ]
    if asked and not any(option.is_selected for option in options):
        options.append(Option(asked, asked, is_selected=True))
    return options
