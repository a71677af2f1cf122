from django.urls import path

from leaderboard.caching import cached_by_revision
from leaderboard.views import board, feed, result, site

urlpatterns = [
    path("benchmarks/<slug:benchmark>/", board.board, name="board"),
    path("benchmarks/<slug:benchmark>/by-memory/", board.matrix, name="matrix"),
    path("", site.home, name="home"),
    path("method/", site.method, name="method"),
    path("memory/<path:name>/", site.memory, name="memory"),
    path("results/<slug:key>/", result.result, name="result"),
    path("results/<slug:key>/badge.svg", result.badge, name="badge"),
    path("results/<slug:key>/items/<path:item_id>", result.item, name="item"),
    path("compare/", result.compare, name="compare"),
    path("feed.atom", cached_by_revision(feed.NewResults()), name="feed"),
]
