"""Every route, tried by everyone."""

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from accounts.teams import remove_member
from accounts.tokens import issue_token
from leaderboard.models import Dispute, NameClaim, Release, Result, Snapshot, Term
from leaderboard.tables.freezing import freeze
from submissions.models import Submission
from tests.accounts import routes as account_routes
from tests.accounts.people import member
from tests.submissions.routes import ROUTES, TEAM_CALLERS, TEAM_ROUTES
from tests.support.portal import act, publish, signed_in, submit
from tests.support.runs import archive
from tests.support.teams import TeamAtWork

SECRETS = ("private@example.com", "Unpublished", "secret-harness", "bicycle1@example.com")
ACTIONS = {
    Submission: {
        "rerun": "rerun",
        "confirm_harness": "confirm",
        "clear": "clear",
        "rescore": "rescore",
        "rejudge": "rejudge",
        "verify": "verify",
        "unverify": "verify",
        "publish": "publish",
        "remove": "remove",
        "restore": "remove",
        "reissue": "reissue",
        "download": "download",
    },
    Result: {
        "link": "link",
        "unlink": "link",
        "confirm_harness": "import",
        "remove": "import",
        "restore": "import",
    },
    Release: {
        "make_current": "promote",
        "declare_equivalent": "equate",
        "close": "close",
        "reopen": "close",
        "disclose": "disclose",
        "freeze": "freeze",
    },
    Snapshot: {"remove_row": "redact", "restore_row": "redact"},
    NameClaim: {"grant": "decide", "refuse": "decide"},
    Dispute: {"uphold": "decide", "dismiss": "decide"},
    Term: {"merge_terms": "merge"},
}


def staff(name, permissions=()):
    user = User.objects.create_user(name, is_staff=True)
    user.user_permissions.set(permissions)
    return signed_in(user)


def test_every_route_as_everyone(release, maintainer, settings):
    public = submit(contact=SECRETS[0])
    other = submit(archive(seed=2))
    settings.HOLD_FOR_REVIEW = True
    held = submit(archive(seed=3), memory=SECRETS[1], harness=SECRETS[2])
    Client().post(held.path, {"action": "share"})
    freeze(release, "paper")
    callers = [
        Client(),
        Client(headers={"Authorization": f"Bearer {other.token}"}),
        staff("staff"),
        maintainer,
    ]
    body = {"description": {"memory": "Taken"}, "parts": [], "answers": {}}
    for method, pattern, expected in ROUTES:
        for caller, status in zip(callers, expected, strict=True):
            token = other.token if caller is callers[1] else "guess"
            path = pattern.format(
                id=public.id,
                result=public.result.pk,
                held=held.result.pk,
                token=token,
                cohort=public.result.cohort_id,
            )
            sent = {} if method == "get" else {"data": body, "content_type": "application/json"}
            response = getattr(caller, method)(path, **sent)
            assert response.status_code == status, (method, path, callers.index(caller))
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            assert "unsafe" not in response.headers["Content-Security-Policy"]
            if not (caller is maintainer and path.startswith("/admin/")):
                assert not any(secret.encode() in response.getvalue() for secret in SECRETS), path
    assert public.status()["status"] == "accepted"
    assert public.run.memory == "Recall"


