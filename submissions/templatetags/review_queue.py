from django import template

from leaderboard.imports.twins import find_twins
from leaderboard.models import Dispute, NameClaim
from submissions.admin.judge_needs import judge_needs
from submissions.admin.review_queue import categories
from submissions.models import OPEN_STATES, Attempt, Submission
from submissions.probes import readiness

register = template.Library()
NAMED = 5  # Each category names this many submissions.


@register.inclusion_tag("submissions/admin/review_queue.html", takes_context=True)
def review_queue(context: template.Context) -> dict[str, object]:
    submissions = Submission.objects.for_maintainers().select_related("submitted_run")
    lines = []
    for key, category in categories().items():
        members = submissions.filter(category.condition)
        lines.append((key, category, members.count(), members[:NAMED]))
    return {
        "perms": context["perms"],
        "categories": lines,
        "twins": len(find_twins()),
        "judge_needs": judge_needs(),
        "reports": Dispute.objects.filter(state=Dispute.State.OPEN).count(),
        "carried": Dispute.objects.filter(state=Dispute.State.UPHELD, awaits_review=True).count(),
        "claims": NameClaim.objects.filter(state=NameClaim.State.OPEN).count(),
        "readiness": readiness(),
        "under_way": Attempt.objects.filter(state__in=OPEN_STATES).count(),
    }
