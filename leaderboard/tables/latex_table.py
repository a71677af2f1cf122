"""Write a board's table as LaTeX that fits an article's page and needs no package.

Columns that do not fit beside each other go into further panels below, each of which repeats the
names. The type shrinks until all of that fits one page. A table that is still too long goes on in
further floats, so no row or note is lost. Every length here is in points, unless it says ems.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby, product
from string import ascii_lowercase
from typing import NamedTuple

from django.utils.text import capfirst

from leaderboard.tables.content import METRIC, UNKNOWN, BoardTable, Note, TableRow
from leaderboard.tables.latex_text import WIDEST_PIECE, Text, measured, superscript, tex_of
from leaderboard.tables.notes import caption_of, notes_on_rows, notes_on_table, origin_of
from validation.text import printable

# The article class has the smallest page that papers use. These are its text's width and height.
_PAGE_WIDTH = 345
_PAGE_HEIGHT = 540
_GAP = 5  # This is the least space between two columns.
_CAPTION_EM = 11
_CAPTION_LEADING = 14.5
_CAPTION_SKIPS = 24
_PANEL_SKIPS = 12
_RAISED = 0.8  # A superscript or an accent may make a row this much taller.
_FLOATS_AT_ONCE = 10  # LaTeX stops with an error if too many floats wait for a page.
# This is the width of an em in each size. Computer Modern is wider, for its size, when small.
_EMS = {8: 8.6, 7: 8.1, 6: 7.6}
# These widths are in ems. A longer text is shortened, so that none can fill a page.
_LONGEST_NAME = 70
_LONGEST_HEADING = 30
_LONGEST_LABEL = 140
_LONGEST_NOTE = 500
_ROUNDING = 0.001
_SHORT_HEADING = 4.2  # A heading up to this width stays on one line.
_WIDEST_NAME_COLUMN = 26
_UNKNOWN = measured(UNKNOWN)
_MISSING_CHARACTERS = "A code such as [U+8BB0] stands for a character that pdflatex cannot set."


class _Style(NamedTuple):
    size: int
    room_for_names: float  # Names that are wider than this many ems may have to wrap.

    @property
    def em(self) -> float:
        return _EMS[self.size]

    @property
    def command(self) -> str:
        return rf"\fontsize{{{self.size}}}{{{self.leading}}}\selectfont"

    @property
    def leading(self) -> float:
        return self.size * 1.25

    def height(self, lines: int) -> float:
        return lines * self.leading + _RAISED


_STYLES = [_Style(size, room) for size in _EMS for room in (13, WIDEST_PIECE)]


class _Column(NamedTuple):
    heading: list[Text]  # These are its lines.
    cells: list[Text]
    ems: float

    def width(self, style: _Style) -> float:
        return self.ems * style.em + _GAP


class _Block(NamedTuple):
    """A block is a row, a note or the head of a panel. A page can end only between blocks."""

    tex: str
    height: float
    head: "_Block | None" = None  # A row has its panel's head, which opens the tabular.


@dataclass(frozen=True)
class _Content:
    """Holds the table's escaped text, which is the same in every size of type."""

    ranks: list[_Column]  # This holds one column, or none in a table without ranks.
    names: list[Text]
    lettered_names: list[Text]  # Each ends with the letters of its notes, for the first panel.
    name_width: float  # in ems
    figures: list[_Column]
    paragraphs: list[Text]  # These hold the notes.


def as_latex(table: BoardTable, url: str) -> str:
    content = _content(table, url)
    caption = caption_of(table, _shortened, _shortened)
    plain_caption = measured(caption_of(table, str, str)).cut(2 * _LONGEST_LABEL)
    caption_lines = len(plain_caption.lines(_PAGE_WIDTH / _CAPTION_EM - 4))
    room = _PAGE_HEIGHT - _CAPTION_SKIPS - caption_lines * _CAPTION_LEADING
    layouts = {style: _pages(_blocks(content, style), room) for style in _STYLES}

    def drawbacks(style: _Style) -> tuple[bool, bool, int, int]:
        """Use the smallest type only if it alone brings the table onto one page."""
        pages = len(layouts[style])
        return pages > 1, style.size == min(_EMS), pages, len(_panels(content, style))

    style = min(_STYLES, key=drawbacks)
    title = tex_of(f"{table.edition.benchmark}, release {table.edition.release}")
    lines = [f"% {url}", *_comments(table)]
    for number, page in enumerate(layouts[style]):
        if number and number % _FLOATS_AT_ONCE == 0:
            lines.append(r"\clearpage")
        heading = rf"\caption[{title}]{{\raggedright {caption}}}"
        if number:
            heading = r"\centerline{\tablename~\thetable, continued}"
        lines += _float(heading, page, style)
    return "\n".join(lines) + "\n"


