"""Who gets what from each route. tests/accounts/routes.py has those of accounts and teams."""

OPEN = (200,) * 4
CLOSED = (404,) * 4
BEARER = (401, 404, 401, 401)
ADMIN_ONLY = (302, 302, 403, 200)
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
    ("get", "/admin/leaderboard/result/{result}/attach/", (302, 302, 403, 404)),
    ("get", "/admin/leaderboard/nameclaim/", ADMIN_ONLY),
    ("get", "/admin/leaderboard/dispute/", ADMIN_ONLY),
    ("get", "/admin/submissions/judging/", ADMIN_ONLY),
    ("get", "/admin/leaderboard/term/", ADMIN_ONLY),
    ("get", "/admin/admin/logentry/", ADMIN_ONLY),
    ("get", "/admin/auth/user/", ADMIN_ONLY),
    ("get", "/admin/submissions/submission/{id}/delete/", (302, 302, 403, 403)),
]

TEAM_CALLERS = (
    "stranger",
    "a receipt's holder",
    "member",
    "removed member",
    "another team",
    "revoked token",
    "staff",
)
NOBODY = (404,) * 7
SIGNED_IN = (302, 302, 200, 302, 200, 302, 302)  # whoever has no team is sent to make one
MEMBER = (302, 302, 200, 404, 404, 302, 404)
TEAM_RECEIPT = (404, 404, 200, 404, 404, 404, 404)


def team_token(status):
    return (401, 404, status, 404, 404, 401, 401)


# The status for each of TEAM_CALLERS. {id} and {private} are a team's private run, which the
# removed member uploaded. {token} is its receipt for them, and for the others any token they have.
# {result} is public. Staff is a superuser in no team.
TEAM_ROUTES = [
    ("get", "/runs/", SIGNED_IN),
    ("get", "/names/", SIGNED_IN),
    ("get", "/runs/compare/?a={private}&b={result}", MEMBER),
    ("get", "/runs/results/{private}/", (302, 302, 302, 404, 404, 302, 404)),
    ("get", "/runs/{id}/", MEMBER),
    ("post", "/runs/{id}/", MEMBER),
    ("get", "/runs/{id}/standing", MEMBER),
    ("get", "/runs/{id}/items/morgan/001", MEMBER),
    ("get", "/runs/{id}/archive", MEMBER),
    ("get", "/receipts/{id}/{token}/", TEAM_RECEIPT),
    ("post", "/receipts/{id}/{token}/", TEAM_RECEIPT),
    ("get", "/receipts/{id}/{token}/standing", TEAM_RECEIPT),
    ("get", "/receipts/{id}/{token}/receipt.txt", TEAM_RECEIPT),
    ("get", "/receipts/{id}/{token}/items/morgan/001", TEAM_RECEIPT),
    ("get", "/receipts/{id}/{token}/archive", TEAM_RECEIPT),
    ("get", "/results/{result}/report/", (302, 302, 200, 200, 200, 302, 200)),
    ("get", "/results/{private}/report/", (302, 302, 404, 404, 404, 302, 404)),
    ("get", "/results/{private}/", NOBODY),
    ("get", "/results/{private}/badge.svg", NOBODY),
    ("get", "/results/{private}/archive", NOBODY),
    ("get", "/results/{private}/items/morgan/001", NOBODY),
    ("get", "/compare/?a={result}&b={private}", NOBODY),
    ("get", "/api/v1/results/{private}", NOBODY),
    ("get", "/api/v1/runs", (401, 401, 200, 401, 200, 401, 401)),
    ("get", "/api/v1/submissions/{id}", team_token(200)),
    ("get", "/api/v1/submissions/{id}/comparison?with={result}", team_token(200)),
    ("patch", "/api/v1/submissions/{id}", team_token(200)),
    ("get", "/api/v1/submissions/{id}/parts", team_token(200)),
    ("post", "/api/v1/submissions/{id}/parts", team_token(409)),
    ("delete", "/api/v1/submissions/{id}/parts", team_token(200)),
    ("post", "/api/v1/submissions/{id}/complete", team_token(200)),
    ("post", "/api/v1/submissions/{id}/choices", team_token(409)),
    ("get", "/admin/submissions/submission/{id}/change/", (*(302,) * 6, 404)),
    ("get", "/admin/submissions/submission/{id}/history/", (302,) * 7),
    ("get", "/admin/leaderboard/result/{private}/change/", (302,) * 7),
    # These two come last, since they change the run.
    ("post", "/api/v1/submissions/{id}/gate", team_token(200)),
    ("post", "/api/v1/submissions/{id}/baseline", team_token(200)),
    ("post", "/api/v1/submissions/{id}/publish", team_token(200)),
    ("delete", "/api/v1/submissions/{id}", team_token(200)),
]
