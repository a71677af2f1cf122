"""On these admin pages, a maintainer decides claims to a name and reports on a run."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html

from leaderboard.admin.base import ActionAdmin, Answers, ReasonForm, may, reasoned_action
from leaderboard.board_lock import board_locked
from leaderboard.claims import disputes, name_claims
from leaderboard.models import Dispute, NameClaim
from leaderboard.refusals import Refusal, not_possible


class DecisionForm(ReasonForm):
    reason = forms.CharField(
        max_length=1000,
        widget=forms.TextInput({"size": 70}),
        help_text="The team sees this reason.",
    )


class DecidingAdmin(ActionAdmin):
    has_decide_permission = may("decide")

    def statements(self, chosen: Any) -> str:
        """Return the text that a maintainer reads before deciding."""
        raise NotImplementedError

    def fingerprint(self, chosen: Any) -> str:
        return hashlib.sha256(self.statements(chosen).encode()).hexdigest()[:16]

    def describe(self, chosen: Any, action: str) -> str:
        return f"{chosen}. {self.statements(chosen)}"

    def decide(
        self,
        request: HttpRequest,
        chosen: QuerySet,
        answers: Answers,
        what: str,
        act: Callable[[Any], None],
    ) -> None:
        for each in chosen:
            try:
                with board_locked():
                    each.refresh_from_db()
                    saw = answers.get("seen", {}).get(str(each.pk))
                    if saw and saw != self.fingerprint(each):
                        raise not_possible("It has changed since you opened it. Read it again.")
                    act(each)
            except Refusal as refusal:
                messages.warning(request, f"{each}: {refusal.message}")
            else:
                self.log_change(request, each, f"{what}: {answers['reason']}")
                messages.success(request, f"{what}: {each}.")


@admin.register(NameClaim)
class NameClaimAdmin(DecidingAdmin):
    list_display = ("memory", "team", "members", "evidence", "state", "created_at")
    list_filter = ("state",)
    fields = (*list_display, "decision")
    search_fields = ("memory", "team__name")
    actions = ("grant", "refuse")

    def members(self, claim: NameClaim) -> str:
        return ", ".join(str(member.user) for member in claim.team.memberships.all())

    def statements(self, chosen: NameClaim) -> str:
        return f"Its evidence: {chosen.evidence}"

    @reasoned_action(
        "Grant the name",
        "decide",
        "The team's runs under this name will be marked “by its makers”, and other people's runs "
        "“by a third party”. If this site sends no mail, the members' email addresses are "
        "unverified, so do not take them as proof.",
        DecisionForm,
    )
    def grant(self, request: HttpRequest, chosen: QuerySet, answers: Answers) -> None:
        act = partial(name_claims.decide, state=NameClaim.State.GRANTED, reason=answers["reason"])
        self.decide(request, chosen, answers, "Granted", act)

    @reasoned_action(
        "Refuse, or take back", "decide", "The team can ask again with more evidence.", DecisionForm
    )
    def refuse(self, request: HttpRequest, chosen: QuerySet, answers: Answers) -> None:
        act = partial(name_claims.decide, state=NameClaim.State.REFUSED, reason=answers["reason"])
        self.decide(request, chosen, answers, "Refused", act)


@admin.register(Dispute)
class DisputeAdmin(DecidingAdmin):
    list_display = ("id", "result", "reason", "answer", "reporter", "state", "created_at")
    list_filter = ("state", "awaits_review")
    fields = (*list_display[1:], "carried_from")
    search_fields = ("run__memory", "reason")
    actions = ("uphold", "dismiss")

    def result(self, dispute: Dispute) -> str:
        result = dispute.run.main_result
        url = result.get_absolute_url() if result else ""
        return format_html('<a href="{}">{}</a>', url, dispute.run)

    def statements(self, chosen: Dispute) -> str:
        said = f"The report: {chosen.reason} The owner's answer: {chosen.answer or 'none yet.'}"
        if chosen.carried_from:
            return f"It was carried over from {chosen.carried_from.run}. {said}"
        return said

    @reasoned_action(
        "Uphold",
        "decide",
        "The row will show as disputed, with the report and the answer. It keeps its rank, and "
        "the reporter is not named.",
    )
    def uphold(self, request: HttpRequest, chosen: QuerySet, answers: Answers) -> None:
        act = partial(disputes.decide, state=Dispute.State.UPHELD)
        self.decide(request, chosen, answers, "Upheld", act)

    @reasoned_action("Dismiss", "decide", "The public will see neither the report nor the answer.")
    def dismiss(self, request: HttpRequest, chosen: QuerySet, answers: Answers) -> None:
        act = partial(disputes.decide, state=Dispute.State.DISMISSED)
        self.decide(request, chosen, answers, "Dismissed", act)
