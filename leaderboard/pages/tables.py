"""Export a cohort's table as LaTeX or Markdown, with the caveats that belong beside it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.http import Http404, HttpRequest, HttpResponse

from leaderboard.board.filters import Filters
from leaderboard.board.sections import Section
from leaderboard.board.selection import Selection
from leaderboard.cohorts.ranking import Row, rows_for
from leaderboard.models import Cohort
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.citation import TEX_ESCAPES
from leaderboard.site import current_site
from validation import markdown

MOST_ROWS = 1000
UNKNOWN = "–"
TEX_WIDTHS = {"Memory system": 0.24, "Standing": 0.14}  # shares of the page, at which text wraps


@dataclass(frozen=True)
class Table:
    caption: str
    headings: list[str]
    lines: list[list[str]]
    notes: list[str]

    def is_text(self, column: int) -> bool:
        return column in (1, len(self.headings) - 1)


@dataclass(frozen=True)
class _Markup:
    """Holds a format's ways to escape the site's own words, and a name that a user gave."""

    words: Callable[[str], str]
    name: Callable[[str], str]


@cached_by_revision
def cohort_table(request: HttpRequest, benchmark: str, key: str, ending: str) -> HttpResponse:
    cohort = Cohort.objects.with_rows().filter(pk=key, release__benchmark=benchmark).first()
    if cohort is None:
        raise Http404("No cohort has this address. It may have been joined with another.")
    url = request.build_absolute_uri(cohort.get_absolute_url())
    if ending == "tex":
        text = _as_latex(_table(cohort, url, _Markup(_tex, _tex)))
    else:
        text = _as_markdown(_table(cohort, url, _Markup(markdown.escaped, markdown.code)))
    headers = {"Content-Disposition": f'attachment; filename="{benchmark}-{key}.{ending}"'}
    return HttpResponse(text, "text/plain; charset=utf-8", headers=headers)


def _table(cohort: Cohort, url: str, markup: _Markup) -> Table:
    """Build the table, with everything except the headings already escaped for the format."""
    release = cohort.release
    selection = Selection(release.benchmark, Filters(release=release.name, cohort=cohort.pk))
    results = selection.in_cohort_order()
    rows = rows_for(release.spec, list(results[:MOST_ROWS]))
    section = Section(cohort, rows, results.count())
    labels = [metric.label for metric in section.metrics]
    title = markup.words(f"{release.spec.name}, release {release.name}")
    closing_notes = [release.spec.coverage, f"Source: {current_site().name}, {url}"]
    return Table(
        caption=f"{title}, under {markup.name(cohort.label)}. "
        f"{markup.words(release.spec.score_label)}, in percent.",
        headings=["Rank", "Memory system", "Score", "95% interval", *labels, "Standing"],
        lines=[_cells(row, section, markup) for row in rows],
        notes=[*_notes(section, markup), *map(markup.words, closing_notes)],
    )


def _cells(row: Row, section: Section, markup: _Markup) -> list[str]:
    result = row.result
    low, high = result.interval
    figures = [result.metrics.get(metric.key) for metric in section.metrics]
    return [
        str(row.rank or UNKNOWN),
        markup.name(row.name),
        f"{result.score:.1f}",
        f"{low:.1f} to {high:.1f}",
        *(UNKNOWN if figure is None else f"{figure:.1f}" for figure in figures),
        markup.words(row.standing.marks),
    ]


def _notes(section: Section, markup: _Markup) -> list[str]:
    notes = ["Ranks hold only within this table. Rows whose intervals overlap may not differ."]
    if section.total > len(section.rows):
        notes.append(f"These are the first {len(section.rows):,} of {section.total:,} rows.")
    for row in section.rows:
        name = markup.name(row.name)
        notes.append(markup.words(f"{row.result.trust.capitalize()}: {row.result.trust_meaning}"))
        if row.standing.why_unranked:
            notes.append(f"No rank for {name}: {markup.words(row.standing.why_unranked)}")
        for caveat in row.standing.caveats:
            label = markup.words(caveat.label.capitalize())
            if caveat.key in ("noted", "renamed"):  # these quote somebody's own words
                notes.append(f"{label} ({name}): {markup.name(caveat.meaning)}")
            else:
                notes.append(f"{label}: {markup.words(caveat.meaning)}")
    return list(dict.fromkeys(notes))


def _as_markdown(table: Table) -> str:
    rule = ["---" if table.is_text(column) else "--:" for column in range(len(table.headings))]
    parts = [
        table.caption,
        "",
        markdown.table_line(table.headings),
        *map(markdown.table_row, [rule, *table.lines]),
        "",
        *(f"- {note}" for note in table.notes),
    ]
    return "\n".join(parts) + "\n"


def _as_latex(table: Table) -> str:
    """Write the table in LaTeX that needs no extra package."""

    columns = "".join(
        rf"p{{{TEX_WIDTHS[heading]}\textwidth}}" if table.is_text(at) else "r"
        for at, heading in enumerate(table.headings)
    )
    parts = [
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{table.caption}}}",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\hline",
        _tex_line(table, map(_stacked, table.headings)),
        r"\hline",
        *(_tex_line(table, cells) for cells in table.lines),
        r"\hline",
        r"\end{tabular}",
        r"\par\smallskip\raggedright\footnotesize",
        *(rf"{note}\par" for note in table.notes),
        r"\end{table*}",
    ]
    return "\n".join(parts) + "\n"


def _tex(text: str) -> str:
    return " ".join(text.split()).translate(TEX_ESCAPES)


def _stacked(heading: str) -> str:
    """Put each word of a heading on its own line, to keep the column narrow."""
    words = r"\\{}".join(_tex(heading).split())
    return rf"\shortstack[l]{{{words}}}"


def _tex_line(table: Table, cells: Iterable[str]) -> str:
    aligned = [
        rf"\raggedright {cell}" if table.is_text(at) else cell for at, cell in enumerate(cells)
    ]
    return " & ".join(aligned) + r" \tabularnewline"
