"""Works out the conditions of a result, and the cohort that they put it in.

A condition is taken from the first of these that states it: a maintainer's correction, the
uploaded file, the form, and the protocol that the harness is named after.
"""

import hashlib
import json
from collections.abc import Mapping

from leaderboard.cohorts.aliases import Names
from leaderboard.models import Cohort, Result, Term, Vocabulary
from leaderboard.models.cohort import OWN_HARNESS
from validation.benchmark import SUBSET_KEY, CohortField
from validation.report import Problem, ProblemJson
from validation.spelling import spelling_key, usual_spelling

CONFLICT = "stated_differs"
SITE_JUDGE = "site_judge"  # among a cohort's conditions
ORACLE_MENTIONED = "oracle_mentioned"
CEILING = "It was handed the right evidence, so it is a ceiling and not a memory system."


def cohort_for(result: Result, names: Names) -> Cohort:
    """Return the cohort that the result belongs to. The caller saves it if it is new."""
    return Conditions(result, names).cohort()


def conflicts(result: Result, names: Names) -> list[ProblemJson]:
    """Return a public note for each condition on which the file and the form disagree."""
    return Conditions(result, names).conflicts()


def cohort_fields_of(result: Result) -> list[CohortField]:
    """Return the conditions that decide a result's cohort.

    A result of the site judge leaves out those that say how the submitter judged.
    """
    fields = [field for field in result.release.spec.cohort_fields if field.splits]
    return [field for field in fields if not (result.judge and field.of_judging)]


def harness_of(result: Result) -> str:
    """Return the harness's name as a maintainer, else the file, else the form spelled it."""
    run = result.scored_run
    in_file = result.observed.get("harness") or [""]
    return run.corrected_harness or in_file[0] or run.declared_harness


