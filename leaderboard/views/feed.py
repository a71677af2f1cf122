"""The newest results, as Atom."""

from datetime import datetime

from django.contrib.syndication.views import Feed
from django.db.models import QuerySet
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape

from leaderboard.citation import sentence
from leaderboard.models import Result, Visibility

ENTRIES = 50


class NewResults(Feed):
    feed_type = Atom1Feed
    title = "Memboard: new results"
    subtitle = "Agent-memory results, each with the cohort that it is ranked in."
    author_name = "Memboard"
    link = "/"

    def items(self) -> QuerySet[Result]:
        results = Result.objects.filter(visibility=Visibility.PUBLIC).select_related(
            "release", "cohort"
        )
        return results.order_by("-created_at")[:ENTRIES]

    def item_title(self, item: Result) -> str:
        benchmark = item.release.spec.name + " (synthetic)" * item.release.is_synthetic
        return f"{item}: {item.score:.1f}% on {benchmark}, {item.cohort.label}"

    def item_description(self, item: Result) -> str:
        return escape(
            sentence(item, f"result {item.pk}")
        )  # readers take an entry's summary as HTML

    def item_pubdate(self, item: Result) -> datetime:
        return item.created_at

    item_updateddate = item_pubdate