def _shortened(words: str) -> str:
    return measured(words).cut(_LONGEST_LABEL).tex


def _comments(table: BoardTable) -> list[str]:
    """Give the names that pdflatex cannot set, for an author whose preamble has their fonts."""
    names = [table.label, *(row.name for row in table.rows)]
    unset = dict.fromkeys(" ".join(name.split()) for name in names if measured(name).has_numbers)
    return [f"% This name is written below with Unicode numbers: {printable(it)}" for it in unset]


def _content(table: BoardTable, url: str) -> _Content:
    rows = table.rows
    row_notes, letters = _lettered_notes(rows)
    names = [_name(row) for row in rows]
    lettered = [_name(row).joined_to(superscript(",".join(letters[row.id]))) for row in rows]
    figures = [_column(each.heading, [row.figure(each) for row in rows]) for each in table.columns]
    # A paper describes the benchmark's own metrics in its text, so the notes leave those out.
    others = [column for column in table.columns if not column.key.startswith(METRIC)]
    notes = [_note(note) for note in notes_on_table(replace(table, columns=others))]
    headings = [line for column in figures for line in column.heading]
    written = [*names, *row_notes, *notes, *headings, measured(table.label)]
    if any(text.has_numbers for text in written):
        notes.append(measured(_MISSING_CHARACTERS))
    notes.append(measured(f"{origin_of(table.edition)} {url}").cut(_LONGEST_NOTE))
    ranks = _column("Rank", [str(row.rank or UNKNOWN) for row in rows])
    widest_name = max(WIDEST_PIECE, *(name.width for name in lettered))
    return _Content(
        ranks=[ranks] if table.is_ranked else [],
        names=names,
        lettered_names=lettered,
        name_width=min(widest_name, _WIDEST_NAME_COLUMN),
        figures=figures,
        paragraphs=[*_paragraphs(row_notes), *_paragraphs(notes)],
    )


def _lettered_notes(rows: list[TableRow]) -> tuple[list[Text], dict[str, list[str]]]:
    """Return the notes on rows, and each row's letters. A note on every row needs no letter."""
    notes = []
    letters = defaultdict(list)
    alphabet = _alphabet()
    for note, carriers in notes_on_rows(rows).items():
        if len(carriers) == len(rows):
            label = f"{note.label} (every row)" if len(rows) > 1 else note.label
            notes.append(_note(replace(note, label=label)))
            continue
        letter = next(alphabet)
        notes.append(superscript(letter).joined_to(_note(note)))
        for row in carriers:
            letters[row.id].append(letter)
    return notes, letters


def _alphabet() -> Iterator[str]:
    """Yield a to z, then aa, ab and so on."""
    for length in count(1):
        yield from map("".join, product(ascii_lowercase, repeat=length))


def _name(row: TableRow) -> Text:
    """What has happened since a snapshot is said in words, as a letter is easy to overlook."""
    since = " ".join(f"({mark.label})" for mark in row.since if row.marks)
    return measured(row.name).cut(_LONGEST_NAME) + measured(since)


def _note(note: Note) -> Text:
    label = f"{capfirst(note.label)}:" if note.label else ""
    text = note.text if note.text.endswith(".") else f"{note.text}."
    return measured(label) + measured(text).cut(_LONGEST_NOTE)


def _paragraphs(notes: list[Text]) -> list[Text]:
    """Run the notes together, which saves lines, in paragraphs that are shorter than a page."""
    paragraphs: list[Text] = []
    for note in notes:
        if paragraphs and paragraphs[-1].width + note.width <= _LONGEST_NOTE:
            paragraphs[-1] += note
        else:
            paragraphs.append(note)
    return paragraphs


def _column(heading: str, figures: list[str]) -> _Column:
    """Wrap the heading, also after a hyphen, to the width of its longest word or figure."""
    cells = [measured(figure) for figure in figures]
    words = measured(heading, widest_word=_SHORT_HEADING).cut(_LONGEST_HEADING)
    width = max(words.widest_piece, *(cell.width for cell in cells))
    if words.width <= _SHORT_HEADING:
        width = max(width, words.width)
    return _Column(words.lines(width + _ROUNDING), cells, width)


