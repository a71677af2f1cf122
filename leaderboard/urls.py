from django.urls import path

from leaderboard.pages import about, badge, board, compare, feed, home, memory, questions, result
from leaderboard.pages.caching import cached_by_revision
from leaderboard.pages.head_to_head import head_to_head_page
from leaderboard.pages.path_text import ANY_TEXT
from leaderboard.pages.snapshots import snapshot_page, snapshot_table
from leaderboard.pages.tables import cohort_table

BOARD = "benchmarks/<slug:benchmark>/"
_SNAPSHOT = f"{BOARD}snapshots/<slug:slug>/"

urlpatterns = [
    path(BOARD, board.board, name="board"),
    path(f"{BOARD}by-memory/", board.matrix, name="matrix"),
    path(f"{BOARD}questions/", questions.questions, name="questions"),
    path(f"{BOARD}questions/<{ANY_TEXT}:key>", questions.question, name="question"),
    path(f"{BOARD}cohorts/<slug:key>.tex", cohort_table, {"ending": "tex"}, name="cohort_latex"),
    path(f"{BOARD}cohorts/<slug:key>.md", cohort_table, {"ending": "md"}, name="cohort_markdown"),
    path(_SNAPSHOT, snapshot_page, name="snapshot"),
    path(f"{_SNAPSHOT}<slug:key>.tex", snapshot_table, {"ending": "tex"}, name="snapshot_latex"),
    path(f"{_SNAPSHOT}<slug:key>.md", snapshot_table, {"ending": "md"}, name="snapshot_markdown"),
    path("", home.home, name="home"),
    path("method/", about.method, name="method"),
    path("about/", about.about, name="about"),
    path("logo", about.logo, name="logo"),
    path("memory/", memory.memories, name="memories"),
    path(f"memory/<{ANY_TEXT}:name>/", memory.memory, name="memory"),
    path("head-to-head/", head_to_head_page, name="head_to_head"),
    path("results/<slug:key>/badge.svg", badge.badge, name="badge"),
    path(f"results/<slug:key>/items/<{ANY_TEXT}:item_id>", result.item, name="item"),
    path("compare/", compare.compare, name="compare"),
    path("feed.atom", cached_by_revision(feed.NewResults()), name="feed"),
]
