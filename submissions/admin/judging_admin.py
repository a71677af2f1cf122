"""The admin lists the site judge's work and its cost, and can have runs judged again."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.text import Truncator

from leaderboard.admin.base import MOST_LISTED, ActionAdmin, ReasonForm, SelectionForm
from submissions.editing import Actor
from submissions.judging.eligibility import wanted_judgings
from submissions.judging.queueing import estimate, rejudge
from submissions.judging.status import status_of_judging
from submissions.models import JudgeUsage, Judging, JudgingState, Submission
from submissions.queue import health
from validation.text import counted

DAYS_SHOWN = 7


class RejudgeMixin(ActionAdmin):
    """Adds the action `rejudge` to a list in the admin."""

    def has_rejudge_permission(self, request: HttpRequest) -> bool:
        return bool(settings.JUDGE) and request.user.has_perm("submissions.rejudge_submission")

    def submissions_of(self, chosen: QuerySet) -> QuerySet[Submission]:
        return chosen

    @admin.action(description="Judge with the site judge", permissions=["rejudge"])
    def rejudge(self, request: HttpRequest, chosen: QuerySet) -> HttpResponse | None:
        selection = SelectionForm(request.POST)
        if selection.is_valid() and selection.cleaned_data["seen"]:
            chosen = self.get_queryset(request).filter(pk__in=selection.cleaned_data["seen"])
        seen = {str(each.pk): "" for each in chosen}
        return self.confirm_rejudging(
            request,
            list(self.submissions_of(chosen)),
            selection=SelectionForm(initial={"seen": seen}),
            first_id=next(iter(seen), ""),
        )

    def confirm_rejudging(
        self, request: HttpRequest, submissions: list[Submission] | None, **context: object
    ) -> HttpResponse | None:
        """Show the cost, or queue the runs once confirmed. `submissions=None` means all runs."""
        posted = request.POST if "confirmed" in request.POST else None
        form = ReasonForm(posted, initial={"reason": request.POST.get("reason")})
        if form.is_valid():
            self._queue(request, submissions, form.cleaned_data["reason"])
            return None
        cost = estimate(submissions)
        listed = submissions or []
        return self.page(
            request,
            "submissions/admin/rejudge.html",
            "Judge with the site judge",
            form=form,
            cost=cost,
            model=settings.JUDGE["model"],
            daily_calls=settings.JUDGE["daily_calls"],
            daily_tokens=settings.JUDGE["daily_tokens"],
            lines=listed[:MOST_LISTED],
            unlisted=max(0, len(listed) - MOST_LISTED),
            left_out=max(0, len(listed) - cost.runs),
            **context,
        )

    def _queue(self, request: HttpRequest, chosen: list[Submission] | None, reason: str) -> None:
        actor = Actor(request.user.get_username(), reason)
        queued = rejudge(chosen)
        for submission in queued:
            actor.did(submission, "It was queued for the site judge.")
            # The log would show a private run's name.
            if not submission.submitted_run.kept_private:
                self.log_change(request, submission, f"Queued for the site judge: {reason}")
        tell = messages.success if queued else messages.warning
        tell(request, f"Queued for the site judge: {counted(len(queued), 'run')}.")


@admin.register(Judging)
class JudgingAdmin(RejudgeMixin):
    change_list_template = "submissions/admin/judgings.html"
    list_display = (
        "run",
        "release",
        "judge",
        "status",
        "verdicts",
        "calls",
        "input_tokens",
        "output_tokens",
        "detail",
    )
    list_display_links = None
    list_filter = ("state", "waits_for", "judge__is_current", "release")
    search_fields = ("submission__id", "submission__submitted_run__memory")
    fields = (*list_display, "worker", "created_at", "judged_at")
    actions = ("rejudge",)

    def has_view_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return request.user.has_perm("submissions.view_submission")

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        """A site that has never had a judge does not list the page."""
        is_used = settings.JUDGE or Judging.objects.exists()
        return super().get_model_perms(request) if is_used else {}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Judging]:
        is_wanted = Exists(wanted_judgings().filter(pk=OuterRef("pk")))
        judgings = Judging.objects.select_related("submission__submitted_run", "release", "judge")
        # Maintainers see a private run's judging only if it has failed.
        is_shown = Q(submission__submitted_run__kept_private=False) | Q(state=JudgingState.FAILED)
        shown = judgings.filter(is_shown).annotate(is_wanted=is_wanted)
        return shown.defer("digests", "judge__prompts")

    def submissions_of(self, chosen: QuerySet) -> QuerySet[Submission]:
        submissions = Submission.objects.filter(pk__in=chosen.values("submission"))
        return submissions.select_related("submitted_run")

    def run(self, judging: Judging) -> str:
        address = reverse("admin:submissions_submission_change", args=[judging.submission_id])
        run = judging.submission.submitted_run
        memory = Truncator(run.memory).chars(40)
        if run.kept_private:
            return f"{memory} ({judging.submission_id}, private)"
        return format_html('<a href="{}">{} ({})</a>', address, memory, judging.submission_id)

    @admin.display(ordering="state")
    def status(self, judging: Any) -> str:
        return status_of_judging(judging, judging.is_wanted).sentence

    def verdicts(self, judging: Judging) -> str:
        return f"{judging.done:,} of {judging.total:,}"

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        days = JudgeUsage.objects.values("day").order_by("-day")
        days = days.annotate(Sum("calls"), Sum("input_tokens"), Sum("output_tokens"))
        today = JudgeUsage.objects.filter(day=timezone.now().date())
        spent = today.aggregate(calls=Sum("calls", default=0), tokens=Sum("tokens", default=0))
        context = {
            "title": "The site judge",
            "model": settings.JUDGE.get("model"),
            "daily_calls": settings.JUDGE.get("daily_calls"),
            "daily_tokens": settings.JUDGE.get("daily_tokens"),
            "today": spent,
            "days": days[:DAYS_SHOWN],
            "failed": wanted_judgings().filter(state=JudgingState.FAILED).count(),
            "with_old_verdicts": wanted_judgings().filter(keeps_old_verdicts=True).count(),
            "has_worker": health.judges_alive(),
            "may_rejudge": self.has_rejudge_permission(request),
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.rejudge_all)
        return [path("all/", view, name="submissions_judging_all"), *super().get_urls()]

    def rejudge_all(self, request: HttpRequest) -> HttpResponse:
        if not self.has_rejudge_permission(request):
            raise PermissionDenied
        page = self.confirm_rejudging(request, None)
        return page or redirect("admin:submissions_judging_changelist")
