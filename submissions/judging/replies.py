"""Reads a verdict from the judge's reply."""

import json
import re

WORDS = {"yes": True, "no": False, "correct": True, "wrong": False, "incorrect": False}
FIELDS = ("label", "verdict")
# "Yes or no" repeats the question, and "no-one" is another word.
FIRST_WORD = re.compile(r"\W*(yes|no)(?![^\W_]|-\w|\W*(or\W+)?(yes|no)\W*$|\s*/)", re.IGNORECASE)
# In "No date is given", the first word belongs to a noun. In "No it differs", it is a verdict.
_NO_BEFORE_A_NOUN = re.compile(
    r"\W*no +(?!(the|it|this|that|they|he|she|i|not|because|since|as)\b)\w", re.IGNORECASE
)
_DECORATION = " \t\r\n.*`\"'"
# Benchmarks' own prompts ask for these endings.
LAST_OBJECT = re.compile(r"(\{[^{}]*\})[\s`*.]*$")
LABEL = re.compile(r"\b(CORRECT|WRONG|INCORRECT)\b")
NEGATED_LABEL = re.compile(r"(?i:not|n't)\W+(CORRECT|WRONG|INCORRECT)\b")
_NAMED_VERDICT = re.compile(
    r"\b(?:label|verdict|final answer)\W{0,3}:\W*(yes|no|correct|wrong|incorrect)\b", re.IGNORECASE
)


def without_thinking(reply: str) -> str:
    """Remove a reasoning model's thoughts, which some servers leave at the start of its reply.

    The opening tag is missing where the model's chat template holds it.
    """
    answer = reply.rpartition("</think>")[2].strip()
    return "" if answer.startswith("<think>") else answer


def read_verdict(reply: str) -> bool | None:
    """Return the reply's verdict, or None unless it clearly says one thing or the other.

    A closing label wins over the first word, since the reasons before it may begin with "No".
    """
    if (label := _label_in_last_object(reply) or _closing_label(reply)) is not None:
        return WORDS.get(label.lower())
    last_line = reply.strip(_DECORATION).rpartition("\n")[2]
    closing = WORDS.get(last_line.strip(_DECORATION).lower())
    first = FIRST_WORD.match(reply)
    if not first or _NO_BEFORE_A_NOUN.match(reply):
        return closing
    opening = WORDS[first[1].lower()]
    named = {WORDS.get(word.lower()) for word in _NAMED_VERDICT.findall(reply)}
    return opening if {closing, *named} <= {opening, None} else None


def _label_in_last_object(reply: str) -> str | None:
    last = LAST_OBJECT.search(reply)
    try:
        fields = json.loads(last[1]) if last else {}
    except (ValueError, RecursionError):
        return None
    return next((str(fields[name]) for name in FIELDS if name in fields), None)


def _closing_label(reply: str) -> str | None:
    labels = set(LABEL.findall(reply))
    if len(labels) != 1 or NEGATED_LABEL.search(reply):
        return None
    label = labels.pop()
    return label if reply.rstrip(_DECORATION + "}").endswith(label) else None
