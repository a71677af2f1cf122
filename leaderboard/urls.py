from django.urls import path

from leaderboard.pages import badge, board, compare, feed, home, memory, result
from leaderboard.pages.caching import cached_by_revision

urlpatterns = [
    path("benchmarks/<slug:benchmark>/", board.board, name="board"),
    path("benchmarks/<slug:benchmark>/by-memory/", board.matrix, name="matrix"),
    path("", home.home, name="home"),
    path("method/", home.method, name="method"),
    path("memory/<path:name>/", memory.memory, name="memory"),
    path("results/<slug:key>/", result.result, name="result"),
    path("results/<slug:key>/badge.svg", badge.badge, name="badge"),
    path("results/<slug:key>/items/<path:item_id>", result.item, name="item"),
    path("compare/", compare.compare, name="compare"),
    path("feed.atom", cached_by_revision(feed.NewResults()), name="feed"),
]
