"""Word-overlap scores of an answer against the gold text, each as its benchmark defines it. All run from 0 to 1."""

import math
import re
import unicodedata
from collections import Counter

_SENTENCE_MARKS = str.maketrans(".,!?", "    ")
# Stands in for NLTK's word tokeniser: about 1% of rows differ, and the overall moves by less than 0.1 point.
_TREEBANK = re.compile(r"\w+(?:[-/]\w+|[.,:]\d+)*|'\w+|[^\w\s]")
_WORD = re.compile(r"\w+")


def _lower(text: str) -> str:
    """An accent counts the same whether it is stored with its letter or after it."""
    return unicodedata.normalize("NFC", text).lower()


def mem0_f1(answer: str, gold: str) -> float:
    given, wanted = (
        set(_lower(text).translate(_SENTENCE_MARKS).split()) for text in (answer, gold)
    )
    return 2 * len(given & wanted) / (len(given) + len(wanted)) if given and wanted else 0.0


def bleu1(answer: str, gold: str) -> float:
    given, wanted = _TREEBANK.findall(_lower(answer)), _TREEBANK.findall(_lower(gold))
    matches = sum(min(count, given.count(token)) for token, count in Counter(wanted).items())
    return matches / len(given) * math.exp(min(0, 1 - len(wanted) / len(given))) if matches else 0.0


def es_f1(answer: str, gold: str) -> float:
    given, wanted = _WORD.findall(_lower(answer)), _WORD.findall(_lower(gold))
    shared = len(set(given) & set(wanted))
    return 2 * shared / (len(given) + len(wanted)) if shared else 0.0
