"""This module recognises a text that says that there is no answer."""

import re

OPENING = 300  # After this many characters, such words are usually an aside.

_SOURCE_SAYS = "mention|specif|provid|state|contain|includ|record|indicat|availab|known|found"
_ENGLISH = (
    r"(?:don t|dont|do not) (?:know|recall|remember)",
    r"(?:don t|dont|do not|doesn t|does not) have (?:\w+ ){0,2}(?:information|record|access)",
    r"(?:can t|cannot|can not|unable to|couldn t|could not) (?:be )?(?:answer|determin|find|say)",
    rf"(?:not|[a-z]+n t) (?:explicitly )?(?:{_SOURCE_SAYS})",
    r"(?:no|not enough|insufficient) (?:\w+ )?(?:information|mention|record|evidence|idea|answer)",
    r"unknown |unanswerable |not sure |n a $",
)
_OTHER_LANGUAGES = (
    "no (?:lo )?sé |no hay información|no se menciona",
    "ne sais pas|aucune information",
    "weiß (?:es )?nicht|keine information|nicht erwähnt",
    "não sei|não há informaç",
    "non lo so|nessuna informazione",
    "не знаю|нет информации",
)
_SPACED = re.compile(f" (?:{'|'.join(_ENGLISH + _OTHER_LANGUAGES)})")
_UNSPACED = re.compile(
    "不知道|不清楚|无法(?:回答|确定|判断|得知)|没有(?:相关|足够|提到|提及|记录)|未提[及到]|信息不足"
    "|わかりません|分かりません|情報がありません|모르겠|알 +수 +없"
)
_GUESS = re.compile(" (?:however|but|although|though|likely|probably|suggests?|infer[a-z]*) |但")


def is_refusal(answer: str) -> bool:
    """Return whether a `plain` answer says that it does not know, and makes no guess."""
    return says_unknown(answer) and not _GUESS.search(answer)


def says_unknown(text: str) -> bool:
    """Return whether a `plain` text opens by saying that the answer is not known."""
    opening = text[:OPENING]
    return bool(_SPACED.search(opening) or (not opening.isascii() and _UNSPACED.search(opening)))