class Conditions:
    """Holds one result's value for each of its benchmark's cohort fields."""

    def __init__(self, result: Result, names: Names) -> None:
        self._result = result
        self._run = result.scored_run
        self._names = names
        self._benchmark = result.release.spec
        self._fields = cohort_fields_of(result)
        self._protocol = self._named_protocol()
        # A field has no term if nobody states it, and several if the run mixed its values.
        self._terms = {
            field.key: self._as_terms(field, self._values(field)) for field in self._fields
        }

    def cohort(self) -> Cohort:
        release = self._result.release.same_as or self._result.release
        keys = {
            field.key: _keys(self._terms[field.key])
            for field in self._fields
            # Ids are in people's links, so a field that is added later must leave them alone.
            if not (field.added_later and self._has(field, field.absent))
        }
        judge = self._result.judge
        why_apart = self._why_apart()
        author = self._run.author if why_apart == OWN_HARNESS else ""
        identity = json.dumps([release.pk, keys, *filter(None, [judge, author])], sort_keys=True)
        shown = {key: " and ".join(map(str, terms)) for key, terms in self._terms.items()}
        labelled = [field for field in self._fields if self._is_in_label(field)]
        label = "".join(field.phrase.format(shown[field.key]) for field in labelled)
        is_retired = False
        if judge:
            known = self._names.judges.get(judge)
            is_retired = known is not None and not known.is_current
            shown[SITE_JUDGE] = str(known or judge)
            role = "retired site judge" if is_retired else "site judge"
            label += f", {role} {shown[SITE_JUDGE]}"
        return Cohort(
            id=hashlib.sha256(identity.encode()).hexdigest()[:16],
            release=release,
            conditions=shown,
            label=label,
            harness=" and ".join(term.name for term in self._terms.get("harness", ())),
            model=" and ".join(term.name for term in self._terms.get("model", ())),
            model_label=shown.get("model", ""),
            kind=Cohort.Kind.APART if why_apart else self._ranked_kind(),
            is_subset=self._is_subset(),
            why_apart=why_apart,
            judge=judge,
            is_retired=is_retired,
            author=author,
        )

    def conflicts(self) -> list[ProblemJson]:
        notes = []
        for field in self._fields:
            declared = self._run.declared.get(field.key)
            stated = declared or self._protocol.get(field.key)
            in_file = self._result.observed.get(field.key)
            if not stated or not in_file:
                continue
            if _keys(self._as_terms(field, [stated])) != _keys(self._as_terms(field, in_file)):
                who = "The submitter states" if declared else "The protocol has"
                message = (
                    f"{who} “{stated}”, but the file says “{' and '.join(in_file)}”. "
                    "The file sets the cohort."
                )
                notes.append(Problem(CONFLICT, field.label, message).as_json())
        return notes

    def _named_protocol(self) -> Mapping[str, str]:
        """Return the conditions that the harness fixes, if it is one of the named protocols."""
        harness = self._names.canonical(Vocabulary.HARNESS, harness_of(self._result))
        for name, conditions in self._benchmark.protocols.items():
            if self._names.canonical(Vocabulary.HARNESS, name).name == harness.name:
                in_doubt = self._in_doubt()
                return {key: value for key, value in conditions.items() if key not in in_doubt}
        return {}

    def _in_doubt(self) -> set[str]:
        """Return the fields that a protocol may not fill in, since the file mentions an oracle."""
        if any(note["code"] == ORACLE_MENTIONED for note in self._result.notes):
            return set(self._benchmark.ceiling_when)
        return set()

    def _values(self, field: CohortField) -> list[str]:
        if field.vocabulary == Vocabulary.HARNESS and self._run.corrected_harness:
            return [self._run.corrected_harness]
        if in_file := self._result.observed.get(field.key):
            return in_file
        return [self._run.declared.get(field.key) or self._protocol.get(field.key, "")]

    def _as_terms(self, field: CohortField, values: list[str]) -> list[Term]:
        """Return one term for each value, counting aliases and other spellings as one."""
        terms = {}
        for value in values:
            if text := value or field.absent:
                usual = usual_spelling(field.spellings, text)
                term = self._names.canonical(field.vocabulary, usual)
                terms[spelling_key(term.name)] = term
        return list(terms.values())

    def _has(self, field: CohortField, value: str) -> bool:
        """Return whether the field has this value, under any of its aliases."""
        return _keys(self._terms[field.key]) == _keys(self._as_terms(field, [value]))

    def _matches(self, wanted: Mapping[str, str]) -> list[bool]:
        named = [field for field in self._fields if field.key in wanted]
        return [self._has(field, wanted[field.key]) for field in named]

    def _is_subset(self) -> bool:
        fields = [field for field in self._fields if field.key == SUBSET_KEY]
        return any(not self._has(field, field.absent) for field in fields)

    def _is_in_label(self, field: CohortField) -> bool:
        """Return whether the label names the field.

        A label always names the harness and the models, and leaves out other usual values.
        """
        if not self._terms[field.key]:
            return False
        if field.vocabulary:
            return True
        if field.key in self._protocol:
            return not self._has(field, self._protocol[field.key])
        if field.quiet:
            return not self._has(field, field.absent)
        return not (field.unsaid and self._has(field, field.unsaid))

    def _ranked_kind(self) -> Cohort.Kind:
        matches = self._matches(self._benchmark.reference)
        if matches and all(matches) and not self._is_subset():
            return Cohort.Kind.REFERENCE
        return Cohort.Kind.RANKED

    def _why_apart(self) -> str:
        if any(self._matches(self._benchmark.ceiling_when)):
            return CEILING
        for field in self._fields:
            if len(self._terms[field.key]) > 1:
                return f"It mixes more than one {field.label.lower()}."
        if any(term.pk is None for term in self._terms.get("harness", ())):
            return OWN_HARNESS
        unstated = [field.label.lower() for field in self._fields if not self._terms[field.key]]
        if unstated:
            return f"It matches no other run, since this is not stated: {', '.join(unstated)}."
        return ""


def _keys(terms: list[Term]) -> list[str]:
    return sorted(spelling_key(term.name) for term in terms)
