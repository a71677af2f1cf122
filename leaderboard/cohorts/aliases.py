"""Look up a harness or a model under any of its aliases."""

import difflib
from functools import cached_property

from leaderboard.models import Alias, Judge, Term, Vocabulary
from validation.spelling import bare_name, spelling_key


class Names:
    """Holds the known harnesses and models, so that they are read from the database once."""

    def __init__(self) -> None:
        self.terms = {term.pk: term for term in Term.objects.all()}
        self._by_key: dict[tuple[str, str], Term] = {}
        for key, spelling in Alias.objects.values_list("term", "spelling"):
            self._add(self.terms[key], spelling)
        for term in self.terms.values():  # Names come last, so that they win over aliases.
            self._add(term, term.label)
            self._add(term, term.name)

    @cached_property
    def judges(self) -> dict[str, Judge]:
        return Judge.objects.defer("prompts").in_bulk()

    def _add(self, term: Term, spelling: str) -> None:
        if spelling:
            self._by_key[term.vocabulary, spelling_key(spelling)] = term

    def find(self, vocabulary: str, text: str) -> Term | None:
        for spelling in (text, bare_name(vocabulary, text)):
            if term := self._by_key.get((vocabulary, spelling_key(spelling))):
                return term
        return None

    def canonical(self, vocabulary: str, text: str) -> Term:
        """Return the known term, or an unsaved one for a name that nobody has listed."""
        known = self.find(vocabulary, text)
        return known or Term(vocabulary=vocabulary, name=bare_name(vocabulary, text))

    def harness_warning(self, text: str) -> str:
        """Return a warning for a submitter if the harness is unknown, or else an empty string."""
        if self.find(Vocabulary.HARNESS, text):
            return ""
        if not text:
            return "The run names no harness, so it will be shown apart, with no rank."
        warning = f"“{text}” is not a known harness, so the run will be shown apart, with no rank."
        warning += (
            " If one team or one upload has two or more public systems on it, those rank among "
            "themselves as a study."
        )
        if similar := self._similar_harness(text):
            return f"{warning} Did you mean “{similar.name}”?"
        return warning

    def _similar_harness(self, text: str) -> Term | None:
        known = {
            key: term
            for (vocabulary, key), term in self._by_key.items()
            if vocabulary == Vocabulary.HARNESS
        }
        typed = spelling_key(bare_name(Vocabulary.HARNESS, text))
        misspelled = difflib.get_close_matches(typed, known, n=1, cutoff=0.75)
        contained = [key for key in known if key in typed]
        return next((known[key] for key in misspelled + contained), None)


def merge(others: list[Term], kept: Term) -> None:
    """Turn the other terms, and their aliases, into aliases of the `kept` term."""
    Alias.objects.filter(term__in=others).update(term=kept)
    spellings = [text for term in others for text in (term.name, term.label) if text]
    Alias.objects.bulk_create(Alias(term=kept, spelling=text) for text in spellings)
    Term.objects.filter(pk__in=[term.pk for term in others]).delete()
