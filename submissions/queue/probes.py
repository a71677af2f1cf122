"""Routes for load balancers and monitors."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from leaderboard.board.lock import current_revision
from submissions.queue import health

NO_STORE = {"Cache-Control": "no-store"}


def healthz(request: HttpRequest) -> HttpResponse:
    """This process serves, and its database answers."""
    current_revision()
    return HttpResponse("ok\n", content_type="text/plain", headers=NO_STORE)


def readyz(request: HttpRequest) -> JsonResponse:
    readiness = health.readiness()
    return JsonResponse(readiness, status=200 if readiness["ready"] else 503, headers=NO_STORE)
