"""This module lists the changes of visibility and review that a run allows.

The receipt, the API and the admin's lists all offer and carry out changes by this one table.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from django.conf import settings
from django.utils import timezone

from leaderboard.models import Run, Trust, Visibility
from leaderboard.models.release import why_closed
from leaderboard.models.result import Repeats
from leaderboard.refusals import not_possible
from leaderboard.runs.lineages import is_linked
from leaderboard.runs.other_runs import other_full_runs
from leaderboard.runs.scoring import live_run

PRIVATE = Visibility.PRIVATE
PUBLIC = Visibility.PUBLIC
HELD = Visibility.HELD
WITHDRAWN = Visibility.WITHDRAWN
REMOVED = Visibility.REMOVED


class Change(Enum):
    ACCEPT = auto()  # The run gets its first result.
    EDIT = auto()  # Any of its details changes, public or not.
    REDESCRIBE = auto()  # Its public description changes.
    SHARE = auto()
    UNSHARE = auto()
    WITHDRAW = auto()
    GO_PUBLIC = auto()  # Its team publishes a private run.
    JOIN_TEAM = auto()
    PUBLISH = auto()  # A maintainer publishes a held run.
    REMOVE = auto()
    RESTORE = auto()
    CONFIRM_HARNESS = auto()
    VERIFY = auto()
    UNVERIFY = auto()
    CLEAR = auto()  # A maintainer accepts doubtful verdicts, or a removed run's answers.
    UNLINK = auto()  # Its author unlinks it from its lineage.


@dataclass(frozen=True)
class Rule:
    before: tuple[Visibility, ...]
    after: Visibility | None = None
    needs: tuple[Callable[[Run], str], ...] = ()  # each says what stands in the way, if anything
    effects: tuple[Callable[[Run], None], ...] = ()
    goes_to_review: bool = False  # An unreviewed run is then held, if the site holds runs.


def _a_result(run: Run) -> str:
    return "" if run.main_result else "It has no row of its own."


def _verdicts_in_doubt(run: Run) -> str:
    in_doubt = any(result.awaits_clearing for result in run.all_results)
    return "" if in_doubt else "Its verdicts are not in doubt."


def _its_own_verdicts(run: Run) -> str:
    return "" if run.own_result else "Its file has no verdicts to verify."


def _open_gold(run: Run) -> str:
    if run.release.guards_gold:
        return "This release's gold is private, and a run's evidence would give it away."
    return ""


def _no_duplicate(run: Run) -> str:
    if run.copy_of_id:
        return "The same run was submitted earlier, and its row belongs to that submission."
    return ""


def _acceptance(run: Run) -> str:
    return "" if run.is_accepted else "It has not been accepted."


def _an_open_release(run: Run) -> str:
    return why_closed(run.release)


def _no_public_copy(run: Run) -> str:
    """A run that was also scored on a corrected release would go onto that board too."""
    releases = {run.release, *(result.release for result in run.all_results)}
    original = next(filter(None, (live_run(release, run) for release in releases)), None)
    if original is None or run.is_sample:
        return ""
    if original.visibility == REMOVED:
        return "A maintainer has removed the same run from the board."
    return "The same run has been submitted for the board already."


def _no_team(run: Run) -> str:
    return "It belongs to a team already." if run.team_id else ""


def _its_own_link(run: Run) -> str:
    if run.linked_by_maintainer:
        return "A maintainer has linked these runs."
    return "" if is_linked(run) else "It is linked to no other run."


def _no_flag(run: Run) -> str:
    is_flagged = any(result.is_flagged for result in run.all_results)
    return "Its latest validation rejected it." if is_flagged else ""


def _the_mark(run: Run) -> str:
    return "" if is_verified(run) else "It is not marked verified."


def _no_mark(run: Run) -> str:
    """A verified run that is scored on a corrected release has a new result to verify."""
    has_unverified = any(result.trust == Trust.VALIDATED for result in run.all_results)
    return "It is marked verified already." if is_verified(run) and not has_unverified else ""


def _count_tries(run: Run) -> None:
    if run.team_id and not run.kept_private:
        run.earlier_tries = other_full_runs(run)


def _end_privacy(run: Run) -> None:
    """End the run's privacy, and date its results from now so that they gain no seniority."""
    run.kept_private = False
    for result in sorted(run.all_results, key=lambda each: each.created_at):
        result.created_at = timezone.now()


def _setting(**values: object) -> Callable[[Run], None]:
    """Make an effect that gives some of the run's fields these values."""

    def effect(run: Run) -> None:
        for name, value in values.items():
            setattr(run, name, value)

    return effect


_share = _setting(evidence_public=True)
_unshare = _setting(evidence_public=False)
_record_review = _setting(was_reviewed=True)
_undo_review = _setting(was_reviewed=False)  # A review vouches for the description as it stood.
_confirm_harness = _setting(harness_confirmed=True)
_forget_removal = _setting(ended_at=None, removal_reason="")


