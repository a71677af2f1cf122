"""Reading a verdict from the judge's reply."""

import json
import re

WORDS = {"yes": True, "no": False, "correct": True, "wrong": False, "incorrect": False}
FIELDS = ("label", "verdict")
# "Yes or no" repeats the question, and "no-one" is another word.
FIRST_WORD = re.compile(r"\W*(yes|no)(?![^\W_]|-\w|\W*(or\W+)?(yes|no)\W*$|\s*/)", re.IGNORECASE)
# The endings that benchmarks' own prompts ask for.
LAST_OBJECT = re.compile(r"(\{[^{}]*\})[\s`]*$")
LABEL = re.compile(r"\b(CORRECT|WRONG|INCORRECT)\b")
NEGATED_LABEL = re.compile(r"(?i:not|n't)\W+(CORRECT|WRONG|INCORRECT)\b")


def without_thinking(reply: str) -> str:
    """Some servers leave a reasoning model's thoughts at the start of its reply."""
    reply = reply.strip()
    return reply.partition("</think>")[2].strip() if reply.startswith("<think>") else reply


def read_verdict(reply: str) -> bool | None:
    """None unless the reply clearly says one thing or the other."""
    if first := FIRST_WORD.match(reply):
        return WORDS[first[1].lower()]
    if last := LAST_OBJECT.search(reply):
        return _labelled(last[1])
    if (only := reply.strip(" .*`\"'").lower()) in WORDS:
        return WORDS[only]
    labels = set(LABEL.findall(reply))
    if len(labels) != 1 or NEGATED_LABEL.search(reply):
        return None
    label = labels.pop()
    return WORDS[label.lower()] if reply.rstrip(" .*`\"'").endswith(label) else None


def _labelled(text: str) -> bool | None:
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return None
    words = [str(fields[name]).lower() for name in FIELDS if name in fields]
    return WORDS.get(words[0]) if words else None
