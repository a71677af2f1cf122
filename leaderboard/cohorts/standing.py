"""A result's standing is its rank or why it has none, and the caveats beside its score.

Every page, chart, badge, citation, feed and export describes a result from here.
"""

from dataclasses import dataclass
from typing import NamedTuple

from leaderboard.cohorts.assigning import CEILING
from leaderboard.models import Provenance, Result, Screening, Trust
from leaderboard.models.result import Repeats
from validation.text import counted

FLAGGED = "A later validation rejected its archive."
PROVISIONAL = "It ranks on the harness that its submitter declared, which nobody has confirmed yet."
SUSPECT = "A check found its recorded verdicts doubtful, and no maintainer has reviewed them yet."
SUSPECT_AS_SUBMITTED = "A check found the submitted file doubtful. This score is the site judge's."
COPIES_GOLD = "Nearly all of its answers repeat the gold, and no maintainer has reviewed them yet."
VERDICTS_ONLY = (
    "Its verdicts could not be checked, because its answers are missing, cut short or in another "
    "language than the gold."
)
SAME_ANSWERS = "An earlier run has the same answers, with other verdicts."
DISPUTED = "A maintainer has upheld a report on it. Its page has both sides."
BY_MAKERS = "It comes from the team that makes this memory system."
BY_OTHERS = "It does not come from the team that makes this memory system."
TRIES = "Its team had scored that many other full runs here. The best of many flatters a system."
REPLACED = "Another run has replaced it."
RETIRED = "This score is by a judge that the site no longer uses."

# These caveats should not change what a reader makes of a score, so a row has no tag for them.
# The result's page, its citation and the API still give them.
_UNTAGGED = ("makers", "noted", "renamed", "rescored")


class Listing(NamedTuple):
    is_listed: bool
    is_ranked: bool
    why_unranked: str  # empty if it has a rank


@dataclass(frozen=True)
class Caveat:
    key: str
    label: str
    meaning: str


@dataclass(frozen=True)
class Standing:
    trust: str
    rank: str  # such as "rank 2 of 7"
    why_unranked: str
    caveats: list[Caveat]

    @property
    def tags(self) -> list[Caveat]:
        """Return the caveats that stand beside the score wherever it appears."""
        return [caveat for caveat in self.caveats if caveat.key not in _UNTAGGED]

    @property
    def marks(self) -> str:
        """Return the trust level and the tags' labels, as in "validated, provisional"."""
        return self._trust_with(self.tags)

    @property
    def sentence(self) -> str:
        return f"{self._trust_with(self.caveats).capitalize()}; {self.rank}."

    def _trust_with(self, caveats: list[Caveat]) -> str:
        return ", ".join([self.trust, *(caveat.label for caveat in caveats)])


def standing_of(result: Result, rank: int | None, rivals: int, unranked: int = 0) -> Standing:
    """`rivals` and `unranked` count the cohort's rows that have a rank, and those without one."""
    in_words = f"rank {rank} of {rivals}" if rank else "no rank"
    if rank and rivals == 1:
        in_words = "no other run here has a rank" if unranked else "nothing else was run this way"
    return Standing(result.trust, in_words, why_unranked(result), _caveats(result))


def derive_listing(result: Result, is_replaced: bool) -> Listing:
    """This is the one rule for whether a row shows and ranks, and for the reason that it gives."""
    if not result.scored_run.is_public:
        return Listing(False, False, "It is not public.")
    if is_replaced:
        return Listing(False, False, REPLACED)
    obstacle = why_it_cannot_rank(result)
    return Listing(True, not obstacle, obstacle)


def why_unranked(result: Result) -> str:
    return derive_listing(result, is_replaced=not result.is_listed).why_unranked


def why_it_cannot_rank(result: Result) -> str:
    """Return why a listed result has no rank, or an empty string if it has one."""
    if obstacle := why_it_ranks_nowhere(result):
        return obstacle
    if result.repeats == Repeats.RANKED:
        return "An earlier run has the same answers, and holds their one rank under this judge."
    return result.cohort.why_apart


def why_it_ranks_nowhere(result: Result) -> str:
    """Return what would keep the result from ranking even in a cohort that has ranks."""
    if result.is_flagged:
        return FLAGGED
    if result.is_ceiling:
        return CEILING
    if result.trust == Trust.REPORTED:
        return "It was published elsewhere, and no evidence is here."
    if result.repeats == Repeats.REMOVED:
        return "It has the answers of a removed run, and ranks only once a maintainer accepts it."
    if result.is_suspect:
        return _suspicion(result)
    if result.awaits_clearing:
        return f"{VERDICTS_ONLY} It ranks once a maintainer accepts them."
    if result.is_partial and not result.cohort.is_subset:
        return f"It covers {_coverage(result)}, and does not say which."
    return ""


def _suspicion(result: Result) -> str:
    return COPIES_GOLD if result.judge else SUSPECT


def _coverage(result: Result) -> str:
    return f"{result.items:,} of {result.questions:,} {result.release.spec.item_noun}s"


def _caveats(result: Result) -> list[Caveat]:
    run = result.scored_run
    caveats = []
    if result.is_retired:
        caveats.append(Caveat("retired", "retired judge", RETIRED))
    if result.is_provisional:
        caveats.append(Caveat("provisional", "provisional", PROVISIONAL))
    if run.is_public and not result.is_listed:
        caveats.append(Caveat("replaced", "replaced", REPLACED))
    if run.is_private:
        caveats.append(Caveat("private", "private", "Only its team sees it."))
    if run.is_disputed:
        caveats.append(Caveat("disputed", "disputed", DISPUTED))
    if result.is_flagged:
        caveats.append(Caveat("flagged", "flagged", FLAGGED))
    if result.screen == Screening.SET_ASIDE:
        caveats.append(Caveat("suspect", "suspect as submitted", SUSPECT_AS_SUBMITTED))
    if result.is_suspect:
        caveats.append(Caveat("suspect", "suspect", _suspicion(result)))
    if result.screen == Screening.SKIPPED:
        caveats.append(Caveat("verdicts_only", "verdicts only", VERDICTS_ONLY))
    if run.same_answers_as_id:
        caveats.append(Caveat("same_answers", "same answers", SAME_ANSWERS))
    if result.is_rescored:
        caveats.append(Caveat("rescored", "rescored", "It was run on another release."))
    if result.is_ceiling or result.cohort.why_apart == CEILING:
        caveats.append(Caveat("ceiling", "ceiling", CEILING))
    if result.is_partial:
        caveats.append(Caveat("subset", _coverage(result), "It never ranks with full runs."))
    if run.provenance == Provenance.MAKERS:
        caveats.append(Caveat("makers", "by its makers", BY_MAKERS))
    elif run.provenance:
        caveats.append(Caveat("others", "by a third party", BY_OTHERS))
    if tries := result.earlier_tries:
        caveats.append(Caveat("tries", f"after {counted(tries, 'other run')}", TRIES))
    if run.former_name:
        caveats.append(Caveat("renamed", "renamed", f"It was shown before as “{run.former_name}”."))
    if run.method and not run.is_uploaded:
        caveats.append(Caveat("noted", "with a note", run.method))
    if result.release.is_synthetic:
        caveats.append(Caveat("synthetic", "synthetic", "Its release is made-up data."))
    return caveats