def _record_end(run: Run) -> None:
    run.ended_at = timezone.now()


def _spare_review(run: Run) -> None:
    """Count a run that is public as reviewed, so that restoring it needs no review."""
    if run.is_public and run.is_accepted:
        run.was_reviewed = True


def _clear(run: Run) -> None:
    for result in run.all_results:
        result.is_cleared = True
        if result.repeats == Repeats.REMOVED:
            run.answers_cleared = True


def _change_trust(run: Run, old: Trust, new: Trust) -> None:
    for result in run.all_results:
        if result.trust == old:
            result.trust = new


_verify = partial(_change_trust, old=Trust.VALIDATED, new=Trust.VERIFIED)
_unverify = partial(_change_trust, old=Trust.VERIFIED, new=Trust.VALIDATED)


LIVE = (PUBLIC, HELD)  # on the board, or on its way there
OWNERS = (*LIVE, PRIVATE)  # its owner can still change it
ANY = tuple(Visibility)
RULES = {
    Change.ACCEPT: Rule(
        (*OWNERS, REMOVED), needs=(_no_duplicate,), effects=(_count_tries,), goes_to_review=True
    ),
    Change.EDIT: Rule(OWNERS, needs=(_no_duplicate,)),
    Change.REDESCRIBE: Rule(OWNERS, effects=(_undo_review, _unverify), goes_to_review=True),
    Change.SHARE: Rule(LIVE, needs=(_a_result, _open_gold), effects=(_share,)),
    Change.UNSHARE: Rule(ANY, needs=(_a_result,), effects=(_unshare,)),
    Change.UNLINK: Rule(LIVE, needs=(_its_own_link,)),
    Change.WITHDRAW: Rule(OWNERS, WITHDRAWN, needs=(_no_duplicate,), effects=(_record_end,)),
    Change.GO_PUBLIC: Rule(
        (PRIVATE,),
        PUBLIC,
        needs=(_acceptance, _no_flag, _an_open_release, _no_public_copy),
        effects=(_end_privacy, _count_tries),
        goes_to_review=True,
    ),
    Change.JOIN_TEAM: Rule(ANY, needs=(_no_team, _no_duplicate)),
    Change.PUBLISH: Rule((HELD,), PUBLIC, needs=(_no_flag,), effects=(_record_review,)),
    Change.REMOVE: Rule(
        LIVE, REMOVED, needs=(_no_duplicate,), effects=(_record_end, _spare_review)
    ),
    Change.RESTORE: Rule((REMOVED,), PUBLIC, effects=(_forget_removal,), goes_to_review=True),
    Change.CONFIRM_HARNESS: Rule(LIVE, needs=(_a_result,), effects=(_confirm_harness,)),
    Change.VERIFY: Rule(
        LIVE,
        needs=(_a_result, _its_own_verdicts, _no_flag, _no_mark),
        effects=(_verify, _confirm_harness, _clear),
    ),
    Change.CLEAR: Rule(LIVE, needs=(_verdicts_in_doubt,), effects=(_clear,)),
    Change.UNVERIFY: Rule(ANY, needs=(_a_result, _the_mark), effects=(_unverify,)),
}
_WRONG_VISIBILITY: dict[str, str] = {
    PRIVATE: "It is private to its team.",
    PUBLIC: "It is neither held for review nor removed.",
    HELD: "It is held for review.",
    WITHDRAWN: "Its author has withdrawn it.",
    REMOVED: "A maintainer has removed it.",
}


def needs_review(run: Run) -> bool:
    return settings.HOLD_FOR_REVIEW and run.is_uploaded and not run.was_reviewed


def is_verified(run: Run) -> bool:
    return any(result.trust == Trust.VERIFIED for result in run.all_results)


def why_not(change: Change, run: Run) -> str:
    """Return why the run does not allow the change, or an empty string if it does."""
    rule = RULES[change]
    if change == Change.GO_PUBLIC and run.is_public:
        return "It is public already."
    if run.visibility not in rule.before:
        return _WRONG_VISIBILITY[run.visibility]
    for need in rule.needs:
        if obstacle := need(run):
            return obstacle
    return ""


def allows(change: Change, run: Run) -> bool:
    return not why_not(change, run)


def make_change(change: Change, run: Run) -> None:
    """Make the change, or raise `Refusal` if the run forbids it. The caller saves the run."""
    if obstacle := why_not(change, run):
        raise not_possible(obstacle)
    rule = RULES[change]
    for effect in rule.effects:
        effect(run)
    run.visibility = rule.after or run.visibility
    if rule.goes_to_review and run.is_public and run.is_accepted and needs_review(run):
        run.visibility = HELD
