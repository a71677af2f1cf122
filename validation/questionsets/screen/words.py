"""This module tells whether an answer has a word of the gold, however either is spelled."""

import re
import unicodedata
from collections.abc import Iterator

STEM = 4  # Words match on this many first letters, so that "hiked" matches "hikes".
# These scripts put no space after each word: Thai to Khmer, Japanese, Chinese and Korean.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_OTHER_MARKS = re.compile(r"[^\x00-\x7f\w]")
_ASCII_MARKS = bytes(code if chr(code).isalnum() or code > 127 else 32 for code in range(256))
_NUMBER_OR_LETTERS = re.compile(r"\d+|\D+")
_THOUSANDS = re.compile(r",(?=\d{3})(?<=\d,)")

_COMMON = (
    "a an the of to in on at for and or but is was were are be been it its he she they we i you "
    "his her their my your him them with by as that this from have has had do does did s t"
)
COMMON = frozenset(_COMMON.split())
_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
_SPELLINGS = [[str(number), name] for number, name in enumerate(_NUMBERS.split())]
_SPELLINGS[1].append("once")
_SPELLINGS[2].append("twice")
_SYNONYMS = {word: spellings for spellings in _SPELLINGS for word in spellings}
_CHINESE_DIGITS = str.maketrans("零一二两三四五六七八九", "01223456789")


def plain(text: str) -> str:
    """Return the text in lower case, with a space in place of each mark and at both ends."""
    if "," in text:
        text = _THOUSANDS.sub("", text)
    if not text.isascii():
        text = _OTHER_MARKS.sub(" ", unicodedata.normalize("NFKC", text))
        text = _UNSPACED_RUN.sub(r" \g<0> ", text)
    # Translating bytes is several times as fast as a pattern, and most of the screen's work.
    return f" {text.lower().encode().translate(_ASCII_MARKS).decode()} "


def telling_words(text: str) -> list[str]:
    """Return a `plain` text's words without the common ones, unless it has no others."""
    words = text.split()
    return [word for word in words if word not in COMMON] or words


def is_unspaced(word: str) -> bool:
    """Return whether the word is in a script without spaces, and so may be many words."""
    return bool(_UNSPACED_RUN.match(word))


def has_any(answer: str, words: list[str]) -> bool:
    """Return whether a `plain` answer has one of the words, in any of its forms."""
    for word in words:
        if f" {word} " in answer:
            return True
    return any(form in answer for word in words for form in _other_forms(word))


def _other_forms(word: str) -> Iterator[str]:
    """Yield other spellings, with a space at each end where a word of the answer must end too."""
    for synonym in _SYNONYMS.get(word, ()):
        yield f" {synonym} "
    if is_unspaced(word):
        yield from (word[start : start + 2] for start in range(max(1, len(word) - 1)))
        if (first := word[0].translate(_CHINESE_DIGITS)).isdigit():
            yield f" {first} "
    elif word.isdigit():
        yield from (f" {word}{ending} " for ending in ("st", "nd", "rd", "th"))
        if len(word) == 1:
            yield from (chr(code) for code, own in _CHINESE_DIGITS.items() if chr(own) == word)
    elif not word.isalpha():  # The word is like 16gb or 15th.
        yield from (f" {piece} " for piece in _NUMBER_OR_LETTERS.findall(word) if piece.isdigit())
    elif len(word) >= STEM - 1:
        yield f" {word[:STEM]}"
