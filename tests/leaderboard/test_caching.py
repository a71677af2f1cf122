"""What the page cache keeps, and under which address."""

import pytest
from django.http import HttpResponse

from leaderboard.pages import caching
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
    ],
)
def test_same_question_in_other_words_is_answered_from_the_cache(
    client, django_assert_num_queries, first, second
):
    page = client.get(first).content
    with django_assert_num_queries(1):
        assert client.get(second).content == page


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
