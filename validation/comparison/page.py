"""This module writes a comparison as HTML, which static/leaderboard/comparison.css styles.

The site puts these sections in its own page, and `memboard compare` puts them in a file. They are
built without a template engine, since that command does not load Django. Every text passes through
`_tag`, which escapes whatever is not already `Html`.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from html import escape

from validation.comparison.answer import GROUPS_CAUTION, usage_lines, usage_of
from validation.comparison.conditions import DifferingCondition
from validation.comparison.pairing import Pair, Pairing, Scored, Side
from validation.report import Line
from validation.statistics import Difference

_AXIS_STEP = 5  # A forest plot reaches to a multiple of this many points on each side of zero.
_QUESTION_LABELS = ("Question", "Request", "Gold")
_OUTCOMES = {0.0: "wrong", 1.0: "right"}


class Html(str):
    """This is text that is markup already. Django's templates do not escape it either."""

    def __html__(self) -> str:
        return self

    def __str__(self) -> "Html":
        return self


def _tag(name: str, *content: str, **attributes: object) -> Html:
    """Write an element. The attribute `css` stands for `class`, and an underscore for a hyphen."""
    start = name
    for key, value in attributes.items():
        written = "class" if key == "css" else key.replace("_", "-")
        start += f' {written}="{escape(str(value))}"'
    return Html(f"<{start}>{_joined(content)}</{name}>")


def _joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def _signed(points: float) -> str:
    return f"{points:+.1f}".replace("-", "−")


def plot_reach(differences: Iterable[Difference]) -> int:
    """Return how many points a forest plot must show on each side of zero."""
    furthest = max((max(-each.low, each.high) for each in differences), default=0)
    return _AXIS_STEP * math.floor(furthest / _AXIS_STEP + 1)


def plot_line(difference: Difference, reach: int) -> Html:
    """Draw one line of a forest plot. Its dot is filled if the gap is more than noise."""
    ends = (difference.low, difference.points, difference.high)
    low, centre, high = (f"{50 + 50 * points / reach:.1f}%" for points in ends)
    dot = "filled" if difference.is_significant else "open"
    return _tag(
        "svg",
        _tag("line", css="zero", x1="50%", x2="50%", y1=0, y2="100%"),
        _tag("line", x1=low, x2=high, y1="50%", y2="50%"),
        _tag("circle", css=dot, cx=centre, cy="50%", r=4.5),
        css="forest",
        aria_hidden="true",
    )


def groups_section(pairing: Pairing) -> Html:
    if len(pairing.groups) < 2:
        return Html()
    reach = plot_reach(group.difference for group in pairing.groups)
    behind = _tag("span", f"← {reach} points worse")
    ahead = _tag("span", f"{reach} points better →")
    lines = [_tag("li", _tag("p", behind, ahead, css="axis"), aria_hidden="true")]
    for group in pairing.groups:
        gap = group.difference
        scores = f"{group.score:.1f}% against {group.baseline_score:.1f}%"
        about = _tag("small", f"{scores}, on {pairing.counted(group.questions)}")
        interval = f" ({_signed(gap.low)} to {_signed(gap.high)}), {group.finding}"
        figures = _tag("p", _tag("b", _signed(gap.points)), interval)
        label = pairing.benchmark.label_of_group(group.name)
        name = _tag("div", _tag("p", _tag("b", label)), _tag("p", about))
        lines.append(_tag("li", name, _tag("div", plot_line(gap, reach), figures, css="gap")))
    return _tag(
        "section",
        _tag("h2", f"By {pairing.benchmark.group_noun}"),
        _tag(
            "p",
            f"Each line shows the score of {pairing.run.name} minus that of "
            f"{pairing.baseline.name}. {GROUPS_CAUTION}",
        ),
        _tag("ul", *lines, css="forest-plot"),
    )


def failures_section(pairing: Pairing) -> Html:
    lines = [[kind, f"{ours:,}", f"{theirs:,}"] for kind, ours, theirs in pairing.failures]
    return _table_section("Kinds of failure", pairing, lines)


