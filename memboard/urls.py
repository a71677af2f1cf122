from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import include, path
from django.views.generic import RedirectView

from memboard.api import api
from memboard.api_docs import api_docs

admin.site.site_header = admin.site.site_title = "Memboard admin"
admin.site.enable_nav_sidebar = False  # the lists need the width
admin.site.index_title = "Review queue"
admin.site.index_template = "submissions/admin/index.html"

urlpatterns = [
    path("", include("leaderboard.urls")),
    path("", include("submissions.urls")),
    path("api/v1/docs", api_docs, name="api_docs"),
    path("api/v1/", api.urls),
    path("favicon.ico", RedirectView.as_view(url="/static/leaderboard/icon.svg", permanent=True)),
    path("admin/", admin.site.urls),
]


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Our own refusals say why; the resolver's carry a dictionary, which is not for readers."""
    reason = exception.args[0] if exception.args and isinstance(exception.args[0], str) else ""
    context = {"title": "Not here", "message": reason or "There is no page at this address."}
    return render(request, "error.html", context, status=404)
