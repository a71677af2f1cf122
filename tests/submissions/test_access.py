"""Every route, tried by everyone."""

import pytest
from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve

from leaderboard.models import Release, Result, Term
from submissions.models import Submission
from tests.support.portal import act, publish, signed_in, submit
from tests.support.runs import archive

OPEN, CLOSED = (200,) * 4, (404,) * 4
BEARER = (401, 404, 401, 401)
DESK = (302, 302, 403, 200)
SECRETS = ("private@example.com", "Unpublished", "secret-harness", "bicycle1@example.com")
# Method, path, and the status for a stranger, another receipt's holder, staff without permissions and a maintainer.
# {id} and {result} are public with private evidence, {held} awaits review, {token} is whatever token the caller has.
ROUTES = [
    *(
        ("get", path, OPEN)
        for path in (
            "/",
            "/method/",
            "/feed.atom",
            "/compare/?a={result}",
            "/memory/recall/",
            "/healthz",
        )
    ),
    *(
        ("get", f"/benchmarks/dolphinbench/{path}", OPEN)
        for path in ("", "by-memory/", "?cohort=apart")
    ),
    *(("get", f"/submit/{path}", OPEN) for path in ("", "harness?name=secret")),
    *(
        ("get", f"/samples/dolphinbench/{name}", OPEN)
        for name in ("demo-weak.zip", "demo-release.tar.gz")
    ),
    ("get", "/favicon.ico", (301,) * 4),
    ("get", "/readyz", (503,) * 4),
    *(("get", f"/results/{{result}}/{path}", OPEN) for path in ("", "badge.svg")),
    *(("get", f"/results/{{result}}/{path}", CLOSED) for path in ("archive", "items/morgan/001")),
    *(
        ("get", f"/results/{{held}}/{path}", CLOSED)
        for path in ("", "badge.svg", "archive", "items/morgan/001")
    ),
    *(
        ("get", path, CLOSED)
        for path in (
            "/compare/?a={result}&b={held}",
            "/memory/unpublished/",
            "/api/v1/results/{held}",
        )
    ),
    *(
        ("get", f"/receipts/{{id}}/{{token}}/{path}", CLOSED)
        for path in ("", "standing", "archive", "items/morgan/001")
    ),
    ("post", "/receipts/{id}/{token}/", CLOSED),
    ("get", "/signed/download/{id}:1:{token}", CLOSED),
    ("put", "/signed/part/{id}-1:1:{token}", (403,) * 4),
    *(
        ("get", f"/api/v1/{path}", OPEN)
        for path in ("docs", "openapi.json", "benchmarks", "results/{result}")
    ),
    *(
        ("get", f"/api/v1/benchmarks/dolphinbench/{path}", OPEN)
        for path in ("results", "results.csv")
    ),
    ("get", "/api/v1/", CLOSED),
    ("post", "/api/v1/submissions", (400,) * 4),
    *((method, "/api/v1/submissions/{id}", BEARER) for method in ("get", "patch", "delete")),
    *((method, "/api/v1/submissions/{id}/parts", BEARER) for method in ("get", "post", "delete")),
    ("post", "/api/v1/submissions/{id}/complete", BEARER),
    ("get", "/admin/", (302, 302, 200, 200)),
    *(
        ("get", f"/admin/submissions/submission/{path}", DESK)
        for path in ("", "{id}/change/", "{id}/history/")
    ),
    *(
        ("get", f"/admin/leaderboard/result/{path}", DESK)
        for path in ("", "{held}/change/", "import/")
    ),
    *(
        ("get", f"/admin/{path}/", DESK)
        for path in ("leaderboard/release", "leaderboard/term", "admin/logentry", "auth/user")
    ),
    ("get", "/admin/submissions/submission/{id}/delete/", (302, 302, 403, 403)),
]
ACTIONS = {
    Submission: {
        **{
            "rerun": "rerun",
            "confirm_harness": "confirm",
            "verify": "verify",
            "unverify": "verify",
            "publish": "publish",
        },
        **{"remove": "remove", "restore": "remove", "reissue": "reissue", "download": "download"},
    },
    Result: {
        "link": "link",
        "unlink": "link",
        "confirm_harness": "import",
        "remove": "import",
        "restore": "import",
    },
    Release: {"make_current": "promote", "declare_equivalent": "equate"},
    Term: {"merge_terms": "merge"},
}


