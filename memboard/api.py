"""Assemble the JSON API, in which every error has the same shape: `code`, `detail`, `problems`."""

from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, ValidationError

from leaderboard.api.head_to_head import router as head_to_head
from leaderboard.api.routes import router as results
from leaderboard.api.snapshots import router as snapshots
from leaderboard.refusals import Refusal
from submissions.api.routes import router as submissions
from submissions.api.team_routes import router as teams

api = NinjaAPI(title="Memboard API", version="1", urls_namespace="api", docs_url=None)
api.add_router("", results)
api.add_router("", head_to_head)
api.add_router("", snapshots)
api.add_router("", submissions)
api.add_router("", teams)


@api.exception_handler(Refusal)
def refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    body = {
        "code": refusal.code,
        "detail": refusal.message,
        "problems": [problem.as_json() for problem in refusal.problems],
    }
    response = api.create_response(request, body, status=refusal.status)
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Http404) -> HttpResponse:
    return refused(request, Refusal(404, "not_found", str(error)))


@api.exception_handler(AuthenticationError)
def no_token(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    message = "Send the receipt's token, or the team's, as: Authorization: Bearer TOKEN"
    return refused(request, Refusal(401, "token_missing", message))


@api.exception_handler(ValidationError)
def malformed(request: HttpRequest, error: ValidationError) -> HttpResponse:
    faults = []
    for fault in error.errors[:10]:
        path = fault["loc"][2:] or fault["loc"]  # The first two name the source and the argument.
        faults.append(f"{'.'.join(map(str, path))}: {fault['msg']}.")
    return refused(request, Refusal(400, "request_malformed", " ".join(faults)))
