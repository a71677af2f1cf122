from typing import Any

from django import template

from submissions import health
from submissions.desk.piles import piles
from submissions.models import OPEN_STATES, Attempt, Submission

register = template.Library()


@register.inclusion_tag("submissions/desk/queue.html", takes_context=True)
def queue(context: template.Context) -> dict[str, Any]:
    submissions = Submission.objects.with_latest()
    found = {key: (pile, submissions.filter(pile.condition)) for key, pile in piles().items()}
    return {
        "perms": context["perms"],
        "piles": [
            (key, pile, members.count(), members[:5]) for key, (pile, members) in found.items()
        ],
        "readiness": health.readiness(),
        "under_way": Attempt.objects.filter(state__in=OPEN_STATES).count(),
    }
