"""This module finds each place where an answer names an option, by its letter or by its text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from validation.declared.options import Options

CONTEXT = 80  # This many characters are read on each side of a mention.

_EMPHASISED_LETTER = re.compile(r"[*_`\"“]{1,4}([A-Za-z])[.:]?[*_`\"”]{1,4}(?!\w)")
_MISSING_SPACE = re.compile(r"\b(answer|is|option|choice)(?=\([a-z]\))", re.I)
_SNAKE_CASE = re.compile(r"(?<=[a-z]{2})_(?=[a-z]{2})")
_MARKUP = re.compile(r"\\(?:text\w*|math\w+)|\\[()\[\]]|[*_`$#{}]")
_CHINESE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]+")
_BRACKETED = re.compile(r"(?<![^\s,;:/(\)\]\"'=>-])[(\[] ?([A-Za-z])\.? ?[)\]]")
# This leaves out the letters in "I'd", "e.g.", "N/A", "B-52", "C++", "f(c)" and "20 °C".
_BARE = re.compile(r"(?<![\w°])(?<![Nn]/)(?<!\w['.(-])([A-Za-z])(?![\w+]|['.-]\w)")
_NAMED_AS_OPTION = re.compile(r"\b(?:option|choice|letter)s? $", re.I)
# After any other word, a letter is part of a name, as in "vitamin C" or "plan B".
_BEFORE_A_LETTER = re.compile(
    r"(?:[^a-z ]|^|\b(?:is|was|be|are|or|and|not|nor|either|neither|both|between|than|of|with|so|"
    r"but|while|whereas|because|since|that|only|out|leaves|think|believe|guess|say|answer|choose|"
    r"to|whether|makes|est|ist|es|"
    r"chose|pick|select|for|maybe|perhaps|therefore|thus|hence|also|\w+ly|\w+'s)) *$",
    re.I,
)
# These letters and texts are everyday words too, as in "a bicycle", "I think" and "no idea".
_EVERYDAY_WORDS = {"a", "i", "no", "none", "one", "both", "all", "neither", "it", "me", "true"}
_STANDS_ALONE = re.compile(
    r" *(?:$|[\n.,;:!?)\]/&–—。]|- |\((?![^)]*\) [a-z])"
    r"|(?:is|or|as|but|because|since|which|seems|appears|fits|matches)\b"
    r"|and \(?[A-Za-z]\b|[\u4e00-\u9fff])"
)
_NEVER_AFTER_AN_ARTICLE = re.compile(r" (?:was|would|could|does|doesn't|isn't|based|here|too)\b")


class Mention(NamedTuple):
    letter: str
    start: int
    end: int
    is_letter: bool  # If not, only the option's text is there.


def tidied(text: str) -> str:
    """Return the text without Markdown and LaTeX. A letter that they set off gets brackets."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("\r", "")
    text = _SNAKE_CASE.sub(" ", _MISSING_SPACE.sub(r"\1 ", text))
    text = _CHINESE.sub(r" \g<0> ", text)
    text = _MARKUP.sub("", _EMPHASISED_LETTER.sub(r"(\1)", text))
    return re.sub(r"[^\S\n]+", " ", text).strip()


def find_mentions(text: str, options: Options) -> list[Mention]:
    """Return the mentions in a tidied text, in order. A letter followed by its text is one."""
    found: list[Mention] = []
    # The longest comes first, so that "Both A and B" or "Paris, Texas" hides what is inside it.
    texts = sorted(_by_text(text, options), key=lambda one: one.start - one.end)
    for mention in (*texts, *_by_letter(text, options)):
        at = bisect_right(found, mention.start, key=lambda one: one.start)
        neighbours = found[max(0, at - 1) : at + 1]
        if all(one.end <= mention.start or mention.end <= one.start for one in neighbours):
            found.insert(at, mention)
    return _joined(text, found)


def _by_letter(text: str, options: Options) -> Iterator[Mention]:
    for match in _BRACKETED.finditer(text):
        if match[1].lower() in options:
            yield Mention(match[1].lower(), *match.span(), is_letter=True)
    for match in _BARE.finditer(text):
        if match[1].lower() in options and _is_an_options_letter(text, match):
            closes = text.startswith(")", match.end())
            yield Mention(match[1].lower(), match.start(), match.end() + closes, is_letter=True)


def _is_an_options_letter(text: str, match: re.Match[str]) -> bool:
    before = text[max(0, match.start() - CONTEXT) : match.start()]
    is_word = match[1].lower() in _EVERYDAY_WORDS and not _STANDS_ALONE.match(text, match.end())
    is_odd_capital = match[1] == "A" and re.search("[a-z] $", before)  # It is inside a sentence.
    if is_odd_capital or (match[1] in "aA" and _NEVER_AFTER_AN_ARTICLE.match(text, match.end())):
        is_word = False
    if _NAMED_AS_OPTION.search(before):
        return not is_word or match[1].isupper()
    return not is_word and bool(_BEFORE_A_LETTER.search(before))


def _by_text(text: str, options: Options) -> Iterator[Mention]:
    for letter, option in options.items():
        words = tidied(option).rstrip(".!").lower().split()
        if len(words) > 1 and words[0] in ("a", "an", "the") and words[1] not in ("and", "or"):
            words = words[1:]
        wording = " ".join(words)
        if not wording or wording in options:  # A blood group B would pass for the letter B.
            continue
        # The guards keep "2" from being found in "-2", "2.5" or "1,200".
        pattern = r"\s+".join(map(re.escape, words))
        guarded = rf"(?<![\w-])(?<!\d[.,:/])(?:(?:an?|the) )?{pattern}(?!\w|[.,:/]\d|-\w)"
        for match in re.finditer(guarded, text, re.I):
            if wording not in _EVERYDAY_WORDS or _STANDS_ALONE.match(text, match.end()):
                yield Mention(letter, *match.span(), is_letter=False)


def _joined(text: str, mentions: list[Mention]) -> list[Mention]:
    joined: list[Mention] = []
    for mention in mentions:
        last = joined[-1] if joined else None
        is_same = last is not None and last.letter == mention.letter
        if last and is_same and not text[last.end : mention.start].strip(" .,:()\"'-–—"):
            is_letter = last.is_letter or mention.is_letter
            joined[-1] = last._replace(end=mention.end, is_letter=is_letter)
        else:
            joined.append(mention)
    return joined
