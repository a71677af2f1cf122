from django.contrib import admin
from django.urls import include, path
from django.utils.functional import lazy
from django.views.generic import RedirectView

from accounts.pages.access import private
from accounts.pages.teams import team_page
from leaderboard.cohorts.studies import follow_renamed_team
from leaderboard.site import current_frame
from memboard import errors
from memboard.api import api
from memboard.api_docs import api_docs

_admin_title = lazy(lambda: f"{current_frame().site.name} admin", str)()
admin.site.site_header = admin.site.site_title = _admin_title
admin.site.enable_nav_sidebar = False  # the lists need the width
admin.site.index_title = "Review queue"
admin.site.index_template = "submissions/admin/index.html"

urlpatterns = [
    path("", include("leaderboard.urls")),
    path("", include("submissions.urls")),
    path("", include("accounts.urls")),
    # A team's name appears on the board, which the accounts app may not import.
    path("teams/<int:pk>/", private(team_page), {"on_rename": follow_renamed_team}, name="team"),
    path("api/v1/docs", api_docs, name="api_docs"),
    path("api/v1/", api.urls),
    path("favicon.ico", RedirectView.as_view(url="/static/leaderboard/icon.svg", permanent=True)),
    path("admin/", admin.site.urls),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler429 = "accounts.sign_in.views.too_many_requests"  # allauth looks for it here
handler500 = errors.server_error