def test_every_route_beside_a_private_run(release, maintainer):
    public = submit()
    acme = TeamAtWork("Acme")
    rival = TeamAtWork("Rival")
    dolphinbench = {"benchmark": "dolphinbench", "release": "v1"}
    private = acme.send(archive(seed=2), fields=dolphinbench, memory=SECRETS[1], harness=SECRETS[2])
    freeze(release, "paper")
    removed = member("removed", acme.team)
    Submission.objects.filter(pk=private.id).update(member=removed, team_token=None)
    assert private.call("get").status_code == 200
    revoked = issue_token(acme.team, "Old", removed)
    remove_member(acme.team, removed)
    clients = (
        Client(),
        Client(),
        acme.browser,
        removed.client,
        rival.browser,
        Client(),
        maintainer,
    )
    tokens = ("", public.token, acme.token, private.token, rival.token, revoked, "")
    callers = dict(zip(TEAM_CALLERS, zip(clients, tokens, strict=True), strict=True))
    names = dict.fromkeys(("held", "private"), private.result.pk)
    names |= {"id": private.id, "result": public.result.pk, "cohort": public.result.cohort_id}
    names |= {"team": acme.team.pk, "membership": acme.user.memberships.get().pk, "invitation": "x"}
    body = {"description": {"run_name": "Changed"}, "parts": [], "answers": {}}

    def ask(caller, method, pattern):
        client, token = callers[caller]
        sent = {} if method == "get" else {"data": body, "content_type": "application/json"}
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        path = pattern.format(**names, token=token or "guess")
        response = getattr(client, method)(path, headers=headers, **sent)
        if caller != "member":
            assert not any(secret.encode() in response.getvalue() for secret in SECRETS), path
        elif SECRETS[1].encode() in response.getvalue() and not path.startswith("/api/"):
            assert "no-store" in response["Cache-Control"], path
        return response.status_code

    outsiders = [caller for caller in TEAM_CALLERS if caller != "member"]
    for method, pattern, _ in (*ROUTES, *account_routes.ROUTES):
        for caller in outsiders:
            assert ask(caller, method, pattern) < 500 or pattern == "/readyz", (caller, pattern)
    assert private.run.is_private
    assert private.run.run_name == ""
    for method, pattern, expected in TEAM_ROUTES:
        statuses = {caller: ask(caller, method, pattern) for caller in (*outsiders, "member")}
        assert statuses == dict(zip(TEAM_CALLERS, expected, strict=True)), (method, pattern)


def test_the_table_has_every_route():
    def routes(patterns, prefix=""):
        for pattern in patterns:
            route = prefix + str(pattern.pattern)
            if isinstance(pattern, URLResolver):
                yield from routes(pattern.url_patterns, route)
            else:
                yield route

    names = dict.fromkeys(("id", "result", "held", "token", "cohort", "private"), "x")
    names |= dict.fromkeys(("team", "membership", "invitation"), 1)
    every_table = (*ROUTES, *TEAM_ROUTES, *account_routes.ROUTES)
    tried = {resolve(path.format(**names).partition("?")[0]).route for _, path, _ in every_table}
    every_route = routes(get_resolver().url_patterns)
    outside_the_admin = {route for route in every_route if not route.startswith("admin/")}
    assert outside_the_admin <= tried


@pytest.mark.parametrize("model", ACTIONS, ids=lambda model: model.__name__)
def test_each_action_needs_its_own_permission(release, model, settings):
    settings.JUDGE = {"model": "never-called"}
    assert set(ACTIONS[model]) == set(admin.site.get_model_admin(model).actions)
    Dispute.objects.create(run=submit().run, reason="A test")
    TeamAtWork("Acme").team.claims.create(memory="Acme", evidence="A test")
    publish(release, {"memory": "Mem0", "passes": 5})
    freeze(release, "paper")
    name = model._meta.model_name
    keys = list(model.objects.values_list("pk", flat=True))
    for action, verb in ACTIONS[model].items():
        needed = Permission.objects.filter(codename__in=(f"{verb}_{name}", f"view_{name}"))
        allowed = staff(f"may-{action}", needed)
        denied = staff(f"not-{action}", Permission.objects.exclude(codename=f"{verb}_{name}"))
        page = f"{model._meta.app_label}/{name}"
        assert f'value="{action}"' in allowed.get(f"/admin/{page}/").text
        assert f'value="{action}"' not in denied.get(f"/admin/{page}/").text
        act(denied, action, *keys, model=page, keep=keys[0])
    assert not LogEntry.objects.exists()


def test_receipt_keeps_its_secret_out_of_referrers_and_caches(release, client):
    receipt = submit()
    for path in (receipt.path, f"{receipt.path}items/morgan/001"):
        headers = client.get(path).headers
        assert headers["Referrer-Policy"] == "strict-origin"
        assert "no-store" in headers["Cache-Control"]
    assert receipt.token not in str(Submission.objects.values().get())
