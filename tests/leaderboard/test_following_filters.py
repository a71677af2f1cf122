"""Links and filter forms lead a reader to what they asked for."""

import html
import re

import pytest

from tests.support.recall import results, send

INDEX = "/benchmarks/recall/questions/"


@pytest.fixture(autouse=True)
def runs(recall):
    """Only the first run solves questions 30 to 39."""
    send(results(range(40), voice="Strong"), memory="Strong")
    send(results(range(30), voice="Weak"), memory="Weak")


def link(page, pattern):
    found = re.search(pattern, page)
    return html.unescape(found[1]) if found else None


def walk(client, query):
    """Open the first question of a list, and follow the arrow for as long as there is one."""
    address = link(client.get(INDEX, query).text, r'class="asked"><a href="([^"]+)"')
    seen = []
    while address:
        response = client.get(address)
        seen.append(response.context["question"].key)
        address = link(response.text, r'rel="next" href="([^"]+)"')
    return seen


def test_arrows_follow_the_filter_that_led_to_a_question(client):
    seen = walk(client, {"difficulty": "split", "group": "odd"})
    assert seen == ["q31", "q33", "q35", "q37", "q39"]


def test_arrows_follow_the_order_of_the_list(client):
    page = client.get(f"{INDEX}q30", {"sort": "difficulty"}).text
    assert link(page, r'rel="prev" href="([^"]+)"') == f"{INDEX}q59?sort=difficulty"


def test_question_leads_back_to_its_page_of_the_list(client):
    assert f'href="{INDEX}?q=box&amp;page=2"' in client.get(f"{INDEX}q55", {"q": "box"}).text


def test_question_outside_the_filter_has_the_releases_own_neighbours(client):
    page = client.get(f"{INDEX}q0", {"difficulty": "unsolved"}).text
    assert link(page, r'rel="next" href="([^"?]+)') == f"{INDEX}q1"
    assert 'rel="prev"' not in page
