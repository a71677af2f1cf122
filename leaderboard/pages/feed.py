"""Serve the newest results as an Atom feed."""

from datetime import datetime

from django.contrib.syndication.views import Feed
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape

from leaderboard.cohorts.ranking import Row, rows_across_benchmarks
from leaderboard.models import Result
from leaderboard.pages.citation import claim_of
from leaderboard.site import current_site, offered_benchmarks

ENTRIES = 50


class NewResults(Feed):
    feed_type = Atom1Feed
    subtitle = "Agent-memory results, each with the cohort that it is ranked in."
    link = "/"

    def title(self) -> str:
        return f"{current_site().name}: new results"

    def author_name(self) -> str:
        return current_site().name

    def items(self) -> list[Row]:
        offered = Result.objects.public().filter(release__benchmark__in=offered_benchmarks())
        newest = offered.current().for_display().order_by("-created_at")[:ENTRIES]
        return rows_across_benchmarks(list(newest))

    def item_title(self, item: Row) -> str:
        result = item.result
        where = f"{result.release.spec.name}, {result.cohort.label}"
        return f"{item.name}: {result.score:.1f}% on {where} ({item.standing.marks})"

    def item_description(self, item: Row) -> str:
        # Feed readers take an entry's summary as HTML.
        return escape(f"{claim_of(item)}. {item.standing.sentence}")

    def item_link(self, item: Row) -> str:
        return item.result.get_absolute_url()

    def item_pubdate(self, item: Row) -> datetime:
        return item.result.created_at

    item_updateddate = item_pubdate