def _panels(content: _Content, style: _Style) -> list[list[_Column]]:
    """Divide the columns of figures into groups that each fit beside the ranks and the names."""
    names = min(content.name_width, style.room_for_names) * style.em
    room = _PAGE_WIDTH - names - sum(column.width(style) for column in content.ranks)
    panels = _filled(content.figures, style, room)
    # The least room that needs no further panel spreads the columns most evenly.
    for less_room in range(int(room), 0, -_GAP):
        evener = _filled(content.figures, style, less_room)
        if len(evener) == len(panels):
            panels = evener
    return panels


def _filled(columns: list[_Column], style: _Style, room: float) -> list[list[_Column]]:
    panels: list[list[_Column]] = []
    used = 0.0
    for column in columns:
        used += column.width(style)
        if not panels or used > room:
            panels.append([])
            used = column.width(style)
        panels[-1].append(column)
    return panels


def _blocks(content: _Content, style: _Style) -> list[_Block]:
    blocks = [row for panel in _panels(content, style) for row in _rows(content, panel, style)]
    small = style._replace(size=max(style.size - 1, min(_EMS)))
    for paragraph in content.paragraphs:
        lines = paragraph.lines(_PAGE_WIDTH / small.em)
        tex = rf"{{{small.command} {paragraph.tex}\par}}"
        blocks.append(_Block(tex, small.height(len(lines))))
    return blocks


def _rows(content: _Content, panel: list[_Column], style: _Style) -> list[_Block]:
    taken = sum(column.width(style) for column in (*content.ranks, *panel))
    width = min(content.name_width * style.em, _PAGE_WIDTH - taken)
    # Names that must wrap get all the room that a wider page has.
    must_wrap = width < content.name_width * style.em
    tex_width = rf"\dimexpr\linewidth-{taken:.1f}pt" if must_wrap else f"{width:.1f}pt"
    head = _head(content, panel, style, tex_width)
    rows = []
    is_first = panel[0] is content.figures[0]
    for at, name in enumerate(content.lettered_names if is_first else content.names):
        if not is_first and all(column.cells[at] == _UNKNOWN for column in panel):
            continue
        cells = [
            *(column.cells[at].tex for column in content.ranks),
            rf"\raggedright {name.tex}",
            *(column.cells[at].tex for column in panel),
        ]
        lines = name.lines(width / style.em + _ROUNDING)
        has_commands = "\\" in name.tex
        height = style.height(len(lines)) if has_commands else len(lines) * style.leading
        rows.append(_Block(_line(cells), height, head))
    return rows


def _head(content: _Content, panel: list[_Column], style: _Style, name_width: str) -> _Block:
    columns = f"{'r' * len(content.ranks)}p{{{name_width}}}{'r' * len(panel)}"
    headings = [*map(_stacked, content.ranks), "Memory system", *map(_stacked, panel)]
    lines = [
        rf"\begin{{tabular*}}{{\linewidth}}{{@{{\extracolsep{{\fill}}}}{columns}@{{}}}}",
        r"\hline",
        _line(headings),
        r"\hline",
    ]
    tallest = max(len(column.heading) for column in panel)
    return _Block("\n".join(lines), style.height(tallest) + _PANEL_SKIPS)


def _stacked(column: _Column) -> str:
    lines = r"\\".join(line.tex for line in column.heading)
    if len(column.heading) < 2:
        return lines
    return rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{lines}\end{{tabular}}"


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \tabularnewline"


def _pages(blocks: list[_Block], room: float) -> list[list[_Block]]:
    pages: list[list[_Block]] = [[]]
    used = 0.0
    for block in blocks:
        head_height = block.head.height if block.head else 0
        continues_panel = pages[-1] and pages[-1][-1].head is block.head
        used += block.height + (0 if continues_panel else head_height)
        if used > room and pages[-1]:
            pages.append([])
            used = block.height + head_height
        pages[-1].append(block)
    return pages


def _float(heading: str, page: list[_Block], style: _Style) -> list[str]:
    lines = [
        r"\begin{table*}[tp]",
        heading,
        rf"\smallskip{style.command}",
        rf"\raggedright\frenchspacing\setlength{{\tabcolsep}}{{{_GAP / 2}pt}}",
    ]
    for _, group in groupby(page, lambda block: id(block.head)):
        blocks = list(group)
        texts = [block.tex for block in blocks]
        if head := blocks[0].head:
            texts = [head.tex, *texts, r"\hline", r"\end{tabular*}\par\medskip"]
        lines += texts
    return [*lines, r"\end{table*}"]