def _table_section(title: str, pairing: Pairing, lines: list[list[str]]) -> Html:
    if not lines:
        return Html()
    names = [_tag("th", side.name, scope="col") for side in (pairing.run, pairing.baseline)]
    rows = []
    for label, *cells in lines:
        values = [_tag("td", cell) for cell in cells]
        rows.append(_tag("tr", _tag("th", label, scope="row"), *values))
    head = _tag("thead", _tag("tr", _tag("td"), *names))
    return _tag("section", _tag("h2", title), _tag("table", head, _tag("tbody", *rows), css="both"))


def changes_section(
    pairing: Pairing, shown: Sequence[Pair], address_of: Callable[[str], str] | None = None
) -> Html:
    """Show these changed questions with both answers. `address_of` links a question's id."""
    counts = (
        f"{pairing.run.name} does worse on {pairing.counted(len(pairing.regressed))}, "
        f"and better on {len(pairing.improved):,}."
    )
    changes = [_change(pairing, pair, address_of) for pair in shown]
    title = _tag("h2", f"The {pairing.benchmark.item_noun}s that changed", id="changes")
    return _tag("section", title, _tag("p", counts), *changes)


def _change(pairing: Pairing, pair: Pair, address_of: Callable[[str], str] | None) -> Html:
    key = pair.run.id
    direction = "worse" if pair.run.score < pair.baseline.score else "better"
    heading = _tag(
        "h3",
        _tag("a", key, href=address_of(key)) if address_of else key,
        " ",
        _tag("span", direction, css=direction),
        " ",
        _tag("small", pairing.benchmark.label_of_group(pair.run.group)),
    )
    lines = [*pairing.run.evidence.get(key, []), *pairing.baseline.evidence.get(key, [])]
    # Both sides may have the question, and one may call it a request.
    question = {line.label == "Gold": line for line in lines if line.label in _QUESTION_LABELS}
    sides = (_side(pairing.run, pair.run), _side(pairing.baseline, pair.baseline))
    answers = _tag("div", *sides, css="answers")
    return _tag("article", heading, _lines(question.values()), answers, css="change")


def _side(side: Side, item: Scored) -> Html:
    outcome = _OUTCOMES.get(item.score, f"{item.score:.2f} of 1")
    heading = _tag("h4", f"{side.name}: {outcome} ", _tag("small", item.failure))
    own = [line for line in side.evidence.get(item.id, []) if line.label not in _QUESTION_LABELS]
    missing = _tag("p", _tag("small", "This run's answer is not available."))
    return _tag("div", heading, _lines(own) if own else missing)


def _lines(lines: Iterable[Line]) -> Html:
    entries = []
    for line in lines:
        words = ("wrong", "right") if line.label == "Answer" else ("fails", "holds")
        mark = "" if line.passed is None else f", {words[line.passed]}"
        css = "worse" if line.passed is False else "label"
        entries += [_tag("dt", line.label + mark, css=css), _tag("dd", line.text)]
    return _tag("dl", *entries) if entries else Html()


def whole_page(pairing: Pairing, differing: list[DifferingCondition], styles: str) -> str:
    """Return a page that needs no other file, and in which no script can run."""
    gap = pairing.difference
    title = f"{pairing.run.name} against {pairing.baseline.name}"
    figures = (
        f"The difference is {gap.points:+.2f} points, with a 95% interval of {gap.low:+.2f} to "
        f"{gap.high:+.2f} (p = {gap.p_value:.3g}), on {pairing.counted(len(pairing.pairs))}."
    )
    scores = [f"{side.summary['score']:.2f}%" for side in (pairing.run, pairing.baseline)]
    totals = [[pairing.benchmark.score_label, *scores], *usage_lines(usage_of(pairing))]
    body = _tag(
        "main",
        _tag("p", pairing.benchmark.name, css="crumbs"),
        _tag("h1", title),
        _tag("p", pairing.sentence, css="verdict"),
        _tag("p", f"{figures} {pairing.about_identical}"),
        *(_tag("p", f"The runs differ in {condition}.", css="notice") for condition in differing),
        groups_section(pairing),
        _table_section("The two runs, each on all of its own questions", pairing, totals),
        failures_section(pairing),
        changes_section(pairing, [*pairing.regressed, *pairing.improved]),
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="robots" content="noindex">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"{_tag('title', title)}<style>{styles}</style></head>\n<body>{body}</body></html>\n"
    )
