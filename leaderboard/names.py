"""One harness or model, however it is spelled."""

import difflib
import re
import unicodedata

from leaderboard.models import Alias, Term, Vocabulary

_VENDOR = re.compile(
    r"^(?:(?:anthropic|azure|deepseek|gemini|google|groq|minimax|openai|openrouter)[/:])+", re.I
)
_VERSION = re.compile(
    r"[\s@_-]+\(?(v\d[\w.+-]*|\d+\.\d[\w.+-]*|(?=[a-f]*\d)[0-9a-f]{7,40})\)?$", re.I
)


def spelling_key(text: str) -> str:
    """What is left when case, spaces and punctuation are set aside. 5.1 and 51 stay apart, and so do R and R+."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("+", "plus").replace("\0", "")
    return (
        re.sub(r"(?<=\d)([\W_]+)(?=\d)|[\W_]+", lambda match: "." if match[1] else "", text)
        or text.strip()
    )


def split_version(harness: str) -> tuple[str, str]:
    """`Hermes Agent 0.21.0` is the harness `Hermes Agent`, at version `0.21.0`."""
    match = _VERSION.search(harness)
    return (harness[: match.start()], match[1]) if match and match.start() else (harness, "")


class Names:
    """The known harnesses and models, read once."""

    def __init__(self) -> None:
        self.terms = {term.pk: term for term in Term.objects.all()}
        spellings = [
            (self.terms[pk], text) for pk, text in Alias.objects.values_list("term", "spelling")
        ]
        spellings += [
            (term, text) for term in self.terms.values() for text in (term.label, term.name) if text
        ]
        self._by_key = {(term.vocabulary, spelling_key(text)): term for term, text in spellings}

    def find(self, vocabulary: str, text: str) -> Term | None:
        keys = (
            (vocabulary, spelling_key(spelling)) for spelling in (text, _bare(vocabulary, text))
        )
        return next((self._by_key[key] for key in keys if key in self._by_key), None)

    def canonical(self, vocabulary: str, text: str) -> Term:
        """The known term, or an unsaved one for a name that nobody has listed."""
        return self.find(vocabulary, text) or Term(
            vocabulary=vocabulary, name=_bare(vocabulary, text)
        )

    def harness_warning(self, text: str) -> str:
        """What a submitter should know before using this name; nothing if it is a known harness."""
        if self.find(Vocabulary.HARNESS, text):
            return ""
        known = {
            key: term
            for (vocabulary, key), term in self._by_key.items()
            if vocabulary == Vocabulary.HARNESS
        }
        key = spelling_key(split_version(text)[0])
        close = difflib.get_close_matches(key, known, 1, 0.75) or [
            name for name in known if name in key
        ]
        warning = f"“{text}” is not a known harness, so the run will be shown apart, with no rank."
        return f"{warning} Did you mean “{known[close[0]].name}”?" if close else warning


def _bare(vocabulary: str, text: str) -> str:
    if vocabulary == Vocabulary.HARNESS:
        return split_version(text)[0]
    return (_VENDOR.sub("", text) or text) if vocabulary == Vocabulary.MODEL else text


def merge(others: list[Term], kept: Term) -> None:
    """Makes the others, and their aliases, aliases of `kept`."""
    Alias.objects.filter(term__in=others).update(term=kept)
    spellings = [text for term in others for text in (term.name, term.label) if text]
    Alias.objects.bulk_create(Alias(term=kept, spelling=text) for text in spellings)
    Term.objects.filter(pk__in=[term.pk for term in others]).delete()
