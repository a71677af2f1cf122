"""The newest results, as Atom."""

from datetime import datetime

from django.contrib.syndication.views import Feed
from django.db.models import QuerySet
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape

from leaderboard.models import Result
from leaderboard.pages.citation import benchmark_name, sentence

ENTRIES = 50


class NewResults(Feed):
    feed_type = Atom1Feed
    title = "Memboard: new results"
    subtitle = "Agent-memory results, each with the cohort that it is ranked in."
    author_name = "Memboard"
    link = "/"

    def items(self) -> QuerySet[Result]:
        return Result.objects.public().for_display().order_by("-created_at")[:ENTRIES]

    def item_title(self, item: Result) -> str:
        return f"{item}: {item.score:.1f}% on {benchmark_name(item)}, {item.cohort.label}"

    def item_description(self, item: Result) -> str:
        # Feed readers take an entry's summary as HTML.
        return escape(sentence(item, f"result {item.pk}"))

    def item_pubdate(self, item: Result) -> datetime:
        return item.created_at

    item_updateddate = item_pubdate