def staff(name, permissions=()):
    user = User.objects.create_user(name, is_staff=True)
    user.user_permissions.set(permissions)
    return signed_in(user)


def test_every_route_as_everyone(release, maintainer, settings):
    public, other = submit(contact=SECRETS[0]), submit(archive(seed=2))
    settings.HOLD_FOR_REVIEW = True
    held = submit(archive(seed=3), memory=SECRETS[1], harness=SECRETS[2])
    Client().post(held.path, {"action": "share"})
    callers = [
        Client(),
        Client(headers={"Authorization": f"Bearer {other.token}"}),
        staff("staff"),
        maintainer,
    ]
    body = {"description": {"memory": "Taken"}, "parts": []}
    for method, pattern, expected in ROUTES:
        for caller, status in zip(callers, expected, strict=True):
            token = other.token if caller is callers[1] else "guess"
            path = pattern.format(
                id=public.id, result=public.result.pk, held=held.result.pk, token=token
            )
            sent = {} if method == "get" else {"data": body, "content_type": "application/json"}
            response = getattr(caller, method)(path, **sent)
            assert response.status_code == status, (method, path, callers.index(caller))
            assert "default-src 'none'" in response.headers["Content-Security-Policy"]
            assert "unsafe" not in response.headers["Content-Security-Policy"]
            if not (caller is maintainer and path.startswith("/admin/")):
                assert not any(secret.encode() in response.content for secret in SECRETS), path
    assert (public.status()["status"], public.result.memory) == ("accepted", "Recall")


def test_the_table_has_every_route():
    def routes(patterns, prefix=""):
        for pattern in patterns:
            route = prefix + str(pattern.pattern)
            yield from (
                routes(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]
            )

    names = dict.fromkeys(("id", "result", "held", "token"), "x")
    tried = {resolve(path.format(**names).partition("?")[0]).route for _, path, _ in ROUTES}
    assert {
        route for route in routes(get_resolver().url_patterns) if not route.startswith("admin/")
    } <= tried


@pytest.mark.parametrize("model", ACTIONS, ids=lambda model: model.__name__)
def test_each_action_needs_its_own_permission(release, model):
    assert set(ACTIONS[model]) == set(admin.site.get_model_admin(model).actions)
    submit()
    publish(release, {"memory": "Mem0", "passes": 5})
    name, keys = model._meta.model_name, list(model.objects.values_list("pk", flat=True))
    for action, verb in ACTIONS[model].items():
        needed = Permission.objects.filter(codename__in=(f"{verb}_{name}", f"view_{name}"))
        allowed, denied = (
            staff(f"may-{action}", needed),
            staff(f"not-{action}", Permission.objects.exclude(codename=f"{verb}_{name}")),
        )
        page = f"{model._meta.app_label}/{name}"
        assert f'value="{action}"' in allowed.get(f"/admin/{page}/").text
        assert f'value="{action}"' not in denied.get(f"/admin/{page}/").text
        act(denied, action, *keys, model=page, keep=keys[0])
    assert not LogEntry.objects.exists()


def test_receipt_keeps_its_secret_out_of_referrers_and_caches(release, client):
    receipt = submit()
    for path in (receipt.path, f"{receipt.path}items/morgan/001"):
        headers = client.get(path).headers
        assert (headers["Referrer-Policy"], "no-store" in headers["Cache-Control"]) == (
            "strict-origin",
            True,
        )
    assert receipt.token not in str(Submission.objects.values().get())
