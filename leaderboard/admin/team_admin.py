"""The admin's page of a team is registered here, since a team's name appears in its studies."""

from django.contrib import admin
from django.forms import ModelForm
from django.http import HttpRequest

from accounts.admin import TeamAdmin
from accounts.models import Team
from leaderboard.cohorts.studies import follow_renamed_team


@admin.register(Team)
class _TeamWithStudiesAdmin(TeamAdmin):
    def save_model(self, request: HttpRequest, obj: Team, form: ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        follow_renamed_team(obj)
