"""What the page cache keeps, and under which address."""

import threading

import pytest
from django.http import HttpResponse

from leaderboard.board_lock import changing_board
from leaderboard.pages import caching, rendering
from tests.support.portal import publish

pytestmark = pytest.mark.usefixtures("release")
BOARD = "/benchmarks/dolphinbench/"
EXPORT = "/api/v1/benchmarks/dolphinbench/results.csv"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (BOARD, f"{BOARD}?x=1"),
        (f"{BOARD}?q=a&sort=cost", f"{BOARD}?sort=memory&x&sort=cost&q=%61"),
        (EXPORT, f"{EXPORT}?page=7&a=1"),
        (BOARD, f"{BOARD}?a=1&r=2&per_page=3&group=4&harness=&q="),
        ("/method/", "/method/?q=1&page=2"),
        ("/memory/", "/memory/?sort=cost"),
        ("/compare/", "/compare/?q=1"),
        ("/feed.atom", "/feed.atom?page=2"),
        ("/api/v1/benchmarks", "/api/v1/benchmarks?q=1"),
        (EXPORT.removesuffix(".csv"), f"{EXPORT.removesuffix('.csv')}?a=1&errors=1"),
    ],
)
def test_same_question_in_other_words_is_answered_from_the_cache(
    client, django_assert_num_queries, first, second
):
    page = client.get(first).content
    with django_assert_num_queries(1):
        assert client.get(second).content == page


def test_home_page_of_several_benchmarks_ignores_a_boards_filters(client):
    client.get("/")
    assert client.get("/?q=1").templates == []


@pytest.fixture
def slow_page(rf):
    """A page whose rendering lasts until `finish` is set."""
    finish = threading.Event()
    made = []

    @caching.cached_by_revision
    def view(request):
        made.append(request.GET["q"])
        assert finish.wait(10)
        return HttpResponse(request.GET["q"])

    def ask(words, awaited=None):
        with rendering.without_waiting(awaited):
            try:
                return view(rf.get("/slow", {"q": words}))
            except rendering.StillRendering as still:
                return still.rendering

    yield ask, finish, made
    finish.set()


def test_page_is_rendered_once_for_all_who_wait_even_if_the_board_changes_meanwhile(slow_page):
    ask, finish, made = slow_page
    awaited = [ask("one") for _ in range(32)]
    with changing_board():
        finish.set()
    assert {ask("one", each).content for each in awaited} == {b"one"}
    assert made == ["one"]


def test_request_that_follows_a_change_does_not_share_an_earlier_rendering(slow_page):
    ask, _, _ = slow_page
    before = ask("two")
    with changing_board():
        pass
    assert ask("two") is not before


def test_page_past_the_limit_on_waiting_pages_is_refused_at_once(slow_page, monkeypatch):
    ask, _, _ = slow_page
    first = ask("three")
    monkeypatch.setattr(rendering, "MOST_PAGES_WAITING", 1)
    assert ask("four").status_code == 503
    assert ask("three") is first


def test_dropped_parameter_reaches_no_link(client, release):
    publish(release, {"memory": "One", "passes": 30}, {"memory": "Two", "passes": 20})
    page = client.get(f"{BOARD}?planted=1&sort=cost").text
    assert "sort=cost" in page
    assert "planted" not in page
    answer = client.get(f"{EXPORT.removesuffix('.csv')}?planted=1&per_page=1").json()
    assert answer["next"].endswith("?per_page=1&page=2")


def test_large_pages_are_kept_until_the_least_used_must_make_room(rf, monkeypatch):
    monkeypatch.setattr(caching, "MOST_BYTES", 5_000_000)
    made = []

    @caching.cached_by_revision
    def view(request):
        made.append(request.GET.getlist("r"))
        return HttpResponse(bytes(2_000_000))

    for last in "121312":
        view(rf.get(f"/large?r=0&r={last}"))
    assert made == [["0", last] for last in "1232"]
