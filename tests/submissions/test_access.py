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

OPEN = (200,) * 4
CLOSED = (404,) * 4
BEARER = (401, 404, 401, 401)
ADMIN_ONLY = (302, 302, 403, 200)
SECRETS = ("private@example.com", "Unpublished", "secret-harness", "bicycle1@example.com")
# Method, path, and the status for each caller: a stranger, another receipt's holder, staff without
# permissions, and a maintainer. {id} and {result} are public with private evidence, {held} awaits
# review, and {token} is whatever token the caller has.
ROUTES = [
    ("get", "/", OPEN),
    ("get", "/method/", OPEN),
    ("get", "/about/", OPEN),
    ("get", "/logo", CLOSED),
    ("get", "/memory/", OPEN),
    ("get", "/benchmarks/dolphinbench/questions/", OPEN),
    ("get", "/benchmarks/dolphinbench/questions/morgan/001", OPEN),
    ("get", "/benchmarks/dolphinbench/cohorts/{cohort}.tex", OPEN),
    ("get", "/benchmarks/dolphinbench/cohorts/{cohort}.md", OPEN),
    ("get", "/api/v1/benchmarks/dolphinbench/outcomes.csv", OPEN),
    ("get", "/admin/leaderboard/site/", (302, 302, 403, 302)),
    ("get", "/feed.atom", OPEN),
    ("get", "/compare/?a={result}", OPEN),
    ("get", "/memory/recall/", OPEN),
    ("get", "/healthz", OPEN),
    ("get", "/benchmarks/dolphinbench/", OPEN),
    ("get", "/benchmarks/dolphinbench/by-memory/", OPEN),
    ("get", "/benchmarks/dolphinbench/?cohort=apart", OPEN),
    ("get", "/submit/", OPEN),
    ("get", "/submit/harness?name=secret", OPEN),
    ("get", "/samples/dolphinbench/demo-weak.zip", OPEN),
    ("get", "/samples/dolphinbench/demo-release.tar.gz", OPEN),
    ("get", "/samples/locomo/plain/sample.csv", OPEN),
    ("get", "/receipts/", OPEN),
    ("post", "/new-receipt/{id}:1:{token}", CLOSED),
    ("get", "/receipts/{id}/{token}/receipt.txt", CLOSED),
    ("post", "/api/v1/submissions/{id}/choices", BEARER),
    ("get", "/favicon.ico", (301,) * 4),
    ("get", "/readyz", (503,) * 4),
    ("get", "/results/{result}/", OPEN),
    ("get", "/results/{result}/badge.svg", OPEN),
    ("get", "/results/{result}/archive", CLOSED),
    ("get", "/results/{result}/items/morgan/001", CLOSED),
    ("get", "/results/{held}/", CLOSED),
    ("get", "/results/{held}/badge.svg", CLOSED),
    ("get", "/results/{held}/archive", CLOSED),
    ("get", "/results/{held}/items/morgan/001", CLOSED),
    ("get", "/compare/?a={result}&b={held}", CLOSED),
    ("get", "/memory/unpublished/", CLOSED),
    ("get", "/api/v1/results/{held}", CLOSED),
    ("get", "/receipts/{id}/{token}/", CLOSED),
    ("get", "/receipts/{id}/{token}/standing", CLOSED),
    ("get", "/receipts/{id}/{token}/archive", CLOSED),
    ("get", "/receipts/{id}/{token}/items/morgan/001", CLOSED),
    ("post", "/receipts/{id}/{token}/", CLOSED),
    ("get", "/signed/download/{id}:1:{token}", CLOSED),
    ("put", "/signed/part/{id}-1:1:{token}", (403,) * 4),
    ("get", "/api/v1/docs", OPEN),
    ("get", "/api/v1/openapi.json", OPEN),
    ("get", "/api/v1/benchmarks", OPEN),
    ("get", "/api/v1/results/{result}", OPEN),
    ("get", "/api/v1/benchmarks/dolphinbench/results", OPEN),
    ("get", "/api/v1/benchmarks/dolphinbench/results.csv", OPEN),
    ("get", "/api/v1/", CLOSED),
    ("post", "/api/v1/submissions", (400,) * 4),
    ("get", "/api/v1/submissions/{id}", BEARER),
    ("patch", "/api/v1/submissions/{id}", BEARER),
    ("delete", "/api/v1/submissions/{id}", BEARER),
    ("get", "/api/v1/submissions/{id}/parts", BEARER),
    ("post", "/api/v1/submissions/{id}/parts", BEARER),
    ("delete", "/api/v1/submissions/{id}/parts", BEARER),
    ("post", "/api/v1/submissions/{id}/complete", BEARER),
    ("get", "/admin/", (302, 302, 200, 200)),
    ("get", "/admin/submissions/submission/", ADMIN_ONLY),
    ("get", "/admin/submissions/submission/{id}/change/", ADMIN_ONLY),
    ("get", "/admin/submissions/submission/{id}/history/", ADMIN_ONLY),
    ("get", "/admin/leaderboard/result/", ADMIN_ONLY),
    ("get", "/admin/leaderboard/result/{held}/change/", ADMIN_ONLY),
    ("get", "/admin/leaderboard/result/import/", ADMIN_ONLY),
    ("get", "/admin/leaderboard/release/", ADMIN_ONLY),
    ("get", "/admin/leaderboard/term/", ADMIN_ONLY),
    ("get", "/admin/admin/logentry/", ADMIN_ONLY),
    ("get", "/admin/auth/user/", ADMIN_ONLY),
    ("get", "/admin/submissions/submission/{id}/delete/", (302, 302, 403, 403)),
]
ACTIONS = {
    Submission: {
        "rerun": "rerun",
        "confirm_harness": "confirm",
        "clear": "clear",
        "rescore": "rescore",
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
    },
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


def test_the_table_has_every_route():
    def routes(patterns, prefix=""):
        for pattern in patterns:
            route = prefix + str(pattern.pattern)
            if isinstance(pattern, URLResolver):
                yield from routes(pattern.url_patterns, route)
            else:
                yield route

    names = dict.fromkeys(("id", "result", "held", "token", "cohort"), "x")
    tried = {resolve(path.format(**names).partition("?")[0]).route for _, path, _ in ROUTES}
    every_route = routes(get_resolver().url_patterns)
    outside_the_admin = {route for route in every_route if not route.startswith("admin/")}
    assert outside_the_admin <= tried


@pytest.mark.parametrize("model", ACTIONS, ids=lambda model: model.__name__)
def test_each_action_needs_its_own_permission(release, model):
    assert set(ACTIONS[model]) == set(admin.site.get_model_admin(model).actions)
    submit()
    publish(release, {"memory": "Mem0", "passes": 5})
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
