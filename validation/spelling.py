"""This module tells when two spellings are the same name."""

import re
import unicodedata
from collections.abc import Mapping

_PUNCTUATION = re.compile(r"(?<=\d)(?P<between_digits>[\W_]+)(?=\d)|[\W_]+")
_VERSION = re.compile(
    r"[\s@_-]+\(?(v\d[\w.+-]*|\d+\.\d[\w.+-]*|(?=[a-f]*\d)[0-9a-f]{7,40})\)?$", re.I
)
_VENDOR = re.compile(
    r"^(?:(?:anthropic|azure|deepseek|gemini|google|groq|minimax|openai|openrouter)[/:])+", re.I
)


def spelling_key(text: str) -> str:
    """Return the name without its case, spaces and most punctuation.

    5.1 and 51 stay apart, and so do R and R+. Cohort ids and import keys are made from this key and
    stored, so a change here needs a migration.
    """
    text = unicodedata.normalize("NFKC", text).casefold().replace("+", "plus").replace("\0", "")
    key = _PUNCTUATION.sub(lambda match: "." if match["between_digits"] else "", text)
    return key or text.strip()


def split_version(harness: str) -> tuple[str, str]:
    """Split a name such as `Hermes Agent 0.21.0` into the harness and its version."""
    match = _VERSION.search(harness)
    if not match or match.start() == 0:
        return harness, ""
    return harness[: match.start()], match[1]


def bare_name(vocabulary: str, text: str) -> str:
    """Return a harness's name without its version, or a model's without its vendor."""
    if vocabulary == "harness":
        return split_version(text)[0]
    if vocabulary == "model":
        return _VENDOR.sub("", text) or text
    return text


def usual_spelling(spellings: Mapping[str, str], text: str) -> str:
    """Return the usual value for the text, where `spellings` leads from other spellings to it."""
    for spelling, usual in spellings.items():
        if spelling_key(spelling) == spelling_key(text):
            return usual
    return text
