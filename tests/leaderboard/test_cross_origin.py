"""Other sites' pages may read the public API, and nothing that takes a cookie or a token."""

import re

from django.db import OperationalError
from django.test import Client

from leaderboard.models import Disclosure
from leaderboard.releases.installing import disclose
from leaderboard.tables.freezing import freeze
from tests.accounts import routes as account_routes
from tests.submissions.routes import ROUTES, TEAM_ROUTES
from tests.support.portal import submit
from tests.support.recall import install_recall, send

ALLOW = "Access-Control-Allow-Origin"
PUBLIC_API = re.compile("/api/v1/(benchmarks|results/|head-to-head)")
ORIGIN = {"Origin": "https://benchmark.example.org"}


def test_only_gets_of_the_public_api_allow_other_origins(release, maintainer):
    """Another test makes sure that these tables have every route outside the admin."""
    receipt = submit()
    freeze(release, "paper")
    names = dict.fromkeys(("result", "private"), receipt.result.pk)
    names |= {"id": receipt.id, "token": receipt.token, "cohort": receipt.result.cohort_id}
    names |= {"held": "absent", "team": 1, "membership": 1, "invitation": "x"}
    paths = {path.format(**names) for _, path, _ in (*ROUTES, *TEAM_ROUTES, *account_routes.ROUTES)}
    holder = Client(headers={"Authorization": f"Bearer {receipt.token}"})
    asked = [(holder, "get"), (maintainer, "get"), (Client(), "post"), (Client(), "options")]
    for path in sorted(paths):
        for client, method in asked:
            response = getattr(client, method)(path, headers=ORIGIN)
            is_public_read = method == "get" and PUBLIC_API.match(path)
            assert response.get(ALLOW) == ("*" if is_public_read else None), (method, path)
            assert "Access-Control-Allow-Credentials" not in response


def test_the_public_apis_errors_and_304s_can_be_read_too(recall, client, monkeypatch):
    results = "/api/v1/benchmarks/recall/results"
    responses = [
        client.get(results, headers={"If-None-Match": client.get(results)["ETag"]}),
        client.get(f"{results}?trust=mistyped"),
        client.get("/api/v1/benchmarks/recall/snapshots/absent"),
    ]

    def outage():
        raise OperationalError

    monkeypatch.setattr("leaderboard.pages.caching.current_revision", outage)
    responses.append(client.get(results))
    assert [each.status_code for each in responses] == [304, 400, 404, 503]
    assert [each.get(ALLOW) for each in responses] == ["*"] * 4


def test_outcomes_that_need_a_maintainers_cookie_are_not_shared(db, tmp_path, maintainer, client):
    disclose(install_recall(tmp_path, scoring="exact match"), Disclosure.NOTHING)
    send()
    responses = [
        each.get("/api/v1/benchmarks/recall/outcomes.csv") for each in (maintainer, client)
    ]
    assert [each.status_code for each in responses] == [200, 404]
    assert [each.get(ALLOW) for each in responses] == [None, None]
