"""Write any text as LaTeX that pdflatex sets without a package, and estimate its size.

The LaTeX is plain ASCII. A character that TeX's own fonts lack is written as its Unicode number.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

TEX_ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "{": r"\textbraceleft{}",  # BibTeX counts even escaped braces
        "}": r"\textbraceright{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # Alone, these would join the character or the command before them, or change shape.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "`": r"\`{}",
        '"': r"\texttt{\char34}",
    }
)
WIDEST_PIECE = 8.0  # A word that is wider than this many ems may be broken across lines.

_GREEK = "αβγδεζηθικλμνξπρσςτυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
_GREEK_COMMANDS = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma "
    "varsigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi "
    "Psi Omega"
)
_MATHS = {
    **dict(zip(_GREEK, _GREEK_COMMANDS.split(), strict=True)),
    **{"×": "times", "±": "pm", "·": "cdot", "→": "rightarrow", "←": "leftarrow"},
    **{"≤": "leq", "≥": "geq", "≈": "approx", "∞": "infty"},
}
_LETTERS = dict(
    zip("ßæÆœŒøØłŁı", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"], strict=True)
)
_SYMBOLS = {
    **{symbol: rf"\ensuremath{{\{command}}}" for symbol, command in _MATHS.items()},
    **{letter: rf"{{\{command}}}" for letter, command in _LETTERS.items()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # These are Greek letters.
    **{"“": "{``}", "”": "{''}", "‘": "{`}", "’": "{'}", "–": "{--}", "—": "{---}", "‐": "-"},
    **{"−": r"\ensuremath{-}", "²": r"\textsuperscript{2}", "³": r"\textsuperscript{3}"},
    "…": r"\ldots{}",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327",
        "`'^~=u.\"rHvdc",
        strict=True,
    )
)
# These are widths in ems, rounded up from Computer Modern at 10 points. Most fonts are narrower.
_WIDTHS = {
    character: width
    for width, characters in {
        0.28: "il.,:;'![]|·‘’",
        0.39: "fjrstI()-",
        0.45: "cez",
        0.5: "ago0123456789/*$?–“”",
        0.56: "bdhknpquvxyJS",
        0.84: "m%#",
        1.2: "MW—…→←∞æÆœŒ",
    }.items()
    for character in characters
}
_USUAL_WIDTH = 0.79
_SPACE = 0.34
_BREAKS_AFTER = "/-_,&?"


class _Glyph(NamedTuple):
    tex: str
    width: float
    may_end_line: bool = False
    is_number: bool = False  # If so, it is the Unicode number of a character that TeX lacks.


class _Piece(NamedTuple):
    """A piece is a word, or a part of a long word. A line can end only between pieces."""

    tex: str
    width: float
    starts_word: bool


@dataclass(frozen=True)
class Text:
    """This is a text that has been escaped and measured. Its widths are in ems."""

    pieces: list[_Piece]

    @property
    def tex(self) -> str:
        parts = [
            (" " if piece.starts_word else r"\allowbreak{}") + piece.tex
            for piece in self.pieces[1:]
        ]
        return "".join([piece.tex for piece in self.pieces[:1]] + parts)

    @property
    def width(self) -> float:
        spaces = sum(piece.starts_word for piece in self.pieces[1:])
        return sum(piece.width for piece in self.pieces) + spaces * _SPACE

    @property
    def widest_piece(self) -> float:
        return max((piece.width for piece in self.pieces), default=0)

    @property
    def has_numbers(self) -> bool:
        """Return whether any character is written as its Unicode number."""
        return any("{[}U+" in piece.tex for piece in self.pieces)

    def lines(self, width: float) -> list["Text"]:
        """Break the text into lines. TeX needs no more lines than these."""
        lines: list[list[_Piece]] = []
        used = 0.0
        for piece in self.pieces:
            used += piece.width + (_SPACE if piece.starts_word else 0)
            if not lines or used > width:
                lines.append([])
                used = piece.width
            lines[-1].append(piece)
        return [Text(line) for line in lines]

    def cut(self, width: float) -> "Text":
        """Shorten the text in the middle, since names that begin alike differ at the end."""
        if self.width <= width:
            return self
        start = self.lines(width / 2)[0]
        end = Text(self.pieces[::-1]).lines(width / 2)[0]
        return Text([*start.pieces, *measured("…").pieces, *end.pieces[::-1]])

    def __add__(self, other: "Text") -> "Text":
        return Text(self.pieces + other.pieces)

    def joined_to(self, other: "Text") -> "Text":
        """Append a text without a space. No line ends between the two, if they fit on one."""
        if not self.pieces or not other.pieces:
            return self + other
        last = self.pieces[-1]
        first = other.pieces[0]
        seam = [last, first._replace(starts_word=False)]
        if last.width + first.width <= WIDEST_PIECE:
            seam = [_Piece(last.tex + first.tex, last.width + first.width, last.starts_word)]
        return Text([*self.pieces[:-1], *seam, *other.pieces[1:]])


def superscript(letters: str) -> Text:
    pieces = measured(letters).pieces
    return Text([each._replace(tex=rf"\textsuperscript{{{each.tex}}}") for each in pieces])


def tex_of(text: str) -> str:
    return " ".join(_joined(_glyphs(word)) for word in text.split())


def measured(text: str, widest_word: float = WIDEST_PIECE) -> Text:
    """Escape and measure a text. A word wider than `widest_word` may break at its punctuation."""
    return Text([piece for word in text.split() for piece in _pieces(word, widest_word)])


def _pieces(word: str, widest_word: float) -> Iterator[_Piece]:
    glyphs = _glyphs(word)
    is_long = _width(glyphs) > widest_word
    parts: list[list[_Glyph]] = [[]]
    for glyph in glyphs:
        part = parts[-1]
        is_at_break = part and part[-1].may_end_line and glyph.tex != "/"
        if is_long and (is_at_break or _width([*part, glyph]) > WIDEST_PIECE):
            parts.append([])
        parts[-1].append(glyph)
    for number, part in enumerate(parts):
        yield _Piece(_joined(part), _width(part), starts_word=number == 0)


def _width(glyphs: list[_Glyph]) -> float:
    return sum(glyph.width for glyph in glyphs)


def _joined(glyphs: list[_Glyph]) -> str:
    """Join the glyphs, and keep two hyphens from becoming a dash."""
    return "".join(
        "-{}" if glyph.tex == following.tex == "-" else glyph.tex
        for glyph, following in zip(glyphs, [*glyphs[1:], _Glyph("", 0)], strict=True)
    )


def _glyphs(word: str) -> list[_Glyph]:
    return [_glyph(character) for character in unicodedata.normalize("NFC", word)]


@lru_cache(4096)
def _glyph(character: str) -> _Glyph:
    width = _WIDTHS.get(character, _USUAL_WIDTH)
    if character in _SYMBOLS:
        return _Glyph(_SYMBOLS[character], width)
    if character.isascii() and character.isprintable():
        return _Glyph(character.translate(TEX_ESCAPES), width, character in _BREAKS_AFTER)
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return _Glyph(rf"{{\{_ACCENTS[accents[0]]}{{{base}}}}}", max(0.5, _glyph(base).width))
    plain = unicodedata.normalize("NFKC", character)  # This turns "™" into "TM".
    if plain != character and len(plain) <= 3 and " " not in plain:
        parts = [_glyph(each) for each in plain]
        if not any(part.is_number for part in parts):
            return _Glyph(_joined(parts), _width(parts))
    number = _glyphs(f"[U+{ord(character):04X}]")
    return _Glyph(_joined(number), _width(number), may_end_line=True, is_number=True)
